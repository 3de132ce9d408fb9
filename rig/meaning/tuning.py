"""A small English encoder, tuned for one job, with the heads that read its states."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from rig.meaning.encoder import ENGLISH, Encoder, Vectors, fetch_encoder

# Of a long text it reads the start, which reports, and the end, which asks.
FIRST_WORDS, LAST_WORDS, MOST_TOKENS = 40, 90, 320

_Class = TypeVar("_Class", bound=str)


class Tuning:
    """scripts/fit_replies.py makes its file."""

    def __init__(self, path: Path, repo: str = ENGLISH) -> None:
        self.path, self.repo = path, repo

    def fetch(self) -> None:
        fetch_encoder(ENGLISH)
        fetch_encoder(self.repo, self.path)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.repo, tuning=self.path, most_tokens=MOST_TOKENS)

    @cached_property
    def heads(self) -> dict[str, Vectors]:
        with np.load(self.path) as stored:
            return {name: stored[name].astype(np.float32) for name in stored if "." not in name}

    def tokens(self, text: str | tuple[str, str]) -> Vectors:
        """A row for each, which ends in a 1."""
        (states,) = self.encoder.states([text])
        return np.asarray(np.c_[states, np.ones(len(states))])

    def chances(self, tokens: Vectors, head: str, classes: Sequence[_Class]) -> dict[_Class, float]:
        odds = np.r_[tokens[0, :-1], tokens.mean(axis=0)] @ self.heads[head]
        return dict(zip(classes, np.exp(odds - np.logaddexp.reduce(odds)).tolist(), strict=True))


def shortened(text: str) -> str:
    words = text.split()
    del words[FIRST_WORDS:-LAST_WORDS]
    return " ".join(words)
