"""A process of the rig's own, which runs a module's functions one at a time.

Unlike one of `multiprocessing`, it never imports the user's script, and cannot outlive the rig.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, cast

from rig.system.errors import RigError
from rig.system.files import DiskError

_P = ParamSpec("_P")
_T = TypeVar("_T")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# That one model runs on.
THREADS = min(8, CORES)
# The niceness of a process that is to run only on a core with nothing else to do.
IDLE = 19
# Within the process: set once the rig has asked it to stop what it is doing.
ASKED_TO_STOP = threading.Event()


class StoppedError(RigError):
    """A process ended, or a machine went away, before it had done its work."""


class Process:
    """It starts at the first function, and again at the next one if it has died."""

    def __init__(
        self, if_stopped: StoppedError, niceness: int = 0, *, is_quiet: bool = False
    ) -> None:
        self._errors_to = subprocess.DEVNULL if is_quiet else None
        self._if_stopped, self._niceness = if_stopped, niceness
        self._process: subprocess.Popen[bytes] | None = None
        self._busy, self._writing = threading.Lock(), threading.Lock()

    def start(self) -> None:
        self._running()

    def wait_for(self, function: Callable[_P, _T], *given: _P.args, **named: _P.kwargs) -> _T:
        with self._busy:
            answers = self._running().stdout
            assert answers
            try:
                self._send((function, given, named))
                result = pickle.load(answers)
            except (OSError, ValueError, EOFError, pickle.UnpicklingError):
                self.close()
                raise StoppedError(*self._if_stopped.args) from None
        if isinstance(result, RigError):
            raise result
        return cast(_T, result)

    @contextlib.contextmanager
    def within(self, limit_s: float) -> Iterator[None]:
        """End the process if the block takes longer, or is left while it may still be at work."""
        watchdog = threading.Timer(limit_s, self._running().kill)
        watchdog.start()
        try:
            yield
        except BaseException:
            self.close()
            raise
        finally:
            watchdog.cancel()

    def ask_to_stop(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._send(None)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with contextlib.suppress(OSError), self._process:
                pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self.close()
            start = f"from {__name__} import serve; serve({self._niceness})"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors_to,
                start_new_session=True,  # Ctrl-C is for the rig.
            )
        return self._process

    def _send(self, request: object) -> None:
        with self._writing:
            if self._process and self._process.stdin:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()


def serve(niceness: int) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among them.
    if sys.platform != "win32":
        os.nice(niceness)
    if sys.platform == "linux" and niceness == IDLE:
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        with contextlib.suppress(OSError):  # Linux may share the cores by session first.
            Path("/proc/self/autogroup").write_text(str(IDLE))
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    try:
        while True:
            function, given, named = requests.get()
            try:
                result = function(*given, **named)
            except RigError as error:
                kind = DiskError if isinstance(error, DiskError) else RigError
                result = kind(error.message, error.hint)
            pickle.dump(result, answers)
            answers.flush()
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)


def _read(requests: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the rig ends, and a call must not go on without it."""
    try:
        while True:
            request = pickle.load(sys.stdin.buffer)
            if request:
                requests.put(request)
            else:
                ASKED_TO_STOP.set()
    except (EOFError, pickle.UnpicklingError):
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)
