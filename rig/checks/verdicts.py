"""Verdicts, and the check that carries one."""

from collections.abc import Iterable
from enum import StrEnum

from pydantic import JsonValue

from rig.audio.samples import Span
from rig.recording.evidence import Record


class Verdict(StrEnum):
    """Strongest first."""

    FAIL = "fail"
    ERROR = "error"
    UNSURE = "unsure"
    PASS = "pass"


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.PASS)


class Check(Record):
    """One expectation and its verdict. `check` is the persona's key, `subject` its value."""

    check: str
    subject: JsonValue = None
    verdict: Verdict
    detail: str
    start_ms: float | None = None
    end_ms: float | None = None


def judged(
    key: str, subject: JsonValue, verdict: Verdict, detail: str, span: Span | None = None
) -> Check:
    if isinstance(subject, float) and subject.is_integer():
        subject = int(subject)
    return Check(
        check=key,
        subject=subject,
        verdict=verdict,
        detail=detail,
        start_ms=round(span.start_ms, 1) if span else None,
        end_ms=round(span.end_ms, 1) if span else None,
    )


def clock(ms: float) -> str:
    """A moment in a recording, as a player shows it: 0:14.2."""
    minutes, tenths = divmod(max(0, round(ms / 100)), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
