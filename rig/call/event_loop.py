"""Running calls on an event loop that does nothing else."""

import asyncio
import contextlib
import gc
import threading
import time
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future, wait
from typing import Any


def run_live(work: Coroutine[Any, Any, object], stop: threading.Event | None = None) -> bool:
    """Run `work` to its end. Ctrl-C or `stop` cancels it, lets it close its calls, and gives False.

    The loop has a thread of its own, so the rig also works inside a program that has a loop.
    """
    started: Future[asyncio.Task[Any] | None] = Future()
    finished: Future[None] = Future()

    async def announced() -> None:
        started.set_result(asyncio.current_task())
        await work

    def serve() -> None:
        try:
            with contextlib.suppress(asyncio.CancelledError), asyncio.Runner() as runner:
                # Before Python 3.13, the loop's own clock ticks only every 15.6 ms on Windows.
                runner.get_loop().time = time.perf_counter  # type: ignore[method-assign]
                runner.run(announced())
            finished.set_result(None)
        except BaseException as error:
            finished.set_exception(error)

    # A full collection over all that is loaded would stall the call for tens of milliseconds.
    gc.freeze()
    try:
        threading.Thread(target=serve, daemon=True).start()
        while stop and not wait([finished], 0.2).done:
            if stop.is_set():
                raise KeyboardInterrupt
        finished.result()
    except KeyboardInterrupt:
        task = started.result()
        if task and not finished.done():
            task.get_loop().call_soon_threadsafe(task.cancel)
        finished.result()
        return False
    finally:
        gc.unfreeze()
    return True


async def together(calls: Sequence[Coroutine[Any, Any, None]]) -> None:
    async with asyncio.TaskGroup() as group:
        for call in calls:
            group.create_task(call)
            await asyncio.sleep(0.08)  # To connect takes some work, which would hold up the others.
