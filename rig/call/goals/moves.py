"""All that a caller with a goal can do, and the words for each. None holds a fact of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rig.languages.caller_words import as_spoken, caller_words, fits

Kind = Literal[
    "fact", "goal", "again", "yes", "right", "no", "choice", "unknown", "nudge", "unheard",
    "met", "refused", "lost",
]  # fmt: skip
QUICK_SPEED, SLOW_SPEED = 1.15, 0.85


@dataclass(frozen=True)
class Move:
    kind: Kind
    about: Sequence[str] = ()
    """The names of facts, the agent's own words for a choice, or why the call is over."""
    waits: bool = False
    """The agent may have more to say, so it is made only after a long silence."""


@dataclass(frozen=True)
class Situation:
    goal: str
    """As the caller says it."""
    facts: Mapping[str, str]
    manner: str
    said: Sequence[str]
    """The caller's lines since it took up the goal, that one first."""
    heard: Sequence[str]
    """The reply to each."""

    def has_manner(self, name: str) -> bool:
        return fits(caller_words().manners[name], self.manner)

    def words_for(self, move: Move) -> str:
        if move.kind in ("goal", "again"):
            return self.goal if move.kind == "goal" else self.said[-1]
        way = 1 if self.has_manner("terse") else 2 if self.has_manner("polite") else 0
        line = caller_words().lines[move.kind][way]
        if move.kind != "fact":
            text = line.format(move.about[0] if move.kind == "choice" else self.goal)
            return text[0].upper() + text[1:]
        names = move.about[:1] if self.has_manner("singly") else move.about
        return line.format(", and ".join(as_spoken(self.facts[name]) for name in names))


def speed_of(manner: str) -> float:
    """As a factor on the voice's own."""
    quick, slow = (fits(caller_words().manners[name], manner) for name in ("quick", "slow"))
    return QUICK_SPEED if quick else SLOW_SPEED if slow else 1
