"""What an agent's reply reports, and what it wants of the caller, read during a live call."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from rig.meaning.encoder import ENGLISH, WIDTH, Vectors, load_encoder
from rig.meaning.sentences import sentences_in
from rig.meaning.tuning import Tuning, shortened

Report = Literal["nothing", "done", "refused", "answer"]
Want = Literal[
    "nothing",
    "more",  # "Anything else?"
    "presence",  # "Are you still there?"
    "wait",
    "opening",  # "How can I help?"
    "again",
    "ask",  # For what only this caller can know.
    "wish",  # For what they may leave open.
    "spell",
    "confirm",
    "offer",
    "choice",
]
# What a part of a caller's goal is.
Part = Literal["deed", "question", "detail"]
HEADS = {"reports": get_args(Report), "wants": get_args(Want), "part": get_args(Part)}
TUNING = Tuning(Path(__file__).with_suffix(".npz"))
READ_WHOLE_WORDS = 45
# Log odds for each unit of cosine.
BY_LIKENESS, SURE_ABOVE = 60, 0.8
# To take a detail for a request of its own makes the caller ask for what nobody can do.
SECOND_REQUEST_ABOVE = 0.9

_Class = TypeVar("_Class", bound=str)


class Mention(NamedTuple):
    chance: float
    start: int


class TextReading:
    """Of a reply, or of a caller's goal."""

    def __init__(self, text: str) -> None:
        self.text = shortened(text)
        self._tokens = TUNING.tokens(self.text)
        self._places = TUNING.encoder.places(self.text)
        self.reports: dict[Report, float] = TUNING.chances(
            self._tokens, "reports", HEADS["reports"]
        )
        self.wants: dict[Want, float] = TUNING.chances(self._tokens, "wants", HEADS["wants"])
        self.part: dict[Part, float] = TUNING.chances(self._tokens, "part", HEADS["part"])

    def asks_for(self, facts: Mapping[str, str]) -> dict[str, Mention]:
        """Tuning blurs names that it never met. In doubt, their likeness to the text counts too."""
        found = self._mentions("asks", facts, 0)
        if all(mention.chance < SURE_ABOVE for mention in found.values()) and facts:
            text, *names = load_encoder(ENGLISH).meanings([self.text, *map(_in_words, facts)])
            likeness = np.array(names) @ text
            return self._mentions("asks", facts, BY_LIKENESS * (likeness - likeness.mean()))
        return found

    def gives(self, facts: Mapping[str, str]) -> dict[str, Mention]:
        """Where it reads back a value of each, whether or not the right one."""
        return self._mentions("gives", facts, 0)

    def sets_aside(self, start: int, end: int) -> bool:
        """Whether these characters are named without being offered or wanted, as a full day is."""
        own = [at for at, (first, stop) in enumerate(self._places) if start < stop and first < end]
        return bool(own) and (self._tokens[own] @ TUNING.heads["aside"]).mean() > 0

    def _mentions(
        self, head: str, facts: Mapping[str, str], more: Vectors | int
    ) -> dict[str, Mention]:
        """The facts vie for each token, with each other and with none at all."""
        keys = np.array([TUNING.heads[head] @ fact_vector(*fact) for fact in facts.items()])
        odds = self._tokens @ keys.reshape(len(facts), WIDTH + 1).T + more
        chances = np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True, initial=0))
        best = zip(facts, chances.max(axis=0).tolist(), chances.argmax(axis=0), strict=True)
        return {name: Mention(chance, self._places[at][0]) for name, chance, at in best}


read = lru_cache(maxsize=256)(TextReading)


def end_of(reply: str) -> TextReading:
    """Its last questions with the sentence before them, which a long reply would drown."""
    if len(reply.split()) <= READ_WHOLE_WORDS:
        return read(reply)
    sentences = sentences_in(reply)
    asking = (at for at, text in enumerate(sentences) if "?" in text and at >= len(sentences) - 3)
    return read(" ".join(sentences[max(0, next(asking, len(sentences) - 1) - 1) :]))


def likeliest(chances: dict[_Class, float]) -> _Class:
    return max(chances, key=chances.__getitem__)


def requests_in(goal: str) -> list[str]:
    """Its parts that each ask for a deed or an answer, with the details that follow them."""
    starts = [0, *(joint.end() for joint in re.finditer(r"[.?;]\s|,? (and )?then |,? and ", goal))]
    own = [
        start
        for start, end in pairwise([*starts, len(goal)])
        if 1 - read(goal[start:end]).part["detail"] > SECOND_REQUEST_ABOVE
    ]
    parts = (goal[start:end] for start, end in pairwise([0, *own[1:], len(goal)]))
    return [re.sub(r",?( and)?( then)? $", "", part) for part in parts]


def fact_vector(name: str, value: str) -> Vectors:
    meanings = load_encoder(ENGLISH).meanings([_in_words(name), value])
    return np.append(meanings.ravel(), np.float32(1))


def _in_words(name: str) -> str:
    return name.replace("_", " ").lower()
