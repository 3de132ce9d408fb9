"""Work that leaves Python for most of its time, spread over threads."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@contextlib.contextmanager
def in_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], at_once: int
) -> Iterator[Iterator[_Result]]:
    """The results in order. On leaving, work under way is waited for, and the rest is dropped."""
    if min(at_once, len(items)) <= 1:
        yield map(work, items)  # Ctrl-C then ends it at once.
        return
    threads = ThreadPoolExecutor(at_once)
    try:
        futures = [threads.submit(copy_context().run, work, item) for item in items]
        yield (future.result() for future in futures)
    finally:
        threads.shutdown(cancel_futures=True)


def for_each(work: Callable[[_Item], object], items: Sequence[_Item], at_once: int) -> None:
    with in_threads(work, items, at_once) as results:
        list(results)


class _OneBlasThread:
    """NumPy's idle threads spin for a while after each product, and take a quarter of the CPU."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, contextlib.ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


_libraries = cache(ThreadpoolController)
one_blas_thread = _OneBlasThread()
