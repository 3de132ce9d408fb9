import pytest

from rig.checks.turn import unless_stalled
from rig.report.figures import lag_remark
from rig.results import Check, Run
from rig.stats.comparison import compare
from rig.stats.latencies import check_budget, summarise
from rig.timeline.turns import TimedTurn
from tests.support.runs import made_calls
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")

TEXT = """
expect: {max_latency_ms: 1000}
outcome: {meta: {booked: true}}
turns: [say: I would like to know when you are open this week, say: When are you open]
"""


def slow(**stall):
    return VirtualAgent(*[says(HOURS, after_ms=2500, tells={"booked": False})] * 3, **stall)


@pytest.mark.parametrize(("stall_ms", "verdict"), [(100, "fail"), (400, "unsure")])
def test_after_a_hole_in_the_callers_speech_the_agent_is_not_blamed(call, stall_ms, verdict):
    start_ms = call(TEXT, slow()).turns[0].caller.start_ms
    result = call(TEXT, slow(stall_at_ms=start_ms + 300, stall_ms=stall_ms))
    assert [one.verdict for one in (*result.turns, *result.checks)] == [verdict] * 3
    assert result.turns[0].latency_unsure == (verdict == "unsure")
    remark = lag_remark(Run(verdict=verdict, calls=[result]))
    assert ("could not keep time in 2 of 2 turns" in remark) == (verdict == "unsure")


def test_a_stall_excuses_nothing_that_came_before_it(call):
    start_ms = call(TEXT, slow()).turns[1].caller.start_ms
    result = call(TEXT, slow(stall_at_ms=start_ms + 300, stall_ms=400))
    assert [turn.verdict for turn in result.turns] == ["fail", "unsure"]


def test_a_reply_that_a_stall_swallowed_neither_fails_nor_passes_a_budget(call):
    calls = [call(TEXT, VirtualAgent(stall_at_ms=6000, stall_ms=9000))] * 8
    assert calls[0].verdict == "unsure"
    calls = [one.model_copy(update={"id": str(n)}) for n, one in enumerate(calls)]
    (check,) = check_budget({"p50_ms": 500}, calls, None)
    assert (check.verdict, summarise(calls).overall) == ("unsure", None)


def test_turns_after_a_stall_count_for_nothing_in_a_budget_or_a_comparison():
    def run(stalled_ms):
        calls = made_calls([[600]] * 10)
        marks = {"latency_ms": stalled_ms, "after_stall": True, "latency_unsure": True}
        for call in calls[:4]:
            call.turns[0] = call.turns[0].model_copy(update=marks)
        return Run(verdict="pass", calls=calls)

    assert compare(run(None), run(5000)).overall.change_ms == 0
    assert [c.verdict for c in check_budget({"p90_ms": 700}, run(5000).calls, None)] == ["unsure"]


def test_what_must_never_be_said_fails_in_spite_of_a_stall():
    turn = TimedTurn(1, None, [], [], None, None, True, stall_ms=500)
    checks = [Check(check=key, verdict="fail", detail="") for key in ("says", "never_says")]
    assert [check.verdict for check in unless_stalled(checks, [turn])] == ["unsure", "fail"]
