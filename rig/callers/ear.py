"""Hearing during a call, in a process of its own so that the call's loop keeps its time.

As a module, this is that process.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, Self, TypeVar, cast

from rig.errors import RigError

_P = ParamSpec("_P")
_T = TypeVar("_T")
# The call, and an agent on the same machine, come first.
NICENESS = 5


class Ear:
    """Runs a module's functions over there, one at a time. It starts at the first."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    async def ask(self, function: Callable[_P, _T], *given: _P.args, **named: _P.kwargs) -> _T:
        return await asyncio.to_thread(lambda: self.wait_for(function, *given, **named))

    def wait_for(self, function: Callable[_P, _T], *given: _P.args, **named: _P.kwargs) -> _T:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,  # Ctrl-C is for the rig.
                )
            to, back = self._process.stdin, self._process.stdout
            assert to
            assert back
            try:
                pickle.dump((function, given, named), to)
                to.flush()
                result = pickle.load(back)
            except (OSError, EOFError, pickle.UnpicklingError):
                hint = "It may have run out of memory. Try a smaller --model."
                raise RigError("the process that hears the agent live has stopped", hint) from None
        if isinstance(result, RigError):
            raise result
        return cast(_T, result)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            with contextlib.suppress(OSError), self._process:
                pass


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among them.
    if sys.platform != "win32":
        os.nice(NICENESS)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            function, given, named = pickle.load(sys.stdin.buffer)
            result: Any
            try:
                result = function(*given, **named)
            except RigError as error:
                result = RigError(error.message, error.hint)
            pickle.dump(result, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
