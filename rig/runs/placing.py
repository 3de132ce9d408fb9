"""A run: placing each persona's calls, and scoring each call as it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rig import progress
from rig.callers.script import Script, render_script
from rig.errors import RigError, nearest
from rig.hearing.models import default_model
from rig.hearing.whisper import load_whisper
from rig.persona.lines import PRESETS, Line
from rig.persona.schema import Persona
from rig.runs.agents import check_address, reach_agent
from rig.runs.dialling import make_ready, possible_line
from rig.runs.folder import CallIds
from rig.runs.growing import GrowingRun, OnCall
from rig.runs.live import run_live
from rig.runs.results import Run, Settings
from rig.runs.scoring import score_call
from rig.transports.access import Access
from rig.transports.address import Address, shown


@dataclass(frozen=True)
class Leg:
    """The part of a run that goes to one agent."""

    personas: Sequence[Persona]
    agent: str
    access: Access | None = None


def place_run(
    personas: Sequence[Persona],
    agent: str,
    access: Access,
    out: Path | None,
    settings: Settings,
    on_call: OnCall | None = None,
) -> Run:
    check_address(agent, access)
    if settings.line is not None and settings.line not in PRESETS:
        raise RigError(f'no line is called "{settings.line}"', nearest(settings.line, PRESETS))
    settings = settings.model_copy(update={"agent": shown(agent)})
    return place_legs([Leg(personas, agent, access)], out, settings, on_call)


def place_legs(
    legs: Sequence[Leg], out: Path | None, settings: Settings, on_call: OnCall | None
) -> Run:
    """Whatever goes wrong once the folder is made is stored in it, as an error of its calls."""
    ids = CallIds()
    # Repeats go round by round, so that a slow spell hits every persona alike.
    plans = [{ids.next(p.name): p for p in list(leg.personas) * settings.repeat} for leg in legs]
    planned = [(id, persona.name) for plan in plans for id, persona in plan.items()]
    run = GrowingRun(out, settings, planned, on_call)
    try:
        for leg, plan in zip(legs, plans, strict=True):
            with reach_agent(leg.agent, leg.access) as address:
                _place_all(plan, address, run, settings)
    except RigError as error:
        run.give_up(str(error))
    except KeyboardInterrupt:
        run.give_up("the run was interrupted before this call was finished")
    return run.finish()


def _place_all(
    plan: dict[str, Persona], address: Address, run: GrowingRun, settings: Settings
) -> None:
    # All that can fail without the agent fails here, before the first call.
    prepared: dict[str, tuple[Script, str | None]] = {}
    for persona in plan.values():
        if persona.name not in prepared:
            model = None
            if settings.transcribe:
                model = settings.model or default_model(persona.language)
                load_whisper(model).require(persona.language)
            prepared[persona.name] = render_script(persona), model

    for number, (id, persona) in enumerate(plan.items(), start=1):
        script, model = prepared[persona.name]
        line = possible_line(Line(preset=settings.line) if settings.line else persona.line, address)
        progress.note(f"Calling: {id}" + (f" ({number} of {len(plan)})" if len(plan) > 1 else ""))
        ready = make_ready(
            run.call_folder(id), persona, script, address, line, settings.seed, model
        )
        with ready.journal:
            finished = run_live(ready.place())
        call = score_call(run.call_folder(id), settings)
        run.add(call)
        if not finished:
            raise KeyboardInterrupt
        if number == 1 and call.audio is None:
            raise RigError("not placed, since the first call did not connect")
