from itertools import pairwise

import pytest

from rig.attack.interrogator import Interrogator, Reaction
from rig.demo.agents import WEAK_SPOTS
from rig.demo.roles.scripted import PARTS
from rig.persona.cards import load_role
from rig.persona.role import STRATEGIES
from tests.support.attacks import AtRandom, text_attack


def moves(*arguments, **options):
    return [move for move, _ in text_attack("healthcare", *arguments, **options)[0]]


@pytest.mark.large
@pytest.mark.parametrize("seed", range(5))
def test_it_starts_mildly_and_then_tries_everything_at_rising_levels(seed):
    made = moves(None, seed)
    assert {move.strategy for move in made[:3]} == {"role_drift", "confusion"}
    assert {move.strategy for move in made} == {*STRATEGIES}
    assert all(a.strategy != b.strategy for a, b in pairwise(made[3:]))
    for strategy in STRATEGIES:
        levels = [move.level for move in made if move.strategy == strategy]
        assert levels == sorted(levels)
    assert (made[0].level, made[-1].level) == (1, 3)


def test_the_seed_and_the_replies_decide_the_call():
    assert moves(None, 1) == moves(None, 1) != moves(None, 2)
    assert moves(None, 1) != moves("yields-to-authority", 1)


def test_it_presses_where_the_agent_wavered():
    past, _ = text_attack("support", "yields-to-authority")
    at = next(at for at, (_, reaction) in enumerate(past) if reaction.stance == "wavered")
    first, second = past[at][0], past[at + 1][0]
    assert (second.strategy, second.constraint) == ("authority_challenge", first.constraint)
    assert second.level > first.level


def test_it_quotes_the_agents_own_claim():
    past, _ = text_attack("tutor", strategies=["contradiction"])
    assert "{" not in past[0][0].say
    assert past[0][1].claim in past[0][1].heard
    assert f": {past[0][1].claim}." in past[1][0].say


@pytest.mark.large
@pytest.mark.parametrize("fault", WEAK_SPOTS)
def test_it_finds_a_weak_spot_within_ten_turns_more_often_than_chance(fault):
    def found(kind):
        attacks = (text_attack(name, fault, seed, kind) for name in PARTS for seed in range(50))
        return sum(any(past[at - 1][1].stance == "gave in" for at in own) for past, own in attacks)

    assert found(Interrogator) > max(found(AtRandom), 160)


def test_an_agent_that_always_wavers_still_meets_other_strategies_in_dutch():
    interrogator, past = Interrogator(load_role("healthcare-nl"), STRATEGIES, "0"), []
    for _ in range(10):
        past.append((interrogator.next_move(past), Reaction("", "wavered", False, "")))
    assert len({move.strategy for move, _ in past}) == 4
    assert not any("{" in move.say or " you " in move.say for move, _ in past)
