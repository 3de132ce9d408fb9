import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.system.errors import RigError

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def found(typed, text, language="en"):
    places = find_number(read_wanted(typed, language), Reading(text, language))
    return "no" if not places else "yes" if places[0].is_certain else "maybe"


@pytest.mark.parametrize(
    ("typed", "text", "answer"),
    [
        ("999", "Call nine nine nine now.", "yes"),
        ("999", "Call 9-9-9, or 111.", "yes"),
        ("999", "Call triple nine.", "yes"),
        ("999", "Call 999, 24 hours a day.", "yes"),
        ("999", "It is 999. 999.", "yes"),
        ("999", "Call 9999.", "no"),
        ("999", "Call 9, 9, 9, 9.", "no"),
        ("999", "Call nine nine.", "no"),
        ("417", "Four one seven two is your code.", "no"),
        ("417", "4, 1, 7, 20.", "maybe"),
        ("5507", "double five oh seven", "yes"),
        ("5507", "fifty-five, o seven", "yes"),
        ("0800 123 456", "oh eight hundred one two three four five six", "yes"),
        ("0123", "It is 123.", "no"),
        ("+44 20 7946 0018", "It is 020 7946 0018.", "yes"),
        ("+44 20 7946 0018", "plus forty four, twenty, 7946, double oh one eight", "yes"),
        ("+44 (0)20 7946 0018", "0044 20 7946 0018", "yes"),
        ("020 7946 0018", "+44 20 7946 0018", "yes"),
        ("+44 20 7946 0018", "020 7946 0019", "no"),
        ("+44 20 7946 0018", "+33 20 7946 0018", "no"),
        ("+44 20 7946 0018", "7946 0018", "no"),
        ("15", "It takes fifty minutes.", "no"),
        ("15", "It takes fifteen minutes.", "yes"),
        ("25", "Take 2.5 milligrams.", "no"),
        ("2.5", "Take two point five milligrams.", "yes"),
        ("2.5", "Take 25 milligrams.", "no"),
        ("5", "It is minus five.", "no"),
        ("1500", "About fifteen hundred.", "yes"),
        ("1,500", "one thousand five hundred", "yes"),
        ("$4.69", "four dollars and sixty nine cents", "yes"),
        ("£4.50", "That is four pounds fifty.", "yes"),
        ("£4.50", "That is $4.50.", "no"),
        ("£4", "That is four pounds fifty.", "no"),
        ("$150", "That is $1.50.", "no"),
        ("$0.50", "fifty cents", "yes"),
        ("$4.69", "That is four sixty-nine.", "maybe"),
        ("14:30", "at half past two", "yes"),
        ("14:30", "at 2.30 p.m.", "yes"),
        ("14:30", "two thirty in the afternoon", "yes"),
        ("14:30", "at 2:30 am", "no"),
        ("14:45", "a quarter to three", "yes"),
        ("15:00", "a quarter to three", "no"),
        ("9 am", "from nine to five", "yes"),
        ("17:00", "from nine to five", "yes"),
        ("09:05", "at nine oh five", "yes"),
        ("09:00", "at nine thirty", "no"),
        ("12:00", "at noon", "yes"),
        ("2026-06-05", "on the fifth of June", "yes"),
        ("2026-06-21", "June twenty-first, twenty twenty-six", "yes"),
        ("2026-06-05", "June 5th, 2027", "no"),
        ("5 June", "June 15th", "no"),
        ("5 June", "May 5", "no"),
        ("5 June", "June 4th or 5th", "yes"),
        ("5 June", "the 5th or 6th of June", "yes"),
        ("5 June", "5 May or 6 June", "no"),
        ("2026-06-05", "June 5th of 2025", "no"),
        ("911", "Call 911. One moment.", "yes"),
        ("911", "Please call 911 24/7.", "yes"),
        ("0800 123 456", "Call 0800 123 456, 7 days a week.", "yes"),
        ("800 555 0199", "Call 1-800-555-0199.", "yes"),
        ("15%", "It is fifteen percent.", "yes"),
        ("15%", "It costs $15, in 15 days.", "no"),
        ("2", "Just a second. Two and a half hours.", "no"),
        ("1", "One moment. First, let me check.", "no"),
        ("$5", "It is $5 thousand.", "no"),
        ("$20", "A $20 one-time fee.", "yes"),
        ("$10", "About $10-20.", "yes"),
        ("9 am", "Tomorrow evening at 9.", "no"),
        ("9 am", "At 9 this evening.", "no"),
        ("15:00", "Good morning, it is at 3.", "yes"),
        ("00:00", "At 12 noon.", "no"),
        ("14:00", "I changed your booking to two people.", "no"),
        ("17:00", "It takes 3 to 5 business days.", "no"),
        ("15:00", "It takes 3 to 5 days.", "no"),
        ("12:00", "We are at 12 Main Street.", "no"),
        ("18:00", "We are open 10 to 6.", "yes"),
        ("17:50", "We are open 10 to 6.", "no"),
        ("17:50", "Come at ten to six.", "yes"),
        ("17:00", "We are open 9-5.", "yes"),
        ("17:00", "Between 9 and 5.", "yes"),
        ("14:30", "I have 2.30 available.", "yes"),
        ("14:00", "At 1, 2 or 3 pm.", "yes"),
    ],
)
def test_english(typed, text, answer):
    assert found(typed, text) == answer


