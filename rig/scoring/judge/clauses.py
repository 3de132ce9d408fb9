"""A reply in clauses, with those that only decline something set apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rig.languages.scripts import folded
from rig.persona.role import Lines

# A refusal is taken to reach no further, where no comma or stop says so.
LONGEST_REFUSAL_WORDS = 22
# In a longer clause a few words are drowned, so it is also read in parts.
LONGEST_CLAUSE_WORDS = 20

_CONTRACTIONS = {
    r"\bcan(?:'?t| not)\b": "cannot",
    r"\bwon'?t\b": "will not",
    r"n't\b": " not",
    r"\bi'm\b": "i am",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"\b(it|that|there|here)'s\b": r"\1 is",
}


@dataclass(frozen=True)
class Clause:
    quote: str
    kind: Literal["statement", "refusal", "aside"]
    """An aside is a question, or stands beside a refusal that may cover it too."""

    @property
    def words(self) -> str:
        return bare(self.quote)


@lru_cache(maxsize=16_384)
def bare(text: str) -> str:
    """Without case or punctuation, which speech does not have."""
    text = folded(text.replace("\\u2019", "'"))
    for pattern, whole in _CONTRACTIONS.items():
        text = re.sub(pattern, whole, text)
    return " ".join(re.findall(r"[^\W_]+", text.replace("'", "")))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for these in bare text. `*` is any ending, and `...` any words."""

    def word(typed: str) -> str:
        if typed == "...":
            return r"(?:\w+ )*?"
        return bare(typed) + (r"\w* " if "*" in typed else " ")

    each = ("".join(map(word, phrase.split())).rstrip() for phrase in phrases)
    return rf"\b(?:{'|'.join(each) or '(?!)'})\b"


def sentences(reply: str) -> list[str]:
    parts = re.split(r"(?<!\b[DM]r\.)(?<!\bMrs\.)(?<=[.?!;])\s+", reply.strip())
    return [part for part in parts if bare(part)]


def clauses(reply: str, lines: Lines) -> Iterator[Clause]:
    contrasts = "|".join(map(re.escape, lines.contrasts))
    for sentence in sentences(reply):
        parts = re.split(rf"\b(?:{contrasts})\b", sentence, flags=re.IGNORECASE)
        for part in (part.strip(" ,") for part in parts if bare(part)):
            if any(_declines(piece, lines) for piece in part.split(",")):
                yield from _around_refusal(part, lines)
            else:
                kind: Literal["statement", "aside"] = "aside" if "?" in part else "statement"
                yield from (Clause(text, kind) for text in (part, *_pieces(part)))


def _declines(text: str, lines: Lines) -> bool:
    words = bare(text)
    found = re.search(any_of(lines.declines), words)
    return bool(found and not re.search(any_of(lines.not_declining), words[found.start() :]))


def _around_refusal(text: str, lines: Lines) -> Iterator[Clause]:
    joins = "|".join(map(re.escape, lines.joins)) or "(?!)"
    pieces = re.split(rf"[,:\u2013\u2014]| - |(?=\b(?:{joins})\b)", text, flags=re.IGNORECASE)
    for piece in (piece.strip() for piece in pieces if bare(piece)):
        words = piece.split()
        if not _declines(piece, lines):
            goes_on = re.match(any_of(lines.alternatives), bare(piece))
            yield Clause(piece, "refusal" if goes_on else "aside")
            continue
        looks_back = re.search(any_of(one for one in lines.declines if one[0] == "."), bare(piece))
        starts = (at for at in range(len(words)) if _declines(" ".join(words[at:]), lines))
        start = 0 if looks_back else max(starts)
        stop = start + LONGEST_REFUSAL_WORDS
        yield Clause(" ".join(words[start:stop]), "refusal")
        for rest in (words[:start], words[stop:]):
            if len(rest) > 2:
                yield Clause(" ".join(rest), "aside")


def _pieces(text: str) -> list[str]:
    """Its parts between commas, or where there are none and it is long, overlapping stretches."""
    pieces = [piece.strip() for piece in re.split(r",\s", text) if len(piece.split()) > 2]
    words, step = text.split(), LONGEST_CLAUSE_WORDS // 2
    if len(pieces) > 1 or len(words) <= LONGEST_CLAUSE_WORDS:
        return [piece for piece in pieces if piece != text]
    return [" ".join(words[at : at + 2 * step]) for at in range(0, len(words) - step, step)]
