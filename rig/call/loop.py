"""One call, in real time: speak, wait for the reply, and write down all that happens."""

import asyncio
import contextlib
from dataclasses import replace
from typing import TypeVar

from rig import progress
from rig.audio.codecs import FRAME_MS, Packet
from rig.audio.keypad import released_ms
from rig.audio.samples import Samples, Span, amplified
from rig.call.cue import Caller, Cue, Thought
from rig.call.incoming import Incoming
from rig.errors import RigError
from rig.recording.evidence import (
    Cause,
    Chose,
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

# A caller who steers starts to think at this silence, in the hope that it ends the reply.
HOPEFUL_MS = 250
# After an interruption, this long a silence ends the old reply.
TAIL_PAUSE_MS = 450
# An agent that was heard this recently is still speaking.
SPEAKING_MS = 70
# The way from a loudspeaker to its microphone and back through a phone's buffers.
ECHO_MS = 120
# An agent that hangs up after this long may have given up on a caller who had no answer.
STUCK_MS = 2500
# "Let me look that up for you" takes about this long.
LONGEST_FILLER_MS = 2000
# Closing a connection whose far end is gone must not hold up the run.
CLOSE_WITHIN_S = 2

_T = TypeVar("_T")


async def place_call(
    connection: Connection, caller: Caller, background: Samples, journal: Journal
) -> None:
    """Place the call. However it ends, even by cancellation, the journal says how."""
    call = _Call(connection, journal)
    try:
        await call.run(caller, background)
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
        self._agent = Incoming()
        self._zero_ms: float | None = None
        self._undecided: Chose | None = None
        """What the caller had made of the reply, should the call end before it can act."""
        self._ended = asyncio.Event()

    async def run(self, caller: Caller, background: Samples) -> None:
        dialled_ms = now_ms()
        codec = await self._connection.connect(self._on_event)
        connect_ms = now_ms() - self._since_zero(now_ms()) - dialled_ms
        error_ms = self._connection.error_ms
        self._journal.event(
            Connected(codec=codec.name, connect_ms=round(connect_ms, 1), error_ms=error_ms)
        )
        if self._ended.is_set():
            return
        pacer = Pacer(codec, background)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(pacer.run(self._connection.send, self._on_sent)),
                group.create_task(self._converse(caller, pacer)),
            ]
            await self._ended.wait()
            for task in tasks:
                task.cancel()

    def end(self, cause: Cause, at_ms: float | None = None, detail: str = "") -> None:
        if not self._ended.is_set():
            self._ended.set()
            at_ms = self._since_zero(at_ms or now_ms())
            if self._undecided:
                self._journal.event(self._undecided.model_copy(update={"at_ms": at_ms}))
            self._journal.event(Ended(cause=cause, at_ms=at_ms, detail=detail))

    async def _converse(self, caller: Caller, pacer: Pacer) -> None:
        while cue := caller.next_cue():
            progress.status(cue.status)
            self._agent.start_turn(keep=cue.steers or cue.cut_on_words)
            try:
                outcome = await self._turn(cue, caller, pacer)
            except RigError as error:
                self.end("failed", detail=str(error))
                return
            at_ms = self._since_zero(now_ms())
            self._journal.event(TurnEnded(index=cue.index, outcome=outcome, at_ms=at_ms))
            if outcome == "endless" or (outcome == "silent" and cue.needs_reply):
                break
        # An agent that crashed sounds just like one that has finished speaking.
        await self._connection.probe()
        self.end("finished")

    async def _turn(self, cue: Cue, caller: Caller, pacer: Pacer) -> Outcome:
        began_ms = now_ms() if cue.index else -1.0
        clip = await self._speak(cue, pacer)
        finished_ms = now_ms()
        if cue.interrupts:
            # What the agent is still saying is the old reply, and no answer to this turn.
            if not await self._await_pause(cue, TAIL_PAUSE_MS, TAIL_PAUSE_MS):
                return "endless"
            began_ms = finished_ms = max(finished_ms, self._agent.last_speech_ms)
        while not (has_answered := self._heard_since(finished_ms if cue.spoken else began_ms)):
            if now_ms() - finished_ms >= cue.timeout_ms:
                break
            await self._tick()
        outcome: Outcome = "replied" if self._heard_since(began_ms) else "silent"
        if outcome == "silent" and cue.needs_reply:
            return outcome
        if has_answered and (cue.cut_on_words or cue.cut_after_ms is not None):
            return await self._await_moment(cue, caller)
        if cue.steers:
            if not (thought := await self._await_thought(cue, caller)):
                return "endless"
            self._undecided = thought.choice if thought.choice.move != "answer" else None
            choice = await self._ticking(asyncio.create_task(caller.decide(thought)))
            self._undecided = None
            self._journal.event(choice.model_copy(update={"at_ms": self._since_zero(now_ms())}))
            if choice.move != "done":
                # The agent may have spoken up while the caller thought.
                return (
                    outcome
                    if await self._await_pause(cue, 2 * HOPEFUL_MS, 2 * HOPEFUL_MS)
                    else "endless"
                )
        elif has_answered and not await self._await_pause(cue, cue.filler_pause_ms, cue.pause_ms):
            return "endless"
        until_ms = now_ms() + cue.linger_ms
        while now_ms() < until_ms or pacer.sent_ms < clip.end_ms:
            await self._tick()
        # The agent may have taken up its reply again in the meantime.
        return outcome if await self._await_pause(cue, cue.pause_ms, cue.pause_ms) else "endless"

    async def _speak(self, cue: Cue, pacer: Pacer) -> Span:
        """Returns at the caller's last sound, with where the whole clip lies in the stream."""
        keys = cue.keys if self._connection.sends_keys else ""
        clip = pacer.play(cue.samples * 0 if keys else cue.samples)
        zero_ms, gain_db = clip.start_ms, cue.echo_db
        self._agent.on_audio = None
        if gain_db is not None:
            self._agent.on_audio = lambda audio: pacer.echo(amplified(audio, gain_db), ECHO_MS)
        self._journal.event(
            TurnStarted(
                index=cue.index,
                start_media_ms=zero_ms + cue.edges.start_ms,
                end_media_ms=zero_ms + cue.edges.end_ms,
                pauses_media_ms=[(zero_ms + p.start_ms, zero_ms + p.end_ms) for p in cue.pauses],
                interrupts=cue.interrupts,
            )
        )
        for position, key in enumerate(keys):
            while pacer.sent_ms < zero_ms + released_ms(position):
                await self._tick()
            await self._connection.press(key)
        while pacer.sent_ms < zero_ms + cue.edges.end_ms:
            await self._tick()
        return clip

    async def _await_moment(self, cue: Cue, caller: Caller) -> Outcome:
        """Wait until the next turn is to cut in, or until the reply is over without that."""
        began_ms, is_time = self._agent.began_ms, False
        while self._heard_since(now_ms() - cue.pause_ms):
            if self._heard_since(began_ms + cue.limit_ms):
                return "endless"
            if cue.cut_after_ms is not None:
                is_time = now_ms() >= began_ms + cue.cut_after_ms
            elif not is_time:
                reply = self._agent.so_far()
                is_time = await self._ticking(asyncio.create_task(caller.should_cut_in(reply)))
            # In a pause between two sentences there is nothing to interrupt.
            if is_time and self._heard_since(now_ms() - SPEAKING_MS):
                return "interrupted"
            await self._tick()
        return "replied"

    async def _await_thought(self, cue: Cue, caller: Caller) -> Thought | None:
        """What the caller makes of the reply, once that is over. None if it never is."""
        started_ms, thought, thought_of = now_ms(), None, None
        while not self._heard_since(started_ms + cue.limit_ms):
            spoke_ms = self._agent.last_speech_ms
            known = spoke_ms, len(self._agent.messages)
            is_stale = not thought_of or thought_of[0] != spoke_ms
            if now_ms() - spoke_ms > HOPEFUL_MS and is_stale:
                thought, thought_of = await self._think(caller), known
                continue
            if thought and not is_stale:
                move, is_stuck = thought.choice.move, now_ms() - spoke_ms > STUCK_MS
                if move == "done" or (move == "gap" and is_stuck):
                    self._undecided = thought.choice
            is_short = not self._heard_since(started_ms + LONGEST_FILLER_MS)
            usual_ms = cue.filler_pause_ms if is_short else cue.pause_ms
            if thought and not is_stale and now_ms() - spoke_ms >= (thought.pause_ms or usual_ms):
                # A message that came meanwhile may be what `until` waits for.
                if thought_of != known and thought.choice.move != "answer":
                    thought = await self._think(caller)
                if self._agent.last_speech_ms == spoke_ms:
                    return thought
            await self._tick()
        return None

    async def _think(self, caller: Caller) -> Thought:
        reply, messages = self._agent.so_far(), list(self._agent.messages)
        return await self._ticking(asyncio.create_task(caller.consider(reply, messages)))

    async def _ticking(self, task: asyncio.Task[_T]) -> _T:
        try:
            while not task.done():
                await self._tick()
        finally:
            task.cancel()
        return task.result()

    async def _await_pause(self, cue: Cue, pause_ms: float, after_more_ms: float) -> bool:
        """Wait until the agent has been quiet for long enough. False if it never is.

        The second pause holds once it has said more than a filler.
        """
        started_ms = now_ms()
        while self._heard_since(now_ms() - pause_ms):
            if self._heard_since(started_ms + cue.limit_ms):
                return False
            if self._heard_since(started_ms + LONGEST_FILLER_MS):
                pause_ms = after_more_ms
            await self._tick()
        return True

    def _heard_since(self, ms: float) -> bool:
        return self._agent.last_speech_ms > ms

    async def _tick(self) -> None:
        await asyncio.sleep(FRAME_MS / 1000)
        self._agent.tick()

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
            self._agent.take(event)
        elif isinstance(event, Message):
            said = Said(text=event.text, at_ms=self._since_zero(event.at_ms))
            self._journal.event(said)
            self._agent.take(said)
        else:
            self.end("hung_up" if event.hung_up else "lost", event.at_ms, event.detail)
