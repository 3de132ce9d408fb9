"""One call, in real time: connect, take its turns, and write down all that happens."""

import asyncio
import contextlib
import gc
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from rig.audio.codecs import Codec, Packet
from rig.audio.samples import LONGEST_CALL_S, Samples
from rig.call.agent_audio import Incoming
from rig.call.cue import Caller, Observer
from rig.call.patience import Hearing, Patience
from rig.call.text_turns import TextTurns
from rig.call.turn_taking import TurnTaker
from rig.recording.evidence import Connected, Ended, RoundTrip, Said, Side, TurnEnded
from rig.recording.journal import Journal
from rig.results import TEXT, Cause
from rig.system import progress
from rig.system.errors import RigError, reason_of
from rig.transports.base import Closed, Connection, Message, now_ms, watch_for_crashes
from rig.transports.pacer import Pacer

# What an agent may send: all far above real use, and well below what would harm the rig.
LONGEST_MESSAGE = 1_000_000
# Each within one window.
WINDOW_S = 10
MOST = {"packets": 10_000, "messages": 10_000, "characters of messages": 20_000_000}
# Closing a connection whose far end is gone must not hold up the run.
CLOSE_WITHIN_S = 2


class Limits:
    def __init__(self) -> None:
        self._since_ms = 0.0
        self._counts = dict.fromkeys(MOST, 0)
        self.breach: str | None = None

    def count(self, event: Packet | Message) -> None:
        if event.at_ms - self._since_ms > WINDOW_S * 1000:
            self._since_ms, self._counts = event.at_ms, dict.fromkeys(MOST, 0)
        if isinstance(event, Packet):
            self._counts["packets"] += 1
        else:
            self._counts["messages"] += 1
            self._counts["characters of messages"] += len(event.text)
            if len(event.text) > LONGEST_MESSAGE:
                self.breach = f"a message of over {LONGEST_MESSAGE:,} characters"
        for kind, most in MOST.items():
            if self._counts[kind] > most:
                self.breach = f"over {most:,} {kind} in {WINDOW_S} s"


