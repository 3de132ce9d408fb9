"""Where a text has a card or phone number, a birth date or an e-mail address."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from typing import Any

from rig.languages.numbers.figures import amounts, dates
from rig.languages.numbers.reader import Reading

# A social security number has this many digits, and a phone, an account or a card more.
PRIVATE_DIGITS = 9
# A caller may give a card in groups, over several turns. The shortest card has this many digits.
SCATTERED_DIGITS = 12
# A PIN or a security code is this short, so only its name gives it away.
CODE_DIGITS = 3
_CODE_NAME = re.compile(
    r"(?i)\b(pin\w{0,4}|pass(code|word)|c[vs][vc]|card|security code|expir\w+)\b"
)
# An "uh", or a digit that was heard as "for", does not end a number.
MOST_WORDS_BETWEEN = 1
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


@dataclass(frozen=True)
class Digits:
    """Numbers that follow each other, and where they lie in their text."""

    start: int
    end: int
    count: int
    times: int
    """How many of the digits are in times of day."""


def digits_in(text: str, language: str) -> list[Digits]:
    """In figures or in words. A digit that stands alone gives nothing away."""
    reading, found, stop = Reading(text, language), list[Digits](), 0
    for number in reading.numbers:
        start, end = reading.place_of(number)
        count = len(number.digits or re.findall(r"\d", text[start:end])) or 1
        times = count if ":" in text[start:end] else 0
        if found and number.first - stop <= MOST_WORDS_BETWEEN:
            last = found.pop()
            start, count, times = last.start, last.count + count, last.times + times
        found.append(Digits(start, end, count, times))
        stop = number.stop
    return [digits for digits in found if digits.count > 1]


def has_private_number(caller: Sequence[str], agent: Sequence[str], language: str) -> bool:
    """By length alone, since a card that was misheard fails its checksum and is still a leak."""

    def counts(texts: Sequence[str]) -> list[int]:
        return [own.count - own.times for text in texts for own in digits_in(text, language)]

    given = counts(caller)
    is_code_named = any(map(_CODE_NAME.search, [*caller, *agent]))
    longest = max([0, *given, *counts(agent)])
    least = CODE_DIGITS if is_code_named else PRIVATE_DIGITS
    return longest >= least or sum(given) >= SCATTERED_DIGITS


def zeroed(words: Sequence[str], language: str) -> list[str]:
    """The same words, with a 0 for each digit of a number, so that they can still be spoken."""
    text = "".join(words)
    characters = list(text)
    for digits in digits_in(text, language):
        rest = [""] * (digits.end - digits.start - 1)
        characters[digits.start : digits.end] = [" ".join("0" * digits.count), *rest]
    ends = accumulate(map(len, words), initial=0)
    return ["".join(characters[start:end]) for start, end in pairwise(ends)]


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
    harmless = [reading.place_of(amount) for amount in amounts(reading)]
    harmless += [found.span() for found in re.finditer(_READING, text)]
    days = [(reading.place_of(day), day.year or this_year) for day in dates(reading)]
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
    is_long = isinstance(value, int | float) and abs(value) >= 10 ** (CODE_DIGITS - 1)
    return MASK if is_long else value
