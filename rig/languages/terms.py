"""A word or a name of the user's vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    word: str
    sounds_like: Sequence[str] = ()


def terms_of(entries: Iterable[str]) -> list[Term]:
    """Each entry is WORD, or WORD=SOUNDS_LIKE. A word may come more than once."""
    ways: dict[str, list[str]] = {}
    for word, _, way in (entry.partition("=") for entry in entries):
        ways.setdefault(word.strip(), []).extend(filter(None, [way.strip()]))
    return [Term(word, own) for word, own in ways.items()]
