import numpy as np
import pytest

from rig.audio.keypad import tones
from rig.audio.line import fixtures
from rig.audio.samples import at_level, to_ms
from rig.audio.speech.sounds import speech_and_sounds
from rig.results import Span
from tests.support.backgrounds import hold_music, livekit_sound, looped, ringing, tone
from tests.support.speech import HOURS, joined, spoken


def kinds(*parts, under=None):
    """Of what follows two seconds in which the caller speaks."""
    channel = joined(2500, *parts, 500)
    if under is not None:
        channel += looped(under, to_ms(len(channel)), -40)
    speech, sounds = speech_and_sounds(channel, [Span(0, 2000)])
    return len(speech), [sound.kind for sound in sounds]


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ([ringing(3)], ["ringing"]),
        ([ringing(2, 1000, 4000, [425])], ["ringing"]),
        ([ringing(2, 400, 200, [400, 450]), 2000] * 2, ["ringing"]),
        ([ringing(6, 500, 500, [480, 620])], ["busy"]),
        ([tone(400, 1000)], ["beep"]),
        ([tone(200, 440), 4800, tone(200, 440)], ["beep", "beep"]),
        ([tone(8000, 350, 440)], ["beep"]),
        ([tones("19")], ["keys", "keys"]),
        ([fixtures()["hum"]], ["noise"]),
    ],
)
def test_tones_are_named_and_are_no_speech(parts, wanted):
    assert kinds(*parts) == (0, wanted)


def test_hold_music_is_no_speech(real_sounds):
    for name, music in hold_music().items():
        found = kinds(HOURS, 300, looped(music, 20_000, -26), 300, HOURS)
        assert (found[0], set(found[1])) == (2, {"music"}), name


def test_typing_is_told_from_the_room_behind_it(real_sounds):
    keys, room = looped(livekit_sound("keyboard-typing2"), 3000, -26), fixtures()["traffic"]
    assert kinds(keys, 300, HOURS, under=room) == (1, ["background", "typing"])


@pytest.mark.parametrize("name", ["crowded-room", "office-ambience"])
def test_a_room_alone_is_no_speech_and_no_sign_of_life(real_sounds, name):
    count, found = kinds(25_000, under=livekit_sound(name))
    assert (count, set(found) - {"noise"}) == (0, {"background"})


def test_a_burst_could_be_a_word_and_a_click_could_not():
    hiss = np.random.default_rng(0).normal(0, 0.1, 3200).astype(np.float32)
    found = [speech_and_sounds(joined(2500, one, 500), [])[1] for one in (hiss, hiss[:100])]
    assert [[sound.could_be_a_word for sound in sounds] for sounds in found] == [[True], [False]]


def test_a_short_word_with_hard_edges_is_speech_each_time():
    word = spoken("Booked.", "en_US-john-medium")
    loud = np.flatnonzero(np.abs(word) > np.abs(word).max() / 8)
    word = at_level(word[loud[0] : loud[-1]], -16)
    speech, sounds = speech_and_sounds(joined(*[2500, word] * 8, 1500), [])
    starts_ms = [2500 + n * (2500 + len(word) / 16) for n in range(8)]
    assert [span.start_ms for span in speech] == pytest.approx(starts_ms, abs=5)
    assert not any(sound.could_be_a_word for sound in sounds)
