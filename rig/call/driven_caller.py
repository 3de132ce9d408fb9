"""A caller whose turns come one by one from another thread, such as a test's."""

import asyncio
import queue
import threading

from rig.call.cue import Caller, Cue


class DrivenCaller(Caller):
    def __init__(self, first: Cue) -> None:
        self._next: Cue | None = first
        self._given: queue.SimpleQueue[Cue | None] = queue.SimpleQueue()
        self.is_waiting = threading.Event()

    def give(self, cue: Cue | None) -> None:
        """None ends the call."""
        self.is_waiting.clear()
        self._given.put(cue)

    def next_cue(self) -> Cue | None:
        return self._next

    async def get_ready(self) -> None:
        self.is_waiting.set()
        while self._given.empty():
            await asyncio.sleep(0.02)
        self._next = self._given.get()
