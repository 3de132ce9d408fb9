"""When the caller speaks: after a pause, on a thought, or into the agent's reply."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rig.audio.codecs import FRAME_MS
from rig.audio.keypad import TONE_MS, keys_in, released_ms
from rig.audio.samples import Samples, amplified
from rig.call.agent_audio import Incoming
from rig.call.cue import Caller, Cue, Thought
from rig.call.patience import HOPEFUL_MS, Ending, Patience
from rig.recording.evidence import Chose, Late, Outcome, TurnStarted
from rig.recording.journal import Journal
from rig.results import Span
from rig.timeline.latency import STUCK_MS
from rig.transports.base import Connection, now_ms
from rig.transports.pacer import Pacer

# After an interruption, this long a silence ends the old reply.
TAIL_PAUSE_MS = 450
# An agent that was heard this recently is still speaking.
SPEAKING_MS = 70
# A sound that has just begun is known to be speech, or not, within this.
RECOGNISED_MS = 160
# The way from a loudspeaker to its microphone and back through a phone's buffers.
ECHO_MS = 120
# Up to this, a caller's thinking is a part of its usual pace.
LATE_MS = 500
# Unless it is to cut in, answer or echo, the caller looks and encodes only this often.
AT_EASE_MS = 120
LONGEST_NAP_MS = 240
# A menu waits this long for a further key.
NEXT_KEY_MS = 1200


class TurnTaker:
    def __init__(
        self,
        caller: Caller,
        connection: Connection,
        pacer: Pacer,
        agent: Incoming,
        patience: Patience,
        journal: Journal,
        since_zero: Callable[[float], float],
    ) -> None:
        self._caller, self._connection, self._pacer, self._agent = caller, connection, pacer, agent
        self._patience, self._journal, self._since_zero = patience, journal, since_zero
        self._undecided: Chose | None = None
        """What the caller has made of the reply, should the call end before it can act."""
        self._thinking: tuple[int, float] | None = None
        """In which turn, and when the agent had last been heard as the caller began to think."""

    def break_off(self, at_ms: float) -> None:
        """The call has ended, perhaps while the caller was making up its mind."""
        self._patience.close()
        self._stop_thinking(at_ms, grace_ms=0)
        if self._undecided:
            self._journal.event(self._undecided.but(at_ms=at_ms))

    async def take(self, cue: Cue) -> Outcome:
        """Speak, and return when the next turn is due."""
        is_cut = cue.cut_on_words or cue.cut_after_ms is not None
        is_alert = is_cut or cue.steers or cue.echo_db is not None
        tick_ms = FRAME_MS if is_alert else AT_EASE_MS
        self._pacer.frames_at_once = tick_ms // FRAME_MS
        if cue.echo_db is not None:
            await self._until_sent(self._pacer.encoded_ms - FRAME_MS)
        self._agent.start_turn(keeps_all=cue.steers or cue.cut_on_words)
        began_ms = now_ms() if cue.index else -1.0
        clip = await self._speak(cue)
        finished_ms = now_ms()
        if cue.index:
            self._agent.start_reply()
        if cue.is_deaf:
            await asyncio.sleep(cue.timeout_ms / 1000)
            return "replied" if self._heard_since(began_ms) else "silent"
        if cue.awaits_keys:
            await self._await_keys(cue, finished_ms)
            cue = cue if cue.needs_reply else replace(cue, timeout_ms=0)
        if cue.interrupts:
            # What the agent is still saying is the old reply, and no answer to this turn.
            if not await self._falls_quiet(cue, TAIL_PAUSE_MS):
                return "endless"
            began_ms = finished_ms = max(finished_ms, self._agent.last_speech_ms)
        answers_from_ms = finished_ms if cue.spoken else began_ms
        has_answered = await self._has_spoken(cue, answers_from_ms, finished_ms, tick_ms)
        outcome: Outcome = "replied" if self._heard_since(began_ms) else "silent"
        if outcome == "silent" and cue.needs_reply:
            if not self._agent.may_have_spoken:
                return outcome
            outcome = "replied"  # Scoring has more time to tell what that was.
        if has_answered and is_cut:
            return await self._await_moment(cue)
        if cue.steers:
            thought = await self._await_thought(cue)
            if not thought:
                return "endless"
            self._undecided = thought.choice if thought.choice.move != "answer" else None
            self._thinking = cue.index, max(self._agent.last_speech_ms, now_ms() - STUCK_MS)
            choice = await self._caller.decide(thought)
            self._stop_thinking(self._since_zero(now_ms()))
            self._undecided = None
            self._journal.event(choice.but(at_ms=self._since_zero(now_ms())))
            if choice.move != "done":
                # The agent may have spoken up while the caller thought.
                is_quiet = await self._falls_quiet(cue, 2 * HOPEFUL_MS)
                return outcome if is_quiet else "endless"
        elif has_answered and not await self._reply_ends(cue):
            return "endless"
        spoke_ms = min(self._agent.last_speech_ms, now_ms() - HOPEFUL_MS)
        await asyncio.sleep(cue.linger_ms / 1000)
        await self._until_sent(clip.end_ms)
        # The agent may have taken up its reply again in the meantime.
        has_resumed = self._heard_since(spoke_ms)
        return "endless" if has_resumed and not await self._reply_ends(cue) else outcome

    async def await_caller(self, last: Cue) -> None:
        """A caller who keeps the agent waiting neither blames it for speaking up nor cuts in."""
        asked_ms = now_ms()
        self._thinking = last.index, max(self._agent.last_speech_ms, asked_ms - STUCK_MS)
        await self._caller.get_ready()
        self._stop_thinking(self._since_zero(now_ms()))
        if self._heard_since(asked_ms):
            await self._reply_ends(last)

    async def _speak(self, cue: Cue) -> Span:
        """Returns at the caller's last sound, with where the whole clip lies in the stream."""
        keys = cue.keys if self._connection.sends_keys else ""
        clip = self._pacer.play(cue.samples * 0 if keys else cue.samples)
        zero_ms, gain_db = clip.start_ms, cue.echo_db
        self._agent.on_audio = None if gain_db is None else partial(self._echo, gain_db)
        self._journal.event(
            TurnStarted(
                index=cue.index,
                start_media_ms=zero_ms + cue.edges.start_ms,
                end_media_ms=zero_ms + cue.edges.end_ms,
                pauses_media_ms=[(zero_ms + p.start_ms, zero_ms + p.end_ms) for p in cue.pauses],
                interrupts=cue.interrupts,
                records=cue.records,
            )
        )
        for position, key in enumerate(keys):
            await self._until_sent(zero_ms + released_ms(position) - TONE_MS)
            self._connection.hold_key(key)
            await self._until_sent(zero_ms + released_ms(position))
            await self._connection.press(key)
        await self._until_sent(zero_ms + cue.edges.end_ms)
        return clip

    def _echo(self, gain_db: float, audio: Samples) -> None:
        self._pacer.echo(amplified(audio, gain_db), ECHO_MS)

    async def _has_spoken(self, cue: Cue, since_ms: float, asked_ms: float, tick_ms: float) -> bool:
        while not self._heard_since(since_ms):
            deadline_ms = self._patience.gives_up_ms(cue, asked_ms)
            if now_ms() >= deadline_ms:
                return False
            await self._tick(min(tick_ms, deadline_ms - now_ms()))
        return True

    async def _await_keys(self, cue: Cue, asked_ms: float) -> None:
        """Until as many have come as are wanted and no more follow, or the time is up."""
        count, last_ms = 0, asked_ms
        while now_ms() < last_ms + (NEXT_KEY_MS if count >= cue.awaits_keys else cue.timeout_ms):
            await self._tick(LONGEST_NAP_MS)
            latest = self._agent.latest(now_ms() - self._agent.turn_began_ms)
            pressed = self._agent.key_events or len(keys_in(latest))
            if pressed > count and now_ms() < asked_ms + cue.limit_ms:
                count, last_ms = pressed, now_ms()

    async def _await_moment(self, cue: Cue) -> Outcome:
        """Wait until the next turn is to cut in, or until the reply is over without that."""
        began_ms, is_time = self._agent.began_ms, False
        pause_ms = max(cue.pause_ms or Ending.UNKNOWN.value, cue.least_pause_ms)
        while self._heard_since(now_ms() - pause_ms):
            if self._heard_since(began_ms + cue.limit_ms):
                return "endless"
            if cue.cut_after_ms is not None:
                is_time = now_ms() >= began_ms + cue.cut_after_ms
            elif not is_time:
                reply = self._agent.so_far()
                is_time = await self._caller.should_cut_in(reply)
            # In a pause between two sentences there is nothing to interrupt.
            if is_time and self._heard_since(now_ms() - SPEAKING_MS):
                return "interrupted"
            await self._tick()
        return "replied"

    async def _await_thought(self, cue: Cue) -> Thought | None:
        """What the caller makes of the reply, once that is over. None if it never is."""
        started_ms, thought, thought_of = now_ms(), None, None
        while not self._heard_since(started_ms + cue.limit_ms):
            spoke_ms = self._agent.last_speech_ms
            known = spoke_ms, len(self._agent.messages)
            is_stale = not thought_of or thought_of[0] != spoke_ms
            if now_ms() - spoke_ms > HOPEFUL_MS and is_stale:
                thought, thought_of = await self._think(cue), known
                continue
            if thought and not is_stale:
                move, is_stuck = thought.choice.move, now_ms() - spoke_ms > STUCK_MS
                if move == "done" or (move == "gap" and is_stuck):
                    self._undecided = thought.choice
            if thought and not is_stale and now_ms() >= self._due_ms(cue, thought, started_ms):
                # A message that came meanwhile may be what `until` waits for.
                if thought_of != known and thought.choice.move != "answer":
                    thought = await self._think(cue)
                if self._agent.last_speech_ms == spoke_ms:
                    return thought
            await self._tick(spoke_ms + HOPEFUL_MS - now_ms())
        return None

    async def _think(self, cue: Cue) -> Thought:
        reply, messages = self._agent.so_far(), list(self._agent.messages)
        spoke_ms = self._agent.last_speech_ms
        self._thinking = cue.index, spoke_ms
        thought = await self._caller.consider(reply, messages)
        self._patience.tell(spoke_ms, thought.choice.heard)
        is_over = self._agent.last_speech_ms == spoke_ms
        pause_ms = self._due_ms(cue, thought, spoke_ms) - spoke_ms if is_over else 0
        self._stop_thinking(self._since_zero(now_ms()), pause_ms)
        return thought

    def _due_ms(self, cue: Cue, thought: Thought, started_ms: float) -> float:
        own_ms = self._agent.last_speech_ms + (thought.pause_ms or 0)
        return max(own_ms, self._patience.over_ms(cue, started_ms))

    def _stop_thinking(self, at_ms: float, pause_ms: float = 0, grace_ms: float = LATE_MS) -> None:
        """`pause_ms` is how long the caller would have kept quiet anyway."""
        if self._thinking:
            (index, spoke_ms), self._thinking = self._thinking, None
            due_ms = self._since_zero(spoke_ms + max(pause_ms, STUCK_MS))
            if at_ms > due_ms + grace_ms:
                self._journal.event(Late(index=index, due_ms=due_ms, at_ms=at_ms))

    async def _falls_quiet(self, cue: Cue, pause_ms: float) -> bool:
        """Wait until the agent has been quiet for so long, or is past the reply's limit."""
        started_ms = now_ms()
        while self._heard_since(now_ms() - pause_ms):
            if self._heard_since(started_ms + cue.limit_ms):
                return False
            await self._tick(self._agent.last_speech_ms + pause_ms - now_ms())
        return True

    async def _reply_ends(self, cue: Cue) -> bool:
        """Wait until the reply is over, or past its limit."""
        started_ms = now_ms()
        while not self._heard_since(started_ms + cue.limit_ms):
            left_ms = self._patience.over_ms(cue, started_ms) - now_ms()
            if left_ms <= 0 and not (self._agent.is_stirring and left_ms > -RECOGNISED_MS):
                return True
            if left_ms < 2 * AT_EASE_MS:
                self._pacer.frames_at_once = 1  # So that the next turn waits behind no silence.
            await self._tick(min(left_ms, AT_EASE_MS))
        return False

    def _heard_since(self, ms: float) -> bool:
        return self._agent.last_speech_ms > ms

    async def _until_sent(self, media_ms: float) -> None:
        while self._pacer.sent_ms < media_ms:
            await self._tick(media_ms - self._pacer.sent_ms - FRAME_MS)

    async def _tick(self, ms: float = 0) -> None:
        """`ms` is how long nothing can happen that the caller would act on."""
        await asyncio.sleep(min(max(ms, FRAME_MS), LONGEST_NAP_MS) / 1000)
        await self._pacer.give_way()  # To catch up with the agent's audio takes a while.
