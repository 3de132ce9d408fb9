"""Arrays as long as a call, which lie in a temporary file and take next to no memory.

A short one is an ordinary array. Work on a long one must go block by block to keep the gain.
"""

import mmap
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rig.system.files import DiskError

_Value = TypeVar("_Value", bound=np.generic)

# In rows: a minute of audio, more or less.
BLOCK = 2**20
MOST_BYTES_IN_MEMORY = 16 * 2**20
LET_GO_EVERY_S = 0.05

_MAPS: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_MAPS_LOCK = threading.Lock()


def blocks(array: NDArray[_Value], size: int = BLOCK) -> Iterator[NDArray[_Value]]:
    """At least one, which may be empty."""
    return (array[at : at + size] for at in range(0, max(1, len(array)), size))


def taped(parts: Iterable[NDArray[_Value]]) -> NDArray[_Value]:
    """As `np.concatenate`."""
    held, size, rest = list[NDArray[_Value]](), 0, iter(parts)
    for part in rest:
        held.append(part)
        size += part.nbytes
        if size > MOST_BYTES_IN_MEMORY:
            flat = np.frombuffer(_mapped(chain(held, rest)), part.dtype)
            return flat.reshape(-1, *part.shape[1:])
    return np.concatenate(held)


def blank(length: int, *width: int) -> NDArray[np.float32]:
    starts = range(0, max(1, length), BLOCK)
    return taped(np.zeros((min(BLOCK, length - at), *width), np.float32) for at in starts)


def padded(array: NDArray[_Value], before: int, after: int) -> NDArray[_Value]:
    zeros = np.zeros(before, array.dtype), np.zeros(after, array.dtype)
    return taped([zeros[0], *blocks(array), *blocks(zeros[1])])


def _mapped(parts: Iterable[NDArray[Any]]) -> mmap.mmap:
    try:
        with tempfile.TemporaryFile() as file:
            for part in parts:
                file.write(np.ascontiguousarray(part).data)
            file.flush()
            pages = mmap.mmap(file.fileno(), 0)
    except OSError as error:
        raise DiskError.of(Path(tempfile.gettempdir()), error) from error
    with _MAPS_LOCK:
        _MAPS.add(pages)
        _keep_letting_go()
    return pages


@cache
def _keep_letting_go() -> None:
    """A page that was read counts as the process's memory until it is handed back to the file."""

    def let_go() -> None:
        with _MAPS_LOCK:
            for pages in _MAPS:
                pages.madvise(mmap.MADV_DONTNEED)

    def for_ever() -> None:
        while True:
            time.sleep(LET_GO_EVERY_S)
            let_go()

    if hasattr(mmap, "MADV_DONTNEED"):  # Windows trims a process by itself.
        threading.Thread(target=for_ever, daemon=True).start()
