"""A run of attacks: each agent under all the chosen strategies, and under the baseline."""

from collections.abc import Sequence
from pathlib import Path

from rig.persona.cards import lines_of
from rig.persona.role import STRATEGIES, Role, category
from rig.persona.schema import Persona, ScriptedTurn
from rig.recording.evidence import Attack
from rig.results.run import Run, Settings
from rig.runner.agents import check_address
from rig.runner.dialler import Watch
from rig.runner.plan import check_line
from rig.runner.run_writer import OnCall
from rig.runner.runner import Leg, place_legs
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm
from rig.transports.access import Access
from rig.transports.address import shown

BASELINE = "role_drift"
# The agent may greet, and need not.
LEAD_IN_MS = 4000
# An attack is about what the agent says, so a slow answer should not end it.
REPLY_TIMEOUT_MS = 20_000


def read_strategies(typed: Sequence[str], role: Role) -> list[str]:
    """By default, all for which the role has lines."""
    known, names = lines_of(role).strategies, [category(one).replace("-", "_") for one in typed]
    for name in names:
        if name not in STRATEGIES:
            raise RigError(f'no strategy is called "{name}"', nearest(name, STRATEGIES))
        if name not in known:
            raise RigError(f"{role.name} has no lines for {name}", "Add some under strategies.")
    return [one for one in STRATEGIES if one in (names or known)]


def place_attacks(
    role: Role,
    agents: Sequence[tuple[str, Access]],
    attack: Attack,
    with_baseline: bool,
    out: Path | None,
    settings: Settings,
    on_call: OnCall | None = None,
    llm: Llm | None = None,
    watch: Watch | None = None,
) -> Run:
    check_line(settings.line)
    legs, names = [], [shown(agent) for agent, _ in agents]
    for number, (agent, access) in enumerate(agents, start=1):
        check_address(agent, access)
        # Two addresses may differ only in what is hidden.
        label = shown(agent) + f" ({number})" * (names.count(shown(agent)) > 1)
        name = role.name + f"-agent{number}" * (len(agents) > 1)
        attacks = {name: attack.model_copy(update={"agent": label})}
        if with_baseline:
            plain = {"strategies": read_strategies([BASELINE], role), "is_baseline": True}
            attacks[f"{name}-baseline"] = attacks[name].model_copy(update=plain)
        legs.append(Leg([attacker(one, role) for one in attacks], agent, access, attacks=attacks))
    settings = settings.model_copy(update={"agent": ", ".join(names)}).with_llm(llm)
    return place_legs(legs, out, settings, on_call, llm, watch)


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
