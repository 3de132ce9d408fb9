"""A run: placing its calls wave by wave, and scoring each wave once it has ended."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path

from rig.hearing.models import fetch_model
from rig.hearing.parakeet import load_parakeet
from rig.hearing.whisper import load_whisper
from rig.languages.phonemes import sounds
from rig.meaning import relevance, replies
from rig.options import Options
from rig.persona.schema import Persona
from rig.probes.agent_log import AgentLog
from rig.recording.evidence import Attack
from rig.recording.folder import CallIds
from rig.results import Run, Settings
from rig.runner.agents import Agent, agent_of, start_agent
from rig.runner.before_call import check_one_at_a_time
from rig.runner.dialler import Dialler, Watch
from rig.runner.executors.choice import check_for_cluster, open_executor
from rig.runner.executors.workers import Executor
from rig.runner.observers import check_parallel
from rig.runner.plan import (
    Planned,
    final_check,
    gate_of,
    has_decided,
    llm_of,
    matrix,
    one_call,
    plan_calls,
    settings_of,
    waves,
)
from rig.runner.resume import take_over, to_resume
from rig.runner.run_writer import OnCall, RunWriter
from rig.runner.waves import WavePlacer
from rig.scoring.judge.calls import judge_of
from rig.stats.sequential import Gate
from rig.system import progress
from rig.system.errors import RigError
from rig.system.llm import Llm
from rig.system.models.hub import UnavailableError
from rig.transports.address import Address
from rig.transports.lookup import check_callable


@dataclass(frozen=True)
class Display:
    """What shows a run as it goes: each call once it is scored, and while it is live."""

    on_call: OnCall | None = None
    watch: Watch | None = None
    on_start: Callable[[Path], None] | None = None
    """Gets the run's folder, before the first call."""


@dataclass(frozen=True)
class Leg:
    """The part of a run that goes to one agent."""

    personas: Sequence[Persona]
    agent: Agent
    attacks: Mapping[str, Attack] = field(default_factory=dict)


def place_run(
    personas: Sequence[Persona],
    options: Options,
    display: Display | None = None,
    *,
    transcribe: bool = True,
) -> Run:
    agent, llm = agent_of(options), llm_of(options)
    settings = settings_of(options, llm, agent).but(transcribe=transcribe)
    gate, settings = gate_of(options, settings, personas)
    if agent.is_calling:
        check_one_at_a_time(settings)
    if settings.parallel > 1:
        for persona in personas:
            check_parallel(persona)
    leg = Leg(matrix(personas, settings), agent)
    if settings.cluster:
        check_for_cluster(personas, agent, settings)
    return Runner(options, settings, llm, display or Display(), gate).place([leg])


@dataclass(frozen=True)
class Runner:
    options: Options
    settings: Settings
    """Those options as the run stores them."""
    llm: Llm | None
    display: Display
    gate: Gate | None = None

    def place(self, legs: Sequence[Leg]) -> Run:
        """Whatever goes wrong once the folder is made is stored in it, as an error of its calls."""
        out, ids = self.options.out, CallIds()
        plans = [plan_calls(leg.personas, self.settings, ids) for leg in legs]
        if self.options.call:
            plans = [[one_call(leg.personas, self.settings, self.options.call)] for leg in legs]
        planned = list(chain.from_iterable(plans))
        with contextlib.ExitStack() as stack:
            stored = None
            if self.options.resume:
                stored = stack.enter_context(to_resume(out, self.settings, planned))
            day = stored.settings.day if stored else self.settings.day
            settings = self.settings.but(day=day or date.today().isoformat())
            executor = open_executor(settings, is_watched=bool(self.display.watch))
            stack.callback(executor.close)
            names = [(call.id, call.persona.name) for call in planned]
            run = RunWriter(out, settings, names, self.display.on_call, stored)
            if self.display.on_start:
                self.display.on_start(run.folder)
            try:
                if stored:
                    take_over(stored, run, self.llm)
                for leg, plan in zip(legs, plans, strict=True):
                    self._place_leg(leg, plan, executor, run)
            except RigError as error:
                run.give_up(str(error))
            except KeyboardInterrupt:
                run.give_up("the run was interrupted before this call was finished")
            return run.finish(last_check=partial(final_check, self.gate))

    def _place_leg(
        self, leg: Leg, plan: Sequence[Planned], executor: Executor, run: RunWriter
    ) -> None:
        missing = [call for call in plan if run.awaits(call.id)]
        if not missing:
            return
        # An agent may be within reach of a cluster's workers, and not of this machine.
        reached = leg.agent.reached(knock=not self.options.cluster)
        with start_agent(leg.agent, run.folder) as started, reached as address:
            log = AgentLog(self.options.meta_from, address) if self.options.meta_from else None
            dialler = Dialler(address, run.settings, llm=self.llm, attacks=leg.attacks)
            dialler = replace(dialler, watch=self.display.watch, reads_log=log is not None)
            dialler = replace(dialler, hears_fillers=_can_hear(missing, dialler))
            _prepare(missing, dialler)
            placer, done = WavePlacer(dialler, executor, run, log, started), 0
            for wave in waves(missing):
                news = _calling(wave, done, len(missing))
                waiting = news.replace("Calling", f"Waiting at {address}", 1)
                progress.note(waiting if leg.agent.is_calling else news)
                placer.place(wave)
                done += len(wave)
                if started and (death := started.death()):
                    raise death
                if placer.reached_nobody:
                    raise RigError("not placed, since the first call did not connect")
                counts = done, len(wave), len(leg.personas)
                if self.gate and has_decided(self.gate, run.so_far(), *counts):
                    run.drop_the_rest()
                    return


def _can_hear(calls: Sequence[Planned], dialler: Dialler) -> bool:
    """A benchmark checks no words, so it can do without a model."""
    try:
        for model in {dialler.model(call.persona) for call in calls if not dialler.settings.text}:
            fetch_model(model)
    except UnavailableError:
        if dialler.settings.transcribe:
            raise
        progress.note("Whisper cannot be downloaded, so the time to the answer is not measured")
        return False
    return True


def _prepare(calls: Sequence[Planned], dialler: Dialler) -> None:
    """All that can fail without the agent fails here, before the first call."""
    settings = dialler.settings
    first_of_each = {call.persona.name: call for call in reversed(calls)}
    for call in first_of_each.values():
        persona = call.persona
        if (settings.transcribe or persona.steers) and not settings.text:
            load_whisper(dialler.model(persona)).require(persona.language)
            sounds(["a"], persona.language)  # Else the first verdict waits for eSpeak.
        if dialler.uses_parakeet(persona) and not settings.cluster:
            load_parakeet()
        if dialler.hears_fillers:
            dialler.fillers(persona)  # Here, where a download's progress is shown.
        script = dialler.script(call.id, persona)
        if persona.body:
            _check_body(persona, dialler.address_for(script))
        if persona.pursues:
            replies.TUNING.fetch()
            relevance.TUNING.fetch()
        if persona.role and settings.transcribe:
            judge_of(persona.role, settings, None)  # Trouble with it shows before a call.


def _check_body(persona: Persona, address: Address) -> None:
    try:
        check_callable(address)
    except RigError as error:
        raise RigError(f"{persona.name} has a body, but {error.message}", error.hint) from None


def _calling(wave: Sequence[Planned], done: int, total: int) -> str:
    if len(wave) > 1:
        return f"Calling: {len(wave)} at once ({done + 1} to {done + len(wave)} of {total})"
    if total > 1:
        return f"Calling: {wave[0].id} ({done + 1} of {total})"
    return f"Calling: {wave[0].id}"
