"""One trial connection to an agent, step by step, to show where it fails."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator

from rig.audio.codecs import Packet
from rig.audio.noise import comfort_noise
from rig.call.loop import CLOSE_WITHIN_S
from rig.options import Options
from rig.runner.agents import agent_of, reach_agent
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.base import Closed, Connection, Message, Waiting
from rig.transports.choice import new_connection
from rig.transports.pacer import Pacer

AUDIO_WITHIN_S = 4.0
Say = Callable[[str, str], None]


class _Steps(logging.Handler):
    def __init__(self, say: Say) -> None:
        super().__init__()
        self.say, self.doing = say, ""

    def emit(self, record: logging.LogRecord) -> None:
        self.say("ok", record.getMessage())

    @contextlib.contextmanager
    def of(self, doing: str, done: str = "") -> Iterator[None]:
        self.doing = doing
        yield
        if done:
            self.say("ok", done)


def examine_agent(read_options: Callable[[], Options], say: Say) -> bool:
    """`say` is given the state and the text of each step."""
    steps = _Steps(say)
    progress.STEPS.addHandler(steps)
    try:
        with contextlib.ExitStack() as stack:
            with steps.of("Reading the address and its keys", "The address can be called"):
                agent = agent_of(read_options())
            with steps.of("Reaching its host and port"):
                address = stack.enter_context(reach_agent(agent.address, agent.access))
            asyncio.run(_try(new_connection(address), steps))
    except RigError as error:
        say("FAILED", f"{steps.doing}: {error}")
        return False
    finally:
        progress.STEPS.removeHandler(steps)
    return True


async def _try(connection: Connection, steps: _Steps) -> None:
    events: list[Packet | Message | Closed] = []
    try:
        if isinstance(connection, Waiting):
            with steps.of("Listening", f"Listening for {connection.patience_s:g} s"):
                await connection.listen()
            with steps.of("Waiting for the agent's call"):
                await connection.called()
        with steps.of("Setting up the call"):
            codec = await connection.connect(events.append)
        steps.say("ok", f"Connected, with {codec.name}")
        with steps.of("Keeping the line open"):
            with contextlib.suppress(TimeoutError):
                sending = Pacer(codec, comfort_noise()).run(connection.send)
                await asyncio.wait_for(sending, AUDIO_WITHIN_S)
            await connection.probe()
            for closed in (event for event in events if isinstance(event, Closed)):
                message = "the agent hung up at once" if closed.hung_up else "the line was lost"
                raise RigError(message, closed.detail or "Look at the agent's log.")
        if any(isinstance(event, Packet) for event in events):
            steps.say("ok", "Audio comes from the agent")
        else:
            hint = "That is normal for some agents that wait to be spoken to."
            steps.say("unknown", f"No audio came in {AUDIO_WITHIN_S:g} s. {hint}")
    finally:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(connection.close(), CLOSE_WITHIN_S)
