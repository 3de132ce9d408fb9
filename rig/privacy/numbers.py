"""The numbers of a recorded call that must not be copied into a persona."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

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
        start, end = reading.place(number.first, number.stop)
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
        return [
            digits.count - digits.times for text in texts for digits in digits_in(text, language)
        ]

    given = counts(caller)
    is_code_named = any(map(_CODE_NAME.search, [*caller, *agent]))
    longest = max([0, *given, *counts(agent)])
    return longest >= (CODE_DIGITS if is_code_named else PRIVATE_DIGITS) or (
        sum(given) >= SCATTERED_DIGITS
    )


def zeroed(words: Sequence[str], language: str) -> list[str]:
    """The same words, with a 0 for each digit of a number, so that they can still be spoken."""
    text = "".join(words)
    characters = list(text)
    for digits in digits_in(text, language):
        rest = [""] * (digits.end - digits.start - 1)
        characters[digits.start : digits.end] = [" ".join("0" * digits.count), *rest]
    ends = accumulate(map(len, words), initial=0)
    return ["".join(characters[start:end]) for start, end in pairwise(ends)]
