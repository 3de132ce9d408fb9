"""What the call loop is told to do, and by whom."""

from collections.abc import Sequence
from dataclasses import dataclass

from rig.audio.codecs import Packet
from rig.audio.samples import Samples
from rig.checks.values import BackendFault
from rig.recording.evidence import Chose, Said, Side
from rig.results import Span


@dataclass(frozen=True)
class Cue:
    index: int
    samples: Samples
    """Empty for the greeting, in which the caller only listens."""
    edges: Span
    """Where in the samples the caller starts and stops."""
    spoken: bool
    """Whether a reply must outlast the samples to count as one."""
    needs_reply: bool
    """Whether there is any point in going on with the call if none comes."""
    timeout_ms: float
    is_timeout_set: bool
    """If the persona set it, no sign of life draws it out."""
    pause_ms: float | None
    """The silence that ends a reply, if the persona set one."""
    least_pause_ms: float
    limit_ms: float
    linger_ms: float = 0
    """How long to stay on the line after the reply, to see whether the agent hangs up."""
    keys: str = ""
    """The keys whose tones the samples are."""
    steers: bool = False
    """Whether the caller must hear the reply to know what comes next."""
    pauses: Sequence[Span] = ()
    """Where in the samples the caller pauses on purpose."""
    interrupts: bool = False
    is_deaf: bool = False
    """For a greeting: the caller is a machine, which starts whether or not the agent speaks."""
    records: bool = False
    """The samples end in a voicemail's beep."""
    awaits_keys: int = 0
    """How many keys the agent is to press."""
    cut_after_ms: float | None = None
    """How far into the reply the next turn is to interrupt it."""
    cut_on_words: bool = False
    """Whether the next turn interrupts the reply when the caller says that it is time."""
    echo_db: float | None = None
    settles: bool = False
    """Whether what the agent does on the side must have come to rest before the next turn."""
    backend_fault: BackendFault | None = None
    text: str = ""
    typed: str = ""
    """What is sent in a call by text."""
    status: str = ""


@dataclass(frozen=True)
class Thought:
    """What the caller makes of a reply so far."""

    choice: Chose
    pause_ms: float | None
    """How long a silence to wait for before acting on it, at least."""


class Caller:
    """Who says what comes next. Nothing that it does may hold up the event loop."""

    def next_cue(self) -> Cue | None:
        """None ends the call."""
        raise NotImplementedError

    async def get_ready(self) -> None:
        """Awaited between two turns, for a caller who does not know the next one yet."""

    async def consider(self, reply: Samples | str, messages: Sequence[Said]) -> Thought:
        """Asked at each pause in a reply to a cue that steers. It must change nothing."""
        raise NotImplementedError

    async def should_cut_in(self, reply: Samples) -> bool:
        """Asked again and again during a reply to a cue that is cut on words."""
        raise NotImplementedError

    async def decide(self, thought: Thought) -> Chose:
        """The reply is over: settle on the next cue."""
        raise NotImplementedError


class Observer:
    """Watches a call, or what goes on beside it. Nothing may block while it is live."""

    def open(self) -> None:
        """The call's folder exists, and the call is about to be placed."""

    def start_over(self) -> None:
        """The agent's call has come. Whatever happened while the rig waited is no part of it."""

    def begin_turn(self, cue: Cue, at_ms: float) -> None:
        pass

    def on_packet(self, side: Side, packet: Packet) -> None:
        pass

    def on_message(self, message: Said) -> None:
        pass

    async def end_turn(self, cue: Cue) -> None:
        """The next turn waits for this."""

    def finish(self) -> None:
        """The call is over, and was not interrupted."""

    def close(self) -> None:
        pass
