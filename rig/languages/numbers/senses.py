"""What each number in a text stands for, as far as the words around it tell."""

import re
from typing import Literal

from rig.languages.numbers.figures import amounts, dates, digit_runs
from rig.languages.numbers.reader import Figure, Number, Reading
from rig.languages.numbers.times import Time, counts_nothing, times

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


def senses(reading: Reading) -> dict[int, Sense]:
    """By token. Each number's tokens are there."""
    found: dict[int, Sense] = {}

    def mark(figure: Figure, sense: Sense) -> None:
        found.update(dict.fromkeys(figure.tokens, sense))

    rows = row_lengths(reading)
    for number in reading.numbers:
        is_in_code = rows.get(number.first, 1) > LONGEST_SERIES
        mark(number, "bare" if is_in_code else _alone(number, reading))
    for time in times(reading):
        sense = _of_time(time, reading, rows.get(time.first, 1))
        if sense:
            mark(time, sense)
    for date in dates(reading):
        written = reading.text[slice(*reading.place_of(date))]
        if not re.search(rf"\b{reading.cues.months_that_are_words}\b", written):
            mark(date, "date")
    for amount in amounts(reading):
        if (reading.word(amount.stop - 1), reading.word(amount.stop)) != ("p", "m"):
            mark(amount, "percent" if amount.currency == "%" else "money")
    return found


def row_lengths(reading: Reading) -> dict[int, int]:
    """By a number's first token, how many numbers stand in a row there."""
    return {number.first: len(run) for run in digit_runs(reading) for number in run}


def _alone(number: Number, reading: Reading) -> Sense:
    cues = reading.cues
    after = reading.word(number.stop) if reading.follows(number.stop) else ""
    if number.kind == "ordinal":
        before = number.first - 1 - (reading.word(number.first - 1) in cues.definite_articles)
        if counts_nothing(reading, number.stop) and reading.word(before) in cues.before_a_day:
            return "day"
        return "bare" if after else "loose_day"
    unit = reading.word(number.stop + 1) if after in cues.kinds_of_day else after
    if unit in cues.units:
        return "duration"
    if after in cues.before_a_day_part and reading.word(number.stop + 2) in cues.day_parts:
        return "loose_time"
    is_small = number.value is not None and number.value <= LARGEST_COUNT
    is_counted = after in cues.plurals and not counts_nothing(reading, number.stop)
    return "count" if is_small and is_counted else "bare"


def _of_time(time: Time, reading: Reading, in_row: int) -> Sense | None:
    """None for what only looks like one: a price of 12.50, or a call to 111."""
    start, end = reading.place_of(time)
    own = reading.text[start:end].lower()
    is_clock = re.search(rf":|\b{reading.cues.clock_words}\b|\d[ap]m", own)
    has_day_part = re.search(str(reading.cues.day_parts), reading.phrase(time.stop, time.stop + 3))
    if is_clock or (len(time.minutes) == 1 and has_day_part):
        return "time"
    if (own.isdecimal() and len(own) > 2) or in_row > LONGEST_SERIES:
        return None
    if reading.word(time.first - 1) in reading.cues.before_a_time and "." not in own:
        return "time"
    return "loose_time" if min(time.minutes) % 60 == 0 and in_row == 1 else None
