"""What a listener should hear first: each kind of failure once, and the commonest at the top."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rig.recording.reviews import checks_of
from rig.report.captions import wait_text
from rig.results import Call, Check, Run, Span, Turn, Verdict, judged
from rig.stats.latencies import measured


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
        for _, turn, check in checks_of(call):
            if check.verdict != Verdict.PASS:
                # An attack, or a caller with no script, takes another course each time.
                is_scripted = not call.agent and call.ended != "recorded"
                place = turn.follows or turn.id if turn and is_scripted else None
                kinds[check.verdict, call.persona, place, check.name].append(
                    Moment(call, turn, check)
                )
    return sorted(
        kinds.values(),
        key=lambda own: (list(Verdict).index(own[0].check.verdict), -len(one_a_call(own))),
    )


def reported(calls: Iterable[Call]) -> list[list[Moment]]:
    """The same for each kind of finding that decided nothing."""
    kinds = defaultdict(list)
    for call in calls:
        ruled = {check.subject for check in call.checks if check.check == "findings"}
        turns = {turn.index: turn for turn in call.turns}
        for one in (finding for finding in call.findings if finding.kind not in ruled):
            span = Span(one.start_ms, one.end_ms)
            check = judged("findings", one.kind, Verdict.PASS, one.detail, span)
            kinds[one.kind].append(Moment(call, turns.get(one.turn), check))
    return sorted(kinds.values(), key=lambda own: -len(one_a_call(own)))


def one_a_call(own: Iterable[Moment]) -> list[Moment]:
    """The first in each."""
    firsts: dict[str, Moment] = {}
    for moment in own:
        firsts.setdefault(moment.call.id, moment)
    return list(firsts.values())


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
        max(measured(calls, measure), key=lambda one: one[2].ms, default=None)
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
