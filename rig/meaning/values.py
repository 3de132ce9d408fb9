"""Days, times and numbers, which code compares, since a model takes one too lightly for another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from typing import Literal

from rig.languages.caller_words import LANGUAGE, caller_words
from rig.languages.numbers.figures import amounts, dates, day_names, digit_runs
from rig.languages.numbers.reader import Figure, Reading
from rig.languages.numbers.times import counts_nothing, has_suffix, times
from rig.meaning.replies import read

Kind = Literal["weekday", "date", "time", "amount", "number"]
OF_TIME: tuple[Kind, ...] = ("weekday", "date", "time")
# A time and a part of the day that stand this close are one: "seven in the evening".
_BESIDE = len(" in the ")
_CODE_DIGITS, _PHONE_DIGITS = 4, 7
# A date with no year is the next such day, or else a recent one.
DAYS_AHEAD, DAYS_BACK = 366, 183


@dataclass(frozen=True)
class Value:
    kind: Kind
    senses: frozenset[object]
    """All that it may stand for."""
    start: int
    end: int

    def fits(self, others: Iterable["Value"]) -> bool:
        return any(other.kind == self.kind and other.senses & self.senses for other in others)


def values_in(text: str) -> list[Value]:
    """In their order."""
    reading, found = Reading(text, LANGUAGE), list[Value]()

    def add(kind: Kind, senses: Iterable[object], start: int, end: int) -> None:
        if not any(known.start < end and start < known.end for known in found):
            found.append(Value(kind, frozenset(senses), start, end))

    def place(figure: Figure) -> tuple[int, int]:
        return reading.place_of(figure)

    for name in re.finditer(rf"(?i)\b({'|'.join(day_names(LANGUAGE)[:7])})s?\b", text):
        add("weekday", [name[1].lower()], *name.span())
    for named in dates(reading):
        add("date", [(named.month, named.day)], *place(named))
    for day in (number for number in reading.numbers if number.kind == "ordinal"):
        is_bare = reading.word(day.first - 1) in reading.cues.day_articles
        if is_bare and reading.word(day.first)[0].isdigit() and counts_nothing(reading, day.stop):
            add("date", [(month, int(day.value or 0)) for month in range(1, 13)], *place(day))
    for amount in amounts(reading):
        add("amount", [amount.value], *place(amount))
    runs = [
        ("".join(number.digits for number in run), run, reading.place(run[0].first, run[-1].stop))
        for run in digit_runs(reading)
    ]
    for digits, run, (start, end) in runs:  # Parts of a code or a phone number look like times.
        is_one_by_one = len(digits) == len(run) >= _CODE_DIGITS
        is_long = len(digits) >= _PHONE_DIGITS and re.fullmatch(r"\d+([ -]\d+)*", text[start:end])
        if (is_one_by_one or is_long) and not has_suffix(reading, run[-1].stop):
            add("number", [digits], start, end)
    for minutes, start, end in _stretches(reading):
        add("time", minutes, start, end)
    for digits, _, (start, end) in runs:
        add("number", [digits], start, end)
    return sorted(found, key=lambda value: value.start)


def _stretches(reading: Reading) -> Iterator[tuple[Iterable[int], int, int]]:
    """Each time or part of a day, as the minutes that it allows, with its place."""
    words, places = caller_words(), []
    for time in times(reading):
        before, (start, end) = reading.word(time.first - 1), reading.place_of(time)
        places.append((start - _BESIDE, end + _BESIDE))
        by_day = min(time.minutes, key=lambda minutes: abs(minutes - 13 * 60))
        if before in (*words.earliest, *words.latest):
            minutes = range(by_day, 24 * 60) if before in words.earliest else range(by_day + 1)
            yield minutes, reading.tokens[time.first - 1].start, end
        else:
            yield time.minutes, start, end
    for token in reading.tokens:
        hours = words.day_parts.get(token.text.removesuffix("s"))
        if hours and not any(low <= token.end and token.start <= high for low, high in places):
            yield range(hours[0] * 60, hours[1] * 60), token.start, token.end


def values_meant(text: str) -> list[Value]:
    """Those that it offers or wants, with their places in `read(text).text`."""
    reply = read(text)
    found = values_in(reply.text)
    return [v for v in found if v.kind not in OF_TIME or not reply.sets_aside(v.start, v.end)]


def clashes(named: Sequence[Value], wanted: Sequence[Value]) -> list[Value]:
    """The wanted days and times of each kind of which only others are named."""
    missed = {own.kind for own in named} - {own.kind for own in named if own.fits(wanted)}
    return [value for value in wanted if value.kind in missed and value.kind in OF_TIME]


def other_value(wish: str, replies: Sequence[str]) -> str | None:
    """The reply that last named a weekday, a date or a time, if the wish names only others."""
    wanted = values_meant(wish)
    for kind in OF_TIME:
        said = ((text, [v for v in values_meant(text) if v.kind == kind]) for text in replies[::-1])
        reply, named = next((pair for pair in said if pair[1]), ("", []))
        if clashes(named, wanted):
            return reply
    return None


def options_in(text: str) -> list[list[Value]]:
    """The days and times on offer. A day holds for each time after it."""
    options: list[list[Value]] = []
    for value in (value for value in values_meant(text) if value.kind in OF_TIME):
        last = options[-1] if options else None
        if last and value.kind not in (known.kind for known in last):
            last.append(value)
        else:
            is_later_time = last and value.kind == last[-1].kind == "time"
            options.append([*(last[:-1] if last and is_later_time else []), value])
    return options


def with_option_taken(wish: str, replies: Sequence[str]) -> str:
    """A wish for "Monday, or else Friday", as a wish for the one that the replies last named."""
    options, text = options_in(wish), read(wish).text
    pairs = list(pairwise(options))
    if not pairs or not all(re.search(r"\bor\b", text[a[-1].end : b[-1].start]) for a, b in pairs):
        return wish
    for named in map(values_meant, replies[::-1]):
        taken = [option for option in options if all(value.fits(named) for value in option)]
        if len(taken) == 1:
            words = " ".join(text[value.start : value.end] for value in taken[0])
            return text[: options[0][0].start] + words + text[options[-1][-1].end :]
    return wish


def is_other_day(fact: str, reply: str, agreed: Sequence[str], today: date) -> bool | None:
    """By the calendar, on which "tomorrow" may be "March 2nd".

    None where the fact is no day near today, or the reply names days in the fact's own way.
    """
    own, named = _days_in(fact, today), _days_in(reply, today)
    if not (own and named) or own.keys() & named.keys() - {"relative"} or re.search(r"\d{4}", fact):
        return None
    wanted = set.intersection(*own.values())
    wanted = wanted.union(*(days for text in agreed for days in _days_in(text, today).values()))
    return not any(days & wanted for days in named.values())


def _days_in(text: str, today: date) -> dict[str, set[date]]:
    """By the way in which they are named."""
    found, names = defaultdict[str, set[date]](set), day_names(LANGUAGE)
    for value in values_in(text):
        for side in _days_around(today):
            if value.kind == "weekday":
                found[value.kind].update(d for d in side if names[d.weekday()] in value.senses)
            elif value.kind == "date":
                found[value.kind].update([d for d in side if (d.month, d.day) in value.senses][:1])
    offsets = caller_words().relative_days
    for words in re.findall(rf"\b({'|'.join(offsets)})\b", text.lower()):
        found["relative"].add(today + timedelta(offsets[words]))
    return found


@cache
def _days_around(today: date) -> tuple[list[date], list[date]]:
    ahead = [today + timedelta(days) for days in range(DAYS_AHEAD)]
    return ahead, [today - timedelta(days) for days in range(DAYS_BACK)]
