"""A run while it is being made."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from rig.persona.schema import Persona
from rig.recording.folder import CALLS, MEDIA, REPORT, claim_folder, hold, save_run
from rig.recording.reviews import move_reviews
from rig.recording.seal import SEAL, seal_call, seal_run
from rig.results import UNFINISHED, Call, Check, Run, Settings, Verdict, strongest, unscored_call
from rig.scoring.scorer import stored_persona
from rig.stats.latencies import check_budget, check_each_load, summarise
from rig.stats.repeats import agent_hearing, by_persona, check_pass_rate, reliability
from rig.stats.robustness import check_thresholds, robustness

OnCall = Callable[[Call, Path], None]

# A large run is saved this many times, and not after each call, or its cost would be quadratic.
MOST_SAVES = 50


class RunWriter:
    """Every call is listed from the start as an error, so a run that dies never reads as a pass."""

    def __init__(
        self,
        out: Path | None,
        settings: Settings,
        planned: Iterable[tuple[str, str]],
        on_call: OnCall | None,
        resumed: Run | None = None,
        started: str = "",
    ) -> None:
        """`started` is given for calls that were placed before. A resumed run is held already."""
        self._calls = {id: unscored_call(id, persona, UNFINISHED) for id, persona in planned}
        if resumed:
            self._calls |= {call.id: call for call in resumed.calls}
        self._waiting = set(self._calls)
        self._personas: dict[str, Persona] = {}
        self._version = version("voicerig")
        self.settings = settings
        self._on_call = on_call
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._started, self._scored_again = started or now, now if started else None
        self._lock = None
        if resumed:
            self.folder, self._started = resumed.folder, resumed.started
            for outdated in (SEAL, REPORT):
                (self.folder / outdated).unlink(missing_ok=True)
        else:
            names = {call.persona for call in self._calls.values()}
            label = settings.label or (names.pop() if len(names) == 1 else "run")
            self.folder = claim_folder(out, label)
            self._lock = hold(self.folder)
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
        self._calls[call.id] = call.but(earlier_errors=earlier)
        self._waiting.discard(call.id)
        if call.ended:
            persona = stored_persona(self.call_folder(call.id))
        if persona:
            self._personas[call.persona] = persona
        self._seal(call.id)

    def set_aside(self, call: Call) -> None:
        """Make way for another attempt, and keep the evidence of this one."""
        earlier = [*self._calls[call.id].earlier_errors, call.error or ""]
        self._calls[call.id] = unscored_call(call.id, call.persona, UNFINISHED).but(
            earlier_errors=earlier
        )
        save_run(self._run())
        for outdated in (self.folder / MEDIA).glob(f"{call.id}.*"):
            outdated.unlink()
        attempt = f"{call.id}.attempt-{len(earlier)}"
        move_reviews(self.folder, call.id, attempt)
        self._seal(call.id)
        if self.call_folder(call.id).is_dir():
            self.call_folder(call.id).rename(self.call_folder(attempt))

    def give_up(self, reason: str) -> None:
        """Mark every call that is still to come with why it never will."""
        for id, call in self._calls.items():
            if id in self._waiting and not call.ended:
                self._calls[id] = call.but(error=reason)

    def drop_the_rest(self) -> None:
        """The calls that are still to come are not needed."""
        self._calls = {id: call for id, call in self._calls.items() if id not in self._waiting}
        self._waiting.clear()

    def so_far(self) -> Run:
        """As it would be if it ended with the calls that have been scored."""
        return self._summed_up([c for c in self._calls.values() if c.id not in self._waiting])

    def finish(
        self,
        *,
        worst_first: bool = False,
        last_check: Callable[[Run], Check | None] = lambda _: None,
    ) -> Run:
        """Add what takes all the calls to tell, save the run for the last time, and seal it."""
        run = self._summed_up(list(self._calls.values()))
        if worst_first:
            run.calls.sort(key=lambda call: call.badness, reverse=True)
        if check := last_check(run):
            verdict = strongest([run.verdict, check.verdict])
            run = run.but(checks=[*run.checks, check], verdict=verdict)
        for id in self._waiting:  # What an interrupted call left is evidence too.
            self._seal(id)
        save_run(run)
        seal_run(self.folder)
        if self._lock:
            self._lock.release()
        return run

    def _summed_up(self, calls: list[Call]) -> Run:
        checks = [] if self.settings.text else [*self._check_budgets(calls)]
        checks += check_thresholds(self.settings.thresholds, calls)
        checks += self._check_pass_rates(calls)
        return self._run().but(
            verdict=self._verdict(calls, checks),
            checks=checks,
            latency=summarise(calls, is_ramp=bool(self.settings.ramp)),
            agent_hearing=agent_hearing(calls),
            reliability=reliability(calls),
            robustness=robustness(calls),
            calls=calls,
        )

    def _check_budgets(self, calls: Sequence[Call]) -> Iterator[Check]:
        """Each persona's on its own calls, and then the run's on them all."""
        check = check_each_load if self.settings.ramp else check_budget
        groups, override_ms = by_persona(calls), self.settings.max_latency_ms

        def overridden(budget: Mapping[str, float]) -> dict[str, float]:
            of_latency = [key for key in budget if key.startswith("p")] if override_ms else []
            return {**budget, **dict.fromkeys(of_latency, override_ms or 0)}

        for name, persona in self._personas.items():
            budget = persona.budget.model_dump(exclude_none=True)
            yield from check(overridden(budget), groups[name], name)
        yield from check(overridden(self.settings.budget), calls, None)

    def _check_pass_rates(self, calls: Sequence[Call]) -> Iterator[Check]:
        groups = by_persona(calls)
        for name, persona in self._personas.items():
            if persona.pass_rate and name in groups:
                for check in check_pass_rate(persona.pass_rate, groups[name]):
                    yield check.but(persona=name)

    def _verdict(self, calls: Sequence[Call], checks: Sequence[Check]) -> Verdict:
        """A pass rate stands in for the verdicts of its persona's calls, but for errors."""
        rated = {name for name, persona in self._personas.items() if persona.pass_rate}
        own = [call for call in calls if call.persona not in rated or call.verdict == Verdict.ERROR]
        verdicts = [check.verdict for check in checks] + [call.verdict for call in own]
        return strongest([*verdicts, Verdict.ERROR if self._waiting else Verdict.PASS])

    def _seal(self, id: str) -> None:
        if self.call_folder(id).is_dir():
            seal_call(self.call_folder(id))

    def _run(self) -> Run:
        """An error until it is finished, since its budgets have yet to be checked."""
        calls = list(self._calls.values())
        return Run(
            verdict=strongest([Verdict.ERROR, *(call.verdict for call in calls)]),
            started=self._started,
            scored_again=self._scored_again,
            rig_version=self._version,
            settings=self.settings,
            calls=calls,
            folder=self.folder,
        )
