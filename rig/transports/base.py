"""What a call needs of its connection. Times are milliseconds on the event loop's clock."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from rig.audio.codecs import Codec, Packet
from rig.system.errors import RigError

# A server that sleeps when it is idle takes this long to wake.
ANSWER_WITHIN_S = 60.0
OnCrash = Callable[[BaseException], None]

# Calls share a loop, and each callback inherits the context of the call that set it up.
_ON_CRASH: ContextVar[OnCrash] = ContextVar("on_crash")


@dataclass(frozen=True)
class Message:
    text: str
    at_ms: float


@dataclass(frozen=True)
class Closed:
    hung_up: bool
    """True if the far end closed the call, false if it just vanished."""
    at_ms: float
    detail: str = ""
    """What is known of a loss."""


Listener = Callable[[Packet | Message | Closed], None]


class Connection:
    """One call's connection to an agent. Each stack has a kind of its own."""

    error_ms = 0.0
    """How much later than on the wire it may see audio, such as behind a jitter buffer."""
    sends_keys = False
    """Whether a pressed key goes to `press`, and not as tones in the audio."""
    is_ringing = False
    """Until it is picked up, what comes is early media, and no part of any turn."""
    is_text = False
    """The caller types, and no audio is sent."""
    tool_results: Mapping[str, Any] = MappingProxyType({})
    """What to answer when the agent asks its client to run a tool, by the tool's name."""

    async def connect(self, listener: Listener) -> Codec:
        """Open the call and return the codec to send in, or raise `RigError`."""
        raise NotImplementedError

    async def send(self, payload: bytes) -> float:
        """Send one encoded frame now, and return when it left."""
        raise NotImplementedError

    async def close(self) -> None:
        """Hang up. Safe at any time, also before or during `connect`."""
        raise NotImplementedError

    async def send_text(self, text: str) -> None:
        """For a stack that `takes_text`."""
        raise NotImplementedError

    def hold_key(self, key: str) -> None:
        """The key goes down. Most stacks send nothing until it is let go."""

    async def press(self, key: str) -> None:
        """The key is let go."""
        raise NotImplementedError

    def new_codec(self) -> Codec | None:
        """The codec to send in now, on a stack where that can change."""
        return None

    async def probe(self) -> None:
        """Ask whether the far end is still there. If it is not, the listener gets `Closed`."""

    async def round_trip_ms(self) -> float | None:
        """The network's round trip as last measured, if it was."""
        return None


class Waiting(Connection):
    """One that the agent dials. It is connected only once it has been called."""

    patience_s: float

    async def listen(self) -> None:
        raise NotImplementedError

    @property
    def is_called(self) -> bool:
        raise NotImplementedError

    def nobody_called(self) -> RigError:
        raise NotImplementedError

    async def called(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """`meanwhile` may raise, to end the wait."""
        until_ms = now_ms() + self.patience_s * 1000
        while not self.is_called:
            meanwhile()
            if now_ms() > until_ms:
                raise self.nobody_called()
            await asyncio.sleep(0.02)


class Tasks(set[asyncio.Task[Any]]):
    """Work in the background, held until it is done. An error in it is a crash of its call."""

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self._finish)
        return task

    def _finish(self, task: asyncio.Task[Any]) -> None:
        self.discard(task)
        if not task.cancelled():
            task.result()

    def cancel(self) -> None:
        for task in self:
            task.cancel()


def reported(fields: Mapping[str, Any], at_ms: float | None = None) -> Message:
    """Metadata that the stack's own signalling gave."""
    return Message(json.dumps(dict(fields), default=str), at_ms or now_ms())


def stubbed(call_id: object, result: object) -> Message:
    """That the rig has answered this call of a tool."""
    return reported({"tools": [{"id": call_id, "result": result}]})


def now_ms() -> float:
    return asyncio.get_running_loop().time() * 1000


@contextlib.asynccontextmanager
async def at_most(seconds: float) -> AsyncIterator[None]:
    """What is still being waited for by then is given up, with no error."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            yield


def watch_for_crashes(on_crash: OnCrash) -> None:
    """In all that the current task starts from now on, whose errors asyncio would only log.

    The call would go on deaf, or seem to be hung up, and the agent would get the blame.
    """
    _ON_CRASH.set(on_crash)
    asyncio.get_running_loop().set_exception_handler(_handle)


def report_crash(error: BaseException) -> None:
    asyncio.get_running_loop().call_exception_handler({"message": "crash", "exception": error})


def _handle(loop: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
    # Before Python 3.12, the handler is not run in the context of the callback that failed.
    context = getattr(details.get("handle"), "_context", None)
    on_crash = context.get(_ON_CRASH) if context else _ON_CRASH.get(None)
    # A forgotten task is reported when it is collected, in whichever call is running then.
    if on_crash and "exception" in details and "future" not in details:
        on_crash(details["exception"])
    else:
        loop.default_exception_handler(details)
