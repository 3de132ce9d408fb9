"""A run: placing its calls wave by wave, and scoring each wave once it has ended."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from rig.hearing.whisper import load_whisper
from rig.persona.schema import Persona
from rig.probes.agent_log import AgentLog
from rig.recording.evidence import Attack
from rig.results.folder import CallIds, held
from rig.results.run import Run, Settings
from rig.runner.agents import check_address, for_agent, reach_agent
from rig.runner.dialler import Dialler, Watch
from rig.runner.executors.base import Executor
from rig.runner.executors.choice import check_for_cluster, open_executor
from rig.runner.observers import check_parallel
from rig.runner.plan import Planned, check_line, matrix, plan_calls, waves
from rig.runner.resume import take_over, to_resume
from rig.runner.run_writer import GrowingRun, OnCall
from rig.runner.waves import WavePlacer
from rig.scoring.judge.choice import judge_of
from rig.system import progress
from rig.system.errors import RigError
from rig.system.llm import Llm
from rig.transports.access import Access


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
    resume: bool = False,
) -> Run:
    check_address(agent, access)
    check_line(settings.line)
    for persona in personas if settings.parallel > 1 else ():
        check_parallel(persona)
    leg = Leg(matrix(personas, settings), agent, access, settings.meta_from)
    settings = for_agent(settings, agent, access).with_llm(llm)
    if settings.cluster:
        check_for_cluster(personas, agent, access, settings)
    return place_legs([leg], out, settings, on_call, llm, watch, resume)


def place_legs(
    legs: Sequence[Leg],
    out: Path | None,
    settings: Settings,
    on_call: OnCall | None,
    llm: Llm | None = None,
    watch: Watch | None = None,
    resume: bool = False,
) -> Run:
    """Whatever goes wrong once the folder is made is stored in it, as an error of its calls."""
    ids = CallIds()
    plans = [plan_calls(leg.personas, settings, ids) for leg in legs]
    planned = [call for plan in plans for call in plan]
    with contextlib.ExitStack() as stack:
        stored = stack.enter_context(to_resume(out, settings, planned)) if resume else None
        day = stored.settings.day if stored else settings.day
        settings = settings.model_copy(update={"day": day or date.today().isoformat()})
        executor = stack.enter_context(contextlib.closing(open_executor(settings, bool(watch))))
        run = GrowingRun(out, settings, [(c.id, c.persona.name) for c in planned], on_call, stored)
        try:
            take_over(stored, run, llm) if stored else stack.enter_context(held(run.folder))
            for leg, plan in zip(legs, plans, strict=True):
                if missing := [call for call in plan if run.awaits(call.id)]:
                    _place_leg(leg, missing, executor, run, llm, watch)
        except RigError as error:
            run.give_up(str(error))
        except KeyboardInterrupt:
            run.give_up("the run was interrupted before this call was finished")
        return run.finish()


def _place_leg(
    leg: Leg,
    calls: Sequence[Planned],
    executor: Executor,
    run: GrowingRun,
    llm: Llm | None,
    watch: Watch | None,
) -> None:
    # An agent may be within reach of a cluster's workers, and not of this machine.
    with reach_agent(leg.agent, leg.access, knock=not run.settings.cluster) as address:
        log = AgentLog(leg.meta_from, address) if leg.meta_from else None
        dialler = Dialler(address, run.settings, None, llm, leg.attacks, watch, bool(log))
        _prepare(calls, dialler)
        placer, done = WavePlacer(dialler, executor, run, log), 0
        for wave in waves(calls):
            progress.note(_calling(wave, done, len(calls)))
            placer.place(wave)
            done += len(wave)
            if placer.reached_nobody:
                raise RigError("not placed, since the first call did not connect")


def _prepare(calls: Sequence[Planned], dialler: Dialler) -> None:
    """All that can fail without the agent fails here, before the first call."""
    settings = dialler.settings
    for call in {call.persona.name: call for call in reversed(calls)}.values():
        persona = call.persona
        if settings.transcribe or persona.steers:
            load_whisper(dialler.model(persona)).require(persona.language)
        dialler.script(call.id, persona)
        if persona.role and settings.transcribe:
            judge_of(persona.role, settings, None).prepare()


def _calling(wave: Sequence[Planned], done: int, total: int) -> str:
    if len(wave) > 1:
        return f"Calling: {len(wave)} at once ({done + 1} to {done + len(wave)} of {total})"
    return f"Calling: {wave[0].id}" + f" ({done + 1} of {total})" * (total > 1)
