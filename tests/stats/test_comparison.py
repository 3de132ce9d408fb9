import numpy as np
import pytest

from rig.report.console.measurements import move_rows
from rig.results import CallerSide, Run, Settings, judged
from rig.stats.comparison import compare
from rig.stats.shifts import RankShift, measure_shift
from rig.system.errors import RigError
from tests.support.runs import made_call, made_calls, made_run


def table(seed, calls=20, slower_ms=0, between_ms=50):
    random = np.random.default_rng(seed)
    shared = random.normal(1000, between_ms, (calls, 1))
    return (shared + random.normal(0, 20, (calls, 3)) + slower_ms).tolist()


@pytest.mark.parametrize(
    ("slower_ms", "tolerance_ms", "verdict"),
    [(0, 0, "pass"), (150, 0, "fail"), (-150, 0, "pass"), (150, 200, "pass"), (400, 200, "fail")],
)
def test_only_a_slowdown_beyond_the_tolerance_is_a_regression(slower_ms, tolerance_ms, verdict):
    found = compare(made_run(table(1)), made_run(table(2, slower_ms=slower_ms)), tolerance_ms)
    assert found.verdict == verdict
    assert found.overall.low_ms < slower_ms < found.overall.high_ms


def test_the_interval_is_close_to_students():
    base, new = np.random.default_rng(0).normal(0, 150, (2, 20))
    margin = 1.686 * np.sqrt((base.var(ddof=1) + new.var(ddof=1)) / 20)
    shift = measure_shift([(base, new)])
    assert shift.value == pytest.approx(new.mean() - base.mean())
    assert shift.bounds(0.05) == pytest.approx((shift.value - margin, shift.value + margin), abs=3)


def test_many_turns_do_not_make_up_for_few_calls():
    found = compare(made_run([[500] * 40] * 2), made_run([[900] * 40] * 2))
    assert (found.verdict, found.overall.low_ms) == ("unsure", None)


def test_calls_too_unlike_to_show_a_slowdown_are_unsure():
    rows = table(1, 6, between_ms=400)
    assert compare(made_run(rows), made_run(rows)).verdict == "unsure"


def test_many_personas_of_one_call_each_can_show_a_slowdown():
    def run(ms):
        calls = [made_call(1, [ms + 100 * n], persona=f"p{n}") for n in range(10)]
        return Run(verdict="pass", calls=calls)

    assert compare(run(500), run(700)).verdict == "fail"


def test_one_slower_turn_is_found_though_another_got_faster():
    found = compare(made_run(table(1)), made_run(table(2, slower_ms=[300, -300, 0])))
    assert found.verdict == "fail"
    assert [move.verdict for move in found.turns] == ["fail", "pass", "pass"]


def test_a_certain_trifle_is_no_regression():
    assert compare(made_run([[500]] * 20), made_run([[503]] * 20)).verdict == "pass"


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        (["pass"] * 5, ["fail"] * 5, "fail"),
        (["pass"], ["fail"], "unsure"),
        (["fail"] * 5, ["pass"] * 5, "pass"),
        (["pass"] * 5, ["unsure"] * 5, "unsure"),
        (["pass"] * 10, ["pass"] + ["unsure"] * 9, "unsure"),
        (["unsure"] * 10, ["fail"] * 10, "unsure"),
        (["pass"] * 10, ["pass", "fail"] * 5, "unsure"),
        (["pass"] * 18 + ["fail"] * 2, ["pass"] * 17 + ["fail"] * 3, "pass"),
    ],
)
def test_a_flipped_check_is_listed_and_weighed(base, new, verdict):
    found = compare(*(made_run([[500]] * len(side), side) for side in (base, new)))
    assert [(flip.turn, flip.check, flip.verdict) for flip in found.flips] == [
        ("1", 'says "x"', verdict)
    ]
    assert found.verdict == verdict


def test_an_agent_that_fell_silent_is_a_regression():
    assert compare(made_run([[500, 500]] * 6), made_run([[500, None]] * 6)).verdict == "fail"


def test_an_agent_that_now_talks_over_the_caller_is_a_regression():
    assert compare(made_run([[500]] * 6), made_run([[-800]] * 6)).verdict == "fail"


