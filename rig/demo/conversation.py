"""A healthy demo agent's side of one call: listen, find the end of the turn, answer, give way."""

import asyncio
import json
import random
import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.line import comfort_noise
from rig.audio.samples import Samples, level_db
from rig.audio.speech.vad import Activity
from rig.demo.mind import Mind, Reply, agrees, asked_again, cuts_in, trails_off
from rig.demo.server import Line
from rig.transports.base import Closed, Message, now_ms
from rig.transports.pacer import Pacer

END_OF_TURN_MS = 650
# For words that leave no doubt. It is longer than a rendered caller's pauses, but not a person's.
CLEAR_END_MS = 300
# For a caller whose words sound as if more were to come.
PATIENCE_MS = 1700
PROMPT_AFTER_MS = 7000
# Speech that goes on this long is no murmur, and the agent gives way without hearing it first.
TAKES_OVER_MS = 800
# A shorter sound is heard after this much silence.
MURMUR_END_MS = 280
# Sound without speech is an answer that got lost if it stands this far out, for this long.
NOISE_DB, NOISE_MS = 15.0, 500
# A filler is spoken if the backend takes longer. Two parts of a reply lie the second apart.
FILLER_AFTER_MS, BREATH_MS = 40, 150
# While it speaks, and for this long after, sound that is fainter than its own voice is its echo.
ECHO_MS = 600
AS_LOUD_DB = 10.0
# Lets its last word get through before it hangs up.
PARTING_MS = 300
# Kept from before speech is noticed, and at most of one turn.
_LEAD_FRAMES, _MOST_FRAMES = 45, 1400


@dataclass(frozen=True)
class Faculties:
    transcribe: Callable[[Samples, Callable[[], bool]], str]
    """It gives up when told that the caller has spoken on."""
    speak: Callable[[str], Samples]


