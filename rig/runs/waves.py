"""Calls that are placed at once, and scored only when none of them is live any more."""

from collections.abc import Sequence
from dataclasses import replace

from rig import progress
from rig.callers.script import Script
from rig.checks.verdicts import Verdict, strongest
from rig.environment import variables_in
from rig.errors import RigError
from rig.recording.evidence import SETUP, read_setup
from rig.recording.logged import write_logged
from rig.runs.agent_log import AgentLog
from rig.runs.dialling import Dialler
from rig.runs.executors.base import Executor
from rig.runs.executors.batch import Batch, Placed
from rig.runs.folder import CALLS
from rig.runs.growing import GrowingRun
from rig.runs.planning import Planned
from rig.runs.resetting import run_before_call
from rig.runs.results import Call
from rig.runs.resuming import is_broken
from rig.runs.scoring import score_or_error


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
            placed, again = self._dial(scripts), []
            for planned in wave:
                if not (call := self._scored(planned.id, scripts[planned.id], placed)):
                    continue
                call = call.model_copy(update={"load": len(wave)})
                is_lost = call.id in placed.lost and is_broken(call)
                if is_lost and retries_left and not placed.is_interrupted:
                    progress.note(f"{call.id} was lost with its worker, and is placed again")
                    self._run.set_aside(call)
                    again.append(planned)
                else:
                    self._run.add(call, planned.persona)
            if placed.is_interrupted:
                raise KeyboardInterrupt
            if not (wave := again):
                return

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

    def _scored(self, id: str, script: Script, placed: Placed) -> Call | None:
        """None for a call that Ctrl-C kept from being placed."""
        folder, name = self._run.call_folder(id), script.persona.name
        reason = placed.failed.get(id)
        if not (folder / SETUP).exists():
            if not (reason := reason or placed.lost.get(id)):
                return None
            values = dict(script.data.values)
            return Call(id=id, persona=name, verdict=Verdict.ERROR, error=reason, data=values)
        if self._log and (uuid := read_setup(folder).uuid) and not placed.is_interrupted:
            write_logged(folder, self._log.read(uuid))
        call = score_or_error(folder, name, self._dialler.settings, self._dialler.llm)
        if call.ended and id not in placed.lost and not reason:
            self._have_connected.append(call.audio is not None)
        if reason := reason or (placed.lost.get(id) if call.ended == "failed" else None):
            verdict = strongest([call.verdict, Verdict.ERROR])
            return call.model_copy(update={"verdict": verdict, "error": reason})
        return call
