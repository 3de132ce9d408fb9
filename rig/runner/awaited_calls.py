"""A call that the agent places. Its `before_call` starts only once the rig is listening."""

import asyncio
import contextlib
from collections.abc import Sequence

from rig.call.cue import Observer
from rig.call.script import Script
from rig.results.run import Settings
from rig.runner.before_call import started
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.base import Waiting

# A program that dials stays for the whole call, and then has this long to clear up.
GRACE_S = 2.0


class AwaitedCall:
    def __init__(self, script: Script, call_id: str, seed: int) -> None:
        self._script, self._id, self._seed = script, call_id, seed
        self.running = contextlib.ExitStack()

    async def comes(self, connection: Waiting, observers: Sequence[Observer]) -> None:
        await connection.listen()
        progress.status("Waiting for the agent's call")
        persona, values = self._script.persona, self._script.data.values
        program = self.running.enter_context(
            started(persona, self._id, self._seed, values, GRACE_S)
        )
        await (connection.called(program.check) if program else connection.called())
        for observer in observers:
            await asyncio.to_thread(observer.start_over)


def check_one_at_a_time(settings: Settings) -> None:
    if settings.parallel > 1 or settings.cluster:
        raise RigError(
            "a rig that waits to be called takes one call at a time",
            "Leave --parallel, --ramp and --cluster out.",
        )
