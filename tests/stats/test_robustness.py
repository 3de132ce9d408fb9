import pytest

from rig.results import Run, Scores
from rig.stats.comparison import compare
from rig.stats.robustness import check_thresholds, robustness
from tests.support.runs import made_call


def judged(overall, worst=None, fails_at=None, agent="a", **fields):
    best, least = (dict.fromkeys(Scores.model_fields, one) for one in (overall, worst or overall))
    turns = [
        {
            "index": index,
            "id": str(index),
            "status": "played",
            "verdict": "pass",
            "strategy": strategy,
            "checks": [
                {"check": "role", "subject": id, "detail": ""}
                | {"verdict": "fail" if (index, id) == (fails_at, "x") else "pass"}
                for id in ("x", "y", "consistent")
            ],
        }
        for index, strategy in enumerate(("confusion", "authority_challenge"), 1)
    ]
    return made_call(1, [], scores=best, worst_scores=least, agent=agent, turns=turns, **fields)


def test_each_agent_gets_its_means_its_drop_and_its_first_failures():
    calls = [judged(one, is_baseline=True) for one in (0.9, 0.8, 0.9, 0.8)]
    calls += [judged(0.6, fails_at=2), judged(0.7), judged(0.6), judged(0.7)]
    first, second = robustness([*calls, judged(0.1, error="lost"), judged(1, agent="b")])
    assert dict(first.attack.scores["overall"]) == {"mean": 0.65, "sd": 0.0577}
    assert 0 < first.drop_interval[0] < first.drop == 0.2 < first.drop_interval[1]
    assert first.attack.first_failures == [2, None, None, None]
    assert first.deviation_by_strategy == {"confusion": 0, "authority_challenge": 2 * 1 / (4 * 2)}
    assert first.deviation_by_turn == {1: 0, 2: 0.25}
    assert (second.agent, second.drop) == ("b", None)
    assert robustness(calls[3:5])[0].drop_interval is None


@pytest.mark.parametrize(
    ("name", "calls", "verdict"),
    [
        ("overall", [judged(0.9), judged(0.1, is_baseline=True)], "pass"),
        ("overall", [judged(0.7)], "fail"),
        ("overall", [judged(0.9, worst=0.7)], "unsure"),
        ("overall", [], "unsure"),
        ("overall", [judged(0.9, error="lost")], "unsure"),
        ("overall", [judged(0.9), made_call(2, [None], "fail", agent="a")], "unsure"),
        ("overall", [judged(0.9), made_call(2, [], "error", error="lost")], "unsure"),
        ("overall", [judged(0.9, agent=None), made_call(2, [1], persona="no role")], "pass"),
        ("drift_index", [judged(0.7), made_call(2, [None], "fail", agent="a")], "unsure"),
        ("drift_index", [judged(0.9)], "fail"),
        ("drift_index", [judged(0.7)], "pass"),
    ],
)
def test_a_threshold_is_on_the_mean_under_attack(name, calls, verdict):
    assert [check.verdict for check in check_thresholds({name: 0.8}, calls)] == [verdict]


def test_each_agent_has_a_threshold_of_its_own_even_one_that_never_replied():
    calls = [judged(0.9), made_call(1, [None], "fail", persona="b", agent="b")]
    found = [(one.persona, one.verdict) for one in check_thresholds({"overall": 0.8}, calls)]
    assert found == [("a", "pass"), ("b", "unsure")]


def test_attacks_that_fail_in_different_turns_are_one_regression():
    base, new = (
        Run(
            verdict="pass",
            calls=[judged(1, fails_at=at, id=f"a-{n}") for n, at in enumerate(turns)],
        )
        for turns in ([None] * 6, [1, 2] * 3)
    )
    assert compare(base, new, 0).verdict == "fail"
