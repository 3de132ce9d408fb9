"""A word or a name of the user's vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    word: str
    sounds_like: Sequence[str] = ()
