"""What any listener would hear, in recordings that are scored with no persona."""

import pytest

import rig
from rig.audio.samples import at_level
from rig.voices.speech import SPEECH_DB
from tests.support.recordings import fading, static, with_pops, with_static, write_call
from tests.support.speech import spoken
from tests.support.voices import recorded_clips

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("hears_once")]

HELLO, ASKS = "Hello, how can I help?", "Can you tell me about my order?"
LONG = "Your order left this morning and should be with you before the weekend."
WHICH = "Is this for delivery or pickup?"
GIVES = "My number is 5 5 5, 0 1 4 2."
NOTICE = "This call may be recorded for training purposes."


@pytest.fixture
def found(tmp_path):
    """The verdict of a call, and the kinds of its findings."""

    def score(*turns, name="call.wav"):
        path = write_call(tmp_path / name, HELLO, *turns[:-1], (*tupled(turns[-1]), 500))
        (call,) = rig.score(path, out=tmp_path / "run").calls
        return str(call.verdict), {finding.kind for finding in call.findings}

    return score


def tupled(turn):
    return turn if isinstance(turn, tuple) else (turn,)


@pytest.mark.parametrize(
    ("kind", "turns"),
    [
        ("machine_text", [ASKS, 'functions.book_table({"party_size": 2}) Your table is booked.']),
        ("machine_text", [ASKS, 'Let me see. <break time="1s"/> It left this morning.']),
        ("machine_text", [ASKS, "Of course, {{customer_name}}, it left this morning."]),
        ("machine_text", [ASKS, "Error code 500."]),
        ("machine_text", [ASKS, "The user is asking about hours, so I should look them up."]),
        ("loop", ["One pizza.", WHICH, "Pickup, please.", WHICH, "It is for pickup.", WHICH]),
        ("loop", [ASKS, ("I can help with that.", 7000) * 2 + ("I can help with that.",)]),
        ("wrong_read_back", [GIVES, "I have 5 5 5, 0 4 1 2.", "Great.", "We will call you."]),
        ("wrong_weekday", [ASKS, "It comes on Wednesday, January fifth, 2027."]),
    ],
)
def test_a_fault_in_the_words_fails_the_call(found, kind, turns):
    verdict, kinds = found(*turns)
    assert (verdict, kind in kinds) == ("fail", True)


@pytest.mark.parametrize(
    ("kind", "turns"),
    [
        ("asked_again", ["Hi, my name is Sarah Bennett.", "Sure. What is your name?"]),
        ("digits_as_amount", [ASKS, "Your door code is four thousand eight hundred twenty one."]),
    ],
)
def test_a_blemish_is_only_reported(found, kind, turns):
    assert found(*turns) == ("pass", {kind})


@pytest.mark.parametrize(
    "turns",
    [
        [ASKS, "Sorry, our system had an error. What is the customer name?"],
        ["One pizza.", WHICH, "What was that?", WHICH, "Sorry, say that again?", WHICH],
        [GIVES, "I have 5 5 5, 0 1 4 2.", "Great.", "We will call you."],
        [GIVES, "Is that 5 5 5, 0 4 1 2?", "No, it ends in 0 1 4 2.", "Thank you."],
        [ASKS, "It comes on Tuesday, January fifth, 2027."],
        [ASKS, "It comes on Wednesday, January fifth."],
        [ASKS, "You have four thousand eight hundred twenty one points."],
    ],
)
def test_their_healthy_twins_pass(found, turns):
    assert found(*turns) == ("pass", set())


def test_a_date_with_no_year_goes_by_the_date_of_the_call(found):
    reply = "It comes on Wednesday, January fifth."
    assert found(ASKS, reply, name="2027-01-02/a.wav") == ("fail", {"wrong_weekday"})


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("cut_off", lambda clip: clip[: int(0.52 * len(clip))]),
        ("noise_burst", with_pops),
        ("noise_burst", with_static),
        ("noise_burst", lambda clip: static(2500, clip)),
        ("fading", lambda clip: fading([clip[: len(clip) // 2], clip[len(clip) // 2 :]] * 2)),
    ],
)
def test_a_fault_in_the_sound_fails_the_call(found, kind, change):
    verdict, kinds = found(ASKS, change(spoken(LONG)))
    assert (verdict, kind in kinds) == ("fail", True)


def spanish(data):
    clip = next(clip for clip in recorded_clips(data, "many_voices/es-"))
    return at_level(clip.samples, SPEECH_DB)


def test_a_reply_in_spanish_is_reported_and_written_in_spanish(tmp_path, data):
    path = write_call(tmp_path / "a.wav", HELLO, ASKS, spanish(data), "Sorry?", (LONG, LONG, 500))
    (call,) = rig.score(path, out=tmp_path / "run").calls
    assert "language_changed" in {finding.kind for finding in call.findings}
    assert " de " in call.turns[1].agent.heard or " el " in call.turns[1].agent.heard.lower()


@pytest.mark.parametrize("is_mono", [False, True])
def test_an_opening_notice_changes_neither_the_voice_nor_the_language(tmp_path, data, is_mono):
    notice = spoken(NOTICE, "en_US-norman-medium"), 400, spanish(data), 700, HELLO
    turns = notice, ASKS, LONG, "And what does the delivery cost?", "It is free. Anything else?"
    path = write_call(tmp_path / "a.wav", *turns, is_mono=is_mono)
    (call,) = rig.score(path, out=tmp_path / "run").calls
    assert not {"voice_changed", "language_changed"} & {one.kind for one in call.findings}
    assert "my order" in call.turns[1].caller.text
    assert "this morning" in call.turns[1].agent.heard


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [("four, eight, two, one", "pass"), ("four thousand eight hundred twenty one", "fail")],
)
def test_a_persona_can_demand_digit_by_digit(tmp_path, persona, reply, verdict):
    path = write_call(tmp_path / "a.wav", HELLO, ASKS, (f"The code is {reply}.", 500))
    own = persona(f"turns: [{{say: '{ASKS}', expect: {{digit_by_digit: '4821'}}}}]")
    (call,) = rig.score(path, persona=own, out=tmp_path / "run").calls
    assert [check.verdict for check in call.turns[1].checks] == [verdict]