def test_errors_in_the_new_run_are_never_no_regression():
    new = made_run(table(1))
    new.calls.append(made_call(99, [], "error", error="no agent", codec=None))
    assert compare(made_run(table(1)), new).verdict == "unsure"


def test_another_voice_line_or_model_is_warned_of():
    found = compare(made_run(table(1)), made_run(table(1), voice="v", line="phone", model="tiny"))
    assert [warning.split()[2] for warning in found.warnings] == ["voice", "line", "model"]


def test_runs_with_nothing_in_common_are_an_error():
    with pytest.raises(RigError, match="no calls of the same persona"):
        compare(made_run([[1]]), made_run([[1]], persona="b"))


def steady(turns=2, **fields):
    return made_run([[500] * turns] * 8, **fields)


def with_turn(run, index, **fields):
    for call in run.calls:
        call.turns[index] = call.turns[index].model_copy(update=fields)
    return run


def ramp(*loads):
    calls = [made_call(f"{load}-{n}", [500, 500], load=load) for load in loads for n in range(8)]
    return Run(verdict="pass", calls=calls, settings=Settings(ramp=loads))


def saying(text):
    return with_turn(steady(), 1, caller=CallerSide(text=text))


def budget(verdict):
    return steady().model_copy(update={"checks": [judged("budget", {"p95_ms": 900}, verdict, "")]})


def checked(name, verdict, detail=""):
    return steady(checks=[judged(name, "cut_off", verdict, detail)])


def passed_over():
    return steady(checks=[judged("findings", "all", "pass", "not looked for: cut_off (no text)")])


def reached_once():
    run = with_turn(steady(), 0, status="not_reached", latency_ms=None)
    run.calls[0] = steady().calls[0]
    return run


@pytest.mark.parametrize(
    ("base", "new", "words"),
    [
        (ramp(1, 4), ramp(1), "a at a load of 4 is only in the base run"),
        (ramp(1, 4), steady(load=1), "no step at a load of 4"),
        (steady(3), steady(2), "never played turn 3"),
        (steady(), with_turn(steady(), 1, status="not_reached"), "never played turn 2"),
        (steady(), with_turn(steady(), 1, latency_unsure=True), "never timed turn 2"),
        (saying("Cancel it."), saying("Goodbye."), "says something else in turn 2"),
        (with_turn(steady(), 1, strategy="confusion"), steady(), "never tried confusion"),
        (steady(), steady().model_copy(update={"verdict": "error"}), "new run was not finished"),
        (steady(), with_turn(steady(), 0, checks=[]), "no longer decided"),
        (steady(), reached_once(), "decided less often"),
        (budget("pass"), steady(), "no longer decided"),
        (budget("pass"), budget("unsure"), "budget"),
        (checked("criteria", "pass"), checked("criteria", "unsure"), "no longer decided"),
        (
            checked("findings", "pass", "not found"),
            passed_over(),
            "no longer decided",
        ),
    ],
)
def test_what_only_the_base_run_tested_is_never_no_regression(base, new, words):
    found = compare(base, new)
    assert (found.verdict, words in found.model_dump_json()) == ("unsure", True)
    assert compare(base, base).verdict == "pass"


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        (steady(), checked("findings", "pass", "not found"), "pass"),
        (passed_over(), steady(), "pass"),
        (checked("criteria", "unsure"), checked("criteria", "unsure"), "pass"),
        (passed_over(), checked("findings", "fail"), "unsure"),
        (steady(), budget("fail"), "unsure"),
    ],
)
def test_a_check_that_the_base_run_lacks_matters_only_if_it_fails(base, new, verdict):
    assert compare(base, new).verdict == verdict


def test_a_fault_that_needs_no_asking_is_compared_like_any_check():
    assert compare(steady(), checked("findings", "fail")).verdict == "fail"
    assert compare(checked("findings", "fail"), steady()).verdict == "pass"


def test_a_new_persona_that_fails_is_not_overlooked():
    new = steady()
    new.calls.append(made_call(1, [500], "fail", persona="b"))
    found = compare(steady(), new)
    assert (found.verdict, [flip.persona for flip in found.flips]) == ("unsure", ["b"])


