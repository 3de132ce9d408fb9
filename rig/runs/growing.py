"""A run while it is being made."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from rig.checks.verdicts import Verdict, strongest
from rig.runs.folder import CALLS, claim_folder, save_run
from rig.runs.results import Call, Run, Settings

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
        self._settings = settings
        self._on_call = on_call
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        names = {call.persona for call in self._calls.values()}
        self.folder = claim_folder(
            out, settings.label or (names.pop() if len(names) == 1 else "run")
        )
        self.save()

    def call_folder(self, id: str) -> Path:
        return self.folder / CALLS / id

    def add(self, call: Call) -> None:
        self._calls[call.id] = call
        self._waiting.discard(call.id)
        self.save()
        if self._on_call:
            self._on_call(call, self.folder)

    def give_up(self, reason: str) -> None:
        """Mark every call that is still to come with why it never will."""
        for id, call in self._calls.items():
            if id in self._waiting:
                self._calls[id] = call.model_copy(update={"error": reason})

    def save(self) -> Run:
        calls = list(self._calls.values())
        run = Run(
            verdict=strongest(call.verdict for call in calls),
            started=self._started,
            rig_version=version("voicerig"),
            settings=self._settings,
            calls=calls,
            folder=self.folder,
        )
        save_run(run)
        return run
