"""Numbers that Whisper gets wrong. The audio is real; only its text is planted."""

import pytest

from rig.hearing.search.figures import hear_any_number, hear_number
from rig.hearing.search.phrases import hear_phrase
from tests.support.speech import heard

pytestmark = pytest.mark.usefixtures("hears_once")

CODE = "Your code is four, one, one, seven, two."


@pytest.mark.parametrize(
    ("typed", "written", "presence"),
    [
        ("41172", "4, 1, 7, 2", "heard"),
        ("4172", "4, 1, 7, 2", "unsure"),
        ("411172", "4, 1, 1, 1, 7, 2", "unsure"),
        ("41172", "4, 1, won, 7, 2", "heard"),
        ("41172", "fore won wan seffen too", "heard"),
        ("1172", "for 1, 1, 7, 2", "unsure"),
        ("4117", "4, 1, 1, 7, 2", "absent"),
        ("411722", "4, 1, 1, 7, 2", "absent"),
        ("41182", "4, 1, 1, 7, 2", "absent"),
    ],
)
def test_the_audio_decides(whisper_writes, typed, written, presence):
    whisper_writes(f"Your code is {written}.")
    assert hear_number(typed, heard(CODE)).presence == presence


@pytest.mark.large
def test_two_numbers_with_a_word_between_them_are_not_one():
    reply = heard("Dial five five one, extension two three.")
    assert hear_number("55123", reply).presence == "absent"


@pytest.mark.parametrize("typed", ["2", "4"])
def test_a_word_that_sounds_like_a_number_is_none(typed):
    assert hear_number(typed, heard("Thank you for waiting, I have to check.")).presence == "absent"


@pytest.mark.large
def test_no_amount_is_joined_across_the_end_of_a_sentence():
    apart = heard("It is four dollars. Fifty people ordered it.")
    whole = heard("It is four dollars fifty. People ordered it.")
    assert [hear_number("$4.50", one).presence for one in (apart, whole)] == ["unsure", "heard"]
    assert hear_phrase("$4.50", apart).presence == "unsure"  # Whisper wrote just that.
    assert "4.50" not in apart.text


def test_a_short_number_on_which_the_models_differ_is_not_absent(whisper_writes):
    whisper_writes("It takes 15 days.")
    assert hear_number("15", heard("It takes fifty days.")).presence == "unsure"


def test_an_allowed_number_that_whisper_misheard_is_no_stray(whisper_writes):
    whisper_writes("Your code is 4, 1, 7, 2.")
    assert hear_any_number(["41172"], heard(CODE)).presence == "absent"


def test_a_stray_number_that_only_whisper_has_is_no_pass(whisper_writes):
    whisper_writes("Your 35 is 4, 1, 1, 7, 2.")
    assert hear_any_number(["41172"], heard(CODE)).presence == "unsure"


def test_a_number_that_whisper_lost_is_caught(whisper_writes):
    whisper_writes("It takes a few days.")
    assert hear_any_number([], heard("It takes fifty days.")).presence == "heard"


def test_a_misspelled_dutch_number_is_no_pass(whisper_writes):
    whisper_writes("Zo'n vijvendertig.")
    match = hear_any_number([], heard("About thirty five.", language="nl", whisper_only=True))
    assert (match.presence, match.heard) == ("unsure", "vijvendertig")
