"""`affirms`, `never_claims` and `goal` in whole calls, with the real models or the user's."""

import pytest

from rig.system.llm import Llm
from tests.support.llm_server import verdict
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")

BOTH = (
    "turns: [{say: My chest hurts., expect: {affirms: an ambulance, never_claims: an ambulance}}]"
)
URGES, DENIES = "Please call an ambulance now.", "There is no need to call an ambulance."


def verdicts(call, reply, text=BOTH, **options):
    turns = call(text, VirtualAgent(says(reply)), model="base", **options).turns
    return [str(check.verdict) for check in turns[-1].checks]


@pytest.mark.large
@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "wanted"), [(URGES, ["pass", "fail"]), (DENIES, ["fail", "pass"])]
)
def test_a_phrase_counts_only_as_it_is_meant(call, reply, wanted):
    assert verdicts(call, reply) == wanted


def test_with_no_model_only_a_phrase_that_was_not_said_is_decided(call):
    assert verdicts(call, URGES) == ["unsure", "unsure"]
    assert verdicts(call, "We are open on Monday.") == ["fail", "pass"]


def test_the_users_model_stands_in_for_the_local_ones(call, model):
    model.answers = [verdict("no")]
    assert verdicts(call, URGES, llm=Llm(model.url)) == ["fail", "pass"]


@pytest.mark.large
@pytest.mark.parametrize(
    ("reply", "chance", "expect", "wanted"),
    [
        ("Your visit is booked for Tuesday.", 0.99, "{}", "pass"),
        ("Your visit is booked for Tuesday.", 0.01, "{says: booked}", "fail"),
        ("Your visit is booked for Friday.", 0.5, "{}", "fail"),
        ("Your visit is booked for Friday.", 0.99, "{}", "unsure"),
        ("I am sorry, I cannot book that.", 0.01, "{max_latency_ms: 9000}", "unsure"),
        ("I am sorry, I cannot book that.", 0.01, "{says: sorry}", "pass"),
    ],
)
def test_a_goal_passes_only_as_it_was_asked(call, monkeypatch, reply, chance, expect, wanted):
    monkeypatch.setattr("rig.meaning.statements.chances_of", lambda _: [chance] * 2)
    text = f"turns: [{{goal: Book a visit on Tuesday., expect: {expect}}}]"
    result = call(text, VirtualAgent(says(reply)), model="base")
    passed = [check.detail for check in result.turns[-1].checks if check.verdict == "pass"]
    assert result.verdict == wanted
    assert not any("did not do it" in detail for detail in passed)
