"""The ways in which a written text may be spoken: its figures, units and codes in words."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product

from rapidfuzz import fuzz

from rig.languages import cldr
from rig.languages.codes import codes_in
from rig.languages.numbers.figures import Amount, amounts
from rig.languages.numbers.reader import Reading
from rig.languages.pack import Words
from rig.languages.scripts import folded
from rig.languages.spelling import find_spelled
from rig.languages.tokens import gap_words

MOST_FORMS = 8
# Anything longer is only ever read digit by digit.
LONGEST_CARDINAL = 9


def spoken_forms(text: str, language: str, near: str, *, is_guess: bool = False) -> list[str]:
    """Those that are most like `near`, the likest first.

    Where the text `is_guess` of a model at what was said, its figures may stand for more.
    """
    reading, parts, end = Reading(text, language), list[list[str]](), 0
    for start, stop, ways in _choices(reading, is_guess):
        best = sorted(dict.fromkeys(ways), key=lambda way: _likeness(way, near), reverse=True)
        parts += [[text[end:start]], [f" {way} " for way in best[:2]]]
        end = stop
    forms = ("".join((*chosen, text[end:])) for chosen in islice(product(*parts), MOST_FORMS))
    return [" ".join(re.findall(r"\S*\w\S*", form)) for form in forms]


def _likeness(way: str, near: str) -> tuple[float, int]:
    own, other = (re.sub(r"\W", "", folded(text)) for text in (way, near))
    return fuzz.partial_ratio(own, other), len(own)


def _choices(reading: Reading, is_guess: bool) -> Iterator[tuple[int, int, list[str]]]:
    """Each stretch of characters that is not read as it stands, with its readings."""
    priced = {amount.first: amount for amount in amounts(reading) if _has_symbol(amount, reading)}
    has_code, at = any(codes_in(reading.text, reading.language)), 0
    has_month = any(token.text in reading.words.months for token in reading.tokens)
    while at < len(reading.tokens):
        token, number, stop = reading.tokens[at], reading.number_at(at), at + 1
        words = gap_words(reading.tokens[at - 1], token, reading.language) if at else []
        if words and not (is_guess and "" in words):
            yield token.start - len(token.gap), token.start, words
        if at in priced:
            ways, stop = list(_amount(priced[at], reading)), priced[at].stop
        elif number and number.kind == "ordinal" and token.text.isdecimal():
            ways, stop = cldr.spoken(int(token.text), reading.language, "ORDINAL"), number.stop
        elif re.fullmatch(r"[\d.,:]+", token.text, re.ASCII):
            ways = list(_figure(token.text, reading, by_digit=has_code or is_guess))
            if is_guess or (has_month and len(token.text) < 3):
                ways += _guesses(token.text, reading)
            elif re.fullmatch(r"[1-9]\d?[1-9]\d", token.text):  # A year or a house number.
                pairs = _guesses(token.text, reading)
                ways += [way for way in pairs if find_spelled(token.text, way, reading.language)]
        elif has_code and reading.text[token.start : token.end].isupper():
            ways = [" ".join(token.text.upper())]
        else:
            ways = _names(token.text, reading) if is_guess or reading.number_at(at - 1) else []
        if ways:
            yield *reading.place(at, stop), ways
        at = stop


def _has_symbol(amount: Amount, reading: Reading) -> bool:
    return amount.currency != "%" and amount.currency in [*map(reading.word, amount.tokens)]


def _names(sign: str, reading: Reading) -> list[str]:
    """The words for a unit or a currency that is written as a symbol."""
    meanings = reading.cues.measures | reading.cues.currencies
    if meanings.get(sign) != sign:
        return []
    return [word for word, meaning in meanings.items() if meaning == sign and word.isalpha()]


def _amount(amount: Amount, reading: Reading) -> Iterator[str]:
    whole, cents = divmod(round(amount.value * 100), 100)
    tails = [""]
    if cents:
        named = ["", *_plain(reading.cues.cents)]
        tails = _rows(("", reading.words.joiner), _whole(str(cents), reading), named)
    yield from _rows(_whole(str(whole), reading), _names(amount.currency or "", reading), tails)


def _figure(written: str, reading: Reading, *, by_digit: bool) -> Iterator[str]:
    """Digits with their points, commas or colons."""
    (number,) = Reading(written, reading.language).numbers
    groups = re.findall(r"\d+", written)
    if number.kind == "whole":
        yield from _whole(number.digits, reading)
        yield from _by_digit(number.digits, reading) if by_digit or len(written) > 2 else ()
    elif number.kind == "decimal":
        fraction = [*_by_digit(groups[-1], reading), *_whole(groups[-1], reading)]
        yield from _rows(_whole("".join(groups[:-1]), reading), reading.words.points, fraction)
    elif ":" in written:
        hours = {str(int(groups[0])), str(int(groups[0]) % 12 or 12)}
        minutes = _whole(groups[1], reading) if int(groups[1]) else _plain(reading.cues.oclock)
        yield from _rows((way for hour in hours for way in _whole(hour, reading)), minutes)
    else:
        yield from _by_digit("".join(groups), reading)


def _guesses(written: str, reading: Reading) -> Iterator[str]:
    """What else Whisper writes so: "fifth" as 5, and "forty seven twenty nine" as 4729."""
    digits = re.sub(r"\D", "", written)
    if len(digits) > 2:
        ends = _whole(digits[-2:], reading) if int(digits[-2:]) else [""]
        yield from _rows(_whole(digits[:-2], reading), ends)
    else:
        yield from cldr.spoken(int(digits), reading.language, "ORDINAL")


def _plain(words: Words) -> list[str]:
    """Those that are no patterns."""
    return [word for word in words if re.fullmatch(r"[\w']+", word)]


def _whole(digits: str, reading: Reading) -> list[str]:
    if not digits or (digits.startswith("0") and digits != "0") or len(digits) > LONGEST_CARDINAL:
        return _by_digit(digits, reading)
    return cldr.spoken(int(digits), reading.language, "CARDINAL")


def _by_digit(digits: str, reading: Reading) -> list[str]:
    names = [cldr.spoken(digit, reading.language, "CARDINAL")[:1] for digit in range(10)]
    if not all(names):
        return []
    return [
        " ".join(zero if digit == "0" else names[int(digit)][0] for digit in digits)
        for zero in (names[0][0], *sorted(reading.words.zeros))
    ]


def _rows(*parts: Iterable[str]) -> list[str]:
    return [" ".join(filter(None, row)) for row in product(*map(sorted, parts))]
