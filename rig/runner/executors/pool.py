"""Calls spread over processes on this machine, one for each core."""

from functools import cache
from pathlib import Path

from rig.call.ear import Ear
from rig.runner.executors.base import share_out
from rig.runner.executors.batch import Batch, Placed
from rig.system.process import ASKED_TO_STOP, CORES, Process, StoppedError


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
