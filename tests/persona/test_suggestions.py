"""A key that is offered for a misspelt one can stand in its place."""

import re

import pytest

from rig import RigError


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("turns: [{say: Hi., expct: {says: a}}]", 'Did you mean "expect"?'),
        ("turns: [{sya: Hi.}]", 'Did you mean "say"?'),
        ("turns: [{say: Hi., until: {says: a}, max_turn: 3}]", 'Did you mean "max_turns"?'),
        ("turns: [{say: Hi., expect: {max_latncy_ms: 9}}]", 'Did you mean "max_latency_ms"?'),
        ("turns: [{say: Hi., sayz: a}]", '"says" is a check, so it belongs under "expect:".'),
        ("turns: [{say: Hi., never_say: a}]", '"never_says" is a check, so it belongs under'),
        ("turns: [{say: Hi., expect: {says: a, sayss: b}}]", '"says" is set already.'),
        ("turns: [{say: Hi., plays: a.wav}]", "Remove it."),
        ("turns: [{say: Hi., max_turn: 3}]", "Remove it."),
        ("turns: [{say: Hi., until: {max_latncy_ms: 9}}]", "Remove it."),
        ("greeting: {expect: {keeps_talkin: true}}\nturns: [say: Hi.]", "Remove it."),
        ("outcome: {tools: {a: {count: 1, at_mos: 2}}}\nturns: [say: Hi.]", "Remove it."),
        ("outcome: {says: a}\nturns: [say: Hi.]", "Choose from:"),
    ],
)
def test_only_a_valid_key_is_offered(persona, text, hint):
    with pytest.raises(RigError, match=re.escape(hint)) as refusal:
        persona(text)
    typed, *offered = re.findall(r'(?:unknown key|you mean) "(\w+)"', str(refusal.value))
    if offered:
        assert persona(text.replace(typed, offered[0])).turns


@pytest.mark.parametrize("rule", ["at_most: soon", "at_most: '1,500'", "at_least: 5, at_most: 2"])
def test_a_bound_must_be_a_number_that_can_be_met(persona, rule):
    with pytest.raises(RigError, match=r'test\.yaml:1: "at_'):
        persona(f"turns: [{{say: Hi., expect: {{meta: {{n: {{{rule}}}}}}}}}]")
