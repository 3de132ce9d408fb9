"""One call, in real time: speak, wait for the reply, and write down all that happens."""

import asyncio
import contextlib
from collections.abc import Iterable
from dataclasses import replace

from rig import progress
from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.keypad import released_ms
from rig.audio.samples import Samples, silence
from rig.audio.vad import Activity
from rig.call.cue import Cue
from rig.errors import RigError
from rig.recording.evidence import (
    Cause,
    Connected,
    Ended,
    Outcome,
    RoundTrip,
    Said,
    TurnEnded,
    TurnStarted,
)
from rig.recording.journal import Journal
from rig.transports.base import Closed, Connection, Message, now_ms
from rig.transports.pacer import Pacer

# With no packet for this long, the agent has stopped sending, which is silence too.
NO_PACKETS_MS = 100
# "Let me look that up for you" takes about this long.
LONGEST_FILLER_MS = 2000
# Closing a connection whose far end is gone must not hold up the run.
CLOSE_WITHIN_S = 2


async def place_call(
    connection: Connection, cues: Iterable[Cue], background: Samples, journal: Journal
) -> None:
    """Place the call. However it ends, even by cancellation, the journal says how."""
    call = _Call(connection, journal)
    try:
        await call.run(cues, background)
    except RigError as error:
        call.end("failed", detail=str(error))
    except asyncio.CancelledError:
        call.end("interrupted")
        raise
    finally:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_WITHIN_S):
                if (round_trip_ms := await connection.round_trip_ms()) is not None:
                    journal.event(RoundTrip(ms=round(round_trip_ms, 1)))
                await connection.close()


class _Call:
    def __init__(self, connection: Connection, journal: Journal) -> None:
        self._connection = connection
        self._journal = journal
        self._decoder = LiveDecoder()
        self._agent = Activity()
        self._zero_ms: float | None = None
        self._last_packet_ms = 0.0
        self._ended = asyncio.Event()

    async def run(self, cues: Iterable[Cue], background: Samples) -> None:
        dialled_ms = now_ms()
        codec = await self._connection.connect(self._on_event)
        connect_ms = now_ms() - self._since_zero(now_ms()) - dialled_ms
        error_ms = self._connection.error_ms
        self._journal.event(
            Connected(codec=codec.name, connect_ms=round(connect_ms, 1), error_ms=error_ms)
        )
        pacer = Pacer(codec, background)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(pacer.run(self._connection.send, self._on_sent)),
                group.create_task(self._converse(cues, pacer)),
            ]
            await self._ended.wait()
            for task in tasks:
                task.cancel()

    def end(self, cause: Cause, at_ms: float | None = None, detail: str = "") -> None:
        if not self._ended.is_set():
            self._ended.set()
            at_ms = self._since_zero(at_ms or now_ms())
            self._journal.event(Ended(cause=cause, at_ms=at_ms, detail=detail))

    async def _converse(self, cues: Iterable[Cue], pacer: Pacer) -> None:
        for cue in cues:
            progress.status(cue.status)
            outcome = await self._turn(cue, pacer)
            at_ms = self._since_zero(now_ms())
            self._journal.event(TurnEnded(index=cue.index, outcome=outcome, at_ms=at_ms))
            if outcome == "endless" or (outcome == "silent" and cue.needs_reply):
                break
        # An agent that crashed sounds just like one that has finished speaking.
        await self._connection.probe()
        self.end("finished")

    async def _turn(self, cue: Cue, pacer: Pacer) -> Outcome:
        began_ms = now_ms() if cue.index else -1.0
        keys = cue.keys if self._connection.sends_keys else ""
        clip = pacer.play(cue.samples * 0 if keys else cue.samples)
        start_ms, end_ms = clip.start_ms + cue.edges.start_ms, clip.start_ms + cue.edges.end_ms
        self._journal.event(
            TurnStarted(index=cue.index, start_media_ms=start_ms, end_media_ms=end_ms)
        )
        for position, key in enumerate(keys):
            while pacer.sent_ms < clip.start_ms + released_ms(position):
                await self._tick()
            await self._connection.press(key)
        while pacer.sent_ms < end_ms:
            await self._tick()
        outcome = await self._await_reply(cue, began_ms)
        if outcome == "replied" or not (cue.needs_reply or outcome == "endless"):
            until_ms = now_ms() + cue.linger_ms
            while now_ms() < until_ms or pacer.sent_ms < clip.end_ms:
                await self._tick()
            # The agent may have taken up its reply again in the meantime.
            if not await self._await_pause(cue, cue.pause_ms):
                return "endless"
        return outcome

    async def _await_reply(self, cue: Cue, began_ms: float) -> Outcome:
        finished_ms = now_ms()
        while not self._heard_since(finished_ms if cue.spoken else began_ms):
            if now_ms() - finished_ms >= cue.timeout_ms:
                return "replied" if self._heard_since(began_ms) else "silent"
            await self._tick()
        return "replied" if await self._await_pause(cue, cue.filler_pause_ms) else "endless"

    async def _await_pause(self, cue: Cue, pause_ms: float) -> bool:
        """Wait until the agent has been quiet for long enough. False if it never is."""
        started_ms = now_ms()
        while self._heard_since(now_ms() - pause_ms):
            if self._heard_since(started_ms + cue.limit_ms):
                return False
            if self._heard_since(started_ms + LONGEST_FILLER_MS):
                pause_ms = cue.pause_ms
            await self._tick()
        return True

    def _heard_since(self, ms: float) -> bool:
        return self._agent.last_speech_ms is not None and self._agent.last_speech_ms > ms

    async def _tick(self) -> None:
        await asyncio.sleep(FRAME_MS / 1000)
        if now_ms() - self._last_packet_ms > NO_PACKETS_MS:
            self._agent.feed(silence(FRAME_MS), self._last_packet_ms)

    def _since_zero(self, ms: float) -> float:
        """The recording starts with the connection, or with a packet that beats the news of it."""
        if self._zero_ms is None:
            self._zero_ms = ms
        return round(ms - self._zero_ms, 3)

    def _on_sent(self, packet: Packet) -> None:
        self._journal.packet("caller", replace(packet, at_ms=self._since_zero(packet.at_ms)))

    def _on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Packet):
            self._journal.packet("agent", replace(event, at_ms=self._since_zero(event.at_ms)))
            self._last_packet_ms = now_ms()
            self._agent.feed(self._decoder.decode(event), self._last_packet_ms)
        elif isinstance(event, Message):
            self._journal.event(Said(text=event.text, at_ms=self._since_zero(event.at_ms)))
        else:
            self.end("hung_up" if event.hung_up else "lost", event.at_ms)
