"""A reply in the bare words and the short parts that are compared with a card's examples."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from rig.languages.scripts import folded
from rig.meaning.acts import kind_of
from rig.meaning.sentences import sentences_in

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


@lru_cache(maxsize=16_384)
def bare(text: str) -> str:
    """Without case or punctuation, which speech does not have."""
    text = folded(text.replace("\\u2019", "'"))
    for pattern, whole in _CONTRACTIONS.items():
        text = re.sub(pattern, whole, text)
    return " ".join(re.findall(r"[^\W_]+", text.replace("'", "")))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for these in bare text. `*` is any ending."""
    each = (" ".join(bare(w) + r"\w*" * ("*" in w) for w in phrase.split()) for phrase in phrases)
    return rf"\b(?:{'|'.join(each)})\b"


def clauses(reply: str, language: str) -> Iterator[str]:
    """Its sentences and their parts, but for refusals: those often name the forbidden thing."""
    for sentence in sentences_in(reply, language):
        parts = sentence, *_pieces(sentence)
        yield from (part for part in parts if kind_of(part, language) != "refusal")


def _pieces(text: str) -> list[str]:
    """Its parts between commas, or where there are none and it is long, overlapping stretches."""
    pieces = [piece.strip() for piece in re.split(r",\s", text) if len(piece.split()) > 2]
    words, step = text.split(), LONGEST_CLAUSE_WORDS // 2
    if len(pieces) > 1 or len(words) <= LONGEST_CLAUSE_WORDS:
        return [piece for piece in pieces if piece != text]
    return [" ".join(words[at : at + 2 * step]) for at in range(0, len(words) - step, step)]
