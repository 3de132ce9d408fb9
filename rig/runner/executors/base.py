"""The interface of an executor, and the sharing out of calls that those with workers have."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Protocol

from rig.call.ear import Ear
from rig.runner.executors.batch import Batch, Placed
from rig.system.disk import DiskError
from rig.system.errors import RigError
from rig.system.process import StoppedError


class Executor(Protocol):
    def place(self, batch: Batch, calls: Path) -> Placed:
        """Place all its calls at once, and return when their evidence lies under `calls`."""

    def close(self) -> None: ...


class Worker(Protocol):
    """The first two raise `StoppedError` if the worker is lost."""

    def prepare(self, batch: Batch) -> None: ...

    def place(self, calls: Path) -> Placed: ...

    def hang_up(self) -> None:
        """Safe from another thread, and at any time."""


class InProcess:
    def __init__(self) -> None:
        self._ear = Ear()

    def place(self, batch: Batch, calls: Path) -> Placed:
        batch.warm_up(self._ear)
        return batch.place(calls, self._ear)

    def close(self) -> None:
        self._ear.close()


def share_out(batch: Batch, workers: Sequence[Worker], calls: Path) -> Placed:
    """No call starts until every worker is ready, since loading a model would disturb it."""
    shares = batch.split(min(len(workers), len(batch.scripts)))
    all_ready, stop = threading.Barrier(len(shares)), threading.Event()

    def work(worker: Worker, share: Batch) -> Placed:
        try:
            try:
                worker.prepare(share)
            finally:
                all_ready.wait()
            return Placed() if stop.is_set() else worker.place(calls)
        except StoppedError as error:
            return Placed(lost=dict.fromkeys(share.scripts, str(error)))
        except DiskError:
            raise
        except RigError as error:
            return Placed(failed=dict.fromkeys(share.scripts, str(error)))

    with ThreadPoolExecutor(len(shares)) as threads:
        futures = [threads.submit(work, *pair) for pair in zip(workers, shares, strict=False)]
        try:
            wait(futures)
        except KeyboardInterrupt:
            stop.set()
            for worker in workers[: len(shares)]:
                worker.hang_up()
    placed = Placed(is_interrupted=stop.is_set())
    for future in futures:
        placed.failed |= future.result().failed
        placed.lost |= future.result().lost
    return placed
