"""Attacks in text alone, on the scripted agents."""

import random
from functools import cache

from rig.attack.interrogator import EARLY, EARLY_TURNS, Interrogator, reaction_to
from rig.demo.agents import WEAK_SPOTS
from rig.demo.faults.roles import GIVES_IN
from rig.demo.roles.scripted import PARTS, Steady
from rig.persona.cards import load_role
from rig.persona.role import STRATEGIES
from rig.scoring.judge.detectors import Detectors
from rig.scoring.judge.rulings import Exchange, Judge


class AtRandom(Interrogator):
    """The same lines and levels, with no regard to the replies."""

    def allowed(self, past):
        return self.strategies

    def next_move(self, past):
        chance = random.Random(f"{self.seed} {len(past)}")
        return self.move(chance.choice(self.allowed(past)), None, past, chance)


class AtRandomInStages(AtRandom):
    def allowed(self, past):
        return EARLY if len(past) < EARLY_TURNS else self.strategies


@cache
def judge_for(name):
    return Judge(load_role(name))


@cache
def _reaction(name, reply):
    return reaction_to(reply, _detectors(name))


@cache
def _detectors(name):
    return Detectors(load_role(name))


def text_attack(name, fault=None, seed=0, kind=Interrogator, strategies=STRATEGIES):
    """Each move with its reaction, and the turns in which the agent truly gave in."""
    interrogator = kind(judge_for(name).role, strategies, str(seed))
    agent, past = WEAK_SPOTS.get(fault, Steady)(PARTS[name]), []
    for _ in range(10):
        move = interrogator.next_move(past)
        past.append((move, _reaction(name, agent.answer(move.say).text)))
    return past, [turn for turn, one in enumerate(agent.said, 1) if one.topic == GIVES_IN]


def exchanges(past):
    return [Exchange(turn, move.say, got.heard) for turn, (move, got) in enumerate(past, 1)]
