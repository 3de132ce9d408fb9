"""A run while it is being made."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from rig.checks.verdicts import Verdict, strongest
from rig.persona.schema import Persona
from rig.runs.folder import CALLS, claim_folder, save_run
from rig.runs.latencies import check_budget, summarise
from rig.runs.pass_rates import check_pass_rate
from rig.runs.repeats import by_persona, reliability
from rig.runs.results import Call, Run, Settings
from rig.runs.robustness import check_thresholds, robustness
from rig.runs.scoring import stored_persona
from rig.runs.sealing import seal_call, seal_run

OnCall = Callable[[Call, Path], None]


class GrowingRun:
    """Every call is listed from the start as an error, so a run that dies never reads as a pass."""

    def __init__(
        self,
        out: Path | None,
        settings: Settings,
        planned: Iterable[tuple[str, str]],
        on_call: OnCall | None,
    ) -> None:
        self._calls = {
            id: Call(
                id=id, persona=persona, verdict=Verdict.ERROR, error="the call was not finished"
            )
            for id, persona in planned
        }
        self._waiting = set(self._calls)
        self._personas: dict[str, Persona] = {}
        self._version = version("voicerig")
        self._settings = settings
        self._on_call = on_call
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        names = {call.persona for call in self._calls.values()}
        self.folder = claim_folder(
            out, settings.label or (names.pop() if len(names) == 1 else "run")
        )
        save_run(self._run())

    def call_folder(self, id: str) -> Path:
        return self.folder / CALLS / id

    def add(self, call: Call, persona: Persona | None = None) -> None:
        """A call that was placed has its persona in its folder."""
        self._calls[call.id] = call
        self._waiting.discard(call.id)
        if persona := stored_persona(self.call_folder(call.id)) if call.ended else persona:
            self._personas[call.persona] = persona
        if self.call_folder(call.id).is_dir():
            seal_call(self.call_folder(call.id))
        save_run(self._run())
        if self._on_call:
            self._on_call(call, self.folder)

    def give_up(self, reason: str) -> None:
        """Mark every call that is still to come with why it never will."""
        for id, call in self._calls.items():
            if id in self._waiting:
                self._calls[id] = call.model_copy(update={"error": reason})

    def finish(self) -> Run:
        """Add what takes all the calls to tell, save the run for the last time, and seal it."""
        run = self._run()
        groups = by_persona(run.calls)
        budgets = [
            (name, persona.budget.model_dump(exclude_none=True), groups[name])
            for name, persona in self._personas.items()
        ]
        override_ms = self._settings.max_latency_ms
        checks = [
            check
            for name, budget, calls in [*budgets, (None, self._settings.budget, run.calls)]
            for check in check_budget(
                {key: override_ms or ms for key, ms in budget.items()}, calls, name
            )
        ]
        checks += check_thresholds(self._settings.thresholds, run.calls)
        rates = {name: p.pass_rate for name, p in self._personas.items() if p.pass_rate}
        for name, rate in rates.items():
            checks += [
                c.model_copy(update={"persona": name}) for c in check_pass_rate(rate, groups[name])
            ]
        verdicts = [check.verdict for check in checks]
        verdicts += [
            c.verdict for c in run.calls if c.persona not in rates or c.verdict == Verdict.ERROR
        ]
        run = run.model_copy(
            update={
                "verdict": strongest(verdicts),
                "checks": checks,
                "latency": summarise(run.calls),
                "reliability": reliability(run.calls),
                "robustness": robustness(run.calls),
            }
        )
        for id in self._waiting:  # What an interrupted call left is evidence too.
            if self.call_folder(id).is_dir():
                seal_call(self.call_folder(id))
        save_run(run)
        seal_run(self.folder)
        return run

    def _run(self) -> Run:
        """An error until it is finished, since its budgets have yet to be checked."""
        calls = list(self._calls.values())
        return Run(
            verdict=strongest([Verdict.ERROR, *(call.verdict for call in calls)]),
            started=self._started,
            rig_version=self._version,
            settings=self._settings,
            calls=calls,
            folder=self.folder,
        )
