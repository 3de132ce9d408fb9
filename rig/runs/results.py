"""What `run.json` holds. Times are milliseconds from the start of a call's recording."""

from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from rig.checks.verdicts import Check, Verdict
from rig.recording.evidence import Cause, Record

FORMAT = 1


class CallerSide(Record):
    text: str
    """The words, or for any other turn a description in brackets."""
    start_ms: float | None = None
    end_ms: float | None = None


class AgentSide(Record):
    heard: str | None
    """None where the run was not transcribed."""
    start_ms: float
    end_ms: float
    spans: list[tuple[float, float]]


class Turn(Record):
    """One turn of a call. The greeting is turn 0."""

    index: int
    id: str
    status: Literal["played", "skipped", "not_reached"]
    verdict: Verdict
    caller: CallerSide | None = None
    agent: AgentSide | None = None
    latency_ms: float | None = None
    latency_error_ms: float | None = None
    checks: list[Check] = []


class Call(Record):
    """One call. `error` says why the rig could not finish it."""

    id: str
    persona: str
    verdict: Verdict
    error: str | None = None
    audio: str | None = None
    voice: str | None = None
    model: str | None = None
    codec: str | None = None
    connect_ms: float | None = None
    ended: Cause | None = None
    turns: list[Turn] = []
    checks: list[Check] = []
    findings: list[dict[str, JsonValue]] = []


class Settings(Record):
    """What a run was asked to do. It never holds a secret."""

    agent: str | None = None
    label: str | None = None
    model: str | None = None
    repeat: int = 1
    max_latency_ms: float | None = None
    unsure: Literal["pass", "fail"] | None = None
    source: str | None = None
    """The run that this one scored again."""


class Run(Record):
    """A run's verdicts. Paths in it are relative to `folder`."""

    format: int = FORMAT
    verdict: Verdict
    started: str = ""
    rig_version: str = ""
    settings: Settings = Settings()
    checks: list[Check] = []
    calls: list[Call]
    folder: Path = Field(default=Path(), exclude=True)

    @property
    def exit_status(self) -> int:
        """0 for pass, 1 for fail, 2 for error and 3 for unsure, as the commands exit."""
        verdict = self.verdict
        if verdict == Verdict.UNSURE and self.settings.unsure:
            verdict = Verdict(self.settings.unsure)
        return {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.ERROR: 2, Verdict.UNSURE: 3}[verdict]
