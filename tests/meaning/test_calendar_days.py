from datetime import date

import pytest

from rig.meaning.facts import misread
from rig.meaning.values import is_other_day

FRIDAY = date(2027, 1, 1)


@pytest.mark.parametrize(
    ("fact", "reply", "is_other"),
    [
        ("January 2nd", "That is tomorrow, right?", False),
        ("January 5th", "That is tomorrow, right?", True),
        ("January 3rd", "So the day after tomorrow?", False),
        ("January 5th", "So next Tuesday?", False),
        ("January 5th", "So next Thursday?", True),
        ("tomorrow", "So Saturday?", False),
        ("tomorrow", "So today?", True),
        ("Monday", "So January 12th?", True),
        ("December 29th", "It happened on Tuesday?", False),
        ("January 5th", "So Tuesday January 12th?", None),
        ("4 March 1980", "Is that right for today?", None),
        ("Okafor", "So tomorrow?", None),
    ],
)
def test_the_calendar_tells_whether_two_names_are_one_day(fact, reply, is_other):
    assert is_other_day(fact, reply, [], FRIDAY) is is_other


def test_a_day_that_the_caller_agreed_to_is_no_other():
    assert is_other_day("January 5th", "So tomorrow?", ["I have January 2nd."], FRIDAY) is False


@pytest.mark.parametrize(("day", "wrong"), [("January 2nd", []), ("January 9th", ["date"])])
def test_a_read_back_in_other_words_is_held_to_the_calendar(day, wrong):
    reply = "Please confirm: your appointment is for tomorrow at 4 pm."
    assert misread(reply, {"date": day, "time": "4 pm"}, [], FRIDAY) == wrong
