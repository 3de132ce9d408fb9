"""What a call needs of its connection. Times are milliseconds on the event loop's clock."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from rig.audio.codecs import Codec, Packet


@dataclass(frozen=True)
class Message:
    text: str
    at_ms: float


@dataclass(frozen=True)
class Closed:
    hung_up: bool
    """True if the far end closed the call, false if it just vanished."""
    at_ms: float
    detail: str = ""
    """What is known of a loss."""


Listener = Callable[[Packet | Message | Closed], None]


class Connection:
    """One call's connection to an agent. Each stack has a kind of its own."""

    error_ms = 0.0
    """How much later than on the wire it may see audio, such as behind a jitter buffer."""
    sends_keys = False
    """Whether a pressed key goes to `press`, and not as tones in the audio."""

    async def connect(self, listener: Listener) -> Codec:
        """Open the call and return the codec to send in, or raise `RigError`."""
        raise NotImplementedError

    async def send(self, payload: bytes) -> float:
        """Send one encoded frame now, and return when it left."""
        raise NotImplementedError

    async def close(self) -> None:
        """Hang up. Safe at any time, also before or during `connect`."""
        raise NotImplementedError

    async def press(self, key: str) -> None:
        raise NotImplementedError

    async def probe(self) -> None:
        """Ask whether the far end is still there. If it is not, the listener gets `Closed`."""

    async def round_trip_ms(self) -> float | None:
        """The network's round trip as last measured, if it was."""
        return None


class Tasks(set[asyncio.Task[None]]):
    """Work in the background, held until it is done."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self.discard)
        return task

    def cancel(self) -> None:
        for task in self:
            task.cancel()


def now_ms() -> float:
    return asyncio.get_running_loop().time() * 1000
