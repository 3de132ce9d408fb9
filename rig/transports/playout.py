"""Audio that comes faster than real time, played out as a telephone would."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from rig.audio.codecs import FRAME_MS, Codec, Packet
from rig.transports.base import Closed, Listener, now_ms

STALL_MS = 3 * FRAME_MS
# No reply is this long, and an agent in a loop would fill the memory.
MOST_AHEAD_MINUTES = 10


@dataclass(frozen=True)
class _Due:
    at_ms: float
    audio: bytes = b""
    codec: str = ""
    length_ms: float = 0
    action: Callable[[], object] | None = None


class Playout:
    """Hands on each frame when its turn comes, stamped with that time and not with a timer's."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._queue: deque[_Due] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._count, self._played_ms, self._odd_byte = 0, 0.0, b""
        self.free_ms = 0.0
        """When all that has come will have been played."""
        self._tick_ms: float | None = None
        self._stall_ms = (0.0, 0.0)

    def tick(self) -> None:
        """Call it with each frame that is sent, to show that the rig is keeping time."""
        if self._tick_ms and now_ms() - self._tick_ms > STALL_MS:
            self._stall_ms = (self._tick_ms, now_ms())
        self._tick_ms = now_ms()

    def play(self, audio: bytes, codec: Codec) -> None:
        audio, bytes_per_ms = self._odd_byte + audio, codec.sample_bytes * codec.decoder_hz / 1000
        whole = len(audio) - len(audio) % codec.sample_bytes
        audio, self._odd_byte = audio[:whole], audio[whole:]
        if self._tick_ms:
            self.tick()
        # A stream that the rig itself held up has not run dry, and must not stay late for ever.
        stalled_ms, resumed_ms = self._stall_ms
        if not (now_ms() - resumed_ms < FRAME_MS and self.free_ms > stalled_ms - FRAME_MS):
            self.free_ms = max(self.free_ms, now_ms())
        if self.free_ms + len(audio) / bytes_per_ms - now_ms() > MOST_AHEAD_MINUTES * 60_000:
            detail = f"The agent sent over {MOST_AHEAD_MINUTES} minutes of audio ahead of time."
            self._listener(Closed(hung_up=False, at_ms=now_ms(), detail=detail))
            return
        size = round(FRAME_MS * bytes_per_ms)
        for start in range(0, len(audio), size):
            frame = audio[start : start + size]
            self._queue.append(_Due(self.free_ms, frame, codec.name, len(frame) / bytes_per_ms))
            self.free_ms += self._queue[-1].length_ms
        self._advance()

    def then(self, action: Callable[[], object]) -> None:
        """Act once all that is queued has played, or has been cleared."""
        self._queue.append(_Due(self.free_ms, action=action))
        self._advance()

    def clear(self) -> None:
        """Drop what has not begun to play."""
        self._advance()
        dropped, self._queue = self._queue, deque()
        if dropped:
            self.free_ms = dropped[0].at_ms
        self._advance()
        for due in dropped:
            if due.action:
                due.action()

    def stop(self) -> None:
        self._queue.clear()
        self._advance()

    def _advance(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._queue and self._queue[0].at_ms <= now_ms() + 0.01:
            due = self._queue.popleft()
            if due.action:
                due.action()
                continue
            self._listener(Packet(due.codec, due.audio, self._count, self._played_ms, due.at_ms))
            self._count, self._played_ms = self._count + 1, self._played_ms + due.length_ms
        if self._queue:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_at(self._queue[0].at_ms / 1000, self._advance)
