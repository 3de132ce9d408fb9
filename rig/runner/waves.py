"""Calls that are placed at once, and scored only when none of them is live any more."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rig.call.script import Script
from rig.hearing.whisper import CLIPS_AT_ONCE
from rig.probes.agent_log import AgentLog
from rig.recording.evidence import SETUP, read_setup
from rig.recording.logged import write_logged
from rig.results.folder import CALLS
from rig.results.run import Call
from rig.results.verdicts import Verdict, strongest
from rig.runner.before_call import run_before_call
from rig.runner.dialler import Dialler
from rig.runner.executors.base import Executor
from rig.runner.executors.batch import Batch, Placed
from rig.runner.plan import Planned
from rig.runner.resume import is_broken
from rig.runner.run_writer import GrowingRun
from rig.scoring.scorer import score_or_error
from rig.system import progress
from rig.system.environment import variables_in
from rig.system.errors import RigError
from rig.system.threads import for_each, in_threads

# To read a log is mostly to wait until it has stopped growing.
LOGS_AT_ONCE = 10


class WavePlacer:
    def __init__(
        self, dialler: Dialler, executor: Executor, run: GrowingRun, log: AgentLog | None
    ) -> None:
        self._dialler, self._executor, self._run, self._log = dialler, executor, run, log
        self._have_connected: list[bool] = []

    @property
    def reached_nobody(self) -> bool:
        return bool(self._have_connected) and not any(self._have_connected)

    def place(self, wave: Sequence[Planned]) -> None:
        """Ctrl-C is raised again once all that was recorded has been scored."""
        for retries_left in reversed(range(self._dialler.settings.retries + 1)):
            scripts = {call.id: self._dialler.script(call.id, call.persona) for call in wave}
            placed = self._dial(scripts)
            if self._log and not placed.is_interrupted:
                for_each(partial(self._store_log, self._log), list(scripts), LOGS_AT_ONCE)
            score = partial(self._scored, scripts, placed)
            with in_threads(score, list(scripts), CLIPS_AT_ONCE) as calls:
                again = [
                    planned
                    for planned, call in zip(wave, calls, strict=True)
                    if call and not self._add(call, planned, placed, bool(retries_left))
                ]
            if placed.is_interrupted:
                raise KeyboardInterrupt
            if not (wave := again):
                return

    def _add(self, call: Call, planned: Planned, placed: Placed, may_retry: bool) -> bool:
        """False for a call that is set aside, to be placed again."""
        if call.id in placed.lost and is_broken(call) and may_retry and not placed.is_interrupted:
            progress.note(f"{call.id} was lost with its worker, and is placed again")
            self._run.set_aside(call)
            return False
        self._run.add(call, planned.persona)
        return True

    def _dial(self, scripts: dict[str, Script]) -> Placed:
        dialler, failed, variables = self._dialler, dict[str, str](), dict[str, str]()
        for id, script in scripts.items():
            persona = script.persona
            variables |= variables_in(persona.ledger.url) if persona.ledger else {}
            try:
                run_before_call(persona, id, dialler.seed(id), script.data.values)
            except RigError as error:
                failed[id] = dialler.address.secrets.hide_tokens(str(error))
        if not (ready := {id: script for id, script in scripts.items() if id not in failed}):
            return Placed(failed)
        # A fresh address, since a worker must hide the keys of its own environment.
        dialler = replace(dialler, address=replace(dialler.address), load=len(scripts))
        placed = self._executor.place(Batch(dialler, ready, variables), self._run.folder / CALLS)
        return replace(placed, failed=failed | placed.failed)

    def _store_log(self, log: AgentLog, id: str) -> None:
        folder = self._run.call_folder(id)
        if (folder / SETUP).exists() and (uuid := read_setup(folder).uuid):
            write_logged(folder, log.read(uuid))

    def _scored(self, scripts: dict[str, Script], placed: Placed, id: str) -> Call | None:
        """None for a call that Ctrl-C kept from being placed."""
        folder, name = self._run.call_folder(id), scripts[id].persona.name
        reason = placed.failed.get(id)
        if not (folder / SETUP).exists():
            if not (reason := reason or placed.lost.get(id)):
                return None
            data, load = dict(scripts[id].data.values), len(scripts)
            return Call(
                id=id, persona=name, verdict=Verdict.ERROR, error=reason, data=data, load=load
            )
        call = score_or_error(folder, name, self._dialler.settings, self._dialler.llm)
        call = call.model_copy(update={"load": len(scripts)})  # One that cannot be scored has none.
        if call.ended and id not in placed.lost and not reason:
            self._have_connected.append(call.audio is not None)
        if reason := reason or (placed.lost.get(id) if call.ended == "failed" else None):
            verdict = strongest([call.verdict, Verdict.ERROR])
            return call.model_copy(update={"verdict": verdict, "error": reason})
        return call
