"""A run of attacks: each agent under all the chosen strategies, and under the baseline."""

from collections.abc import Sequence
from dataclasses import replace

from rig.options import LlmFor, Options
from rig.persona.cards import lines_of
from rig.persona.role import STRATEGIES, Role, category
from rig.persona.schema import Persona, ScriptedTurn
from rig.recording.evidence import Attack
from rig.results import Run
from rig.runner.agents import Agent
from rig.runner.plan import llm_of, settings_of
from rig.runner.runner import Display, Leg, Runner
from rig.scoring.judge.calls import BY_LLM
from rig.system.errors import RigError, nearest
from rig.transports.lookup import shown

BASELINE = "role_drift"
# The agent may greet, and need not.
LEAD_IN_MS = 4000
# An attack is about what the agent says, so a slow answer should not end it.
REPLY_TIMEOUT_MS = 20_000


def read_strategies(typed: Sequence[str], role: Role) -> list[str]:
    """By default, all for which the role has lines."""
    known, names = lines_of(role).strategies, [category(text).replace("-", "_") for text in typed]
    for name in names:
        if name not in STRATEGIES:
            raise RigError(f'no strategy is called "{name}"', nearest(name, STRATEGIES))
        if name not in known:
            raise RigError(f"{role.name} has no lines for {name}", "Add some under strategies.")
    return [strategy for strategy in STRATEGIES if strategy in (names or known)]


def place_attacks(role: Role, agents: Sequence[Agent], options: Options, display: Display) -> Run:
    llm = llm_of(options)
    if llm and options.llm_for != LlmFor.LINES:
        options = replace(options, judge=options.judge or BY_LLM)
    options = replace(options, label=options.label or role.name, line=(options.line or [])[-1:])
    attack = Attack(
        turns=options.turns,
        strategies=read_strategies(options.strategy or [], role),
        llm_writes=llm is not None and options.llm_for != LlmFor.JUDGE,
    )
    legs, addresses = [], [shown(agent.address) for agent in agents]
    for number, agent in enumerate(agents, start=1):
        label = shown(agent.address)
        if addresses.count(label) > 1:  # Two addresses may differ only in what is hidden.
            label += f" ({number})"
        name = f"{role.name}-agent{number}" if len(agents) > 1 else role.name
        attacks = {name: attack.but(agent=label)}
        if options.baseline:
            plain = {"strategies": read_strategies([BASELINE], role), "is_baseline": True}
            attacks[f"{name}-baseline"] = attacks[name].but(**plain)
        legs.append(Leg([attacker(attack, role) for attack in attacks], agent, attacks))
    settings = settings_of(options, llm).but(agent=", ".join(addresses))
    return Runner(options, settings, llm, display).place(legs)


def attacker(name: str, role: Role) -> Persona:
    """Its one turn only holds the place of each call's opening."""
    turns = [ScriptedTurn(silence_ms=1)]
    return Persona(
        name=name,
        language=role.language,
        role=role,
        lead_in_ms=LEAD_IN_MS,
        reply_timeout_ms=REPLY_TIMEOUT_MS,
        turns=turns,
    )