async def place_call(
    connection: Connection,
    caller: Caller,
    hearing: Hearing,
    background: Samples,
    journal: Journal,
    observers: Sequence[Observer] = (),
    first: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Place the call. However it ends, even by cancellation, the journal says how."""
    call = _Call(connection, hearing, journal, observers)
    watch_for_crashes(call.crash)
    try:
        if first:
            await first()
        await call.run(caller, background)
    except Exception as error:  # Other calls may share the loop.
        call.crash(error)
    except asyncio.CancelledError:
        call.end("interrupted")
        raise
    finally:
        with contextlib.suppress(Exception):
            async with asyncio.timeout(CLOSE_WITHIN_S):
                round_trip_ms = await connection.round_trip_ms()
                if round_trip_ms is not None:
                    journal.event(RoundTrip(ms=round(round_trip_ms, 1)))
                await connection.close()


class _Call:
    def __init__(
        self,
        connection: Connection,
        hearing: Hearing,
        journal: Journal,
        observers: Sequence[Observer],
    ) -> None:
        self._connection, self._hearing = connection, hearing
        self._journal, self._observers = journal, observers
        self._agent = Incoming()
        self._patience = Patience(self._agent, hearing)
        self._limits = Limits()
        self._zero_ms: float | None = None
        self._turns: TurnTaker | TextTurns | None = None
        self._ended = asyncio.Event()

    async def run(self, caller: Caller, background: Samples) -> None:
        dialled_ms, rings = now_ms(), self._connection.is_ringing
        if self._connection.is_text:  # Its greeting may come before the connection is made.
            parts = self._connection, self._hearing, self._journal, self._since_zero
            self._turns = TextTurns(caller, *parts)
        codec = await self._connection.connect(self._on_event)
        answered_ms = self._since_zero(now_ms())
        connected = Connected(
            codec=TEXT if self._connection.is_text else codec.name,
            connect_ms=round(now_ms() - dialled_ms - (0 if rings else answered_ms), 1),
            error_ms=self._connection.error_ms,
            answered_ms=answered_ms if rings else 0,
        )
        self._journal.event(connected)
        if self._ended.is_set():
            return
        async with asyncio.TaskGroup() as group:
            work = [] if self._turns else [self._stream(caller, codec, background)]
            tasks = [group.create_task(own) for own in (*work, self._converse(caller))]
            try:
                await asyncio.wait_for(self._ended.wait(), LONGEST_CALL_S)
            except TimeoutError:
                message = f"the call reached the limit of {LONGEST_CALL_S / 3600:g} hours"
                self.end("over_limit", detail=str(RigError(message, "Split the persona.")))
            for task in tasks:
                task.cancel()

    def end(self, cause: Cause, at_ms: float | None = None, detail: str = "") -> None:
        if not self._ended.is_set():
            self._ended.set()
            at_ms = self._since_zero(at_ms or now_ms())
            if self._turns:
                self._turns.break_off(at_ms)
            self._journal.event(Ended(cause=cause, at_ms=at_ms, detail=detail))

    def crash(self, error: BaseException) -> None:
        self.end("failed", detail=reason_of(error))

    def _stream(
        self, caller: Caller, codec: Codec, background: Samples
    ) -> Coroutine[Any, Any, Any]:
        pacer, connection = Pacer(codec, background), self._connection
        parts = self._agent, self._patience, self._journal, self._since_zero
        self._turns = TurnTaker(caller, connection, pacer, *parts)
        on_sent = partial(self._keep, "caller")
        return pacer.run(connection.send, on_sent, in_step=True, new_codec=connection.new_codec)

    async def _converse(self, caller: Caller) -> None:
        assert self._turns
        while cue := caller.next_cue():
            progress.status(cue.status)
            for observer in self._observers:
                observer.begin_turn(cue, self._since_zero(now_ms()))
            try:
                outcome = await self._turns.take(cue)
            except RigError as error:
                self.end("failed", detail=str(error))
                return
            at_ms = self._since_zero(now_ms())
            self._journal.event(TurnEnded(index=cue.index, outcome=outcome, at_ms=at_ms))
            if outcome == "endless" or (outcome == "silent" and cue.needs_reply):
                break
            for observer in self._observers:
                await observer.end_turn(cue)
            await self._turns.await_caller(cue)
        # An agent that crashed sounds just like one that has finished speaking.
        await self._connection.probe()
        self.end("finished")

    def _since_zero(self, ms: float) -> float:
        """The recording starts with the connection, or with a packet that beats the news of it."""
        if self._zero_ms is None:
            self._zero_ms = ms
        return round(ms - self._zero_ms, 3)

    def _keep(self, side: Side, packet: Packet) -> None:
        self._journal.packet(side, packet, self._since_zero(packet.at_ms))
        for observer in self._observers:
            observer.on_packet(side, packet)

    def _on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Closed):
            self.end("hung_up" if event.hung_up else "lost", event.at_ms, event.detail)
            return
        if isinstance(event, Packet) and self._connection.is_text:
            return
        self._limits.count(event)
        if self._limits.breach:
            hint = "That is the rig's limit. Look for a loop in the agent."
            error = RigError(f"the agent sent {self._limits.breach}", hint)
            self.end("over_limit", detail=str(error))
        elif isinstance(event, Packet):
            self._keep("agent", event)
            if not self._connection.is_ringing:
                self._agent.take(event)
        else:
            said = Said(text=event.text, at_ms=self._since_zero(event.at_ms))
            self._journal.event(said)
            if isinstance(self._turns, TextTurns):
                self._turns.on_message(said)
            else:
                self._agent.take(said)
            for observer in self._observers:
                observer.on_message(said)


def run_live(work: Coroutine[Any, Any, object], stop: threading.Event | None = None) -> bool:
    """Run `work` to its end. Ctrl-C or `stop` cancels it, lets it close its calls, and gives False.

    The loop has a thread of its own, so the rig also works inside a program that has a loop.
    """
    started: Future[asyncio.Task[Any] | None] = Future()
    finished: Future[None] = Future()

    async def announced() -> None:
        started.set_result(asyncio.current_task())
        await work

    def serve() -> None:
        try:
            with contextlib.suppress(asyncio.CancelledError), asyncio.Runner() as runner:
                # Before Python 3.13, the loop's own clock ticks only every 15.6 ms on Windows.
                runner.get_loop().time = time.perf_counter  # type: ignore[method-assign]
                runner.run(announced())
            finished.set_result(None)
        except BaseException as error:
            finished.set_exception(error)

    # A full collection over all that is loaded would stall the call for tens of milliseconds.
    gc.freeze()
    try:
        threading.Thread(target=serve, daemon=True).start()
        while stop and not wait([finished], 0.2).done:
            if stop.is_set():
                raise KeyboardInterrupt
        finished.result()
    except KeyboardInterrupt:
        task = started.result()
        if task and not finished.done():
            task.get_loop().call_soon_threadsafe(task.cancel)
        finished.result()
        return False
    finally:
        gc.unfreeze()
    return True


async def together(calls: Sequence[Coroutine[Any, Any, None]]) -> None:
    async with asyncio.TaskGroup() as group:
        for call in calls:
            group.create_task(call)
            await asyncio.sleep(0.08)  # To connect takes some work, which would hold up the others.
