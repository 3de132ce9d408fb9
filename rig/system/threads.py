"""Work that leaves Python for most of its time, spread over threads."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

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
