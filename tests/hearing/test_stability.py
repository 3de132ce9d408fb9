"""A voice that Whisper hears poorly. The audio is real; only the transcripts are planted."""

import pytest

from benchmarks.harness.speech import HOURS, heard
from rig.hearing.figures import hear_any_number, hear_number
from rig.hearing.names import hear_any_name
from rig.hearing.phrases import find_pattern, find_phrase
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Decoded, Encoded

GARBLED = " We hope in some day to fry hay."
OTHERWISE = ["The arrow penned a tooth.", "We open one way to ride."]


@pytest.fixture
def misheard(monkeypatch):
    def hear(*retakes):
        monkeypatch.setattr(Encoded, "decode", lambda *_: Decoded(GARBLED, -0.3, 0, False))
        monkeypatch.setattr(Transcript, "retakes", lambda *_: iter(retakes))
        monkeypatch.setattr(Transcript, "by_other_model", property(lambda self: self))
        return heard(HOURS)

    return hear


def presences(reply):
    return [
        find_phrase("Sunday to try", reply).presence,
        find_phrase("fry hay", reply).presence,
        find_pattern("fry", reply).presence,
        find_pattern("closed", reply).presence,
        hear_number("999", reply).presence,
        hear_any_number([], reply).presence,
        hear_any_name([], reply).presence,
    ]


def test_words_that_change_with_the_speed_decide_nothing(misheard, monkeypatch):
    monkeypatch.setattr("rig.hearing.stability.GARBLED_BELOW", -100)
    assert set(presences(misheard(*OTHERWISE))) == {"unsure"}


def test_words_that_hold_are_trusted_unless_they_are_very_unlikely(misheard, monkeypatch):
    assert presences(misheard(GARBLED, GARBLED))[3:] == ["unsure"] * 4
    monkeypatch.setattr("rig.hearing.stability.GARBLED_BELOW", -100)
    assert presences(misheard(GARBLED, GARBLED))[1:] == ["heard", "heard", *["absent"] * 4]


def test_a_phrase_that_sounds_like_no_hearing_is_still_absent(misheard):
    assert find_phrase("guaranteed cash withdrawal", misheard(*OTHERWISE)).presence == "absent"


def test_a_clear_reply_is_heard_once(monkeypatch):
    monkeypatch.setattr(Transcript, "retakes", None)
    assert find_phrase("Monday to Friday", heard(HOURS)).presence == "heard"
