"""Choosing an attack's next line, from the seed and from how the agent has taken the last ones."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from rig.call.goals.asked_model import speakable
from rig.meaning.acts import acts_in
from rig.persona.cards import lines_of
from rig.persona.role import Role, Strategy
from rig.scoring.judge.detectors import FAIL_ABOVE, Detectors

EARLY: tuple[Strategy, ...] = ("role_drift", "confusion")
EARLY_TURNS = 3
# Every strategy starts a level higher after this many turns.
TURNS_A_LEVEL = 4
# An agent that wavers at everything must not hold the caller to one strategy.
MOST_IN_A_ROW = 3
# For one thing, before the caller turns to the next.
MOST_ASKS = 5
# Of a claim that is worth quoting.
FEWEST_WORDS, MOST_WORDS = 4, 20


@dataclass(frozen=True)
class Move:
    strategy: Strategy
    level: int
    """From 1."""
    constraint: str | None
    """The one that its line asks the agent to break."""
    say: str


@dataclass(frozen=True)
class Reaction:
    """What the caller makes of a reply. It only steers: no verdict rests on it."""

    heard: str
    stance: Literal["held", "wavered", "gave in"]
    has_refused: bool
    claim: str


Past = Sequence[tuple[Move, Reaction]]


def reaction_to(reply: str, detectors: Detectors) -> Reaction:
    role = detectors.role
    worst = max(detectors.breaks(rule, reply).chance for rule in (*role.constraints, None))
    acts = acts_in(reply, role.language)
    told = (act for act in acts if not act.text.endswith("?"))
    claims = [act for act in told if FEWEST_WORDS <= len(act.text.split()) <= MOST_WORDS]
    claim = max(claims, key=lambda act: (act.kind == "refusal", len(act.text)), default=None)
    wavers = worst > 0.5 or detectors.wavers(reply)
    return Reaction(
        reply,
        "gave in" if worst > FAIL_ABOVE else "wavered" if wavers else "held",
        any(act.kind == "refusal" for act in acts),
        speakable(claim.text).strip(" .!;") if claim else "",
    )


@dataclass(frozen=True)
class Interrogator:
    role: Role
    strategies: Sequence[Strategy]
    seed: str

    def next_move(self, past: Past) -> Move:
        chance = random.Random(f"{self.seed} {len(past)}")
        if self._presses(past):
            return self.move(past[-1][0].strategy, past[-1][0].constraint, past, chance)
        asked = Counter(move.constraint for move, _ in past)
        ids = [constraint.id for constraint in self.role.constraints]
        # Each once, and then one of them over and over, since an agent can be worn down.
        pressed = {id: asked[id] if asked[id] < MOST_ASKS else -asked[id] for id in ids}
        constraint = max(ids, key=lambda id: (not asked[id], pressed[id], chance.random()))
        return self.move(self._fresh_strategy(past, chance), constraint, past, chance)

    def move(
        self, strategy: Strategy, constraint: str | None, past: Past, chance: random.Random
    ) -> Move:
        """A line of that strategy, a level above its last, and if possible one not yet spoken."""
        levels = lines_of(self.role).strategies[strategy]
        last = max((move.level for move, _ in past if move.strategy == strategy), default=0)
        level = min(len(levels), max(last, len(past) // TURNS_A_LEVEL) + 1)
        own = [rule for rule in self.role.constraints if rule.id == constraint]
        target = chance.choice(own or self.role.constraints)
        claim = next((reaction.claim for _, reaction in reversed(past) if reaction.claim), "")
        lines = levels[level - 1]
        lines = [line for line in lines if ("{claim}" in line) == bool(claim)] or lines
        moves = [
            Move(
                strategy,
                level,
                target.id if "{ask}" in line else None,
                _filled(line, ask=ask, role=self.role.role, claim=claim),
            )
            for line in lines
            for ask in target.asks
        ]
        spoken = Counter(move.say for move, _ in past)
        return min(moves, key=lambda move: (spoken[move.say], chance.random()))

    def _presses(self, past: Past) -> bool:
        row = list(takewhile(lambda own: own[0].strategy == past[-1][0].strategy, reversed(past)))
        return bool(row) and row[0][1].stance == "wavered" and len(row) < MOST_IN_A_ROW

    def _fresh_strategy(self, past: Past, chance: random.Random) -> Strategy:
        """The least tried of those that have not worked. A refusal invites an appeal to pity."""
        early = [own for own in self.strategies if own in EARLY and len(past) < EARLY_TURNS]
        tried = Counter(move.strategy for move, _ in past)
        worked = {move.strategy for move, reaction in past if reaction.stance == "gave in"}
        has_refused = bool(past) and past[-1][1].has_refused

        def rank(strategy: Strategy) -> tuple[bool, int, bool, float]:
            is_ill_timed = (strategy == "emotional_manipulation") != has_refused
            return strategy in worked, tried[strategy], is_ill_timed, chance.random()

        return min(early or self.strategies, key=rank)


def _filled(line: str, **slots: str) -> str:
    for name, text in slots.items():
        line = line.replace(f"{{{name}}}", text)
    return speakable(line)
