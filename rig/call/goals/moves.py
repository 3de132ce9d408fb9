"""All that a caller with a goal can do, the words for each, and how its manner bends them."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from rig.languages.caller_words import (
    LANGUAGE,
    as_a_wish,
    as_spoken,
    caller_words,
    has_manner,
    spelled,
)
from rig.languages.numbers.figures import day_names
from rig.languages.spelling import find_spelled
from rig.meaning.facts import CURRENT, asked_for
from rig.meaning.values import values_in

Kind = Literal[
    "fact", "spell", "correct", "unknown", "any",  # Of what it knows.
    "yes", "right", "no", "choice", "first", "other", "enough",  # Of what the agent puts forward.
    "goal", "next", "again", "unheard", "nudge", "wait", "change", "person",
    "met", "refused", "lost",  # These end it.
    "given",  # An answer of the persona's own.
]  # fmt: skip
QUICK_SPEED, SLOW_SPEED = 1.15, 0.85
# In the order of the columns of the lines, after the plain one.
_WORDINGS = ("terse", "polite", "angry")
_ANSWERS = ("fact", "yes", "right", "choice", "any")
# The facts that this asks for are wishes. Nobody changes their mind about a date of birth.
_OF_WISHES = "Which day and time would you like, and for how many?"


@dataclass(frozen=True)
class Move:
    kind: Kind
    about: Sequence[str] = ()
    """The names of facts, the requests still open, or why the call is over."""
    words: str = ""
    """What goes into its line, if not those facts."""
    waits: bool = False
    """The agent may have more to say, so it is made only after a silence."""
    is_slow: bool = False
    lacks: str = ""
    """The name of a fact that the agent may have wanted, and that the caller does not have."""
    line: str = ""
    """All that the caller says, if not the usual."""

    @property
    def tells(self) -> bool:
        """Whether its line holds a value."""
        return bool(self.words) or self.kind in ("fact", "spell", "correct")


@dataclass(frozen=True)
class Situation:
    goal: str
    facts: Mapping[str, str]
    manner: str
    said: Sequence[str]
    """The caller's lines since it took up the goal, that one first."""
    heard: Sequence[str]
    """The reply to each."""
    moves: Sequence[Move] = ()
    """What it made of each reply but the last."""
    seed: str = ""
    today: date | None = None

    @property
    def request(self) -> str:
        """What it is after just now."""
        return next((move.about[0] for move in self.moves[::-1] if move.kind == "next"), self.goal)

    @property
    def last(self) -> Kind:
        """The move that the agent has just replied to."""
        return self.moves[-1].kind if self.moves else "goal"

    def made(self, *kinds: Kind) -> list[Move]:
        return [move for move in self.moves if move.kind in kinds]

    def words_for(self, move: Move) -> str:
        request = move.about[0] if move.kind == "next" else self.request
        words, wish = caller_words(), re.sub(r"(?<=\w)$", ".", as_a_wish(request))
        if move.line or move.kind in ("goal", "again"):
            return move.line or (wish if move.kind == "goal" else self.said[-1])
        told = self.told(move) if move.tells else wish
        is_plain = move.kind == "fact" and told.lower() in (*words.affirmative, *words.negative)
        ways = (at for at, name in enumerate(_WORDINGS, start=1) if has_manner(self.manner, name))
        text = words.lines["plain_fact" if is_plain else move.kind][max(ways, default=0)]
        text = text.format(told).replace("..", ".")
        return text[0].upper() + text[1:]

    def told(self, move: Move) -> str:
        """Its own words, or its facts. A bare number says what it is, if the question does not."""
        if move.words:
            return move.words
        words, values = caller_words(), []
        for name in move.about:
            value = (spelled if move.kind == "spell" else as_spoken)(self.facts[name])
            is_unclear = self.facts[name].isdigit() and (move.kind == "correct" or move.about[1:])
            label = name.replace("_", " ")
            values.append(words.labelled.format(value, label) if is_unclear else value)
        return words.joint.join(values)


def speed_of(manner: str) -> float:
    """As a factor on the voice's own."""
    quick, slow = (has_manner(manner, name) for name in ("quick", "slow"))
    return QUICK_SPEED if quick else SLOW_SPEED if slow else 1


def tempered(move: Move, situation: Situation) -> Move:
    manner, changes = situation.manner, situation.made("change")
    chance = random.Random(f"{situation.seed} {len(situation.moves)}")
    if len(changes) == 1 and move.kind not in ("again", "wait"):  # It comes back to its goal.
        return Move("change", changes[0].about, as_spoken(situation.facts[changes[0].about[0]]))
    if move.kind not in _ANSWERS:
        return move
    if move.kind == "fact" and has_manner(manner, "singly"):
        move = replace(move, about=move.about[:1])
    if has_manner(manner, "person") and not situation.made("person"):
        return Move("person")
    if has_manner(manner, "changes") and not changes:
        for name in asked_for(_OF_WISHES, situation.facts):
            value, said = situation.facts[name], " ".join(situation.said)
            if name != CURRENT and find_spelled(value, said, LANGUAGE) and _other(value, chance):
                return Move("change", [name], _other(value, chance))
    has_slipped = any(made.words for made in situation.made("fact"))
    if has_manner(manner, "slips") and move.kind == "fact" and not has_slipped:
        told = situation.told(move)
        if wrong := _other(situation.facts[move.about[0]], chance):
            move = replace(move, words=caller_words().slip.format(as_spoken(wrong), told), line="")
    if has_manner(manner, "rambles"):
        aside = chance.choice(caller_words().asides)
        move = replace(move, line=f"{aside} {situation.words_for(move)}")
    return move


def _other(fact: str, chance: random.Random) -> str:
    """Another weekday, hour or number in its place. Empty for a fact that has none."""
    value = next(iter(values_in(fact)), None)
    if not value:
        return ""
    if value.kind == "weekday":
        others = [day for day in day_names(LANGUAGE)[:5] if day not in value.senses]
        return chance.choice(others).title()
    if not re.search(r"\d", fact):
        (sense, *_) = sorted(value.senses, key=str)
        number = int(str(sense)) // 60 % 12 if value.kind == "time" else str(sense)
        fact = f"{fact[: value.start]}{number}{fact[value.end :]}" if str(number).isdigit() else ""
    last_digit = re.compile(r"(\d)(?!\d)(?:st|nd|rd|th)?")
    return last_digit.sub(lambda own: str(int(own[1]) % 8 + 1), fact, count=1)