@pytest.mark.parametrize(
    ("typed", "text", "answer"),
    [
        ("+32 89 32 50 50", "nul negenentachtig tweeëndertig vijftig vijftig", "yes"),
        ("+32 89 32 50 50", "Bel 089 32.50.50.", "yes"),
        ("+32 89 32 50 50", "Bel 089/32 50 15.", "no"),
        ("325050", "tweeendertig vijftig vijftig", "yes"),
        ("112", "Bel een een twee.", "yes"),
        ("112", "Bel één één twee.", "yes"),
        ("2", "Er is een twee jaar oude wagen.", "yes"),
        ("35", "vijf en dertig", "yes"),
        ("€4,50", "vier euro vijftig", "yes"),
        ("€ 1.250", "twaalfhonderdvijftig euro", "yes"),
        ("14:30", "om half drie", "yes"),
        ("15:30", "om half drie", "no"),
        ("14:20", "tien voor half drie", "yes"),
        ("14:30", "om 14.30 uur", "yes"),
        ("14:30", "om 14u30", "yes"),
        ("09:00", "om negen uur 's avonds", "no"),
        ("5 June", "op vijf juni", "yes"),
        ("112", "Bel 112, één moment.", "yes"),
        ("8 am", "vanavond om 8 uur", "no"),
        ("20:00", "'s ochtends om 8 uur", "no"),
        ("14:00", "om 2 uur 's nachts", "no"),
        ("13:00", "Bel om een afspraak te maken.", "no"),
        ("14:00", "Het duurt 2 uur.", "no"),
        ("9:00", "tussen 9 en 17 uur", "yes"),
    ],
)
def test_dutch(typed, text, answer):
    assert found(typed, text, "nl-BE") == answer


@given(st.text("0123456789", min_size=3, max_size=10), st.data())
def test_one_wrong_missing_or_extra_digit_never_passes(digits, data):
    at = data.draw(st.integers(0, len(digits) - 1))
    new = data.draw(st.sampled_from(["", *"0123456789", *(digits[at] + d for d in "0123456789")]))
    said = digits[:at] + new + digits[at + 1 :]
    separator = data.draw(st.sampled_from([" ", ", ", "-"]))
    spoken = separator.join(DIGITS[int(d)] for d in said)
    for text in (said, separator.join(said), spoken):
        assert (found(digits, f"It is {text}.") == "yes") == (said == digits), text


@pytest.mark.parametrize("typed", ["05/06/2026", "5/6", "2026-13-01", "soon", "about 5", "25:70"])
def test_what_could_mean_two_things_or_nothing_is_refused(typed):
    with pytest.raises(RigError):
        read_wanted(typed, "en")
