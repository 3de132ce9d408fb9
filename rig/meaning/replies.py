"""What an agent's reply reports, and what it wants of the caller, quickly enough for a live call.

The small encoder is tuned for this by scripts/fit_replies.py, which makes replies.npz.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from rig.meaning.encoder import ENGLISH, WIDTH, Encoder, Vectors, fetch_encoder, load_encoder
from rig.meaning.sentences import sentences_in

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
# A notice is recorded, and played before the agent speaks. Machine text was never meant to be said.
Source = Literal["agent", "caller", "notice", "machine"]
Ending = Literal["whole", "cut"]
# What the number is that stands as `HIDDEN_NUMBER`.
Number = Literal["amount", "label"]
# Of an `exchange_text`: whether the caller has given what its question asks for.
Answer = Literal["lacking", "given"]
HEADS = {
    "reports": Report,
    "wants": Want,
    "part": Part,
    "source": Source,
    "ending": Ending,
    "number": Number,
    "answer": Answer,
}
HIDDEN_NUMBER = "@"
WEIGHTS = Path(__file__).with_suffix(".npz")
# Of a long reply it reads the start, which reports, and the end, which asks.
FIRST_WORDS, LAST_WORDS, MOST_TOKENS = 40, 90, 320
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
    """Of a reply, a caller's goal, or an exchange."""

    def __init__(self, text: str) -> None:
        words = text.split()
        del words[FIRST_WORDS:-LAST_WORDS]
        self.text, encoder = " ".join(words), tuned_encoder()
        (states,) = encoder.states([self.text])
        self._tokens = np.c_[states, np.ones(len(states))]
        self._places = encoder.places(self.text)
        self.reports: dict[Report, float] = self._chances("reports", get_args(Report))
        self.wants: dict[Want, float] = self._chances("wants", get_args(Want))
        self.part: dict[Part, float] = self._chances("part", get_args(Part))

    @property
    def source(self) -> dict[Source, float]:
        return self._chances("source", get_args(Source))

    @property
    def ending(self) -> dict[Ending, float]:
        return self._chances("ending", get_args(Ending))

    @property
    def number(self) -> dict[Number, float]:
        return self._chances("number", get_args(Number))

    @property
    def answer(self) -> dict[Answer, float]:
        return self._chances("answer", get_args(Answer))

    def asks_for(self, facts: Mapping[str, str]) -> dict[str, Mention]:
        """Tuning blurs names that it never met. In doubt, their likeness to the text counts too."""
        found = self._mentions("asks", facts, 0)
        if all(one.chance < SURE_ABOVE for one in found.values()) and facts:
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
        return bool(own) and (self._tokens[own] @ _weights()["aside"]).mean() > 0

    def _mentions(
        self, head: str, facts: Mapping[str, str], more: Vectors | int
    ) -> dict[str, Mention]:
        """The facts vie for each token, with each other and with none at all."""
        keys = np.array([_weights()[head] @ fact_vector(*fact) for fact in facts.items()])
        odds = self._tokens @ keys.reshape(len(facts), WIDTH + 1).T + more
        chances = np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True, initial=0))
        best = zip(facts, chances.max(axis=0).tolist(), chances.argmax(axis=0), strict=True)
        return {name: Mention(chance, self._places[at][0]) for name, chance, at in best}

    def _chances(self, head: str, classes: Sequence[_Class]) -> dict[_Class, float]:
        odds = np.r_[self._tokens[0, :-1], self._tokens.mean(axis=0)] @ _weights()[head]
        return dict(zip(classes, np.exp(odds - np.logaddexp.reduce(odds)).tolist(), strict=True))


read = lru_cache(maxsize=256)(TextReading)


def end_of(reply: str) -> TextReading:
    """Its last questions with the sentence before them, which a long reply would drown."""
    if len(reply.split()) <= READ_WHOLE_WORDS:
        return read(reply)
    sentences = sentences_in(reply)
    asking = (at for at, text in enumerate(sentences) if "?" in text and at >= len(sentences) - 3)
    return read(" ".join(sentences[max(0, next(asking, len(sentences) - 1) - 1) :]))


def exchange_text(before: str, said: str, question: str) -> str:
    """The end of what the agent said `before`, what the caller `said` to it, and a question."""
    parts = (before.split()[-20:], said.split()[:60], question.split()[-30:])
    return " | ".join(map(" ".join, parts))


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


def fetch_encoders() -> None:
    fetch_encoder(ENGLISH)
    fetch_encoder(ENGLISH, WEIGHTS)


@cache
def tuned_encoder() -> Encoder:
    return Encoder(ENGLISH, tuning=WEIGHTS, most_tokens=MOST_TOKENS)


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored if "." not in name}
