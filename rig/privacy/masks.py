"""Where a text has a card or phone number, a birth date or an e-mail address."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from rig.languages.numbers.figures import amounts, dates
from rig.languages.numbers.reader import Reading
from rig.privacy.numbers import CODE_DIGITS, digits_in

MASK = "[redacted]"
Place = tuple[int, int]

_WRITTEN_ADDRESS = r"[^\s@\"']+@[^\s@\"']+\w"
# Nothing shows where a spoken address starts, so it is taken from the start of its sentence.
_SPOKEN_ADDRESS = (
    r"(?:[^.?!\"\n]|\.(?=\w)|(?<=\b\w)\.)*?(?:\bat\b|\s@)[, ]*(?:[\w-]+,? ?){1,3}"
    r"(?:(?:\.|\bdot )[a-z]{2,}\b ?)+(?<! )"
)
_IN_FIGURES = r"\b\d\d?([/.-])\d\d?\1\d\d(?:\d\d)?\b|\b(\d{4})-\d\d-\d\d(?!\d)"
# The rig's own readings, in the details of a check.
_READING = r"(?<![\d-])\d{1,6}(?:\.\d)?(?: (?:±|to) \d+)? (?:ms|dB|Hz)\b"


def private_in(text: str, language: str, *, is_of_birth: bool = False) -> list[Place]:
    """In order. A number of three digits may be a part of one, so any such is taken.

    A date is taken if its year is past, or if `is_of_birth` says that a birth date was asked for.
    """
    places: list[Place] = []
    for start, end in sorted(_places(text, language, is_of_birth)):
        joins = places and start <= places[-1][1] + 1
        places.append((places[-1][0], max(end, places.pop()[1])) if joins else (start, end))
    return places


def _places(text: str, language: str, is_of_birth: bool) -> Iterator[Place]:
    for pattern in (_WRITTEN_ADDRESS, _SPOKEN_ADDRESS):
        for found in re.finditer(pattern, text, re.IGNORECASE):
            yield found.end() - len(found[0].lstrip()), found.end()
    reading, this_year = Reading(text, language), date.today().year
    harmless = [reading.place(amount.first, amount.stop) for amount in amounts(reading)]
    harmless += [found.span() for found in re.finditer(_READING, text)]
    days = [(reading.place(one.first, one.stop), one.year or this_year) for one in dates(reading)]
    days += [(found.span(), int(found[2] or 0)) for found in re.finditer(_IN_FIGURES, text)]
    for place, year in days:
        if is_of_birth or year < this_year:
            yield place
        else:
            harmless.append(place)
    for start, end in harmless:
        text = text[:start] + "x " * ((end - start) // 2) + "x" * ((end - start) % 2) + text[end:]
    for digits in digits_in(text, language):
        if digits.count - digits.times >= CODE_DIGITS or is_of_birth:
            yield digits.start, digits.end


def masked(text: str, language: str, *, is_of_birth: bool = False) -> str:
    for start, end in reversed(private_in(text, language, is_of_birth=is_of_birth)):
        text = text[:start] + MASK + text[end:]
    return text


def masked_values(value: Any, language: str) -> Any:
    """Of JSON from an agent, in which a phone number may stand as a number, or as a key."""
    if isinstance(value, dict):
        return {
            masked(key, language): own if key.endswith("_ms") else masked_values(own, language)
            for key, own in value.items()
        }
    if isinstance(value, list):
        return [masked_values(own, language) for own in value]
    if isinstance(value, str):
        return masked(value, language)
    return (
        MASK if isinstance(value, int | float) and abs(value) >= 10 ** (CODE_DIGITS - 1) else value
    )
