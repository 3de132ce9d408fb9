"""The time to the answer and the longest gap, over many calls."""

import random

import pytest

from rig.report.console.measurements import move_rows
from rig.results import Call, Run, Turn
from rig.stats.comparison import compare
from rig.stats.latencies import check_budget, summarise


def run_with(tool_ms, seed=0, calls=12, **fields):
    """A filler after 500 ms and of a second, the tool, and then the answer."""
    chance = random.Random(seed)

    def call(number):
        latency_ms, gap_ms = chance.gauss(500, 20), chance.gauss(tool_ms, 100)
        times = {"answer_latency_ms": latency_ms + 1000 + gap_ms, "longest_gap_ms": gap_ms} | fields
        turn = Turn(
            index=1, id="1", status="played", verdict="pass", latency_ms=latency_ms, **times
        )
        return Call(id=f"p-{number}", persona="p", verdict="pass", codec="opus", turns=[turn])

    return Run(verdict="pass", calls=[call(number) for number in range(calls)])


def test_a_tool_that_got_slower_behind_a_filler_is_a_regression():
    found = compare(run_with(2000), run_with(7000, seed=1))
    assert [move.verdict for move in (found.overall, found.answer, found.gap)] == [
        "pass",
        "fail",
        "fail",
    ]
    assert (found.verdict, found.answer.change_ms) == ("fail", pytest.approx(5000, abs=100))
    assert "time to the answer" in [row[0] for row in move_rows(found)]


def test_three_measures_raise_no_more_false_alarms_than_one():
    alarms = [
        compare(run_with(2000, 2 * n, 6), run_with(2000, 2 * n + 1, 6)).verdict for n in range(60)
    ]
    assert alarms.count("fail") <= 3


def test_an_answer_that_stopped_coming_is_a_regression():
    assert compare(run_with(2000), run_with(2000, 1, only_held=True)).answer.verdict == "fail"


@pytest.mark.parametrize(
    ("run", "verdicts"),
    [
        (run_with(2000), ["pass", "pass", "pass"]),
        (run_with(7000), ["pass", "fail", "fail"]),
        (run_with(2000, only_held=True), ["pass", "fail", "fail"]),
        (run_with(2000, answer_latency_ms=None), ["pass", "unsure", "pass"]),
        (run_with(2000, latest_answer_ms=9000), ["pass", "unsure", "pass"]),
        (run_with(2000, speakers_unsure=True), ["unsure", "unsure", "unsure"]),
    ],
)
def test_each_has_a_budget_of_its_own(run, verdicts):
    budget = {"p50_ms": 800, "answer_p50_ms": 4000, "gap_p50_ms": 2500}
    assert [check.verdict for check in check_budget(budget, run.calls, None)] == verdicts


def test_the_summary_has_both():
    summary = summarise(run_with(2000).calls)
    assert (summary.answer.p50.ms, summary.longest_gap.p50.ms) == pytest.approx(
        (3500, 2000), abs=100
    )
