"""Whether a text holds the number that a persona wrote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations

import phonenumbers

from rig.languages.numbers.figures import (
    Amount,
    Date,
    Quantity,
    amounts,
    counting_numbers,
    dates,
    digit_runs,
    quantities,
)
from rig.languages.numbers.reader import Figure, Number, Reading
from rig.languages.numbers.times import Time, times
from rig.system.errors import RigError


@dataclass(frozen=True)
class Digits:
    digits: str
    is_international: bool = False


Wanted = Digits | Decimal | Amount | Quantity | Time | Date


@dataclass(frozen=True)
class Found(Figure):
    is_certain: bool = True


def read_wanted(text: str, language: str) -> Wanted:
    """What kind of number a persona means is told by how it is written."""
    text = text.strip()
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        try:
            day = date.fromisoformat(text)
        except ValueError:
            raise RigError(f'is no date: "{text}"', "Write it as year-month-day.") from None
        return Date(0, 0, day.year, day.month, day.day)
    if re.fullmatch(r"\d\d?/\d\d?(/\d+)?|\d\d?([.-])\d\d?\2\d{4}", text):
        raise RigError(f'could be two dates: "{text}"', "Write it as 2026-06-05, or as 5 June.")
    reading = Reading(text, language)
    whole = (0, len(reading.tokens))
    figures: list[Amount | Quantity | Time | Date] = [*dates(reading), *dates(Reading(text, "en"))]
    figures += [*amounts(reading), *quantities(reading)]
    if re.search(r":|[^\W\d]", text):
        figures += times(reading)
    for figure in figures:
        if (figure.first, figure.stop) == whole:
            return figure
    for number in reading.numbers:
        is_alone = (number.first, number.stop) == whole
        if is_alone and number.value is not None and number.kind in ("whole", "decimal"):
            return number.value if number.kind == "decimal" else Digits(number.digits)
    if re.fullmatch(r"\+?[\d\s()./-]*\d", text, re.ASCII):
        return Digits(re.sub(r"\(0\)|\D", "", text), is_international=text.startswith("+"))
    raise RigError(
        f'is not a number that the rig can read: "{text}"',
        'Write digits ("+44 20 7946 0018"), an amount ($4.69), a quantity (50 mg), '
        "a time (14:30) or a date (5 June).",
    )


def find_number(wanted: Wanted, reading: Reading) -> list[Found]:
    """Each place where the text gives it, the certain ones first."""
    found: Iterator[Found]
    match wanted:
        case Digits():
            found = _find_digits(wanted, reading)
        case Amount():
            found = _find_amount(wanted, reading)
        case Quantity():
            own = (q for q in quantities(reading) if q.value == wanted.value)
            found = (Found(q.first, q.stop) for q in own if q.unit == wanted.unit)
        case Time():
            found = (Found(t.first, t.stop) for t in times(reading) if t.minutes & wanted.minutes)
        case Date():
            found = (
                Found(d.first, d.stop)
                for d in dates(reading)
                if (d.month, d.day) == (wanted.month, wanted.day)
                and (d.year == wanted.year or None in (d.year, wanted.year))
            )
        case _:
            found = (Found(n.first, n.stop) for n in reading.numbers if n.value == wanted)
    return sorted(found, key=lambda own: not own.is_certain)


def spellings(wanted: Digits) -> set[str]:
    """The digits that may be spoken for it: a telephone number has a national form too."""
    if not wanted.is_international:
        # North Americans dial a 1 first.
        digits, is_valid = wanted.digits, phonenumbers.is_valid_number
        is_american = len(digits) == 10 and is_valid(phonenumbers.parse(f"+1{digits}"))
        return {digits, f"1{digits}"} if is_american and digits[0] != "1" else {digits}
    forms = {wanted.digits}
    if telephone := _telephone(wanted.digits):
        code, national = telephone
        forms |= {code + national, national}
    return forms | {prefix + wanted.digits for prefix in ("00", "011")}


def _telephone(digits: str) -> tuple[str, str] | None:
    """An international number's country code, and its digits as dialled in that country."""
    try:
        parsed = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return None
    national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
    return str(parsed.country_code), re.sub(r"\D", "", national)


def _find_digits(wanted: Digits, reading: Reading) -> Iterator[Found]:
    forms = spellings(wanted)

    def is_it(part: list[Number]) -> bool:
        digits = "".join(number.digits for number in part)
        is_abroad = reading.word(part[0].first - 1) in ("+", "plus") or digits.startswith("00")
        telephone = _telephone(digits.lstrip("0")) if is_abroad else None
        return digits in forms or bool(telephone and telephone[1] == wanted.digits)

    for run in digit_runs(reading):
        cuts = [0, *(n for n in range(1, len(run)) if not reading.follows(run[n].first)), len(run)]
        for start, stop in combinations(cuts, 2):
            if not is_it(run[start:stop]):
                continue
            found, rests = Found(run[start].first, run[stop - 1].stop), (run[:start], run[stop:])
            extras = [rest for rest in rests if rest and not is_it(rest)]
            if not extras:
                yield found
            elif all(len(rest) == 1 and len(rest[0].digits) > 1 for rest in extras):
                # In "999, 24 hours a day" the second number belongs to the word after it.
                is_apart = extras == [run[stop:]] and reading.follows(run[-1].stop)
                yield Found(found.first, found.stop, is_apart and stop - start == 1)
            elif all(sum(len(number.digits) for number in rest) > 1 for rest in extras):
                yield Found(found.first, found.stop, is_certain=False)
    if not wanted.digits.startswith("0"):
        value = Decimal(wanted.digits)
        in_runs = {number for run in digit_runs(reading) for number in run}
        for number in counting_numbers(reading):  # 15.00, or the 15th.
            if number.value == value and number not in in_runs:
                yield Found(number.first, number.stop)


def _find_amount(wanted: Amount, reading: Reading) -> Iterator[Found]:
    priced: set[int] = set()
    for amount in amounts(reading):
        priced.update(amount.tokens)
        currencies = {amount.currency, wanted.currency}
        is_same = len(currencies) == 1 or (None in currencies and "%" not in currencies)
        if amount.value == wanted.value and is_same:
            yield Found(amount.first, amount.stop)
    # "Four sixty-nine" may be the price, but no currency says so.
    for number in reading.numbers:
        cents = None if reading.opens_sentence(number.stop) else reading.number_at(number.stop)
        digits = number.digits + (cents.digits if cents else "")
        is_it = number.value == wanted.value or digits == f"{wanted.value * 100:.0f}"
        has_unit = reading.word(number.stop) in reading.cues.units
        if is_it and number.first not in priced and not has_unit:
            yield Found(number.first, cents.stop if cents else number.stop, is_certain=False)
