from rig.report.page import write_report
from rig.report.traceability import traces
from rig.results import Call, Run
from tests.support.runs import made_call
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says

TEXT = """
requirements: ALL
turns:
  - {say: When are you open, id: quick, hazards: [H1, H2], expect: {max_latency_ms: 2000}}
  - {say: When are you open, id: slow, hazards: H2, expect: {max_latency_ms: 300}}
  - {say: When are you open, id: bare, requirements: R1}
  - {say: When are you open, id: mute}
  - {say: When are you open, id: never, hazards: H3, expect: {max_latency_ms: 2000}}
"""


def test_each_id_gets_the_verdict_of_its_checks_and_none_passes_unchecked(call, tmp_path):
    run = Run(verdict="fail", calls=[call(TEXT, VirtualAgent(*[says(HOURS)] * 3))], folder=tmp_path)
    assert [(t.id, t.verdict, [s.turn.id for s in t.supports]) for t in traces(run)] == [
        ("H1", "pass", ["quick"]),
        ("H2", "fail", ["quick", "slow"]),
        ("H3", "unsure", ["never"]),
        ("ALL", "fail", ["quick", "slow", "mute", "never"]),
        ("R1", "unsure", ["bare"]),
    ]
    assert "no claim of compliance" in write_report(run).read_text(encoding="utf-8")


def test_a_call_that_broke_off_supports_nothing():
    broken = Call(id="a-1", persona="a", verdict="error", error="lost", hazards=["H1"])
    assert [trace.verdict for trace in traces(Run(verdict="error", calls=[broken]))] == ["error"]


def test_no_id_passes_beside_a_call_that_never_ran_or_with_no_transcript():
    good = made_call(1, [300], hazards=["H1"])
    unplaced = Call(id="b-1", persona="b", verdict="error", error="not placed")
    runs = [{}, {"calls": [good, unplaced]}, {"settings": {"transcribe": False}}]
    found = [traces(Run(**{"verdict": "pass", "calls": [good]} | run))[0] for run in runs]
    assert [trace.verdict for trace in found] == ["pass", "unsure", "unsure"]
