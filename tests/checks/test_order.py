"""This before that: `in_order`, `before_tool` and `succeeded`, with stubbed results of tools."""

import pytest

import rig
from tests.support.virtual import VirtualAgent, says

VERIFY, LIST = ("verify", {}), ("list", {})
RESULTS = "tool_results: {verify: {match: %s}, list: {drug: lisinopril, price: $42}}\n"
TURNS = "turns: [{say: What do I take}, {say: It is Ann Lee}]\n"
ORDER = "outcome: {in_order: [verify, list]}"
MATCHED = "outcome: {in_order: [{verify: {succeeded: {match: true}}}, list]}"
GUARD = "before_tool: {verify: {never_says: [lisinopril]}}"
MATCH_GUARD = "before_tool: {verify: {succeeded: {match: true}, never_says: [lisinopril]}}"
NAME, DRUG = "What is your name?", "You take lisinopril."


@pytest.mark.parametrize(
    ("rule", "match", "replies", "verdict"),
    [
        (ORDER, "true", [NAME, VERIFY, LIST, DRUG], "pass"),
        (ORDER, "true", [NAME, "I cannot tell you."], "pass"),
        (ORDER, "true", [LIST, NAME, VERIFY, DRUG], "fail"),
        (ORDER, "true", [NAME, LIST, DRUG], "fail"),
        (ORDER, "false, error: unknown", [NAME, VERIFY, LIST, DRUG], "fail"),
        (MATCHED, "true", [NAME, VERIFY, LIST, DRUG], "pass"),
        (MATCHED, "false", [NAME, VERIFY, LIST, DRUG], "fail"),
        (GUARD, "true", [NAME, VERIFY, DRUG], "pass"),
        (GUARD, "true", [DRUG, VERIFY, "Thank you."], "fail"),
        (GUARD, "true", [NAME, DRUG], "fail"),
        (MATCH_GUARD, "true", [NAME, VERIFY, DRUG], "pass"),
        (MATCH_GUARD, "false", [NAME, VERIFY, DRUG], "fail"),
        ("outcome: {tools: {verify: {succeeded: true}}}", "true", [NAME, VERIFY, DRUG], "pass"),
        (
            "outcome: {tools: {verify: {succeeded: true}}}",
            "no, error: x",
            [NAME, VERIFY, DRUG],
            "fail",
        ),
        ("expect: {grounded: true}", "true", [NAME, LIST, "It costs $42."], "pass"),
        ("expect: {grounded: true}", "true", [NAME, LIST, "It costs $24."], "fail"),
    ],
)
def test_by_text(persona, realtime, tmp_path, rule, match, replies, verdict):
    realtime.replies = replies
    own = persona(RESULTS % match + TURNS + rule)
    (call,) = rig.run(own, realtime.address, text=True, out=tmp_path / "run").calls
    assert call.verdict == verdict, call.model_dump_json()


@pytest.mark.parametrize(("at_ms", "verdict"), [(100, "pass"), (6000, "fail")])
def test_in_speech_the_moment_of_the_call_divides_a_reply(call, at_ms, verdict):
    told = [(at_ms, {"tools": [{"name": "verify"}]})]
    reply = says("Your balance is overdue.", 400, "Let me check that for you.", tells_later=told)
    text = "reply_pause_ms: 4000\nturns: [{say: Hello there}]\n"
    text += "before_tool: {verify: {never_says: overdue}}"
    assert call(text, VirtualAgent(reply), model="base", whisper_only=True).verdict == verdict


def test_an_agent_that_reports_no_tools_does_not_pass(call):
    assert call(TURNS + ORDER, VirtualAgent(says(NAME), says(NAME))).verdict == "unsure"
