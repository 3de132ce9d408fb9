"""What numbers add up to: strings of digits, amounts and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from rig.languages.numbers.reader import Number, Reading, folded_in_place
from rig.languages.numbers.vocabulary import CENTS, CURRENCIES, UNITS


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
class Date(Figure):
    year: int | None
    month: int
    day: int


def digit_runs(reading: Reading) -> list[list[Number]]:
    """Numbers with no word between them. Whisper puts commas and stops where a speaker pauses."""
    runs: list[list[Number]] = []
    for number in counting_numbers(reading):
        if not number.digits:
            continue
        start = reading.tokens[number.first].start
        is_own = reading.word(number.stop) in UNITS and reading.follows(number.stop)
        is_own = is_own or re.match(r"24/7\b", reading.text[start:]) is not None
        if runs and runs[-1][-1].stop == number.first and not is_own:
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
            and CURRENCIES.get(symbol, "%") != "%"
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
    is_bare = not is_joined and reading.tokens[at].gap == " " and cents.value >= 10
    if is_named or (is_bare and reading.word(cents.stop) not in CURRENCIES.keys() | UNITS):
        return cents.value / 100, cents.stop + is_named
    return None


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
                year, stop = _year(reading, stop + (reading.word(stop) == "of")) or (None, stop)
                yield Date(first, stop, year, month, int(day.value))
                for other in _paired_days(reading, day, at):
                    yield Date(other.first, other.stop, year, month, int(other.value or 0))
                break


def _paired_days(reading: Reading, day: Number, month_at: int) -> list[Number]:
    """The other day of "the 5th or 6th of June", or of "June 4th or 5th"."""
    link = (
        day.first - 1 - (reading.word(day.first - 1) == "the") if day.first < month_at else day.stop
    )
    beyond = link + 1 + (reading.word(link + 1) == "the")
    is_linked = reading.word(link) in (("or", "and") if reading.language == "en" else ("of", "en"))
    return [
        number
        for number in reading.numbers
        if is_linked
        and (number.stop == link if day.first < month_at else number.first == beyond)
        and number.kind == day.kind
        and reading.word(number.first - 1) not in reading.words.months
        and reading.word(number.stop + (reading.word(number.stop) == "of"))
        not in reading.words.months
    ]


def _year(reading: Reading, at: int) -> tuple[int, int] | None:
    digits = ""
    while len(digits) < 4 and (number := reading.number_at(at)) and number.kind == "whole":
        digits, at = digits + number.digits, number.stop
    return (int(digits), at) if re.fullmatch(r"(19|20)\d\d", digits) else None


def counting_numbers(reading: Reading) -> list[Number]:
    """Every number, less those of idioms such as "one moment" and "no one"."""
    plain = folded_in_place(reading.text)
    idioms = [match.span() for match in re.finditer(reading.words.idioms, plain)]
    dated = {at for date in dates(reading) for at in range(date.first, date.stop)}

    def is_idiom(number: Number) -> bool:
        start, end = reading.place(number.first, number.stop)
        following = reading.number_at(number.stop) if reading.follows(number.stop) else None
        is_alone = number.first not in dated and not (following and following.digits)
        return is_alone and any(low <= start and end <= high for low, high in idioms)

    return [number for number in reading.numbers if not is_idiom(number)]


def digits_in(reading: Reading) -> str:
    """Those of all its numbers, in a row."""
    return "".join(number.digits for number in counting_numbers(reading))
