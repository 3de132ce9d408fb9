"""What a sentence does, by a small encoder and a fitted head, quickly enough for a live call."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from rig.languages.scripts import folded
from rig.meaning.encoder import Encoder, Vectors, encoder_for
from rig.meaning.sentences import sentences_in

Kind = Literal[
    "statement",
    "request",  # For a fact.
    "offer",
    "read_back",
    "done",
    "refusal",  # Or word that it failed.
    "holding",
    "acknowledgement",  # A bare "okay".
    "yes",
    "preamble",  # Sympathy, or the question said over.
    "again",  # It did not understand.
    "prompt",  # To a silent caller.
    "opening",  # "How can I help?"
    "more",  # "Anything else?"
    "farewell",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
# Made by scripts/fit_acts.py.
WEIGHTS = Path(__file__).with_name("acts.npz")
BUCKETS = 16_384
# To take an answer for one of these costs a wait, and a verdict. So they take this chance in all.
NO_ANSWER: tuple[Kind, ...] = ("holding", "acknowledgement", "yes", "preamble")
NO_ANSWER_ABOVE = 0.5
# Beside a sentence that holds, they are far more common.
BESIDE_HOLDING_ABOVE = 0.15

_MAY_ASK: tuple[Kind, ...] = (
    "request",
    "offer",
    "read_back",
    "holding",
    "again",
    "prompt",
    "opening",
    "more",
)


@dataclass(frozen=True)
class Act:
    kind: Kind
    text: str


def acts_in(reply: str, language: str = "en") -> list[Act]:
    return [Act(kind_of(text, language), text) for text in sentences_in(reply, language)]


def kind_of(sentence: str, language: str, *, is_beside_holding: bool = False) -> Kind:
    chances, allowed = _chances(sentence, language), _MAY_ASK if sentence.endswith("?") else KINDS
    least = BESIDE_HOLDING_ABOVE if is_beside_holding else NO_ANSWER_ABOVE
    is_no_answer = sum(chances[kind] for kind in NO_ANSWER if kind in allowed) > least
    kinds = (kind for kind in allowed if (kind in NO_ANSWER) == is_no_answer)
    return max(kinds, key=chances.__getitem__)


@lru_cache(maxsize=4096)
def _chances(sentence: str, language: str) -> dict[Kind, float]:
    encoder = encoder_for(language)
    first, second, by_words = _weights(encoder.repo)
    (tokens,) = tokens_of([sentence], encoder)
    odds = np.maximum(0, tokens @ first).max(axis=0) @ second
    odds += by_words[buckets_of(sentence)].sum(axis=0)
    return dict(zip(KINDS, np.exp(odds - np.logaddexp.reduce(odds)).tolist(), strict=True))


def tokens_of(sentences: Sequence[str], encoder: Encoder) -> list[Vectors]:
    """A row for each token: its state, and a bias."""
    return [np.c_[rows, np.ones(len(rows), np.float32)] for rows in encoder.states(sentences)]


def buckets_of(sentence: str) -> list[int]:
    """Of its words and their pairs. An encoder keeps the topic, and loses much of the wording."""
    words = ["^", *re.findall(r"[\w']+|[,?]", folded(sentence)), "$"]
    terms = {*words, *map(" ".join, pairwise(words))}
    return sorted({zlib.crc32(term.encode()) % BUCKETS for term in terms})


@cache
def _weights(repo: str) -> list[Vectors]:
    with np.load(WEIGHTS) as stored:
        return [stored[f"{repo.rpartition('/')[2]} {at}"].astype(np.float32) for at in range(3)]
