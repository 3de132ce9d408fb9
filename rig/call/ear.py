"""Hearing during a call, in a process of its own so that the call's loop keeps its time."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from rig.system.process import Process, StoppedError

_P = ParamSpec("_P")
_T = TypeVar("_T")
# The call, and an agent on the same machine, come first.
NICENESS = 5


class Ear(Process):
    def __init__(self, *, keeps_time: bool = True) -> None:
        """A call by text has no time to keep, so there it works in this process."""
        self._keeps_time = keeps_time
        hint = "It may have run out of memory. Try a smaller --model."
        error = StoppedError("the process that hears the agent live has stopped", hint)
        super().__init__(error, NICENESS)
        self._done: set[str] = set()

    async def ask(self, function: Callable[_P, _T], *given: _P.args, **named: _P.kwargs) -> _T:
        if not self._keeps_time:
            return await asyncio.to_thread(function, *given, **named)
        return await asyncio.to_thread(lambda: self.wait_for(function, *given, **named))

    def once(self, function: Callable[_P, object], *given: _P.args, **named: _P.kwargs) -> None:
        key = repr((function, given, named))
        if key not in self._done:
            self.wait_for(function, *given, **named)
            self._done.add(key)
