"""What every transport offers. Times are milliseconds on the event loop's clock."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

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


Listener = Callable[[Packet | Message | Closed], None]


class Transport(Protocol):
    """One call's connection to an agent."""

    async def connect(self, listener: Listener) -> Codec:
        """Open the call and return the codec to send in, or raise `RigError`."""

    async def send(self, payload: bytes) -> float:
        """Send one encoded frame now, and return when it left."""

    async def probe(self) -> None:
        """Ask whether the far end is still there. If it is not, the listener gets `Closed`."""

    async def round_trip_ms(self) -> float | None:
        """The network's round trip as last measured, if it was."""

    async def close(self) -> None:
        """Hang up. Safe at any time, also before or during `connect`."""


def now_ms() -> float:
    return asyncio.get_running_loop().time() * 1000
