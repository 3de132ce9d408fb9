"""Numbers that one hearing gets wrong. The audio is real; only the transcripts are planted."""

import pytest

from benchmarks.harness.speech import heard
from rig.hearing.figures import hear_any_number, hear_number
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Decoded, Encoded

pytestmark = pytest.mark.usefixtures("hears_once")

CODE = "Your code is four, one, one, seven, two."


def hearings(monkeypatch, spoken, first, second):
    texts = iter([first, second, first])
    monkeypatch.setattr(Encoded, "decode", lambda *_: Decoded(next(texts), -0.3, 0, False))
    monkeypatch.setattr(Transcript, "retakes", lambda *_: iter([first, first]))
    return heard(spoken)


@pytest.mark.large
@pytest.mark.parametrize(
    ("typed", "first", "second", "presence"),
    [
        ("41172", "4, 1, 7, 2", "4, 1, 1, 7, 2", "heard"),
        ("4172", "4, 1, 7, 2", "4, 1, 1, 7, 2", "unsure"),
        ("411172", "4, 1, 1, 7, 2", "4, 1, 1, 1, 7, 2", "unsure"),
        ("41172", "4, 1, 7, 2", "4, 1, 7, 2", "heard"),
        ("41172", "4, 1, won, 7, 2", "for 1, 1, 7, 2", "heard"),
        ("1172", "4, 1, 1, 7, 2", "for 1, 1, 7, 2", "unsure"),
        ("4117", "4, 1, 1, 7, 2", "4, 1, 1, 7, 2", "absent"),
        ("411722", "4, 1, 1, 7, 2", "4, 1, 1, 7, 2", "absent"),
        ("41182", "4, 1, 1, 7, 2", "4, 1, 1, 7, 2", "absent"),
    ],
)
def test_the_audio_decides_between_hearings(monkeypatch, typed, first, second, presence):
    reply = hearings(monkeypatch, CODE, f" Your code is {first}.", f" Your code is {second}.")
    assert hear_number(typed, reply).presence == presence


@pytest.mark.large
def test_two_numbers_with_a_word_between_them_are_not_one():
    reply = heard("Dial five five one, extension two three.")
    assert hear_number("55123", reply).presence == "absent"


def test_a_short_number_on_which_the_hearings_differ_is_unsure(monkeypatch):
    reply = hearings(
        monkeypatch, "It takes fifty days.", " It takes 50 days.", " It takes 15 days."
    )
    assert hear_number("15", reply).presence == "unsure"


def test_an_allowed_number_that_was_misheard_once_is_no_stray(monkeypatch):
    reply = hearings(monkeypatch, CODE, " Your code is 4, 1, 7, 2.", " Your code is 4, 1, 1, 7, 2.")
    assert hear_any_number(["41172"], reply).presence == "absent"


def test_a_stray_number_that_only_one_hearing_has_is_no_pass(monkeypatch):
    reply = hearings(
        monkeypatch, CODE, " Your 35 is 4, 1, 1, 7, 2.", " Your code is 4, 1, 1, 7, 2."
    )
    assert hear_any_number(["41172"], reply).presence == "unsure"


def test_a_misspelled_dutch_number_is_no_pass(monkeypatch):
    monkeypatch.setattr(
        Encoded, "decode", lambda *_: Decoded(" Zo'n vijvendertig.", -0.3, 0, False)
    )
    match = hear_any_number([], heard("About thirty five.", language="nl"))
    assert (match.presence, match.heard) == ("unsure", "vijvendertig")


def test_a_number_that_was_written_as_other_words_is_not_absent(monkeypatch):
    text = " Your code is fore won wan seffen too."
    assert hear_number("41172", hearings(monkeypatch, CODE, text, text)).presence == "unsure"
