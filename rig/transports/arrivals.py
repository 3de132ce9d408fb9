"""When a datagram reached this machine. On Linux that is the kernel's own time for it."""

import contextlib
import struct
import sys
import time
from typing import Any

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
