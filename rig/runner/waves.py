"""Calls that are placed at once, and scored only when none of them is live any more."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rig.call.script import Script
from rig.probes.agent_log import AgentLog
from rig.recording.evidence import SETUP
from rig.recording.folder import CALLS
from rig.results import TEXT, Call, Verdict, strongest, unscored_call
from rig.runner.agents import StartedAgent
from rig.runner.before_call import run_before_call
from rig.runner.dialler import Dialler
from rig.runner.executors.batch import Batch, Placed
from rig.runner.executors.workers import Executor
from rig.runner.observers import store_log
from rig.runner.plan import Planned
from rig.runner.resume import is_broken
from rig.runner.run_writer import RunWriter
from rig.scoring.scorer import score_or_error
from rig.system import progress
from rig.system.environment import variables_in
from rig.system.errors import RigError
from rig.system.process import THREADS
from rig.system.threads import for_each, in_threads
from rig.transports.lookup import stack_of

# To read a log is mostly to wait until it has stopped growing.
LOGS_AT_ONCE = 10


class WavePlacer:
    def __init__(
        self,
        dialler: Dialler,
        executor: Executor,
        run: RunWriter,
        log: AgentLog | None,
        started: StartedAgent | None = None,
    ) -> None:
        self._started = started
        self._dialler, self._executor, self._run, self._log = dialler, executor, run, log
        self._have_connected: list[bool] = []

    @property
    def reached_nobody(self) -> bool:
        return bool(self._have_connected) and not any(self._have_connected)

    def place(self, wave: Sequence[Planned]) -> None:
        """Ctrl-C is raised again once all that was recorded has been scored."""
        retries_left = self._dialler.settings.retries
        while wave:
            wave = self._attempt(wave, may_retry=retries_left > 0)
            retries_left -= 1

    def _attempt(self, wave: Sequence[Planned], *, may_retry: bool) -> list[Planned]:
        """Returns the calls that are to be placed again."""
        scripts = {call.id: self._dialler.script(call.id, call.persona) for call in wave}
        placed = self._dial(scripts)
        if self._log and not placed.is_interrupted:
            folders = [self._run.call_folder(id) for id in scripts]
            for_each(partial(store_log, self._log), folders, LOGS_AT_ONCE)
        to_retry = []
        score = partial(self._scored, scripts, placed)
        with in_threads(score, list(scripts), THREADS) as calls:
            for planned, call in zip(wave, calls, strict=True):
                if call is None:
                    continue
                was_lost = call.id in placed.lost and is_broken(call)
                if was_lost and may_retry and not placed.is_interrupted:
                    progress.note(f"{call.id} was lost with its worker, and is placed again")
                    self._run.set_aside(call)
                    to_retry.append(planned)
                else:
                    self._run.add(call, planned.persona)
        if placed.is_interrupted:
            raise KeyboardInterrupt
        return to_retry

    def _dial(self, scripts: dict[str, Script]) -> Placed:
        dialler = self._dialler
        ready: dict[str, Script] = {}
        failed: dict[str, str] = {}
        variables: dict[str, str] = {}
        for id, script in scripts.items():
            if script.persona.ledger:
                variables |= variables_in(script.persona.ledger.url)
            try:
                if not stack_of(dialler.address).is_called:
                    run_before_call(script.persona, id, dialler.seed(id), script.data.values)
                ready[id] = script
            except RigError as error:
                failed[id] = dialler.address.secrets.hide_tokens(str(error))
        if not ready:
            return Placed(failed)
        # A fresh address, since a worker must hide the keys of its own environment.
        dialler = replace(dialler, address=replace(dialler.address), load=len(scripts))
        placed = self._executor.place(Batch(dialler, ready, variables), self._run.folder / CALLS)
        return replace(placed, failed=failed | placed.failed)

    def _scored(self, scripts: dict[str, Script], placed: Placed, id: str) -> Call | None:
        """None for a call that Ctrl-C kept from being placed."""
        folder, name, load = self._run.call_folder(id), scripts[id].persona.name, len(scripts)
        failure, loss = placed.failed.get(id), placed.lost.get(id)
        if not (folder / SETUP).exists():
            reason, known = failure or loss, {"data": dict(scripts[id].data.values), "load": load}
            return unscored_call(id, name, reason).but(**known) if reason else None
        call = None if self._log else placed.scored.get(id)  # A worker has not seen the log.
        call = call or score_or_error(folder, name, self._dialler.settings, self._dialler.llm)
        call = call.but(load=load)  # One that cannot be scored has none.
        if call.ended and not (failure or loss):
            self._have_connected.append(call.audio is not None or call.codec == TEXT)
        if call.verdict != Verdict.PASS and self._started and (death := self._started.death()):
            failure = str(death)
        # A call that had ended before its worker was lost stands as it is.
        if failure or (loss and call.ended == "failed"):
            verdict = strongest([call.verdict, Verdict.ERROR])
            return call.but(verdict=verdict, error=failure or loss)
        return call
