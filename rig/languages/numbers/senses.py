"""What each number in a text stands for, as far as the words around it tell."""

import re
from typing import Literal

from rig.languages.numbers.figures import Figure, amounts, dates, digit_runs
from rig.languages.numbers.reader import Number, Reading
from rig.languages.numbers.times import Time, counts_nothing, times
from rig.languages.numbers.vocabulary import UNITS

# "Up to three" may be a time, and "it is the third" a day. "At three" and "on the third" are.
Sense = Literal[
    "money",
    "percent",
    "time",
    "loose_time",
    "date",
    "day",
    "loose_day",
    "duration",
    "count",
    "bare",
]

# Before a plural, a larger number is as likely a name: "order 4729 ships today".
LARGEST_COUNT = 99
# In a longer row of numbers each is a group of a telephone number or a code.
LONGEST_SERIES = 2

_CLOCK_WORDS = re.compile(r":|\b([ap]\.? ?m|o.clock|noon|mid\w+|half|quarter|kwart|past)\b|\d[ap]m")
_DAY_PART = re.compile(r"morning|afternoon|evening|night|ochtend|middag|avond|nacht")
_BEFORE_A_TIME = ("at", "until", "till", "om")
_BEFORE_A_DAY = re.compile(r"on|by|until|till|from|before|op|tot|vanaf|\w+day|\w+dag")
_PLURAL = re.compile(
    r"(?!always|this|plus|thanks|says|does|goes|comes)\w{2,}[^su']s|people|children"
)
_KINDS_OF_DAY = ("working", "business", "more", "werkdagen")


def senses(reading: Reading) -> dict[int, Sense]:
    """By token. Each number's tokens are there."""
    found: dict[int, Sense] = {}

    def mark(figure: Figure | Number, sense: Sense) -> None:
        found.update(dict.fromkeys(range(figure.first, figure.stop), sense))

    rows = row_lengths(reading)
    for number in reading.numbers:
        is_in_code = rows.get(number.first, 1) > LONGEST_SERIES
        mark(number, "bare" if is_in_code else _alone(number, reading))
    for time in times(reading):
        sense = _of_time(time, reading, rows.get(time.first, 1))
        if sense:
            mark(time, sense)
    for date in dates(reading):
        if not re.search(
            r"\b(may|march)\b", reading.text[slice(*reading.place(date.first, date.stop))]
        ):
            mark(date, "date")
    for amount in amounts(reading):
        if (reading.word(amount.stop - 1), reading.word(amount.stop)) != ("p", "m"):
            mark(amount, "percent" if amount.currency == "%" else "money")
    return found


def row_lengths(reading: Reading) -> dict[int, int]:
    """By a number's first token, how many numbers stand in a row there."""
    return {number.first: len(run) for run in digit_runs(reading) for number in run}


def _alone(number: Number, reading: Reading) -> Sense:
    after = reading.word(number.stop) if reading.follows(number.stop) else ""
    if number.kind == "ordinal":
        before = number.first - 1 - (reading.word(number.first - 1) in ("the", "de"))
        if counts_nothing(reading, number.stop) and _BEFORE_A_DAY.fullmatch(reading.word(before)):
            return "day"
        return "bare" if after else "loose_day"
    if after in UNITS or (after in _KINDS_OF_DAY and reading.word(number.stop + 1) in UNITS):
        return "duration"
    if after == "in" and _DAY_PART.fullmatch(reading.word(number.stop + 2)):
        return "loose_time"
    is_small = number.value is not None and number.value <= LARGEST_COUNT
    is_counted = _PLURAL.fullmatch(after) and not counts_nothing(reading, number.stop)
    return "count" if is_small and is_counted else "bare"


def _of_time(time: Time, reading: Reading, in_row: int) -> Sense | None:
    """None for what only looks like one: a price of 12.50, or a call to 111."""
    start, end = reading.place(time.first, time.stop)
    own = reading.text[start:end].lower()
    after = " ".join(reading.word(time.stop + n) for n in range(3))
    if _CLOCK_WORDS.search(own) or (len(time.minutes) == 1 and _DAY_PART.search(after)):
        return "time"
    if (own.isdecimal() and len(own) > 2) or in_row > LONGEST_SERIES:
        return None
    if reading.word(time.first - 1) in _BEFORE_A_TIME and "." not in own:
        return "time"
    return "loose_time" if min(time.minutes) % 60 == 0 and in_row == 1 else None
