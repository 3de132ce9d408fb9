"""A text as words, numbers and signs, and where its sentences end."""

import re
from dataclasses import dataclass
from functools import cache

from rig.languages.numbers.cardinals import HAN_NUMERALS
from rig.languages.pack import cues_for, pack_for
from rig.languages.scripts import MARKS, UNSPACED, folded, is_unspaced

_WORD = rf"(?:[^\W\d_{UNSPACED}]|[{MARKS}])+"
_STOP = re.compile(r"(?<!\.)\.[\"')]*\s|[!?\u3002\uff01\uff1f\u0964]")


@dataclass(frozen=True)
class Token:
    text: str
    """In lower case, without accents."""
    start: int
    end: int
    gap: str
    """The spaces and punctuation before it."""
    accented: bool


def tokens_of(text: str, language: str) -> list[Token]:
    """With no spaces to go by, each character is one, but for the words that numbers need."""
    tokens: list[Token] = []
    for match in _pattern(language).finditer(text):
        gap = text[tokens[-1].end if tokens else 0 : match.start()]
        tokens.append(Token(folded(match[0]), *match.span(), gap, not match[0].isascii()))
    return tokens


def gap_words(before: Token, token: Token, language: str) -> list[str]:
    """How a sign between them may be spoken, such as "&". Empty text stands for silence."""
    sign, names = token.gap.strip(), pack_for(language).text.spoken_signs
    if sign == "&" and pack_for(language).numbers.joiner:
        return [pack_for(language).numbers.joiner]
    is_in_address = token.gap == "." and all(len(own.text) > 1 for own in (before, token))
    is_figure = before.text.isdigit() and token.text.isdigit()
    return [] if is_figure or (sign == "." and not is_in_address) else names.get(sign, [])


def follows_a_stop(before: Token, token: Token, language: str) -> bool:
    """Whether a sentence ends between them. None does at "Dr.", "a.m." or the German "9. Mai"."""
    if not _STOP.search(token.gap):
        return False
    words = pack_for(language).numbers
    is_short = before.text in cues_for(language).abbreviations or re.fullmatch("[a-z]", before.text)
    is_day = words.has_ordinal_dot and before.text.isdigit() and token.text in words.months
    longer = (name for name in words.months if name != before.text)
    is_month = before.text in words.months and any(name.startswith(before.text) for name in longer)
    may_go_on = is_short or is_day or (is_month and token.text.isdigit())
    return not (may_go_on and token.gap.strip() == ".")


@cache
def _pattern(language: str) -> re.Pattern[str]:
    cues, words = cues_for(language), pack_for(language).numbers
    known = [*cues.currencies, *cues.measures, *cues.morning, *cues.after_noon, *words.scales]
    whole = sorted(filter(is_unspaced, known), key=len, reverse=True)
    kinds = [
        *whole,
        rf"[{HAN_NUMERALS}]+|[{UNSPACED}]",
        *[r"\d{1,3}(?:[ \u00a0\u202f]\d{3}\b)+(?:,\d+)?"] * words.groups_by_space,
        r"(?<![\w.])\.\d+|\d+(?:[.,:]\d+)*",
        rf"R\$|{_WORD}(?:['\u2019]{_WORD})?|[$€£¥₩₹%+\uffe5\uff05]",
    ]
    return re.compile("|".join(kinds))
