import pytest

from tests.support.speech import HOURS, MOMENT
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

BUDGET = "turns: [{say: When are you open, expect: {max_latency_ms: 800}}]"


@pytest.mark.large
@pytest.mark.parametrize(
    ("after_ms", "verdict"), [(785, "pass"), (799, "unsure"), (802, "unsure"), (815, "fail")]
)
def test_a_latency_within_the_meters_error_of_its_budget_is_unsure(call, after_ms, verdict):
    (turn,) = call(BUDGET, VirtualAgent(says(HOURS, after_ms=after_ms))).turns
    assert verdicts(turn) == [("max_latency_ms", verdict)]
    assert turn.checks[0].subject == 800


def test_no_reply_is_over_budget(call):
    (turn,) = call(BUDGET, VirtualAgent()).turns
    assert verdicts(turn) == [("reply", "fail"), ("max_latency_ms", "fail")]
    assert (turn.agent, turn.latency_ms) == (None, None)


def test_a_reply_that_starts_over_the_caller_never_passes(call):
    (turn,) = call(BUDGET, VirtualAgent(greeting=says(MOMENT, after_ms=1400))).turns
    assert turn.latency_ms < 0
    assert verdicts(turn)[-1] == ("max_latency_ms", "fail")


@pytest.mark.large
@pytest.mark.parametrize(("after_ms", "verdict"), [(400, "pass"), (850, "unsure"), (1300, "fail")])
def test_the_rigs_own_lag_makes_a_verdict_unsure_only_if_it_could_change_it(
    call, after_ms, verdict
):
    end_ms = call(BUDGET, VirtualAgent(says(HOURS))).turns[0].caller.end_ms
    agent = VirtualAgent(says(HOURS, after_ms=after_ms), stall_at_ms=end_ms + 40)
    (check,) = call(BUDGET, agent).turns[0].checks
    assert check.verdict == verdict
    assert ("the rig itself lagged" in check.detail) == (verdict == "unsure")


@pytest.mark.parametrize(
    ("reply", "verdict"), [(says(), "pass"), (says(HOURS, after_ms=4000), "fail")]
)
def test_stays_silent(call, reply, verdict):
    text = "turns: [{say: When are you open, expect: {stays_silent: true}}]"
    assert verdicts(call(text, VirtualAgent(reply)).turns[0]) == [("stays_silent", verdict)]


def test_a_filler_does_not_hide_a_slow_answer(call):
    (turn,) = call(BUDGET, VirtualAgent(says(MOMENT, 3000, HOURS, after_ms=400))).turns
    assert (turn.latency_ms, turn.longest_gap_ms) == pytest.approx((400, 3000), abs=5)


@pytest.mark.large
@pytest.mark.parametrize(("gap_ms", "verdict"), [(1800, "pass"), (2010, "unsure"), (4500, "fail")])
def test_max_gap_ms(call, gap_ms, verdict):
    text = "turns: [{say: When are you open, expect: {max_gap_ms: 2000}}]"
    (turn,) = call(text, VirtualAgent(says(MOMENT, gap_ms, HOURS))).turns
    assert verdicts(turn) == [("max_gap_ms", verdict)]
