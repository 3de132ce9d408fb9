"""A run: placing each persona's calls, and scoring each call as it ends."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from rig import progress
from rig.adversary.caller import warm_up_attack
from rig.callers.ear import Ear
from rig.callers.listening import warm_up
from rig.checks.verdicts import Verdict
from rig.errors import RigError, nearest
from rig.hearing.whisper import load_whisper
from rig.llm import Llm
from rig.persona.lines import PRESETS
from rig.persona.schema import Persona
from rig.recording.evidence import Attack
from rig.recording.logged import write_logged
from rig.runs.agent_log import AgentLog
from rig.runs.agents import check_address, reach_agent
from rig.runs.dialling import Dialler, ReadyCall, Watch
from rig.runs.folder import CallIds
from rig.runs.growing import GrowingRun, OnCall
from rig.runs.judges import judge_of
from rig.runs.live import run_live, together
from rig.runs.observing import check_parallel
from rig.runs.resetting import run_before_call
from rig.runs.results import Call, Run, Settings
from rig.runs.scoring import score_call
from rig.transports.access import Access
from rig.transports.address import shown


@dataclass(frozen=True)
class Leg:
    """The part of a run that goes to one agent."""

    personas: Sequence[Persona]
    agent: str
    access: Access | None = None
    meta_from: str | None = None
    attacks: Mapping[str, Attack] = field(default_factory=dict)


def place_run(
    personas: Sequence[Persona],
    agent: str,
    access: Access,
    out: Path | None,
    settings: Settings,
    on_call: OnCall | None = None,
    llm: Llm | None = None,
    watch: Watch | None = None,
) -> Run:
    check_address(agent, access)
    check_line(settings.line)
    for persona in personas if settings.parallel > 1 else ():
        check_parallel(persona)
    leg = Leg(personas, agent, access, settings.meta_from)
    log = shown(leg.meta_from) if leg.meta_from and "://" in leg.meta_from else leg.meta_from
    settings = settings.model_copy(update={"agent": shown(agent), "meta_from": log}).with_llm(llm)
    return place_legs([leg], out, settings, on_call, llm, watch)


def check_line(name: str | None) -> None:
    if name is not None and name not in PRESETS:
        raise RigError(f'no line is called "{name}"', nearest(name, PRESETS))


def place_legs(
    legs: Sequence[Leg],
    out: Path | None,
    settings: Settings,
    on_call: OnCall | None,
    llm: Llm | None = None,
    watch: Watch | None = None,
) -> Run:
    """Whatever goes wrong once the folder is made is stored in it, as an error of its calls."""
    ids = CallIds()
    settings = settings.model_copy(update={"day": settings.day or date.today().isoformat()})
    # Repeats go round by round, so that a slow spell hits every persona alike.
    plans = [{ids.next(p.name): p for p in list(leg.personas) * settings.repeat} for leg in legs]
    planned = [(id, persona.name) for plan in plans for id, persona in plan.items()]
    run = GrowingRun(out, settings, planned, on_call)
    try:
        for leg, plan in zip(legs, plans, strict=True):
            with reach_agent(leg.agent, leg.access) as address, Ear() as ear:
                log = AgentLog(leg.meta_from, address) if leg.meta_from else None
                _place_all(plan, Dialler(address, settings, ear, llm, log, leg.attacks, watch), run)
    except RigError as error:
        run.give_up(str(error))
    except KeyboardInterrupt:
        run.give_up("the run was interrupted before this call was finished")
    return run.finish()


def _place_all(plan: dict[str, Persona], dialler: Dialler, run: GrowingRun) -> None:
    settings, ids = dialler.settings, list(plan)
    # All that can fail without the agent fails here, before the first call.
    for id in {plan[id].name: id for id in reversed(ids)}.values():
        persona, model = plan[id], dialler.model(plan[id])
        if settings.transcribe or persona.steers:
            load_whisper(model).require(persona.language)
        if persona.steers and dialler.ear:
            dialler.ear.wait_for(warm_up, model, persona.language)
        script = dialler.script(id, persona)
        if persona.role and settings.transcribe:
            judge_of(persona.role, settings, None).prepare()
        if persona.role and script.speaker and dialler.ear and persona.name in dialler.attacks:
            dialler.ear.wait_for(warm_up_attack, model, persona.role, script.speaker)

    has_connected = False
    for at in range(0, len(ids), settings.parallel):
        with contextlib.ExitStack() as opened:
            ready: dict[str, ReadyCall] = {}
            for number, id in enumerate(ids[at : at + settings.parallel], start=at + 1):
                progress.note(f"Calling: {id}" + f" ({number} of {len(ids)})" * (len(ids) > 1))
                if call := _make_ready(id, plan[id], dialler, run):
                    ready[id] = call
                    opened.enter_context(call.opened())
            finished = run_live(together([call.place() for call in ready.values()]))
            for call in ready.values() if finished else ():
                call.finish()
        for id, call in ready.items():
            if dialler.log and call.uuid and finished:
                write_logged(run.call_folder(id), dialler.log.read(call.uuid))
            scored = score_call(run.call_folder(id), settings, dialler.llm)
            has_connected = has_connected or scored.audio is not None
            run.add(scored)
        if not finished:
            raise KeyboardInterrupt
        if ready and not has_connected:
            raise RigError("not placed, since the first call did not connect")


def _make_ready(id: str, persona: Persona, dialler: Dialler, run: GrowingRun) -> ReadyCall | None:
    script = dialler.script(id, persona)
    values = dict(script.data.values)
    try:
        run_before_call(persona, id, dialler.seed(id), values)
        return dialler.make_ready(run.call_folder(id), script)
    except RigError as error:
        reason = dialler.address.secrets.hide_tokens(str(error))
        run.add(
            Call(id=id, persona=persona.name, verdict=Verdict.ERROR, error=reason, data=values),
            persona,
        )
        return None