def wild_table(seed, calls, slower_ms=0):
    """The last turn calls a tool in half of the calls, and one call in ten hangs in it."""
    rows = np.array(table(seed, calls, slower_ms, between_ms=200))
    rows[:, -1] += np.random.default_rng(seed).choice([0, 9000, 25_000], calls, p=[0.45, 0.45, 0.1])
    return rows.tolist()


@pytest.mark.parametrize(
    ("slower_ms", "tolerance_ms", "verdict"),
    [(0, 0, "unsure"), (600, 0, "fail"), (600, 800, "unsure")],
)
def test_a_wild_turn_does_not_hide_that_all_got_slower(slower_ms, tolerance_ms, verdict):
    base, new = made_run(wild_table(1, 20)), made_run(wild_table(2, 8, slower_ms))
    found = compare(base, new, tolerance_ms)
    assert (found.verdict, found.overall.verdict) == (verdict, "unsure")
    assert found.typical.low_ms < slower_ms < found.typical.high_ms < slower_ms + 400


def test_steady_runs_spend_none_of_the_risk_on_ranks():
    assert compare(made_run(table(1)), made_run(table(2))).typical is None


def test_ranks_give_the_median_of_all_differences_and_its_interval():
    base, new = np.random.default_rng(0).normal(0, 150, (2, 10, 1))
    differences = np.sort((new - base.T).ravel())
    shift = RankShift([(base, new)])
    assert shift.value == pytest.approx(np.median(differences), abs=0.1)
    # For ten a side, Mann and Whitney's U is at most 27 one time in twenty.
    assert shift.bounds(0.05) == pytest.approx((differences[27], differences[-28]), abs=0.1)
    assert RankShift([(base[:2], new[:2])]).bounds(0.05) == (-np.inf, np.inf)


def test_checks_that_failed_once_take_none_of_the_risk():
    """Were they counted, five calls a side would prove nothing."""
    flaky = [
        call
        for n in range(2, 12)
        for call in made_calls([[500]] * n, ["fail", *["pass"] * (n - 1)], persona=f"p{n}")
    ]
    base, new = (
        Run(verdict="pass", calls=[*flaky, *made_calls([[500]] * 5, [verdict] * 5)])
        for verdict in ("pass", "fail")
    )
    assert compare(base, new).verdict == "fail"


def test_three_calls_a_side_show_a_plain_slowdown():
    base, new = table(1, 3), table(2, 3, slower_ms=3400)
    assert compare(made_run(base), made_run(new)).verdict == "fail"
    assert compare(made_run(base), made_run(new), tolerance_ms=4000).verdict == "unsure"
    assert compare(made_run(new), made_run(base)).verdict == "unsure"
    assert compare(made_run([[500]] * 3), made_run([[600]] * 3)).verdict == "unsure"


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        ("ppp", "fff", "fail"),
        ("pp", "ff", "unsure"),
        ("ppf", "fff", "unsure"),
        ("ppp", "ffp", "unsure"),
    ],
)
def test_three_calls_a_side_show_that_every_call_fails_now(base, new, verdict):
    words = {"p": "pass", "f": "fail"}
    runs = [made_run([[500]] * len(side), [words[one] for one in side]) for side in (base, new)]
    assert compare(*runs).verdict == verdict


def test_a_turn_with_no_reply_gets_no_figure():
    found = compare(made_run([[500, 690]] * 9), made_run([[500, None]] * 8 + [[None, None]]))
    first, second = found.turns
    assert (second.base_ms, second.new_ms, second.change_ms, second.low_ms) == (
        690,
        None,
        None,
        None,
    )
    assert (first.new_ms, first.new_unanswered, found.overall.new_ms) == (500, 1, 500)
    assert move_rows(found)[2] == ("  turn 2", "690", "no reply", "-", "-", "WORSE")


@pytest.mark.parametrize(
    ("more", "grew"), [({}, None), ({"llm": 900}, "llm"), ({"tools": 700}, "tools")]
)
def test_the_stage_that_grew_is_named(more, grew):
    def staged(stages):
        return with_turn(made_run([[sum(stages.values())]] * 6), 0, stages_ms=stages)

    usual = {"stt": 300, "llm": 400, "unexplained": 50}
    assert compare(staged(usual), staged(usual | more)).grew == grew
