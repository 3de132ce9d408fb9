"""What a call leaves on disk. Times are milliseconds from the start of the recording."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import Field, TypeAdapter

from rig.audio.placement import Placed
from rig.results import Cause, Record, Span
from rig.system.errors import RigError
from rig.system.files import write_whole

SETUP = "setup.json"
EVENTS = "events.jsonl"
PACKETS = "packets.csv"
AUDIO = "call.flac"

Side = Literal["caller", "agent"]
SIDES: tuple[Side, Side] = ("caller", "agent")
# Why the caller stopped listening to a reply.
Outcome = Literal["replied", "silent", "endless", "interrupted"]


class Attack(Record):
    """What an interrogator is to do."""

    turns: int
    strategies: list[str]
    llm_writes: bool = False
    agent: str | None = None
    is_baseline: bool = False


class Mix(Record):
    """What is known of a recording whose two voices the rig had to part itself."""

    doubts_ms: list[tuple[float, float]]
    """Where it could not tell them apart."""
    are_sides_known: bool
    """If not, the first voice was taken for the agent's."""


class Setup(Record):
    """All that was decided before the call."""

    persona: dict[str, Any] | None
    persona_sha256: str | None = None
    voice: str | None = None
    model: str | None = None
    """None if the words are not to be checked."""
    filler_model: str | None = None
    """Even then, this one tells holding phrases from answers."""
    stack: str = "webrtc"
    line: str | None = None
    seed: int | None = None
    data: dict[str, str] = {}
    uuid: str | None = None
    """The name that the agent was given for this call, where its log or its ledger needs one."""
    reads_log: bool = False
    load: int = 1
    attack: Attack | None = None
    imported: str | None = None
    """The name of the file, for a recording that the rig did not make."""
    mix: Mix | None = None
    damage: str | None = None
    """How that file fell short of what its own header promised."""
    language: str | None = None
    day: date | None = None
    """Of the call, where that is known."""
    is_redacted: bool = False
    is_text: bool = False


class Connected(Record):
    event: Literal["connected"] = "connected"
    codec: str
    connect_ms: float
    error_ms: float = 0
    """What the connection's own buffers may add to a latency."""
    answered_ms: float = 0
    """When a call that rang was picked up. Before that, the recording is early media."""


class TurnStarted(Record):
    """The caller's edges, found in the clean clip, as positions in the caller's stream."""

    event: Literal["turn_started"] = "turn_started"
    index: int
    start_media_ms: float
    end_media_ms: float
    pauses_media_ms: list[tuple[float, float]] = []
    interrupts: bool = False
    records: bool = False
    """It ends in a voicemail's beep, and only what follows that is its reply."""


class TurnEnded(Record):
    event: Literal["turn_ended"] = "turn_ended"
    index: int
    outcome: Outcome
    at_ms: float


class Chose(Record):
    """What the caller made of a reply during the call, and did about it."""

    event: Literal["chose"] = "chose"
    index: int
    move: Literal["answer", "done", "gap", "limit", "attack"]
    heard: str
    answer: int | None = None
    """Which of the persona's, from 0."""
    say: str | None = None
    """A line that is not the persona's own."""
    speed: float | None = None
    """Of that line, if not the voice's own."""
    strategy: str | None = None
    detail: str = ""
    at_ms: float = 0


class Late(Record):
    """The caller was due to speak, and was still hearing the reply or choosing its words."""

    event: Literal["late"] = "late"
    index: int
    due_ms: float
    at_ms: float


class Said(Record):
    """A message from the agent, as it came but for any token in it."""

    event: Literal["message"] = "message"
    text: str
    at_ms: float


class RoundTrip(Record):
    """The network's round trip, from the agent's RTCP reports."""

    event: Literal["round_trip"] = "round_trip"
    ms: float


