"""Each failure of a run by itself, for a script or a coding agent to act on."""

import shlex
from collections.abc import Iterator, Sequence

from rig.options import OPTIONS
from rig.recording.reviews import checks_of
from rig.results import Call, Record, Run, Settings, Verdict

# The settings that bear on one call.
_REPEATED = (
    *("seed", "day", "text", "line", "model", "whisper_only", "meta_from", "max_latency_ms"),
    *("llm", "llm_model", "judge", "vocabulary"),
)


class Failure(Record):
    verdict: Verdict
    call: str | None = None
    persona: str | None = None
    turn: int | None = None
    check: str | None = None
    cause: str
    caller: str | None = None
    agent: str | None = None
    start_ms: float | None = None
    repeat: str | None = None
    """The command that places just this call again."""


def failures(run: Run, command: Sequence[str] = ()) -> Iterator[Failure]:
    """All that did not pass. `command` has the personas and the agent, if calls were placed."""
    for call in run.calls:
        repeat = (
            shlex.join([*command, *_flags(run.settings), "--call", call.id]) if command else None
        )
        for failure in _of_call(call):
            yield failure.but(call=call.id, persona=call.persona, repeat=repeat)
    for check in (check for check in run.checks if check.verdict != Verdict.PASS):
        yield Failure(
            verdict=check.verdict, persona=check.persona, check=check.name, cause=check.detail
        )


def _of_call(call: Call) -> Iterator[Failure]:
    if call.error:
        yield Failure(verdict=Verdict.ERROR, cause=call.error)
    for _, turn, check in checks_of(call):
        if check.verdict != Verdict.PASS:
            turn = turn or call.turn_at(check.start_ms)
            yield Failure(
                verdict=check.verdict,
                turn=turn.index if turn else None,
                check=check.name,
                cause=check.detail,
                caller=turn.caller.text if turn and turn.caller else None,
                agent=turn.agent.heard if turn and turn.agent else None,
                start_ms=check.start_ms,
            )


def _flags(settings: Settings) -> Iterator[str]:
    given = {name: getattr(settings, name) for name in _REPEATED}
    given |= {"voice": settings.voices, "line": settings.lines or settings.line}
    for name, value in given.items():
        for one in value if isinstance(value, list) else filter(None, [value]):
            yield from [OPTIONS[name].flag] if one is True else [OPTIONS[name].flag, str(one)]
