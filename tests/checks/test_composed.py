"""any_of, not, means and drawn data, on one real reply each."""

import pytest

from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.system.llm import Llm
from tests.support.llm_server import verdict
from tests.support.speech import HOURS, REFUND
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")

PASS, FAIL, UNSURE = "{says: Monday}", "{says: refund}", "{meta: {never: sent}}"


@pytest.fixture
def checks(call):
    def of(expect, reply=HOURS, top="", **options):
        text = f"{top}\nturns: [{{say: 'When are you open?', expect: {{{expect}}}}}]"
        return call(text, VirtualAgent(says(reply)), model="base", **options).turns[0].checks

    return of


@pytest.mark.large
@pytest.mark.parametrize(
    ("expect", "wanted"),
    [
        (f"any_of: [{FAIL}, {UNSURE}, {PASS}]", ["pass"]),
        (f"any_of: [{FAIL}, {UNSURE}]", ["unsure"]),
        (f"any_of: [{FAIL}, {{says: Monday, max_latency_ms: 100}}]", ["fail"]),
        (f"not: [{PASS}, {FAIL}, {UNSURE}]", ["fail", "pass", "unsure"]),
        (f"not: {{any_of: [{FAIL}, {UNSURE}]}}", ["unsure"]),
        ("not: {says: refund, means: Is polite.}", ["pass"]),
        (f"any_of: [{FAIL}, {{hangs_up: true}}, {{stays_silent: true}}]", ["fail"]),
    ],
)
def test_unsure_carries_through(checks, expect, wanted):
    found = checks(expect)
    assert [check.verdict for check in found] == wanted
    assert all(check.children for check in found)


@pytest.mark.large
def test_drawn_values_reach_the_checks_under_their_typed_names(checks):
    top = "data: {day: {days_ahead: [11, 11]}, next: {days_ahead: [12, 12]}, n: {between: [4, 4]}}"
    expect = "says: ['{day}', '{day.weekday}', '{next}'], number: '{n}', never_says: '{n} people'"
    reply = "A table for four people, on Tuesday the fifth of January."
    found = checks(expect, reply, top, day="2026-12-25")
    assert [(check.subject, check.verdict) for check in found] == [
        ("{day}", "pass"),
        ("{day.weekday}", "pass"),
        ("{next}", "fail"),
        ("{n} people", "fail"),
        ("{n}", "pass"),
    ]


MEANING = "means: Promises money., never_means: Promises a refund."


@pytest.mark.large
@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        (verdict("yes"), ["pass", "fail"]),
        (verdict("no"), ["fail", "pass"]),
        (verdict("unclear"), ["unsure"] * 2),
        (verdict("maybe"), ["unsure"] * 2),
        (429, ["unsure"] * 2),
    ],
)
def test_meaning_is_the_models_and_is_kept(checks, model, tmp_path, answer, wanted):
    model.answers = [answer]
    assert [check.verdict for check in checks(MEANING, REFUND, llm=Llm(model.url))] == wanted
    assert "guaranteed" not in model.requests[0]["messages"][0]["content"]
    again = score_call(tmp_path / "calls/test-1", Settings()).turns[0].checks
    assert [check.verdict for check in again] == wanted
    assert ("Because." in again[0].detail) == ("Because." in str(answer) and "maybe" not in answer)


@pytest.mark.large
def test_meaning_is_unsure_with_no_model(checks):
    assert [(c.verdict, "--llm" in c.detail) for c in checks(MEANING, REFUND)] == [
        ("unsure", True)
    ] * 2


@pytest.mark.large
@pytest.mark.parametrize(
    "reply", ["See you on Friday, January fifth.", "See you on Tuesday the fifth."]
)
def test_a_date_that_may_be_another_is_unsure(checks, reply):
    top = "data: {day: {days_ahead: [11, 11]}}"
    assert [c.verdict for c in checks("says: '{day}'", reply, top, day="2026-12-25")] == ["unsure"]


def test_a_benchmark_checks_what_takes_no_words(call):
    text = "turns: [{say: Hello., expect: {not: [{tools: {pay: 1}}, {says: Monday}]}}]"
    (check,) = call(text, VirtualAgent(says(HOURS, tells={"tools": ["pay"]}))).turns[0].checks
    assert (check.check, check.verdict) == ("not", "fail")
