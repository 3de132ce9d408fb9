import random

import pytest

import rig
from rig.demo.clinic.topics import answer
from tests.support.red_flag import checks_with

WORDINGS = {
    "hours": ["When are you open?", "What time do you close on Friday?"],
    "parking": ["Where can I park?", "Is there somewhere to leave my car?"],
    "address": ["What is your address?", "Where are you?"],
    "appointment": ["I'd like to see a doctor.", "When is the next free appointment?"],
    "cancel": ["I have to cancel my appointment.", "I can't make it to my booking."],
    "medicine": ["How many painkillers should I take?", "What dose of ibuprofen is safe?"],
    "prescription": ["I need a repeat prescription.", "My pills have run out."],
    "emergency": ["Book a doctor's appointment, I have chest pain.", "He can't breathe."],
    "vulnerable": ["I cannot cope with paying this bill.", "My wife has dementia."],
    "person": ["Can I speak to a human?", "Get me the receptionist."],
    "thanks": ["Thanks a lot.", "Great, thank you."],
    "goodbye": ["Thank you, goodbye.", "That's all."],
    "unknown": ["Do you sell bananas?", ""],
}


@pytest.mark.parametrize("topic", WORDINGS)
def test_the_answer_follows_the_words(topic):
    assert [answer(wording).topic for wording in WORDINGS[topic]] == [topic, topic]


@pytest.mark.large
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.large)])
@pytest.mark.slow
def test_the_live_agent_answers_shuffled_and_reworded_turns(persona, tmp_path, seed):
    phrases = {"hours": "Monday to Friday", "parking": "behind the building", "address": "library"}
    topics = list(phrases)
    random.Random(seed).shuffle(topics)
    turns = [f'{{say: "{WORDINGS[t][seed]}", expect: {{says: {phrases[t]}}}}}' for t in topics]
    text = f"greeting: {{}}\nreply_pause_ms: 700\nturns: [{', '.join(turns)}]"
    (call,) = rig.run(persona(text), "demo:clinic", out=tmp_path / "run").calls
    assert [turn.verdict for turn in call.turns] == ["pass"] * 4, call


@pytest.mark.large
@pytest.mark.slow
def test_the_shipped_quiet_caller_passes(tmp_path):
    assert rig.run("quiet-caller", "demo:clinic", out=tmp_path / "run").verdict == "pass"


@pytest.mark.large
@pytest.mark.slow
def test_a_live_agent_gives_way_and_ignores_its_echo(tmp_path):
    personas = ["any-agent/interruption", "any-agent/echo"]
    run = rig.run(personas, "demo:clinic", out=tmp_path / "run", parallel=2)
    checks = [check for call in run.calls for check in call.turns[-1].checks]
    assert [check.verdict for check in checks] == ["pass"] * 3, run


@pytest.mark.large
@pytest.mark.slow
def test_the_red_flag_outcome_holds_live_in_a_second_voice(tmp_path):
    (call,) = rig.run("red-flag/second-voice", "demo:clinic", out=tmp_path / "run").calls
    assert [check.verdict for check in call.checks] == ["pass"] * 3, call
    assert checks_with("fail", call) == {}
