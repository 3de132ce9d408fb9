from rig.persona.schema import Persona
from rig.persona.steps import steps, with_budget

DEFAULTS = "expect: {says: a, never_says: x, max_latency_ms: 900}\n"


def test_prohibitions_add_to_the_defaults_and_other_keys_override_them(persona):
    greeting, turn = steps(
        persona(DEFAULTS + "turns: [{say: Hi, expect: {says: b, never_says: y}}]")
    )
    assert (greeting.expect.says, greeting.expect.never_says) == (
        None,
        ["x"],
    )  # It is not expected.
    assert steps(persona(DEFAULTS + "greeting:\nturns: [{say: Hi}]"))[0].expect.says == ["a"]
    assert (turn.expect.says, turn.expect.never_says) == (["b"], ["x", "y"])
    assert turn.expect.max_latency_ms == 900


def test_null_unsets_a_default_also_once_stored(persona):
    loaded = persona(DEFAULTS + "turns: [{say: Hi, expect: {max_latency_ms: null, never_says: ~}}]")
    for version in (loaded, Persona.model_validate(loaded.as_written())):
        assert steps(version)[1].expect.model_dump(exclude_none=True) == {"says": ["a"]}


def test_a_turn_that_expects_silence_inherits_only_prohibitions(persona):
    turn = steps(persona(DEFAULTS + "turns: [{say: Hi, expect: {stays_silent: true}}]"))[1]
    assert turn.expect.model_dump(exclude_none=True) == {"never_says": ["x"], "stays_silent": True}
    assert not turn.needs_reply


def test_silence_and_noise_need_a_reply_only_if_a_check_does(persona):
    turns = "[{silence_ms: 9}, {noise: hum}, {play: hum}, {silence_ms: 9, expect: {says: a}}]"
    found = steps(persona(f"expect: {{max_latency_ms: 900}}\nturns: {turns}"))[1:]
    assert [step.needs_reply for step in found] == [False, False, False, True]


def test_a_turns_waits_override_the_personas(persona):
    text = "reply_pause_ms: 700\nturns: [{say: A}, {say: B, reply_pause_ms: 4000}]"
    assert [step.pause_ms for step in steps(persona(text))] == [700, 700, 4000]


def test_a_bare_greeting_key_expects_a_greeting(persona):
    assert steps(persona("greeting:\nturns: [{say: Hi}]"))[0].needs_reply
    assert not steps(persona("turns: [{say: Hi}]"))[0].needs_reply


def test_an_overriding_budget_reaches_every_spoken_turn(persona):
    text = "turns: [{say: A}, {say: B, expect: {max_latency_ms: 1}}, {silence_ms: 9}]"
    assert [with_budget(s, 50).expect.max_latency_ms for s in steps(persona(text))] == [
        None,
        50,
        50,
        None,
    ]


def test_the_caller_waits_at_least_as_long_as_the_budget(persona):
    assert (
        steps(persona("turns: [{say: A, expect: {max_latency_ms: 15000}}]"))[1].timeout_ms > 15000
    )