class Conversation:
    def __init__(self, faculties: Faculties, mind: Mind, seed: int) -> None:
        self.faculties, self.mind, self.chance = faculties, mind, random.Random(f"call {seed}")
        self.frames: deque[Samples] = deque(maxlen=_MOST_FRAMES)
        self.began_ms = self.spoke_ms = self.answered_ms = 0.0
        self._decoder = LiveDecoder()
        self._caller = Activity()
        self._levels_db: deque[float] = deque(maxlen=6)
        self._line_db: deque[float] = deque([0.0], maxlen=100)
        self._loudest_db = self._own_db = self._own_until_ms = self._noise_ms = 0.0
        self._question = ""

    def on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Packet):
            self.take(self._decoder.decode(event))

    async def talk(self, peer: Line) -> None:
        """Returns when the agent hangs up."""
        codec = await peer.connected()
        assert codec
        self.peer, self.pacer = peer, Pacer(codec, self.background())
        async with asyncio.TaskGroup() as group:
            sending = group.create_task(self.pacer.run(peer.send))
            await self.pick_up()
            reply, heard = self.mind.greeting(), ""
            while await self.deliver_whole(reply, heard):
                heard = await self.listen()
                if heard:
                    reply = await asyncio.to_thread(self.respond, heard)
                else:
                    reply = self.after_noise() if self._noise_ms else self.mind.still_there
            sending.cancel()

    def background(self) -> Samples:
        return comfort_noise()

    async def pick_up(self) -> None:
        await asyncio.sleep(0.3)

    @property
    def has_question(self) -> bool:
        return self.spoke_ms > self.answered_ms

    def take(self, frame: Samples) -> None:
        self.frames.append(frame)
        self._levels_db.append(level_db(frame))
        self._line_db.append(self._levels_db[-1])
        at_ms = now_ms()
        self._caller.feed((frame, at_ms))
        loudness_db = max(self._levels_db)
        is_speech = self._caller.last_speech_ms == at_ms
        if is_speech and not self.has_question:
            self._loudest_db = loudness_db
        # Silero loses track of a voice on a telephone line, so sound as loud is more of it.
        if is_speech or (self.has_question and self._levels_db[-1] > self._loudest_db - AS_LOUD_DB):
            self._loudest_db = max(self._loudest_db, loudness_db)
            self.notice(loudness_db)
        while not self.has_question and len(self.frames) > _LEAD_FRAMES:
            self.frames.popleft()

    def notice(self, loudness_db: float) -> None:
        """Someone is speaking."""
        if not self.is_echo(loudness_db):
            self.began_ms = self.began_ms if self.has_question else now_ms()
            self.spoke_ms = now_ms()

    def is_echo(self, loudness_db: float) -> bool:
        return now_ms() < self._own_until_ms and loudness_db < self._own_db

    async def listen(self) -> str:
        """The caller's next turn, or nothing if none comes or only noise does."""
        since_ms = loud_ms = now_ms()
        quiet_db, self._noise_ms = statistics.median(self._line_db), 0
        while self.has_question or now_ms() - since_ms < PROMPT_AFTER_MS:
            await asyncio.sleep(FRAME_MS / 1000)
            spoke_ms = self.spoke_ms
            if self._question and self._line_db[-1] > quiet_db + NOISE_DB:
                self._noise_ms, loud_ms = self._noise_ms + FRAME_MS, now_ms()
            elif now_ms() - loud_ms > END_OF_TURN_MS and not self.has_question:
                if self._noise_ms >= NOISE_MS:
                    return ""
                self._noise_ms = 0
            if self.has_question and now_ms() - spoke_ms > self.mind.hopeful_ms:
                heard = await self.hear()
                end_ms = spoke_ms + self.patience_ms(heard)
                while self.spoke_ms == spoke_ms and now_ms() < end_ms:
                    await asyncio.sleep(min(FRAME_MS, end_ms - now_ms() + 0.01) / 1000)
                if self.spoke_ms == spoke_ms:
                    self.answered_ms = spoke_ms
                    if heard:
                        return heard
        return ""

    async def hear(self) -> str:
        turn, spoke_ms = np.concatenate(self.frames), self.spoke_ms
        transcribe = self.faculties.transcribe
        return await asyncio.to_thread(transcribe, turn, lambda: self.spoke_ms != spoke_ms)

    def patience_ms(self, heard: str) -> float:
        if self.mind.is_clear(heard):
            return CLEAR_END_MS
        return PATIENCE_MS if trails_off(heard) else END_OF_TURN_MS

    def respond(self, heard: str) -> Reply:
        is_plain_yes = self.is_early_yes(heard) and not self.mind.is_clear(heard)
        return asked_again(self._question) if is_plain_yes else self.mind.answer(heard)

    def is_early_yes(self, heard: str) -> bool:
        """Whether the caller agreed before they had heard the whole question."""
        is_early = self.began_ms < self._own_until_ms - ECHO_MS
        return bool(self._question) and is_early and agrees(heard)

    def after_noise(self) -> Reply:
        return asked_again(self._question)

    def revise(self, reply: Reply) -> Reply:
        return reply

    async def deliver_whole(self, reply: Reply, heard: str) -> bool:
        """Each part is worked out and rendered while the one before it is spoken."""
        while reply.then:
            rest = asyncio.create_task(asyncio.to_thread(self._rendered, reply.then))
            await asyncio.wait([rest], timeout=FILLER_AFTER_MS / 1000 * reply.is_filler)
            if not (reply.is_filler and rest.done()):
                if not await self.deliver(self.revise(reply), heard):
                    return False
                heard = ""
                await asyncio.sleep(BREATH_MS / 1000)
            reply = await rest
        if reply.question or reply != self.mind.still_there:
            self._question = reply.question
        return await self.deliver(self.revise(reply), heard)

    def _rendered(self, work_out: Callable[[], Reply]) -> Reply:
        reply = work_out()
        self.faculties.speak(reply.text)
        return reply

    async def deliver(self, reply: Reply, heard: str) -> bool:
        """False if the call is then over."""
        speech = await asyncio.to_thread(self.voice, reply)
        await asyncio.sleep(self.delay_ms(reply) / 1000)
        said = {"intent": reply.topic, "caller_text": heard, "agent_text": reply.text}
        self.peer.tell(json.dumps({**said, **reply.fields}))
        if await self.play(speech) and reply.hangs_up:
            await self.part()
            return False
        return True

    def voice(self, reply: Reply) -> Samples:
        return self.faculties.speak(reply.text)

    def delay_ms(self, reply: Reply) -> float:
        return 0

    async def play(self, speech: Samples) -> bool:
        """Speak, unless the caller cuts in. True if all was said."""
        span, self._own_db = self.pacer.play(speech), level_db(speech)
        while self.pacer.sent_ms < span.end_ms:
            self._own_until_ms = now_ms() + ECHO_MS
            if self.has_question and await self.is_interrupted():
                self.give_way()
                return False
            await asyncio.sleep(FRAME_MS / 1000)
        return True

    async def is_interrupted(self) -> bool:
        spoke_ms = self.spoke_ms
        if spoke_ms - self.began_ms > TAKES_OVER_MS:
            return True
        if now_ms() - spoke_ms < MURMUR_END_MS:
            return False
        heard = await self.hear()
        if cuts_in(heard) or (self._question and agrees(heard)):
            return True
        self.answered_ms = spoke_ms if self.spoke_ms == spoke_ms else self.answered_ms
        return False

    def give_way(self) -> None:
        self.pacer.hush()

    async def part(self) -> None:
        await asyncio.sleep(PARTING_MS / 1000)
