"""A run while it is being made."""

import math
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from rig.persona.schema import Persona
from rig.recording.reviews import move_reviews
from rig.recording.run_seal import seal_call, seal_run
from rig.recording.seal import SEAL
from rig.results.folder import CALLS, MEDIA, REPORT, claim_folder, save_run
from rig.results.run import Call, Run, Settings
from rig.results.verdicts import Verdict, strongest
from rig.scoring.scorer import stored_persona
from rig.stats.latencies import check_budget, check_each_load, summarise
from rig.stats.pass_rates import check_pass_rate
from rig.stats.repeats import by_persona, reliability
from rig.stats.robustness import check_thresholds, robustness

OnCall = Callable[[Call, Path], None]


# A large run is saved this many times, and not after each call, or its cost would be quadratic.
MOST_SAVES = 50


class GrowingRun:
    """Every call is listed from the start as an error, so a run that dies never reads as a pass."""

    def __init__(
        self,
        out: Path | None,
        settings: Settings,
        planned: Iterable[tuple[str, str]],
        on_call: OnCall | None,
        resumed: Run | None = None,
    ) -> None:
        self._calls = {id: _unfinished(id, persona) for id, persona in planned}
        self._calls |= {call.id: call for call in resumed.calls} if resumed else {}
        self._waiting = set(self._calls)
        self._personas: dict[str, Persona] = {}
        self._version = version("voicerig")
        self.settings = settings
        self._on_call = on_call
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        if resumed:
            self.folder, self._started = resumed.folder, resumed.started
            for outdated in (SEAL, REPORT):
                (self.folder / outdated).unlink(missing_ok=True)
        else:
            names = {call.persona for call in self._calls.values()}
            label = settings.label or (names.pop() if len(names) == 1 else "run")
            self.folder = claim_folder(out, label)
        save_run(self._run())

    def call_folder(self, id: str) -> Path:
        return self.folder / CALLS / id

    def awaits(self, id: str) -> bool:
        return id in self._waiting

    def add(self, call: Call, persona: Persona | None = None) -> None:
        self.keep(call, persona)
        if len(self._waiting) % math.ceil(len(self._calls) / MOST_SAVES) == 0:
            save_run(self._run())
        if self._on_call:
            self._on_call(self._calls[call.id], self.folder)

    def keep(self, call: Call, persona: Persona | None = None) -> None:
        """A call that was placed has its persona in its folder."""
        earlier = call.earlier_errors or self._calls[call.id].earlier_errors
        self._calls[call.id] = call.model_copy(update={"earlier_errors": earlier})
        self._waiting.discard(call.id)
        if persona := stored_persona(self.call_folder(call.id)) if call.ended else persona:
            self._personas[call.persona] = persona
        if self.call_folder(call.id).is_dir():
            seal_call(self.call_folder(call.id))

    def set_aside(self, call: Call) -> None:
        """Make way for another attempt, and keep the evidence of this one."""
        earlier = [*self._calls[call.id].earlier_errors, call.error or ""]
        self._calls[call.id] = _unfinished(call.id, call.persona).model_copy(
            update={"earlier_errors": earlier}
        )
        save_run(self._run())
        for outdated in (self.folder / MEDIA).glob(f"{call.id}.*"):
            outdated.unlink()
        move_reviews(self.folder, call.id, name := f"{call.id}.attempt-{len(earlier)}")
        if (folder := self.call_folder(call.id)).is_dir():
            seal_call(folder)
            folder.rename(self.call_folder(name))

    def give_up(self, reason: str) -> None:
        """Mark every call that is still to come with why it never will."""
        for id, call in self._calls.items():
            if id in self._waiting and not call.ended:
                self._calls[id] = call.model_copy(update={"error": reason})

    def finish(self) -> Run:
        """Add what takes all the calls to tell, save the run for the last time, and seal it."""
        run = self._run()
        groups = by_persona(run.calls)
        budgets = [
            (name, persona.budget.model_dump(exclude_none=True), groups[name])
            for name, persona in self._personas.items()
        ]
        override_ms, is_ramp = self.settings.max_latency_ms, bool(self.settings.ramp)
        checks = [
            check
            for name, budget, calls in [*budgets, (None, self.settings.budget, run.calls)]
            for check in (check_each_load if is_ramp else check_budget)(
                {key: override_ms or ms for key, ms in budget.items()}, calls, name
            )
        ]
        checks += check_thresholds(self.settings.thresholds, run.calls)
        rates = {name: p.pass_rate for name, p in self._personas.items() if p.pass_rate}
        for name, rate in rates.items():
            checks += [
                c.model_copy(update={"persona": name}) for c in check_pass_rate(rate, groups[name])
            ]
        verdicts = [check.verdict for check in checks] + [Verdict.ERROR] * bool(self._waiting)
        verdicts += [
            c.verdict for c in run.calls if c.persona not in rates or c.verdict == Verdict.ERROR
        ]
        run = run.model_copy(
            update={
                "verdict": strongest(verdicts),
                "checks": checks,
                "latency": summarise(run.calls, is_ramp),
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
            settings=self.settings,
            calls=calls,
            folder=self.folder,
        )


def _unfinished(id: str, persona: str) -> Call:
    return Call(id=id, persona=persona, verdict=Verdict.ERROR, error="the call was not finished")
