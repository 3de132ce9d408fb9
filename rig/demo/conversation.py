"""A healthy demo agent's side of one call: listen, find the end of the turn, answer, give way."""

import asyncio
import json
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.noise import comfort_noise
from rig.audio.samples import Samples, level_db
from rig.audio.vad import Activity
from rig.demo.mind import Mind, Reply, cuts_in, trails_off
from rig.transports.base import Closed, Message, now_ms
from rig.transports.pacer import Pacer
from rig.transports.peer import Peer

# Transcription starts at the first silence, in the hope that it turns out to end the turn.
HOPEFUL_MS = 280
END_OF_TURN_MS = 650
# For a caller whose words sound as if more were to come.
PATIENCE_MS = 1700
PROMPT_AFTER_MS = 7000
# Speech that goes on this long is no murmur, and the agent gives way without hearing it first.
TAKES_OVER_MS = 800
# While it speaks, and for this long after, sound that is fainter than its own voice is its echo.
ECHO_MS = 600
AS_LOUD_DB = 10.0
# Lets its last word get through before it hangs up.
PARTING_MS = 300
# Kept from before speech is noticed, and at most of one turn.
_LEAD_FRAMES, _MOST_FRAMES = 45, 1400


@dataclass(frozen=True)
class Faculties:
    transcribe: Callable[[Samples], str]
    speak: Callable[[str], Samples]


class Conversation:
    def __init__(self, faculties: Faculties, mind: Mind, seed: int) -> None:
        self.faculties, self.mind, self.chance = faculties, mind, random.Random(f"call {seed}")
        self.frames: deque[Samples] = deque(maxlen=_MOST_FRAMES)
        self.began_ms = self.spoke_ms = self.answered_ms = 0.0
        self._decoder = LiveDecoder()
        self._caller = Activity()
        self._levels_db: deque[float] = deque(maxlen=6)
        self._loudest_db = self._own_db = self._own_until_ms = 0.0

    def on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Packet):
            self.take(self._decoder.decode(event))

    async def talk(self, peer: Peer) -> None:
        """Returns when the agent hangs up."""
        codec = await peer.connected()
        assert codec
        self.peer, self.pacer = peer, Pacer(codec, comfort_noise())
        async with asyncio.TaskGroup() as group:
            sending = group.create_task(self.pacer.run(peer.send))
            await asyncio.sleep(0.3)
            reply, heard = self.mind.greeting(), ""
            while await self.deliver(self.revise(reply), heard):
                heard = await self.listen()
                reply = self.respond(heard) if heard else self.mind.still_there
            sending.cancel()

    @property
    def has_question(self) -> bool:
        return self.spoke_ms > self.answered_ms

    def take(self, frame: Samples) -> None:
        self.frames.append(frame)
        self._levels_db.append(level_db(frame))
        self._caller.feed(frame, at_ms := now_ms())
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
        """The caller's next turn, or nothing if none comes."""
        since_ms = now_ms()
        while self.has_question or now_ms() - since_ms < PROMPT_AFTER_MS:
            await asyncio.sleep(FRAME_MS / 1000)
            spoke_ms = self.spoke_ms
            if self.has_question and now_ms() - spoke_ms > HOPEFUL_MS:
                heard = await self.hear()
                while self.spoke_ms == spoke_ms and now_ms() < spoke_ms + self.patience_ms(heard):
                    await asyncio.sleep(
                        min(FRAME_MS, spoke_ms + self.patience_ms(heard) - now_ms() + 0.01) / 1000
                    )
                if self.spoke_ms == spoke_ms:
                    self.answered_ms = spoke_ms
                    if heard:
                        return heard
        return ""

    async def hear(self) -> str:
        return await asyncio.to_thread(self.faculties.transcribe, np.concatenate(self.frames))

    def patience_ms(self, heard: str) -> float:
        return PATIENCE_MS if trails_off(heard) else END_OF_TURN_MS

    def respond(self, heard: str) -> Reply:
        return self.mind.answer(heard)

    def revise(self, reply: Reply) -> Reply:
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
        if now_ms() - spoke_ms < HOPEFUL_MS:
            return False
        if cuts_in(await self.hear()):
            return True
        self.answered_ms = spoke_ms if self.spoke_ms == spoke_ms else self.answered_ms
        return False

    def give_way(self) -> None:
        self.pacer.hush()

    async def part(self) -> None:
        await asyncio.sleep(PARTING_MS / 1000)
