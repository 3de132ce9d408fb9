"""Executors on this machine, and the sharing out of calls among workers anywhere."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from rig.call.ear import Ear
from rig.runner.executors.batch import Batch, Placed
from rig.runner.observers import idle_process
from rig.system.errors import RigError
from rig.system.files import DiskError
from rig.system.process import ASKED_TO_STOP, CORES, Process, StoppedError


class Executor(Protocol):
    def place(self, batch: Batch, calls: Path) -> Placed:
        """Place all its calls at once, and return when their evidence lies under `calls`."""

    def close(self) -> None: ...


class Worker(Protocol):
    """The first three raise `StoppedError` if the worker is lost."""

    def prepare(self, batch: Batch) -> None: ...

    def place(self, calls: Path) -> None: ...

    def hand_in(self, calls: Path) -> Placed:
        """No call is live any more, on any worker. Afterwards the evidence lies under `calls`."""

    def hang_up(self) -> None:
        """Safe from another thread, and at any time."""


class InProcess:
    def __init__(self, *, is_text: bool = False) -> None:
        self._ear, self._idle = Ear(keeps_time=not is_text), idle_process()

    def place(self, batch: Batch, calls: Path) -> Placed:
        batch.warm_up(self._ear)
        dialler = replace(batch.dialler, idle=self._idle)
        return replace(batch, dialler=dialler).place(calls, self._ear)

    def close(self) -> None:
        self._ear.close()
        self._idle.close()


def share_out(batch: Batch, workers: Sequence[Worker], calls: Path) -> Placed:
    """No call starts until every worker is ready, since loading a model would disturb it."""
    shares = batch.split(min(len(workers), len(batch.scripts)))
    all_ready, all_ended = (threading.Barrier(len(shares)) for _ in range(2))
    stop = threading.Event()

    def work(worker: Worker, share: Batch) -> Placed:
        try:
            with _then_wait(all_ended):
                with _then_wait(all_ready):
                    worker.prepare(share)
                if stop.is_set():
                    return Placed()
                worker.place(calls)
            return worker.hand_in(calls)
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
        placed.scored |= future.result().scored
    return placed


@contextlib.contextmanager
def _then_wait(others: threading.Barrier) -> Iterator[None]:
    try:
        yield
    finally:
        others.wait()


class Pool:
    def __init__(self) -> None:
        self._workers = [LocalWorker() for _ in range(CORES)]

    def place(self, batch: Batch, calls: Path) -> Placed:
        return share_out(batch, self._workers, calls)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class LocalWorker(Process):
    def __init__(self) -> None:
        hint = "It may have run out of memory. Lower --parallel, or allow --retries."
        super().__init__(StoppedError("the process that placed the call has stopped", hint))

    def prepare(self, batch: Batch) -> None:
        self._batch = batch
        self.wait_for(_warm_up, batch)

    def place(self, calls: Path) -> None:
        self._placed = self.wait_for(_place, self._batch, calls)

    def hand_in(self, calls: Path) -> Placed:
        return self._placed

    def hang_up(self) -> None:
        self.ask_to_stop()


# The rest runs in a worker's process.


@cache
def _ear() -> Ear:
    return Ear()


def _warm_up(batch: Batch) -> None:
    batch.warm_up(_ear())


def _place(batch: Batch, calls: Path) -> Placed:
    return batch.place(calls, _ear(), ASKED_TO_STOP)
