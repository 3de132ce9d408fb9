"""Verdicts, and the check that carries one."""

import json
from collections.abc import Iterable
from enum import StrEnum
from textwrap import shorten

from pydantic import JsonValue

from rig.results.record import Record
from rig.results.span import Span

LONGEST_TITLE = 72


class Verdict(StrEnum):
    """Strongest first."""

    FAIL = "fail"
    ERROR = "error"
    UNSURE = "unsure"
    PASS = "pass"


def verdict_of(holds: bool | None) -> Verdict:
    return Verdict.UNSURE if holds is None else Verdict.PASS if holds else Verdict.FAIL


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.PASS)


def exit_status(verdict: Verdict, unsure_as: str | None = None) -> int:
    if verdict == Verdict.UNSURE and unsure_as:
        verdict = Verdict(unsure_as)
    return {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.ERROR: 2, Verdict.UNSURE: 3}[verdict]


class Check(Record):
    """One expectation and its verdict. `check` is the persona's key, `subject` its value."""

    check: str
    subject: JsonValue = None
    verdict: Verdict
    detail: str
    start_ms: float | None = None
    """Where to listen."""
    end_ms: float | None = None
    heard: str | None = None
    confidence: float | None = None
    """For a check on words, the chance that its verdict is right."""
    children: "list[Check]" = []
    """The checks within `any_of`, `not` or `until`."""
    interval: tuple[float, float] | None = None
    persona: str | None = None
    """For one of a run's own checks, the persona that asked for it."""

    @property
    def name(self) -> str:
        """As the persona wrote it: `never_says "guaranteed"`."""
        if self.subject is None:
            return self.check
        return f"{self.check} {json.dumps(self.subject, ensure_ascii=False)}"

    @property
    def title(self) -> str:
        """Its name, cut short where a long list would bury what stands beside it."""
        is_list = isinstance(self.subject, list | dict)
        return shorten(self.name, LONGEST_TITLE, placeholder=" ...") if is_list else self.name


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
