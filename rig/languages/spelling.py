"""Finding a phrase in a text as it is spelled.

Case, accents, punctuation, contractions, the spaces in a compound and the way a number is
written make no difference. Word borders and word order do.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from rig.languages.numbers.cardinals import cardinal
from rig.languages.numbers.figures import amounts, digit_runs, quantities
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import times
from rig.languages.pack import pack_for
from rig.languages.scripts import MARKS, UNSPACED
from rig.languages.tokens import gap_words

_SPACED = rf"(?:[^\W\d{UNSPACED}]|[{MARKS}])"


@dataclass(frozen=True)
class _Unit:
    forms: tuple[str, ...]
    start: int
    end: int
    goes_on: bool = False
    """A phrase cannot end here: "we can" is not heard in "we cannot"."""
    is_open: bool = False
    """It stands for any word that starts like this."""
    is_tail: bool = False
    """A phrase cannot start here."""


def find_spelled(phrase: str, text: str, language: str) -> tuple[int, int] | None:
    """Where the phrase first stands in the text, in characters."""
    for as_values in (False, True):
        wanted, units = (_units(own, language, as_values=as_values) for own in (phrase, text))
        for first in range(len(units) if wanted else 0):
            stop = 0 if units[first].is_tail else _match(wanted, 0, units, first, "", "")
            if stop:
                return units[first].start, units[stop - 1].end
    return None


def plain_words(text: str, language: str) -> list[str]:
    """The same however it was written. Each digit is a word, as is each Han or kana."""
    forms = (unit.forms[0] for unit in _units(text, language, as_values=True))
    return [word for form in forms for word in re.findall(rf"[\d{UNSPACED}]|{_SPACED}+", form)]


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


@lru_cache(maxsize=256)  # Each phrase of a turn is sought in the same few texts.
def _units(text: str, language: str, *, as_values: bool) -> list[_Unit]:
    reading = Reading(text, language)
    figures = _figure_units(reading) if as_values else {}
    units: list[_Unit] = []
    at = 0
    while at < len(reading.tokens):
        new, stop = figures.get(at) or (_word_units(reading, at), at + 1)
        if units and units[-1].forms[0].isdigit() and new[0].forms[0].isdigit():
            units.append(_between_digits(reading, at, units[-1], new[0]))
        elif at and (words := gap_words(reading.tokens[at - 1], reading.tokens[at], language)):
            units.append(_Unit(tuple(words), units[-1].end, new[0].start, is_tail=True))
        units += new
        at = stop
    return units


def _figure_units(reading: Reading) -> dict[int, tuple[list[_Unit], int]]:
    """By first token: each number, amount and time as its value, and the token after it."""
    found: dict[int, tuple[list[tuple[str, ...]], int]] = {}
    for number in reading.numbers:
        if number.value is not None:
            value = number.digits if number.kind == "whole" else _plain(number.value)
            forms: tuple[str, ...] = (f"{value}th" if number.kind == "ordinal" else value,)
            beside = {reading.word(number.first - 1), reading.word(number.stop)}
            if beside & reading.words.months.keys():
                forms = (value, f"{value}th")  # June 5 is spoken as June the fifth.
            found[number.first] = [forms], number.stop
    for time in times(reading):
        if match := re.fullmatch(r"0?(\d+)[:.](\d\d)", reading.word(time.first)):
            parts = [match[1]] if match[2] == "00" else [match[1], match[2]]
            found[time.first] = [(part,) for part in parts], time.first + 1
    for amount in amounts(reading):
        if amount.currency:
            found[amount.first] = [(_plain(amount.value),), (amount.currency,)], amount.stop
    for quantity in quantities(reading):
        found[quantity.first] = [(_plain(quantity.value),), (quantity.unit,)], quantity.stop
    return {
        first: ([_Unit(forms, *reading.place(first, stop)) for forms in parts], stop)
        for first, (parts, stop) in found.items()
    }


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _between_digits(reading: Reading, at: int, last: _Unit, following: _Unit) -> _Unit:
    """`9-9-9` is 999, but `3-5` is three to five, and never 35."""
    is_string = len(last.forms[0] + following.forms[0]) > 2 or any(
        len(run) > 2 and run[0].first < at < run[-1].stop for run in digit_runs(reading)
    )
    forms = [","]
    if reading.tokens[at].gap.strip() in ("-", "\u2013"):
        forms += reading.cues.range_links
    if is_string:
        forms.append("")
    return _Unit(tuple(forms), following.start, following.start)


def _word_units(reading: Reading, at: int) -> list[_Unit]:
    token, cues, own = reading.tokens[at], reading.cues, pack_for(reading.language).text
    word, place = own.same_words.get(token.text, token.text), (token.start, token.end)
    if word in cues.negated_verbs:
        return [_Unit((cues.negated_verbs[word],), *place, goes_on=True), _Unit(("not",), *place)]
    for ending, forms in own.contractions.items():
        if word.endswith(ending):
            stem = _Unit((word.removesuffix(ending),), *place, goes_on=forms[0] in cues.negations)
            return [stem, _Unit(tuple(forms), *place)]

    if own.has_elision and "'" in word:  # As in "l'ordonnance".
        return [_Unit((part,), *place) for part in word.split("'")]

    def is_bound(later: int) -> bool:
        """Whether a token is tied to the one before, as in "twenty five" or "non-refundable"."""
        is_dashed = reading.follows(later) and reading.tokens[later].gap == "-"
        in_number = any(number.first < later < number.stop for number in reading.numbers)
        is_small = (cardinal(token.text, reading.language) or 100) < 100
        is_negated = is_dashed and reading.word(later - 1) in cues.negating_prefixes
        return is_negated or (in_number and (is_dashed or is_small))

    is_refusal = cues.negated_verbs.get(word + reading.word(at + 1)) == word
    goes_on = (is_refusal and reading.follows(at + 1)) or is_bound(at + 1)
    is_open = reading.text[token.end : token.end + 1] == "*"
    # Points and colons stay, since 2.5 is not 25.
    return [_Unit((word.replace("'", ""),), *place, goes_on, is_open, is_tail=is_bound(at))]
