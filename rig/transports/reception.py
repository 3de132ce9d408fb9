"""Incoming RTP: when it came, and its audio, numbered so that a hole in the numbers is a loss."""

import contextlib
import struct
import sys
import time
from bisect import bisect
from collections.abc import Mapping
from typing import Any

from aiortc.rtp import RtpPacket

from rig.audio.codecs import Packet
from rig.audio.placement import NEW_SOURCE

# By payload type: the codec's name, and the rate of its timestamps.
Formats = Mapping[int, tuple[str, int]]


if sys.platform == "linux":
    import fcntl

# Asks Linux when the datagram just read reached the socket.
_SIOCGSTAMPNS = 0x8907
_TIMESPEC = struct.Struct("ll")


def arrival_ms(socket: Any) -> float:
    """Of the one just read. The first request turns the kernel's stamping on."""
    if sys.platform == "linux" and socket is not None:
        with contextlib.suppress(OSError):
            stamp = fcntl.ioctl(socket.fileno(), _SIOCGSTAMPNS, bytes(_TIMESPEC.size))
            seconds, nanoseconds = _TIMESPEC.unpack(stamp)
            # The stamp is on the wall clock. Read both clocks with no pause in between.
            for _ in range(3):
                before, wall_ns, after = time.perf_counter(), time.time_ns(), time.perf_counter()
                age_ms: float = (wall_ns - seconds * 10**9 - nanoseconds) / 1e6
                if after - before < 1e-4 and age_ms >= 0:
                    return before * 1000 - age_ms
    return time.perf_counter() * 1000


class Counter:
    """Unwraps an RTP field that starts anywhere and wraps around."""

    def __init__(self, bits: int, first: int, start: int = 0) -> None:
        self._size, self._last, self.value = 1 << bits, first, start

    def unwrap(self, field: int) -> int:
        half = self._size // 2
        self.value += (field - self._last + half) % self._size - half
        self._last = field
        return self.value


class Reception:
    def __init__(self) -> None:
        self._source: tuple[int, Counter, Counter] | None = None
        self._highest = -1
        self._not_audio: list[int] = []
        """The numbers that keys, comfort noise and padding took."""

    def audio(self, rtp: RtpPacket, formats: Formats, at_ms: float) -> Packet | None:
        if self._source is None or self._source[0] != rtp.ssrc:
            # A new source counts from anywhere. Keep it behind the old one, stragglers too.
            start = self._source[1].value + NEW_SOURCE if self._source else 0
            counters = Counter(16, rtp.sequence_number, start), Counter(32, rtp.timestamp)
            self._source = (rtp.ssrc, *counters)
        _, sequences, timestamps = self._source
        sequence = sequences.unwrap(rtp.sequence_number)
        is_latest, self._highest = sequence > self._highest, max(sequence, self._highest)
        if not (rtp.payload and rtp.payload_type in formats):
            self._not_audio += [sequence] * is_latest
            return None
        codec, clock_hz = formats[rtp.payload_type]
        media_ms = timestamps.unwrap(rtp.timestamp) * 1000 / clock_hz
        own = sequence - bisect(self._not_audio, sequence)
        return Packet(codec, rtp.payload, own, media_ms, at_ms)
