"""Every number and every day that some data gives a speaker the right to say."""

import contextlib
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import combinations

from rig.errors import RigError
from rig.numbers.figures import Figure, amounts, dates, digit_runs
from rig.numbers.matching import read_wanted
from rig.numbers.reading import Reading
from rig.numbers.times import times

_STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d)\S*)?")
_CLOCK = re.compile(r"\b(\d\d?:\d\d):\d\d\b")
_IN_CENTS = re.compile(r"\b(cents?|pence|pennies|minor)\b")
# A UUID or a hash, whose digits nobody speaks.
_MACHINE_MADE = re.compile(r"\b(?=[\da-f-]*[a-f])[\da-f][\da-f-]{19,}\b", re.I)


def numbers_in(value: object, language: str) -> list[str]:
    """Each as a persona would write it."""
    found = []
    for text in dict.fromkeys(_candidates(value, "", language)):
        with contextlib.suppress(RigError):
            read_wanted(text, language)
            found.append(text)
    return found


@cache
def day_names(language: str) -> tuple[str, ...]:
    """The weekdays from Monday, and then the months, in small letters."""
    from babel import Locale

    locale = Locale("nl" if language.startswith("nl") else "en")
    tables = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return tuple(str(table[at]).lower() for table in tables for at in sorted(table))


def days_in(text: str, language: str, dated: bool = True) -> set[str]:
    """The weekdays and months that a text names, in full or, if `dated`, as a backend would."""
    names, found = day_names(language), set[str]()
    # Without a capital, or at the start of a sentence, these are other words.
    plain = re.sub(r'(?<!")\b(may|march|sat|sun|wed|mar)\b|(^|[.?!] )May\b', "", text).lower()
    english = day_names("en")
    forms = [
        f"{name}s?" + f"|{own}|{own[:3]}|{own[:4]}|{own[:5]}" * dated
        for name, own in zip(names, english, strict=True)
    ]
    found |= {
        name for name, own in zip(names, forms, strict=True) if re.search(rf"\b({own})\b", plain)
    }
    for first, last in combinations(range(7), 2) if dated else ():
        if re.search(rf"\b({forms[first]}) ?(-|\u2013|to|tot) ?({forms[last]})\b", plain):
            found |= {*names[first:last]}
    for year, month, day, _ in _STAMP.findall(text) if dated else ():
        with contextlib.suppress(ValueError):
            own = date(int(year), int(month), int(day))
            found |= {names[own.weekday()], names[6 + own.month]}
    return found


def words_of(name: str) -> str:
    """A field's name, be it in snake case or camel case, as plain words."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def _candidates(value: object, key: str, language: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _candidates(name * name[:1].isdigit(), "", language)
            yield from _candidates(inner, name, language)
    elif isinstance(value, list):
        yield str(len(value))
        for inner in value:
            yield from _candidates(inner, key, language)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        own = abs(Decimal(str(value))) / (100 if _IN_CENTS.search(words_of(key)) else 1)
        yield f"{own.normalize():f}"
        yield from (f"{sign}{own:.2f}" for sign in "£$€")
    elif isinstance(value, str):
        for year, month, day, clock in _STAMP.findall(value):
            yield from (f"{year}-{month}-{day}", year, day.lstrip("0"), clock)
        yield from _in_text(
            _CLOCK.sub(r"\1", _STAMP.sub(";", _MACHINE_MADE.sub(";", value))), language
        )


def _in_text(text: str, language: str) -> Iterator[str]:
    reading = Reading(text, language)
    figures: list[Figure] = [*dates(reading), *times(reading), *amounts(reading)]
    for figure in figures:
        yield text[slice(*reading.place(figure.first, figure.stop))]
    yield from (f"{number.value:f}" for number in reading.numbers if number.value is not None)
    yield from ("".join(number.digits for number in run) for run in digit_runs(reading))
    yield from re.findall(r"\d+", text)[: 0 if figures else None]
    yield from re.findall(r"\+\d[\d ]+\d", text)
