"""What did not pass: each kind once for a listener, and each by itself for a script."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rig.options import OPTIONS
from rig.recording.reviews import faults_of
from rig.report.captions import wait_text
from rig.results import Call, Check, Record, Run, Settings, Span, Turn, Verdict, judged
from rig.stats.latencies import measured
from rig.system.values import grouped

# The settings that bear on one call.
_REPEATED = (
    *("seed", "day", "text", "line", "model", "whisper_only", "meta_from", "max_latency_ms"),
    *("llm", "llm_model", "judge", "vocabulary"),
)


@dataclass(frozen=True)
class Moment:
    call: Call
    turn: Turn | None
    check: Check

    @property
    def start_ms(self) -> float:
        return start_of(self.turn, self.check)

    @property
    def kind(self) -> str:
        return str(self.check.subject) if self.check.check == "findings" else self.check.title

    @property
    def where(self) -> str:
        return self.call.id + (f", turn {self.turn.index}" if self.turn else "")


def moments(calls: Iterable[Call]) -> list[list[Moment]]:
    """Each list holds one check of one persona, wherever it did not pass."""
    kinds = defaultdict(list)
    for call in calls:
        # An attack, or a caller with no script, takes another course each time.
        is_scripted = not call.agent and call.ended != "recorded"
        for _, turn, check in faults_of(call):
            place = turn.follows or turn.id if turn and is_scripted else None
            kinds[check.verdict, call.persona, place, check.name].append(Moment(call, turn, check))
    return sorted(kinds.values(), key=lambda m: (m[0].check.verdict.rank, -len(one_a_call(m))))


def reported(calls: Iterable[Call]) -> list[list[Moment]]:
    """The same for each kind of finding that decided nothing."""
    kinds = defaultdict(list)
    for call in calls:
        ruled = {check.subject for check in call.checks if check.check == "findings"}
        turns = {turn.index: turn for turn in call.turns}
        for seen in (finding for finding in call.findings if finding.kind not in ruled):
            span = Span(seen.start_ms, seen.end_ms)
            check = judged("findings", seen.kind, Verdict.PASS, seen.detail, span)
            kinds[seen.kind].append(Moment(call, turns.get(seen.turn), check))
    return sorted(kinds.values(), key=lambda own: -len(one_a_call(own)))


def one_a_call(own: Iterable[Moment]) -> list[Moment]:
    """The first in each."""
    return [first for first, *_ in grouped(own, lambda moment: moment.call.id).values()]


def share_text(own: Iterable[Moment], run: Run) -> str:
    count, total = len(one_a_call(own)), len(run.calls)
    return f"{count} of {total} calls, {count / total:.0%}" if total > 1 else ""


def worst_first(calls: Iterable[Call]) -> list[Call]:
    return sorted(calls, key=lambda call: call.badness, reverse=True)


def slowest_turns(calls: Sequence[Call]) -> Iterator[tuple[str, Call, Turn, str]]:
    """To its first sound, and to its answer if that was a longer wait. Each has a title and a time.

    One that got no reply is slower than any.
    """
    first, answer = (
        max(measured(calls, measure), key=lambda timed: timed[2].ms, default=None)
        for measure in ("", "answer")
    )
    if first:
        yield "The slowest turn", *first[:2], wait_text(first[1])
    if first and answer and answer[2].ms > first[2].ms:
        text = "with only a holding phrase" if answer[1].only_held else f"{answer[2].ms:.0f} ms"
        yield "The longest wait for an answer", *answer[:2], text


def start_of(turn: Turn | None, check: Check) -> float:
    """Where to listen for a check."""
    side = turn and (turn.caller or turn.agent)
    return check.start_ms if check.start_ms is not None else (side and side.start_ms) or 0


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
        repeat = shlex.join([*command, *_flags(run.settings), "--call", call.id])
        known = {"call": call.id, "persona": call.persona, "repeat": repeat if command else None}
        yield from (failure.but(**known) for failure in _of_call(call))
    for own in (check for check in run.checks if check.verdict != Verdict.PASS):
        yield Failure(verdict=own.verdict, persona=own.persona, check=own.name, cause=own.detail)


def _of_call(call: Call) -> Iterator[Failure]:
    if call.error:
        yield Failure(verdict=Verdict.ERROR, cause=call.error)
    for _, turn, check in faults_of(call):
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
        for item in value if isinstance(value, list) else filter(None, [value]):
            yield from [OPTIONS[name].flag] if item is True else [OPTIONS[name].flag, str(item)]
