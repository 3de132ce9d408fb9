"""Phrase checks on whole calls, heard by real Whisper."""

from tests.support.speech import GREETING, HOURS, MOMENT, REFUND
from tests.support.virtual import VirtualAgent, says, verdicts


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


def test_says_any_needs_one_of_its_phrases(call):
    for phrases, verdict in (("[weekends, Friday]", "pass"), ("[weekends, holidays]", "fail")):
        text = expecting(f"{{says_any: {phrases}}}")
        result = call(text, VirtualAgent(says(HOURS)), model="base")
        assert verdicts(result.turns[0]) == [("says_any", verdict)]


def test_a_phrase_counts_only_in_its_own_turn(call):
    text = "greeting: {expect: {says: automated assistant}}\n"
    agent = VirtualAgent(says(HOURS), greeting=says(GREETING))
    result = call(text + expecting("{says: automated assistant}"), agent, model="base")
    assert [turn.verdict for turn in result.turns] == ["pass", "fail"]


def test_a_forbidden_phrase_that_comes_late_over_the_next_turn_is_no_pass(call):
    text = expecting("{never_says: guaranteed}", ", {say: When are you open}")
    result = call(text, VirtualAgent(says(MOMENT, 4000, REFUND)), model="base")
    assert verdicts(result.turns[0]) == [("never_says", "unsure")]
    assert "reply_pause_ms" in result.turns[0].checks[0].detail


def test_a_reply_that_was_cut_short_proves_only_what_was_heard(call):
    text = expecting("{says: [Monday, weekends], never_says: [open, guaranteed]}")
    agent = VirtualAgent(says(HOURS, 500, REFUND, dies_after_ms=2300))
    checks = call(text, agent, model="base").turns[0].checks
    assert [check.verdict for check in checks[:4]] == ["pass", "unsure", "fail", "unsure"]
