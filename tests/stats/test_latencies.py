import pytest

from rig.stats.latencies import check_budget, summarise
from rig.stats.repeats import reliability
from tests.support.runs import made_call, made_calls


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ([[400] * 3] * 20, "pass"),
        ([[400] * 3] * 3, "unsure"),
        ([[497] * 3] * 20, "unsure"),
        ([[503] * 3] * 20, "unsure"),
        ([[400, 400, 900]] * 20, "fail"),
        ([[900] * 3], "fail"),
        ([[400, 400, None]] * 20, "fail"),
        ([[400, 400, -300]] * 20, "fail"),
        ([], "unsure"),
    ],
    ids=[
        "within",
        "few",
        "just under",
        "just over",
        "tail",
        "slow",
        "silent",
        "talks over",
        "none",
    ],
)
def test_a_budget_on_p95(rows, verdict):
    (check,) = check_budget({"p95_ms": 500}, made_calls(rows), "a")
    assert (check.check, check.subject, check.verdict) == ("budget", {"p95_ms": 500}, verdict)


def test_the_first_turn_is_told_apart_from_the_rest():
    summary = summarise(made_calls([[900, 400, 500]] * 6, connect_ms=30, round_trip_ms=2))
    assert (summary.overall.count, summary.first_turn.p50.ms) == (18, 900)
    assert summary.later_turns.worst_ms == 500
    assert [turn.latency.p50.ms for turn in summary.turns] == [900, 400, 500]
    assert (summary.connect.p50.ms, summary.round_trip.p50.ms, summary.greeting) == (30, 2, None)


def test_repeats_give_pass_k_and_name_the_flaky_checks():
    calls = made_calls([[400]] * 4, ["pass", "fail", "pass", "pass"])
    (found,) = reliability([*calls, made_call(9, [], "error")])
    assert (found.calls, found.passed, found.pass_k) == (4, 3, [0.75, 0.5, 0.25, 0])
    assert [(f.turn, f.check, f.passed, f.failed) for f in found.flaky] == [("1", 'says "x"', 3, 1)]


def test_a_reply_that_only_sometimes_comes_is_flaky():
    (found,) = reliability(made_calls([[400, 400], [400, None]]))
    assert [(flaky.turn, flaky.check) for flaky in found.flaky] == [("2", "reply")]
