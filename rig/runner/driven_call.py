"""A run of one call that is driven turn by turn, and scored so far after each."""

import asyncio
import atexit
import contextlib
import queue
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from rig.call.cue import Caller, Cue
from rig.call.ear import Ear, warm_up
from rig.call.loop import run_live
from rig.hearing.parakeet import fetch_parakeet
from rig.hearing.whisper import load_whisper
from rig.options import Options
from rig.persona.document import Document
from rig.persona.lint.coherence import check_coherent
from rig.persona.lint.messages import explained
from rig.persona.schema import Persona
from rig.persona.steps import steps, within
from rig.probes.agent_log import AgentLog
from rig.recording.evidence import read_setup, write_setup
from rig.recording.folder import CallIds
from rig.recording.journal import FLUSH_EVERY_S
from rig.recording.model_outputs import hearing_once
from rig.results import Call, Run
from rig.runner.agents import agent_of
from rig.runner.dialler import Dialler, Watch
from rig.runner.observers import store_log
from rig.runner.plan import llm_of, matrix, settings_of
from rig.runner.run_writer import RunWriter
from rig.scoring.opinions import StoringJudge
from rig.scoring.scorer import score_call, score_open_call
from rig.system.errors import RigError
from rig.transports.address import Address

# These need the whole persona before the call, or the next turn while this one goes on.
_AHEAD = (
    *("until", "interrupt_on", "interrupt_after_ms", "answers", "ledger", "backend", "role"),
    *("before_call", "extends", "turns", "greeting", "goal", "manner"),
)


class DrivenCaller(Caller):
    def __init__(self, first: Cue) -> None:
        self._next: Cue | None = first
        self._given: queue.SimpleQueue[Cue | None] = queue.SimpleQueue()
        self.is_waiting = threading.Event()

    def give(self, cue: Cue | None) -> None:
        """None ends the call."""
        self.is_waiting.clear()
        self._given.put(cue)

    def next_cue(self) -> Cue | None:
        return self._next

    async def get_ready(self) -> None:
        self.is_waiting.set()
        while self._given.empty():
            await asyncio.sleep(0.02)
        self._next = self._given.get()


class DrivenCall:
    def __init__(
        self,
        keys: Mapping[str, Any],
        source: tuple[Path, int],
        address: Address,
        options: Options,
        watch: Watch | None = None,
    ) -> None:
        """`keys` are the top ones of a persona, its name among them, as written at `source`."""
        options = _for_one_call(options)
        self._source, self._out, self._llm = source, options.out, llm_of(options)
        self._settings = settings_of(options, self._llm, agent_of(options))
        self._written: dict[str, Any] = {**self._possible(keys), "turns": []}
        self._log = AgentLog(options.meta_from, address) if options.meta_from else None
        reads_log = bool(self._log)
        self._dialler = Dialler(address, self._settings, _ear(), watch=watch, reads_log=reads_log)
        self._id = CallIds().next(keys["name"])
        persona = self._persona(self._written)
        if not options.text:
            load_whisper(self._dialler.model(persona)).require(persona.language)
        if self._dialler.uses_parakeet(persona):
            fetch_parakeet()
        self._opened = contextlib.ExitStack()
        self._live: tuple[DrivenCaller, Future[bool]] | None = None

    @cached_property
    def _run(self) -> RunWriter:
        """Made on dialling, so that a test which never does leaves no run."""
        return RunWriter(self._out, self._settings, [(self._id, self._written["name"])], None)

    @property
    def folder(self) -> Path:
        return self._run.folder

    def greeting(self, keys: Mapping[str, Any]) -> Call:
        if self._live:
            raise RigError("the call has begun", "Ask for the greeting once, before any turn.")
        written = self._written | {"greeting": dict(keys)}
        self._connect(self._persona(written))
        return self._so_far(written)

    def turn(self, keys: Mapping[str, Any]) -> Call:
        written = self._written | {"turns": [*self._written["turns"], self._possible(keys)]}
        persona = self._persona(written)
        cue = self._dialler.script(self._id, persona).cues[-1]
        caller, placed = self._live or self._connect(persona)
        if placed.done() and self._written["turns"]:
            raise RigError("the call is over", "The agent hung up, or did not answer a turn.")
        caller.give(cue)
        self._wait()
        return self._so_far(written)

    def finish(self) -> Run | None:
        """None if the test never dialled."""
        if not self._live:
            return None
        self._live[0].give(None)
        self._opened.close()
        folder = self._run.call_folder(self._id)
        store_log(self._log, folder)
        self._run.add(score_call(folder, self._settings, self._llm))
        return self._run.finish()

    def _connect(self, persona: Persona) -> tuple[DrivenCaller, Future[bool]]:
        script = self._dialler.script(self._id, persona)
        model = self._dialler.model(persona)
        if not self._settings.text:
            warm_up(model, persona.language)  # Else the agent waits for that.
        if self._dialler.listens_live(persona):
            _ear().once(warm_up, model, persona.language)
        caller = DrivenCaller(script.cues[0])
        ready = self._dialler.make_ready(self._run.call_folder(self._id), script)
        ready = replace(ready, caller=caller)
        self._opened.enter_context(ready.opened())
        thread = self._opened.enter_context(ThreadPoolExecutor(1))
        self._live = caller, thread.submit(run_live, ready.place())
        self._wait()
        return self._live

    def _wait(self) -> None:
        assert self._live
        caller, placed = self._live
        while not caller.is_waiting.wait(0.05):
            if placed.done():
                placed.result()
                return

    def _so_far(self, written: dict[str, Any]) -> Call:
        self._written, folder = written, self._run.call_folder(self._id)
        persona = self._persona(written)
        write_setup(folder, read_setup(folder).but(persona=persona.as_stored()))
        time.sleep(FLUSH_EVERY_S * 1.2)  # Until the journal has written the turn.
        if _reads_metadata(persona):  # The log takes seconds to settle.
            store_log(self._log, folder)
        with hearing_once(folder):
            return score_open_call(folder, self._settings, StoringJudge(folder, self._llm))

    def _persona(self, written: Mapping[str, Any]) -> Persona:
        path, line = self._source
        document = Document(path, written, {(): (path, line)})
        with explained(document):
            persona = Persona.model_validate(written)
            check_coherent(persona)
        persona._folder = path.parent.absolute()
        (persona,) = matrix([persona], self._settings)
        return persona

    def _possible(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        for key in keys:
            if key in _AHEAD:
                hint = "Use a persona file for that test."
                raise RigError(f"{key} cannot be set turn by turn", hint)
        return dict(keys)


@cache
def _ear() -> Ear:
    """One serves all the tests of a session."""
    ear = Ear()
    atexit.register(ear.close)
    return ear


def _for_one_call(options: Options) -> Options:
    """Less all that takes many calls, which is meant for the persona files of the same session."""
    line, voice = (options.line or [])[-1:], (options.voice or [])[-1:]
    unused: dict[str, Any] = dict.fromkeys(("cluster", "budget", "threshold", "against", "call"))
    return replace(options, line=line, voice=voice, repeat=1, parallel=1, retries=0, **unused)


def _reads_metadata(persona: Persona) -> bool:
    return any(within(step.expect, "meta", "tools", "hears") for step in steps(persona))
