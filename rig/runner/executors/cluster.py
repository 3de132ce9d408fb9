"""Calls spread over the workers of a Dask cluster, which share no disk with this machine."""

import contextlib
import pickle
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, Event, KilledWorker, Security

from rig.audio.samples import LONGEST_CALL_S
from rig.results import Call, Settings
from rig.runner.executors.batch import Batch, Placed
from rig.runner.executors.workers import LocalWorker, share_out
from rig.scoring.scorer import score_call
from rig.system.errors import RigError, reason_of
from rig.system.files import DiskError, write_whole
from rig.system.process import StoppedError

CONNECT_WITHIN_S = 10
# Long enough for a worker that died to be started again.
WORKER_WITHIN_S = 30
# How long a worker waits for the others, which may have a model to download, or a longer call.
WAIT_FOR_OTHERS_S = LONGEST_CALL_S
LOOK_EVERY_S = 0.5

_SIGNALS = ("begun", "ready", "go", "ended", "score", "stop")
_Result = tuple[Placed, dict[str, bytes]]


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._checked: set[str] = set()
        if address.startswith("tls:") and not Security().get_tls_config_for_role("client")["cert"]:
            hint = "Set distributed.comm.tls in Dask's configuration, for the client too."
            raise RigError(f"Dask has no certificate with which to reach {address}", hint)
        try:
            self._client: Any = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            hint = "Start one with `dask scheduler`, and give its address as tcp://HOST:8786."
            raise RigError(f"no Dask scheduler at {address}: {error}", hint) from None

    def place(self, batch: Batch, calls: Path) -> Placed:
        threads = self._threads()
        slots = sorted((at, address) for address, count in threads.items() for at in range(count))
        workers = [_RemoteWorker(self._client, address) for _, address in slots]
        try:
            return share_out(batch, workers, calls)
        finally:
            for worker in workers:
                worker.forget()

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> dict[str, int]:
        """Of each worker. Another version of the rig might record a call in another way."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WITHIN_S)
            threads: dict[str, int] = self._client.nthreads()
            new = list(threads.keys() - self._checked)
            found = self._client.run(version, "voicerig", workers=new, on_error="return")
        except Exception as error:  # Dask has many ways to say that its scheduler is gone.
            hint = f"Start one with `dask worker {self._address}`."
            raise RigError(f"no worker answers at {self._address}: {error}", hint) from None
        ours = version("voicerig")
        for address, theirs in found.items():
            if theirs != ours and not isinstance(theirs, OSError):
                message = f"the worker at {address} does not have voicerig {ours}"
                raise RigError(message, "Install the same version on every worker.")
        self._checked |= threads.keys()
        return threads


class _RemoteWorker:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._name = f"rig-{uuid.uuid4().hex}"
        self._signals = _signals(self._name, client)
        self._future: Any = None

    def prepare(self, batch: Batch) -> None:
        with self._watching(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # It is the caller's speech.
            job = _Job(self._name, batch)
            self._future = self._client.submit(job, key=self._name, workers=[self._address])
            self._await_signal("ready")

    def place(self, calls: Path) -> None:
        with self._watching():
            self._signals["go"].set()
            self._await_signal("ended")

    def hand_in(self, calls: Path) -> Placed:
        with self._watching():
            self._signals["score"].set()
            self._await(self._is_done)
            result: _Result | RigError = self._future.result(WORKER_WITHIN_S)
        if isinstance(result, RigError):
            kind = StoppedError if isinstance(result, StoppedError | DiskError) else RigError
            raise kind(f"on the worker at {self._address}: {result.message}", result.hint)
        placed, files = result
        for name, data in files.items():
            (calls / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(calls / name, data)
        return placed

    def hang_up(self) -> None:
        with contextlib.suppress(StoppedError), self._watching():
            self._signals["stop"].set()

    def forget(self) -> None:
        with contextlib.suppress(StoppedError), self._watching():
            if self._future is not None:
                if not (is_done := self._future.done()):
                    self._signals["stop"].set()
                self._future.cancel()
                for signal in self._signals.values() if is_done else ():
                    signal.clear()

    def _is_done(self) -> bool:
        with contextlib.suppress(TimeoutError):
            self._future.exception(LOOK_EVERY_S)
        return bool(self._future.done())

    def _await_signal(self, name: str) -> None:
        self._await(lambda: bool(self._signals[name].wait(LOOK_EVERY_S) or self._future.done()))

    def _await(self, has_happened: Callable[[], bool]) -> None:
        """A task that is tied to a worker would wait for ever for it to come back."""
        while not has_happened():
            if self._address not in self._client.nthreads():
                raise ConnectionError

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CancelledError, KilledWorker, RuntimeError, AttributeError):
            hint = "The agent may have acted on the call. --retries N allows more attempts."
            raise StoppedError(f"the worker at {self._address} was lost", hint) from None


class _Job:
    """Runs on a worker, in a process of its own so that Dask cannot hold up a call.

    It is no function with arguments, since Dask logs those, and they hold the agent's secrets.
    """

    def __init__(self, name: str, batch: Batch) -> None:
        self._name, self._batch = name, pickle.dumps(batch)
        self._scores = _can_score(batch.dialler.settings)

    def __call__(self) -> _Result | RigError:
        signals = _signals(self._name)
        # Dask runs a task again if its worker comes back, but a call has side effects.
        if signals["begun"].is_set():
            return StoppedError("it was restarted during the call", "--retries N allows another.")
        signals["begun"].set()
        try:
            with LocalWorker() as worker, tempfile.TemporaryDirectory() as scratch:
                batch, calls = pickle.loads(self._batch), Path(scratch)
                worker.prepare(batch)
                signals["ready"].set()
                if not _is_told(signals, "go"):
                    raise StoppedError("it was never told to start")
                with ThreadPoolExecutor(1) as thread:
                    placing = thread.submit(worker.place, calls)
                    while not wait([placing], LOOK_EVERY_S).done:
                        if signals["stop"].is_set():
                            worker.hang_up()
                placing.result()
                placed = worker.hand_in(calls)
                signals["ended"].set()
                is_to_score = self._scores and _is_told(signals, "score")
                for id in batch.scripts if is_to_score else ():
                    if not signals["stop"].is_set():
                        placed.scored |= _scored(worker, calls / id, batch.dialler.settings)
                files = [path.relative_to(calls) for path in calls.rglob("*") if path.is_file()]
                return placed, {file.as_posix(): (calls / file).read_bytes() for file in files}
        except RigError as error:
            return error
        except Exception as error:
            return RigError(reason_of(error))


def _is_told(signals: dict[str, Any], name: str) -> bool:
    for _ in range(round(WAIT_FOR_OTHERS_S / LOOK_EVERY_S)):
        if signals[name].wait(LOOK_EVERY_S):
            return True
        if signals["stop"].is_set():
            break
    return False


def _scored(worker: LocalWorker, folder: Path, settings: Settings) -> dict[str, Call]:
    """Nothing if it cannot be scored here, as for want of a model. The rig then tries itself."""
    with contextlib.suppress(RigError):
        return {folder.name: worker.wait_for(score_call, folder, settings)}
    return {}


def _can_score(settings: Settings) -> bool:
    """Whether a worker would come to the same verdicts, with none of this machine's files."""
    is_model_here = settings.model and Path(settings.model).is_dir()
    return not (settings.llm or settings.judge or is_model_here)


def _signals(name: str, client: Any = None) -> dict[str, Any]:
    return {signal: Event(f"{name}-{signal}", client) for signal in _SIGNALS}
