"""An agent on plain aiortc with odd habits, over a real socket."""

import csv

import pytest

from rig.audio.samples import to_ms
from tests.support.manners import Plan, live_agent
from tests.support.speech import GREETING, HOURS, MOMENT, REFUND, joined

pytestmark = pytest.mark.large

TEXT = "reply_pause_ms: 1200\ngreeting: {}\nturns: [say: When are you open, say: And on Sunday]"


@pytest.mark.parametrize(
    ("manner", "findings"), [({"speed": 10}, {"early_audio"}), ({"changes_ssrc": True}, set())]
)
@pytest.mark.slow
def test_each_reply_is_played_out_under_its_own_turn(place, manner, findings):
    reply = joined(HOURS, 600, REFUND)
    with live_agent([Plan("odd", joined(300, GREETING), [reply] * 2, **manner)]) as url:
        (call,) = place(url, TEXT).calls
    assert call.verdict == "pass", call
    assert {finding.kind for finding in call.findings} == findings
    for turn in call.turns[1:]:
        assert turn.agent.end_ms - turn.agent.start_ms == pytest.approx(to_ms(len(reply)), abs=150)
        assert 300 < turn.latency_ms < 1200  # The agent waits for 400 ms of silence.
        assert turn.latency_error_ms < 500


def test_a_benchmark_times_the_answer_behind_a_filler(rig, tmp_path):
    (tmp_path / "p.yaml").write_text("lead_in_ms: 200\nturns: [say: When are you open]")
    before = joined(MOMENT, 4000)
    with live_agent([Plan("slow", joined(20), [joined(before, HOURS)])]) as url:
        flags = f"--agent {url} --repeat 1 --csv turns.csv --budget answer_p50_ms=3000".split()
        result = rig("bench", "p.yaml", *flags)
    (row,) = csv.DictReader((tmp_path / "turns.csv").read_text().splitlines())
    later_ms = float(row["answer_latency_ms"]) - float(row["latency_ms"])
    assert later_ms == pytest.approx(to_ms(len(before)), abs=100)
    assert "time to the answer" in result.out