class Ended(Record):
    event: Literal["ended"] = "ended"
    cause: Cause
    at_ms: float
    detail: str = ""
    sent_packets: int = 0
    """By then. With fewer than these, the audio has been cut short since."""

    @property
    def span(self) -> Span:
        return Span(self.at_ms, self.at_ms)


Event = Connected | TurnStarted | TurnEnded | Chose | Late | Said | RoundTrip | Ended
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
_E = TypeVar("_E", bound=Event)
_R = TypeVar("_R", bound=Record)


@dataclass(frozen=True)
class Evidence:
    folder: Path
    setup: Setup
    events: list[Event]
    packets: dict[Side, list[Placed]]
    is_open: bool = False
    """The caller is between two turns, and has not hung up."""

    def all(self, kind: type[_E]) -> list[_E]:
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def ending(self) -> Ended:
        if endings := self.all(Ended):
            return endings[0]
        last_ms = max((packet.at_ms for packet in self.packets["caller"]), default=0)
        if self.is_open:  # Its script has been played as far as it goes yet.
            return Ended(cause="finished", at_ms=last_ms)
        return Ended(cause="failed", at_ms=last_ms, detail="the rig was stopped during the call")


def write_setup(folder: Path, setup: Setup) -> None:
    write_record(folder / SETUP, setup)


def read_setup(folder: Path) -> Setup:
    return read_record(folder / SETUP, Setup)


def write_record(path: Path, record: Record, **how: Any) -> None:
    write_whole(path, record.model_dump_json(indent=2, **how) + "\n")


def read_record(path: Path, kind: type[_R]) -> _R:
    with reading(path) as data:
        return kind.model_validate_json(data)


def read_lines(path: Path, kind: type[_R]) -> list[_R]:
    """What follows the last newline is empty, or a line that a crash cut short."""
    with reading(path) as data:
        return [kind.model_validate_json(line) for line in data.split(b"\n")[:-1]]


def read_events(folder: Path) -> list[Event]:
    with reading(folder / EVENTS) as data:
        # What follows the last newline is empty, or a line that a crash cut short.
        events = [_EVENT.validate_json(line) for line in data.split(b"\n")[:-1]]
        kinds = {type(event) for event in events}
        if TurnStarted in kinds and Connected not in kinds:
            raise ValueError("a turn with no connection")
    return events


def read_evidence(folder: Path) -> Evidence:
    setup = read_setup(folder)
    packets: dict[Side, list[Placed]] = {side: [] for side in SIDES}
    if setup.imported:
        return Evidence(folder, setup, [], packets)
    events = read_events(folder)
    with reading(folder / PACKETS) as data:
        if not data.endswith(b"\n"):
            raise ValueError("it is cut short")
        rows = csv.reader(map(bytes.decode, io.BytesIO(data)))
        for side, sequence, *times in islice(rows, 1, None):
            packets[cast(Side, side)].append(Placed(int(sequence), *map(float, times)))
    return Evidence(folder, setup, _as_far_as_heard(events, packets["caller"]), packets)


def _as_far_as_heard(events: list[Event], sent: list[Placed]) -> list[Event]:
    """Without its audio, the rest of a call would pass for one in which the agent kept quiet."""
    if all(end.sent_packets <= len(sent) for end in events if isinstance(end, Ended)):
        return events
    at_ms, media_ms = (sent[-1].at_ms, sent[-1].media_ms) if sent else (0, 0)
    kept: list[Event] = []
    for event in events:
        is_late = isinstance(event, TurnEnded | Chose) and event.at_ms > at_ms
        is_unheard = isinstance(event, TurnStarted) and event.start_media_ms > media_ms
        if not (is_late or is_unheard or isinstance(event, Ended)):
            kept.append(event)
    return [*kept, Ended(cause="failed", at_ms=at_ms, detail="the rest of its audio is missing")]


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    try:
        yield path.read_bytes()
    except (OSError, ValueError, TypeError, KeyError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is damaged"
        raise RigError(f"cannot read {path}: {reason}", "Restore it from a copy.") from error
