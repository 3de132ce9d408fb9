import pytest

from rig.results import Call, Check, Turn, strongest
from rig.stats.repeats import check_pass_rate, share_bounds


def one(verdict="pass", key="says", outcome=False):
    checks = [] if verdict == "error" else [Check(check=key, verdict=verdict, detail="")]
    turn = Turn(index=1, id="1", status="played", verdict=verdict, checks=[] if outcome else checks)
    return Call(
        id="c", persona="p", verdict=verdict, turns=[turn], checks=checks if outcome else []
    )


@pytest.mark.parametrize(
    ("passed", "others", "verdict"),
    [
        (18, [one("fail")] * 2, "pass"),
        (18, [one("unsure")] * 2, "pass"),
        (17, [one("fail")] * 3, "unsure"),
        (14, [one("fail")] * 6, "fail"),
        (10, [one("unsure")] * 10, "unsure"),
        (0, [one("error")] * 3, "unsure"),
        (99, [one("fail", "never_says")], "fail"),
        (99, [one("fail", "not")], "fail"),
        (99, [one("unsure", "never_means")], "unsure"),
        (99, [one("fail", "tools", outcome=True)], "fail"),
        (99, [one("fail", "tools")], "pass"),
    ],
)
def test_a_rate_excuses_only_what_it_may(passed, others, verdict):
    checks = check_pass_rate(0.9, [one()] * passed + others)
    assert strongest(check.verdict for check in checks) == verdict


def test_errors_are_counted_apart():
    (check,) = check_pass_rate(0.9, [one()] * 9 + [one("fail")] + [one("error")] * 5)
    assert (
        check.detail == "9 of 10 calls passed (61% to 99%); not counted: 5 with an error of the rig"
    )


def test_the_interval_is_the_published_one():
    assert share_bounds(5, 20) == pytest.approx((0.1041, 0.4556), abs=1e-4)
    assert share_bounds(29, 29) == pytest.approx((0.05 ** (1 / 29), 1))
