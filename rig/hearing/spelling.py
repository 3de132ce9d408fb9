"""Finding a phrase in a text as it is spelled.

Case, accents, punctuation, contractions, the spaces in a compound and the way a number is
written make no difference. Word borders and word order do.
"""

import re
from dataclasses import dataclass

from rig.numbers.reading import Reading

_ENDINGS = {
    "n't": ("not",),
    "'re": ("are",),
    "'ve": ("have",),
    "'ll": ("will", "shall"),
    "'m": ("am",),
    "'d": ("would", "had"),
    "'s": ("s", "is", "has", "us"),
}
_IRREGULAR = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}
_SAME = {
    "en": {"dr": "doctor", "mr": "mister", "ok": "okay", "%": "percent", "+": "plus"},
    "nl": {"dr": "dokter", "ok": "oke", "%": "procent", "+": "plus", "z'n": "zijn", "m'n": "mijn"},
}


@dataclass(frozen=True)
class _Unit:
    forms: tuple[str, ...]
    start: int
    end: int
    goes_on: bool = False
    """A phrase cannot end here: "we can" is not heard in "we cannot"."""
    is_open: bool = False
    """It stands for any word that starts like this."""


def find_spelled(phrase: str, text: str, language: str) -> tuple[int, int] | None:
    """Where the phrase first stands in the text, in characters."""
    for as_values in (False, True):
        wanted, units = (_units(one, language, as_values) for one in (phrase, text))
        for first in range(len(units) if wanted else 0):
            if stop := _match(wanted, 0, units, first, "", ""):
                return units[first].start, units[stop - 1].end
    return None


def _match(
    wanted: list[_Unit], at: int, units: list[_Unit], stop: int, owed: str, spare: str
) -> int:
    """Where a match ends, or 0. `owed` are the phrase's letters ahead, and `spare` the text's."""
    common = min(len(owed), len(spare))
    if owed[:common] != spare[:common]:
        return 0
    owed, spare = owed[common:], spare[common:]
    if not owed and at and wanted[at - 1].is_open:
        spare = ""
    if not owed and at == len(wanted):
        return stop if not spare and not units[stop - 1].goes_on else 0
    if owed:
        forms = units[stop].forms if stop < len(units) else ()
        ends = (_match(wanted, at, units, stop + 1, owed, form) for form in forms)
    else:
        ends = (_match(wanted, at + 1, units, stop, form, spare) for form in wanted[at].forms)
    return next(filter(None, ends), 0)


def _units(text: str, language: str, as_values: bool) -> list[_Unit]:
    reading = Reading(text, language)
    numbers = {number.first: number for number in reading.numbers} if as_values else {}
    units: list[_Unit] = []
    at = 0
    while at < len(reading.tokens):
        token, number = reading.tokens[at], numbers.get(at)
        if number and number.value is not None:
            value = number.digits if number.kind == "whole" else f"{number.value.normalize():f}"
            forms: tuple[str, ...] = (value + "th" * (number.kind == "ordinal"),)
            if {reading.word(at - 1), reading.word(number.stop)} & reading.words.months.keys():
                forms = (value, f"{value}th")  # June 5 is spoken as June the fifth.
            units.append(_Unit(forms, *reading.place(at, number.stop)))
            at = number.stop
            continue
        word, place = (
            _SAME.get(reading.language, {}).get(token.text, token.text),
            (token.start, token.end),
        )
        is_open = text[token.end : token.end + 1] == "*"
        ending = (
            next((e for e in _ENDINGS if word.endswith(e)), None)
            if reading.language == "en"
            else None
        )
        if word in _IRREGULAR or ending:
            stem = _IRREGULAR.get(word) or word.removesuffix(ending or "")
            forms = ("not",) if word in _IRREGULAR else _ENDINGS[ending or ""]
            units += [_Unit((stem,), *place, goes_on=forms == ("not",)), _Unit(forms, *place)]
        else:
            goes_on = word == "can" and reading.word(at + 1) == "not" and reading.follows(at + 1)
            # Points and colons stay, since 2.5 is not 25.
            units.append(_Unit((re.sub("'", "", word),), *place, goes_on, is_open))
        at += 1
    return units
