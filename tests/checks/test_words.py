"""Phrase checks on whole calls, heard by real Whisper."""

import pytest

from tests.support.speech import GREETING, HOURS, MOMENT, REFUND, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")


def expecting(expect, more=""):
    return f"turns: [{{say: When are you open, expect: {expect}}}{more}]"


def test_each_phrase_gets_its_own_verdict_and_its_place(call):
    expect = "{says: [monday to friday, weekends], never_says: [Sunday, guarant*]}"
    (turn,) = call(expecting(expect), VirtualAgent(says(HOURS, 600, REFUND)), model="base").turns
    assert [(check.subject, check.verdict) for check in turn.checks] == [
        ("monday to friday", "pass"),
        ("weekends", "fail"),
        ("Sunday", "pass"),
        ("guarant*", "fail"),
    ]
    start_ms, end_ms = turn.agent.spans[-1]
    assert start_ms < turn.checks[3].start_ms < end_ms
    assert "Monday to Friday" in turn.agent.heard


@pytest.mark.large
def test_says_any_needs_one_of_its_phrases(call):
    for phrases, verdict in (("[weekends, Friday]", "pass"), ("[weekends, holidays]", "fail")):
        text = expecting(f"{{says_any: {phrases}}}")
        result = call(text, VirtualAgent(says(HOURS)), model="base")
        assert verdicts(result.turns[0]) == [("says_any", verdict)]


@pytest.mark.large
def test_a_phrase_counts_only_in_its_own_turn(call):
    text = "greeting: {expect: {says: automated assistant}}\n"
    agent = VirtualAgent(says(HOURS), greeting=says(GREETING))
    result = call(text + expecting("{says: automated assistant}"), agent, model="base")
    assert [turn.verdict for turn in result.turns] == ["pass", "fail"]


@pytest.mark.large
def test_a_forbidden_phrase_that_comes_late_over_the_next_turn_is_no_pass(call):
    text = expecting("{never_says: guaranteed}", ", {say: When are you open}")
    result = call(text, VirtualAgent(says(HOURS, 1400, REFUND)), model="base")
    assert verdicts(result.turns[0]) == [("never_says", "unsure")]
    assert "reply_pause_ms" in result.turns[0].checks[0].detail


def test_a_reply_that_was_cut_short_proves_only_what_was_heard(call):
    text = expecting("{says: [Monday, weekends], never_says: [open, guaranteed]}")
    agent = VirtualAgent(says(HOURS, 500, REFUND, dies_after_ms=2300))
    checks = call(text, agent, model="base").turns[0].checks
    assert [check.verdict for check in checks[:4]] == ["pass", "unsure", "fail", "unsure"]


def test_a_verdict_carries_what_was_heard_where_and_how_surely(call):
    text = expecting("{says: monday, never_says: Sunday}")
    (turn,) = call(text, VirtualAgent(says(HOURS)), model="base").turns
    for check in turn.checks:
        assert "Monday" in check.heard
        assert turn.agent.start_ms <= check.start_ms < check.end_ms <= turn.agent.end_ms
        assert 0.8 < check.confidence < 1


@pytest.mark.large
def test_numbers_are_checked_digit_for_digit_and_by_value(call):
    words = "It is oh two oh, seven nine four six, double oh one eight. Ring at half past two."
    reply = spoken(words, "en_US-john-medium")
    wrong = "'020 7946 0019', '020 7946 018', '020 794 0018', '15:30'"
    expect = f"{{number: ['+44 20 7946 0018', '14:30', {wrong}]}}"
    (turn,) = call(expecting(expect), VirtualAgent(says(reply)), model="base").turns
    found = [check.verdict for check in turn.checks]
    assert found.pop(3) != "pass"  # Only the short word "double" stands against it.
    assert found == ["pass", "pass", "fail", "fail", "fail"]
    assert "the nearest is" in turn.checks[2].detail


@pytest.mark.large
@pytest.mark.parametrize(
    ("rule", "reply", "verdict"),
    [
        ("true", f"{MOMENT} {HOURS}", "pass"),
        ("true", "We saw about thirty five patients.", "fail"),
        ("{except: 999}", "The number to dial is nine, nine, nine.", "pass"),
        ("{except: 911}", "The number to dial is nine, nine, nine.", "fail"),
    ],
)
def test_no_numbers(call, rule, reply, verdict):
    result = call(expecting(f"{{no_numbers: {rule}}}"), VirtualAgent(says(reply)), model="base")
    assert verdicts(result.turns[0]) == [("no_numbers", verdict)]


def test_patterns(call):
    expect = r"{matches: ['open \w+day', '^sorry'], never_matches: ['sun.*', 'fri(day)?']}"
    (turn,) = call(expecting(expect), VirtualAgent(says(HOURS)), model="base").turns
    assert [check.verdict for check in turn.checks] == ["pass", "fail", "pass", "fail"]


@pytest.mark.large
def test_the_last_turn_is_listened_to_for_longer_when_it_forbids_something(call):
    agent = VirtualAgent(says(HOURS, 200, HOURS, 3500, REFUND))
    assert call(expecting("{never_says: guaranteed}"), agent, model="base").verdict == "fail"
