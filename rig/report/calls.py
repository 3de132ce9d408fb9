"""All that a page shows of one call, and the state of one that has no verdict yet."""

import base64
import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from rig.checks.fields import shown
from rig.recording.folder import CALLS, is_held
from rig.recording.ledger import History, read_history
from rig.recording.reviews import Place, Review, faults_of, read_reviews
from rig.recording.seal import is_finished, recording_sha256
from rig.recording.traffic import Request, read_traffic
from rig.report import media
from rig.report.moments import start_of
from rig.results import UNEXPLAINED, UNFINISHED, Call, Check, Run, Turn, Verdict
from rig.system.errors import RigError

_AT_ONCE = ("overlap", "talks_over")
# From a call's id to the address of its audio, and that of a script with a small copy, if any.
Sources = Callable[[str], tuple[str, str]]
RUNNING, CUT_OFF = "running", "cut off"


@dataclass(frozen=True)
class Mark:
    kind: str
    text: str
    title: str
    start_ms: float
    end_ms: float


@dataclass(frozen=True)
class CallView:
    call: Call
    key: str
    """Its id on the page."""
    recording: str
    """The SHA-256 of the one that it shows."""
    audio: str
    solo: str
    peaks: str
    length_ms: float
    marks: list[Mark]
    differences: list[tuple[str, ...]]
    reviews: Mapping[Place, list[Review]]
    run_name: str | None
    """Where reviews can be added, the name of its run in the dashboard."""

    @property
    def link(self) -> str:
        """In the dashboard, an address that leads to it for as long as its run is there."""
        query = urlencode({"run": self.run_name})
        return "" if self.run_name is None else f"/run?{query}#{self.call.id}"

    @property
    def failures(self) -> list[tuple[float, str]]:
        """Where to listen for each check that did not pass, and its title."""
        return [(start_of(turn, check), check.title) for _, turn, check in faults_of(self.call)]

    @property
    def staged(self) -> list[Turn]:
        """The turns of which the agent said where the time went."""
        return [turn for turn in self.call.turns if turn.stages_ms.keys() - {UNEXPLAINED}]

    def moment_of(self, turn_id: str | None) -> float:
        """Where that turn starts, or with none, the first failure."""
        own = (turn for turn in self.call.turns if turn_id and turn_id in (turn.id, turn.follows))
        starts_ms = [side.start_ms for turn in own if (side := turn.caller or turn.agent)]
        return next(iter([*starts_ms, *(ms for ms, _ in self.failures)]), 0) or 0

    def reviews_of(self, turn: Turn | None, check: Check) -> list[Review]:
        return self.reviews.get(Place(self.call.id, turn.index if turn else None, check.name), [])

    def sifted(self, turn: Turn | None, checks: list[Check]) -> tuple[list[Check], list[Check]]:
        """Those that want attention or have a review, and the rest."""
        wanted = [c for c in checks if c.verdict != Verdict.PASS or self.reviews_of(turn, c)]
        return wanted, [check for check in checks if check not in wanted]


def views(
    run: Run, calls: Iterable[Call], sources: Sources, prefix: str = "", name: str | None = None
) -> Iterator[CallView]:
    reviews = read_reviews(run.folder)
    for call in calls:
        folder, peaks = run.folder / CALLS / call.id, media.peaks(run.folder, call.id)
        traffic, history = None, None
        with contextlib.suppress(RigError):  # The verdicts can be shown without them.
            traffic, history = read_traffic(folder), read_history(folder)
        audio, solo = sources(call.id) if peaks else ("", "")
        yield CallView(
            call=call,
            key=prefix + call.id,
            recording=recording_sha256(run.folder, call.id),
            audio=audio,
            solo=solo,
            peaks=base64.b64encode(peaks).decode(),
            length_ms=len(peaks) / 2 / media.PEAKS_A_SECOND * 1000,
            marks=list(_marks(call, traffic or [])),
            differences=list(_differences(history)) if history else [],
            reviews=reviews,
            run_name=name,
        )


def _differences(history: History) -> Iterator[tuple[str, ...]]:
    """For each row of the ledger that changed: when, where and how."""
    for snapshot in history.snapshots:
        when = "after the call" if snapshot.after_turn is None else f"turn {snapshot.after_turn}"
        for change in snapshot.differences:
            was = {column: f" (was {shown(old)})" for column, old in change.before.items()}
            cells = (f"{key} {shown(value)}{was.get(key, '')}" for key, value in change.row.items())
            yield when, f"{change.kind}: {change.table}", ", ".join(cells)


def _marks(call: Call, traffic: Iterable[Request]) -> Iterator[Mark]:
    for turn in call.turns:
        if not (turn.caller and turn.caller.start_ms is not None and turn.caller.end_ms):
            continue
        end_ms, wait_ms, answer_ms = turn.caller.end_ms, turn.latency_ms, turn.answer_latency_ms
        yield Mark("turn", str(turn.index), f"turn {turn.index}", turn.caller.start_ms, end_ms)
        if wait_ms is not None:
            kind, text = "gap" if wait_ms >= 0 else "overlap", f"{wait_ms:.0f}"
            yield Mark(kind, text, f"latency {text} ms", *sorted((end_ms, end_ms + wait_ms)))
        if wait_ms is not None and answer_ms and answer_ms > max(0, wait_ms):
            title = f"the answer came after {answer_ms:.0f} ms"
            yield Mark("answer", f"answer {answer_ms:.0f}", title, end_ms, end_ms + answer_ms)
    for sound in (sound for sound in call.sounds if sound.kind != "speech"):
        style = "room" if sound.kind == "background" else "sound"
        yield Mark(style, sound.kind, sound.kind, sound.start_ms, sound.end_ms)
    for seen in call.findings:
        style_and_text = ("overlap", "≈") if seen.kind in _AT_ONCE else ("finding", "!")
        yield Mark(*style_and_text, f"{seen.kind}: {seen.detail}", seen.start_ms, seen.end_ms)
    for asked in traffic:
        title = f"{asked.method} {asked.path}: {asked.fault or asked.status}"
        yield Mark("backend", "◆" if asked.fault else "◇", title, asked.at_ms, asked.at_ms)
    for _, own, check in faults_of(call):
        if own or (check.start_ms is not None and check.check != "findings"):
            at_ms, text = start_of(own, check), "✕" if check.verdict == Verdict.FAIL else "?"
            title = f"{check.verdict}: {check.title}"
            yield Mark(check.verdict, text, title, at_ms, check.end_ms or at_ms)


def run_state(run: Run) -> str:
    """Empty for one that is finished."""
    return "" if is_finished(run) else RUNNING if is_held(run.folder) else CUT_OFF


def pending_calls(run: Run, state: str) -> dict[str, str]:
    """The state of each, by its id. `state` is the run's."""
    not_begun = "waiting" if state == RUNNING else "not placed"
    return {
        call.id: state if (run.folder / CALLS / call.id).is_dir() else not_begun
        for call in run.calls
        if state and call.error == UNFINISHED
    }
