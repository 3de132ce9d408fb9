"""The value of a whole number in words."""

import re
import unicodedata
from functools import lru_cache

from text_to_num import text2num

from rig.languages import cldr
from rig.languages.pack import pack_for

HAN_NUMERALS = "〇零一二两兩三四五六七八九十百千"
_OF_TEXT2NUM = ("de", "en", "es", "fr", "it", "nl", "pt")


@lru_cache(maxsize=4096)
def cardinal(words: str, language: str) -> int | None:
    if re.fullmatch(f"[{HAN_NUMERALS}]+", words):
        return _han(words, language)
    if words[-1].isdigit():
        return None
    if language not in _OF_TEXT2NUM:
        return cldr.cardinals(language).get(words)
    for written, wanted in pack_for(language).numbers.respellings.items():
        words = words.replace(written, wanted)
    try:
        return int(text2num(words, language))
    except ValueError:
        return None


def han_digits(word: str) -> str:
    """Of numerals that are read out one by one, as in a year. Empty for any other word."""
    values = _values(word) if re.fullmatch(f"[{HAN_NUMERALS}]+", word) else [10]
    return "".join(map(str, values)) if max(values) < 10 else ""


def _han(numerals: str, language: str) -> int:
    if digits := han_digits(numerals):
        return int(digits)
    total, digit, values = 0, 0, _values(numerals)
    for value in values:
        total, digit = (total, value) if value < 10 else (total + (digit or 1) * value, 0)
    is_cut_short = pack_for(language).numbers.drops_last_place and len(values) > 1
    return total + digit * max(1, values[-2] // 10 if is_cut_short else 1)


def _values(numerals: str) -> list[int]:
    return [int(unicodedata.numeric(numeral, 2)) for numeral in numerals]  # 两 has none listed.
