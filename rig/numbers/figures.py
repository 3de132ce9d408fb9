"""What numbers add up to: strings of digits, amounts, times and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from rig.numbers.reading import Number, Reading, folded
from rig.numbers.vocabulary import CENTS, CURRENCIES

_MORNING = r"a ?m\b|in the morning|s (ochtends|morgens)|in de (ochtend|voormiddag)"
_LATER = (
    r"p ?m\b|in the (afternoon|evening)|at night|tonight|s (middags|avonds)|in de (namiddag|avond)"
)
_BEFORE_AN_HOUR = {
    "at",
    "from",
    "until",
    "till",
    "to",
    "by",
    "between",
    "om",
    "van",
    "tot",
    "vanaf",
}
_DIRECTIONS = {"past": 1, "after": 1, "over": 1, "na": 1, "to": -1, "before": -1, "voor": -1}


@dataclass(frozen=True)
class Figure:
    first: int
    stop: int


@dataclass(frozen=True)
class Amount(Figure):
    value: Decimal
    currency: str | None
    """None for cents alone."""


@dataclass(frozen=True)
class Time(Figure):
    minutes: frozenset[int]
    """Since midnight. Two readings where nothing tells morning from afternoon."""


@dataclass(frozen=True)
class Date(Figure):
    year: int | None
    month: int
    day: int


def digit_runs(reading: Reading) -> list[list[Number]]:
    """Numbers with no word between them. Whisper puts commas and stops where a speaker pauses."""
    runs: list[list[Number]] = []
    for number in reading.numbers:
        if not number.digits:
            continue
        if runs and runs[-1][-1].stop == number.first:
            runs[-1].append(number)
        else:
            runs.append([number])
    # Alone, 2.5 is a decimal. Among other groups its point only separates them.
    return [run for run in runs if len(run) > 1 or run[0].kind != "decimal"]


def amounts(reading: Reading) -> Iterator[Amount]:
    taken = 0
    for number in reading.numbers:
        if number.first < taken or number.value is None or number.kind == "ordinal":
            continue
        first, stop, value = number.first, number.stop, number.value
        tens = reading.number_at(stop) if reading.follows(stop) else None
        if (
            tens
            and len(number.digits) == 1
            and len(tens.digits) == 2
            and reading.word(tens.stop) in CURRENCIES
        ):
            value, stop = Decimal(number.digits + tens.digits), tens.stop  # One fifty five dollars.
        unit = stop
        while reading.word(unit) in ("united", "states", "us", "british", "american"):
            unit += 1
        symbol = reading.word(first - 1)
        if (
            first > taken
            and symbol in CURRENCIES
            and (len(symbol) == 1 or symbol in ("eur", "usd", "gbp"))
        ):
            first, currency = first - 1, CURRENCIES[symbol]
        elif reading.word(unit) in CURRENCIES and reading.follows(unit):
            stop, currency = unit + 1, CURRENCIES[reading.word(unit)]
        elif reading.word(stop) in CENTS:
            yield Amount(first, stop + 1, value / 100, None)
            continue
        else:
            continue
        if cents := _cents(reading, stop):
            value, stop = value + cents[0], cents[1]
        taken = stop
        yield Amount(first, stop, value, currency)


def _cents(reading: Reading, at: int) -> tuple[Decimal, int] | None:
    is_joined = reading.word(at) == reading.words.joiner
    cents = reading.number_at(at + is_joined)
    if not (cents and cents.kind == "whole" and cents.value and cents.value < 100):
        return None
    is_named = reading.word(cents.stop) in CENTS
    if is_named or (
        not is_joined and reading.follows(at) and reading.word(cents.stop) not in CURRENCIES
    ):
        return cents.value / 100, cents.stop + is_named
    return None


def times(reading: Reading) -> Iterator[Time]:
    at = 0
    while at < len(reading.tokens):
        time = _relative_time(reading, at) or _clock_time(reading, at)
        if time:
            yield time
        at = time.stop if time else at + 1


def _whole(reading: Reading, at: int, most: int) -> tuple[int, int] | None:
    """The value of a small whole number at a token, and where it stops."""
    if reading.word(at) == "een":
        return 1, at + 1
    number = reading.number_at(at)
    if number and number.kind == "whole" and number.value is not None and number.value <= most:
        return int(number.value), number.stop
    return None


def _relative_time(reading: Reading, at: int) -> Time | None:
    """`quarter to three`, `half past two`, `half drie`, `tien voor half drie`."""
    offset, stop = 0, at
    named = {"quarter": 15, "kwart": 15, "half": 30}.get(reading.word(at))
    if lead := (named, at + 1) if named else _whole(reading, at, 29):
        link = lead[1] + (reading.word(lead[1]) in ("minutes", "minuten"))
        # "From nine to five" is a range, and not nine minutes before five.
        is_range = (
            reading.word(link) == "to"
            and link == lead[1]
            and (lead[0] % 5 or reading.word(at - 1) == "from")
        )
        if reading.word(link) in _DIRECTIONS and not is_range:
            offset, stop = lead[0] * _DIRECTIONS[reading.word(link)], link + 1
    if reading.word(stop) == "half":
        offset, stop = offset + (30 if reading.language == "en" else -30), stop + 1
    hour = _whole(reading, stop, 12) if stop > at else None
    return _time(reading, at, hour[1], hour[0] * 60 + offset) if hour else None


def _clock_time(reading: Reading, at: int) -> Time | None:
    word = reading.word(at)
    if word in ("noon", "midday", "midnight", "middernacht"):
        return Time(at, at + 1, frozenset([720 if word in ("noon", "midday") else 0]))
    if match := re.fullmatch(r"([01]?\d|2[0-4])([:.]?)([0-5]\d)(?::00)?", word):
        is_marked = match[2] == ":" or _is_marked(reading, at, at + 1)
        minutes = int(match[1]) * 60 + int(match[3])
        return _time(reading, at, at + 1, minutes, word[0] == "0") if is_marked else None
    if not (hour := _whole(reading, at, 24)) or (word == "een" and reading.word(at - 1) != "om"):
        return None
    is_marked = _is_marked(reading, at, hour[1])
    stop = hour[1] + (reading.word(hour[1]) in ("uur", "u"))
    minute = _whole(reading, stop, 59) if reading.follows(stop) else None
    if minute and minute[0] == 0:  # Nine oh five.
        minute = _whole(reading, minute[1], 9) or minute
    elif minute and minute[0] < 10 and stop == hour[1]:
        minute = None
    if minute:
        return _time(reading, at, minute[1], hour[0] * 60 + minute[0])
    return _time(reading, at, stop, hour[0] * 60) if is_marked else None


def _is_marked(reading: Reading, first: int, stop: int) -> bool:
    """Whether the words around a number make it a time."""
    after = " ".join(reading.word(at) for at in range(stop, stop + 3))
    is_range = reading.word(stop) in ("to", "until", "till", "tot") and reading.number_at(stop + 1)
    return bool(
        reading.word(first - 1) in _BEFORE_AN_HOUR
        or is_range
        or re.match(rf"{_MORNING}|{_LATER}|o'clock|uur\b|u\b", after)
    )


def _time(reading: Reading, first: int, stop: int, minutes: int, is_exact: bool = False) -> Time:
    stop += reading.word(stop) in ("o'clock", "uur", "u")
    after = " ".join(reading.word(at) for at in range(stop, stop + 3))
    morning, later = minutes % 720, minutes % 720 + 720
    if match := re.match(f"({_MORNING})|{_LATER}", after):
        return Time(
            first, stop + len(match[0].split()), frozenset([morning if match[1] else later])
        )
    if is_exact or minutes >= 13 * 60:
        return Time(first, stop, frozenset([minutes % 1440]))
    return Time(first, stop, frozenset([morning, later]))


def dates(reading: Reading) -> Iterator[Date]:
    """A day beside the name of a month, in either order."""
    for at, token in enumerate(reading.tokens):
        if not (month := reading.words.months.get(token.text)):
            continue
        before = at - (reading.word(at - 1) == "of")
        days = [
            number for number in reading.numbers if number.stop == before and reading.follows(at)
        ]
        days += filter(None, [reading.number_at(at + 1 + (reading.word(at + 1) == "the"))])
        for day in days:
            if day.kind in ("whole", "ordinal") and day.value and 1 <= day.value <= 31:
                first, stop = min(at, day.first), max(at + 1, day.stop)
                year, stop = _year(reading, stop) or (None, stop)
                yield Date(first, stop, year, month, int(day.value))
                break


def _year(reading: Reading, at: int) -> tuple[int, int] | None:
    digits = ""
    while len(digits) < 4 and (number := reading.number_at(at)) and number.kind == "whole":
        digits, at = digits + number.digits, number.stop
    return (int(digits), at) if re.fullmatch(r"(19|20)\d\d", digits) else None


def counting_numbers(reading: Reading) -> list[Number]:
    """Every number, less those of idioms such as "one moment" and "no one"."""
    plain = "".join(folded(letter)[:1] or " " for letter in reading.text)
    idioms = [match.span() for match in re.finditer(reading.words.idioms, plain)]
    dated = {at for date in dates(reading) for at in range(date.first, date.stop)}

    def is_idiom(number: Number) -> bool:
        start, end = reading.place(number.first, number.stop)
        neighbours = (reading.number_at(number.stop), reading.text[end : end + 1] == "%")
        is_alone = number.first not in dated and not (
            reading.follows(number.stop) and any(neighbours)
        )
        return is_alone and any(low <= start and end <= high for low, high in idioms)

    return [number for number in reading.numbers if not is_idiom(number)]
