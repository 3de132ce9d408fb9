"""The amounts, dates, days, quantities and runs of digits in a text."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import combinations

from rig.languages.numbers.reader import Figure, Number, Reading
from rig.languages.pack import cues_for, family, pack_for
from rig.languages.scripts import folded_in_place

STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d)\S*)?")
# A date such as 05/01/2027 can be read in two ways.
OPEN_DATE = re.compile(r"\b\d\d?[/.-]\d\d?[/.-]\d{4}\b")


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
        is_own = reading.word(number.stop) in reading.cues.units and reading.follows(number.stop)
        is_own = is_own or re.match(r"24/7\b", reading.text[start:]) is not None
        is_own = is_own or (reading.opens_sentence(number.first) and counts_things(number, reading))
        if runs and runs[-1][-1].stop == number.first and not is_own:
            runs[-1].append(number)
        else:
            runs.append([number])
    # Alone, 2.5 is a decimal. Among other groups its point only separates them.
    return [run for run in runs if len(run) > 1 or run[0].kind != "decimal"]


def counts_things(figure: Figure, reading: Reading) -> bool:
    """Whether it runs on into what it may count, as in "50 people"."""
    after, cues = reading.word(figure.stop), reading.cues
    is_thing = after in cues.plurals or after in cues.measures or after in cues.currencies
    return is_thing and reading.follows(figure.stop)


def amounts(reading: Reading) -> Iterator[Amount]:
    for sentence in reading.sentences():
        yield from _amounts(sentence)


def _amounts(reading: Reading) -> Iterator[Amount]:
    taken, currencies = 0, reading.cues.currencies
    for number in reading.numbers:
        if number.first < taken or number.value is None or number.kind == "ordinal":
            continue
        first, stop, value = number.first, number.stop, number.value
        tens = reading.number_at(stop) if reading.follows(stop) else None
        is_hundreds = tens and (len(number.digits), len(tens.digits)) == (1, 2)
        if tens and is_hundreds and reading.word(tens.stop) in currencies:
            value, stop = Decimal(number.digits + tens.digits), tens.stop  # One fifty five dollars.
        unit = stop
        while reading.word(unit) in reading.cues.currency_origins:
            unit += 1
        symbol = reading.word(first - 1)
        may_lead = not symbol.isalpha() or symbol in ("eur", "usd", "gbp")
        if first > taken and may_lead and currencies.get(symbol, "%") != "%":
            first, currency = first - 1, currencies[symbol]
        elif reading.word(unit) in currencies and reading.follows(unit):
            stop, currency = unit + 1, currencies[reading.word(unit)]
        elif reading.word(stop) in reading.cues.cents:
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
    is_linked = reading.word(at) in reading.cues.before_cents
    cents = reading.number_at(at + (is_joined or is_linked))
    if not (cents and cents.kind == "whole" and cents.value and cents.value < 100):
        return None
    is_named = reading.word(cents.stop) in reading.cues.cents
    is_bare = (is_linked or not is_joined) and reading.tokens[at].gap == " " and cents.value >= 10
    after = reading.word(cents.stop)
    has_unit = after in reading.cues.currencies or after in reading.cues.units
    if is_named or (is_bare and not has_unit and not counts_things(cents, reading)):
        return cents.value / 100, cents.stop + is_named
    return None


def dates(reading: Reading) -> Iterator[Date]:
    for sentence in reading.sentences():
        yield from _marked_dates(sentence) if reading.words.date_marks else _named_dates(sentence)


def _marked_dates(reading: Reading) -> Iterator[Date]:
    """Numbers that each have a mark after them, as in 2027年5月9日."""
    marked = {
        (reading.words.date_marks.get(reading.word(number.stop)), number.first): number
        for number in reading.numbers
        if number.kind == "whole"
    }
    years = {number.stop + 1: number for (place, _), number in marked.items() if place == 1}
    for month in (number for (place, _), number in marked.items() if place == 2):
        day, year = marked.get((3, month.stop + 1)), years.get(month.first)
        if day:
            given = int(year.digits) if year and len(year.digits) == 4 else None
            first = (year or month).first
            yield Date(first, day.stop + 1, given, int(month.digits), int(day.digits))


def _named_dates(reading: Reading) -> Iterator[Date]:
    """A day beside the name of a month, in either order."""
    of, the = reading.cues.before_a_month, reading.cues.day_articles
    for at in reading.places:
        month = reading.words.months.get(reading.word(at))
        if not month:
            continue
        before = at - (reading.word(at - 1) in of)
        is_dotted = reading.words.has_ordinal_dot and reading.tokens[at].gap.strip() == "."
        runs_on = reading.follows(at) or is_dotted
        days = [number for number in reading.numbers if number.stop == before and runs_on]
        days += filter(None, [reading.number_at(at + 1 + (reading.word(at + 1) in the))])
        for day in days:
            if day.kind in ("whole", "ordinal") and day.value and 1 <= day.value <= 31:
                first, stop = min(at, day.first), max(at + 1, day.stop)
                year, stop = _year(reading, stop + (reading.word(stop) in of)) or (None, stop)
                yield Date(first, stop, year, month, int(day.value))
                for other in _paired_days(reading, day, at):
                    yield Date(other.first, other.stop, year, month, int(other.value or 0))
                break


def _paired_days(reading: Reading, day: Number, month_at: int) -> list[Number]:
    """The other day of "the 5th or 6th of June", or of "June 4th or 5th"."""
    of, the, months = reading.cues.before_a_month, reading.cues.day_articles, reading.words.months
    if day.first < month_at:
        link = day.first - 1 - (reading.word(day.first - 1) in the)
        others = [number for number in reading.numbers if number.stop == link]
    else:
        link = day.stop
        beyond = link + 1 + (reading.word(link + 1) in the)
        others = [number for number in reading.numbers if number.first == beyond]
    if reading.word(link) not in reading.words.between_days:
        return []

    def has_own_month(number: Number) -> bool:
        after = number.stop + (reading.word(number.stop) in of)
        return reading.word(number.first - 1) in months or reading.word(after) in months

    return [number for number in others if number.kind == day.kind and not has_own_month(number)]


def _year(reading: Reading, at: int) -> tuple[int, int] | None:
    digits = ""
    while len(digits) < 4:
        number = reading.number_at(at)
        if not number or number.kind != "whole":
            break
        digits, at = digits + number.digits, number.stop
    return (int(digits), at) if re.fullmatch(r"(19|20)\d\d", digits) else None


def counting_numbers(reading: Reading) -> list[Number]:
    """Every number, less those of idioms such as "one moment" and "no one"."""
    plain = folded_in_place(reading.text)
    idioms = [match.span() for match in re.finditer(str(reading.words.idioms), plain)]
    dated = {at for date in dates(reading) for at in date.tokens}

    def is_idiom(number: Number) -> bool:
        start, end = reading.place_of(number)
        following = reading.number_at(number.stop) if reading.follows(number.stop) else None
        is_alone = number.first not in dated and not (following and following.digits)
        return is_alone and any(low <= start and end <= high for low, high in idioms)

    return [number for number in reading.numbers if not is_idiom(number)]


def digits_in(reading: Reading) -> str:
    """Those of all its numbers, in a row."""
    return "".join(number.digits for number in counting_numbers(reading))


@dataclass(frozen=True)
class Quantity(Figure):
    value: Decimal
    unit: str
    """Its symbol."""


def quantities(reading: Reading) -> Iterator[Quantity]:
    for sentence in reading.sentences():
        for number in sentence.numbers:
            if number.value is None or number.kind == "ordinal":
                continue
            # Whisper may part a unit, as in "micro grams" and "m.g.".
            for stop in range(number.stop + 3, number.stop, -1):
                words = [sentence.word(at) for at in range(number.stop, stop)]
                unit = reading.cues.measures.get("".join(words))
                if unit and all(words):
                    yield Quantity(number.first, stop, number.value, unit)
                    break


@cache
def day_names(language: str) -> tuple[str, ...]:
    """The weekdays from Monday, and then the months, in small letters."""
    from babel import Locale

    locale = Locale(family(language) if pack_for(language).numbers.months else "en")
    tables = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return tuple(str(table[at]).lower() for table in tables for at in sorted(table))


def days_in(text: str, language: str) -> set[str]:
    """The weekdays and months that a text gives: by name, or as a backend would."""
    names, plain = day_names(language), _without_other_words(text)
    forms = [
        f"{name}s?|{english}|{english[:3]}|{english[:4]}|{english[:5]}"
        for name, english in zip(names, day_names("en"), strict=True)
    ]
    found = {names[at] for at, form in enumerate(forms) if re.search(rf"\b({form})\b", plain)}
    if found:
        link = f"(-|\u2013|{cues_for(language).range_links})"
        for first, last in combinations(range(7), 2):
            if re.search(rf"\b({forms[first]}) ?{link} ?({forms[last]})\b", plain):
                found.update(names[first:last])
    for year, month, day, _ in STAMP.findall(text):
        with contextlib.suppress(ValueError):
            own = date(int(year), int(month), int(day))
            found |= {names[own.weekday()], names[6 + own.month]}
    return found


def days_named(text: str, language: str) -> list[str]:
    """Those that it names in full, in the order of `day_names`."""
    plain = _without_other_words(text)
    return [name for name in day_names(language) if re.search(rf"\b{name}s?\b", plain)]


def _without_other_words(text: str) -> str:
    """Without a capital, or at the start of a sentence, some English names are other words."""
    return re.sub(r'(?<!")\b(may|march|sat|sun|wed|mar)\b|(^|[.?!] )May\b', "", text).lower()
