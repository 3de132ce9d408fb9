"""A demo agent's side of one call: listen, find the end of the turn, transcribe, answer."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.noise import comfort_noise
from rig.audio.samples import Samples
from rig.audio.vad import Activity
from rig.demo.faults import Fault
from rig.demo.mind import STILL_THERE, Mind, Reply
from rig.transports.base import Closed, Message, now_ms
from rig.transports.pacer import Pacer
from rig.transports.peer import Peer

# Transcription starts at the first silence, in the hope that it turns out to end the turn.
HOPEFUL_MS = 280
END_OF_TURN_MS = 650
PROMPT_AFTER_MS = 7000
# Kept from before speech is noticed, and at most of one turn.
_LEAD_FRAMES, _MOST_FRAMES = 25, 1400


@dataclass(frozen=True)
class Faculties:
    transcribe: Callable[[Samples], str]
    speak: Callable[[str], Samples]
    fault: Fault


class Conversation:
    def __init__(self, faculties: Faculties, mind: Mind) -> None:
        self._mind = mind
        self._faculties = faculties
        self._decoder = LiveDecoder()
        self._caller = Activity()
        self._frames: deque[Samples] = deque(maxlen=_MOST_FRAMES)
        self._answered_ms = 0.0

    def on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Packet):
            self._frames.append(self._decoder.decode(event))
            self._caller.feed(self._frames[-1], now_ms())
            while not self._has_question and len(self._frames) > _LEAD_FRAMES:
                self._frames.popleft()

    async def talk(self, peer: Peer) -> None:
        """Returns when the agent hangs up."""
        codec = await peer.connected()
        assert codec
        pacer = Pacer(codec, comfort_noise())
        async with asyncio.TaskGroup() as group:
            sending = group.create_task(pacer.run(peer.send))
            await asyncio.sleep(0.3)
            reply, heard = self._mind.greeting(), ""
            while True:
                reply = self._faculties.fault(reply)
                said = {"intent": reply.topic, "caller_text": heard, "agent_text": reply.text}
                peer.tell(json.dumps({**said, **reply.fields}))
                if not await self._say(reply, pacer):
                    break
                reply, heard = await self._listen()
            sending.cancel()

    @property
    def _spoke_ms(self) -> float:
        return self._caller.last_speech_ms or 0.0

    @property
    def _has_question(self) -> bool:
        return self._spoke_ms > self._answered_ms

    async def _say(self, reply: Reply, pacer: Pacer) -> bool:
        """Speak, unless the caller cuts in. False if the call is then over."""
        await asyncio.sleep(reply.delay_ms / 1000)
        speech = await asyncio.to_thread(self._faculties.speak, reply.text)
        span = pacer.play(np.tile(speech, reply.times))
        while pacer.sent_ms < span.end_ms + 300 * reply.hangs_up:
            if self._has_question:
                pacer.hush()
                return True
            await asyncio.sleep(FRAME_MS / 1000)
        return not reply.hangs_up

    async def _listen(self) -> tuple[Reply, str]:
        since_ms = now_ms()
        while True:
            await asyncio.sleep(FRAME_MS / 1000)
            spoke_ms = self._spoke_ms
            if not self._has_question:
                if now_ms() - since_ms > PROMPT_AFTER_MS:
                    return STILL_THERE, ""
            elif now_ms() - spoke_ms > HOPEFUL_MS:
                turn = np.concatenate(self._frames)
                heard = await asyncio.to_thread(self._faculties.transcribe, turn)
                await asyncio.sleep((spoke_ms + END_OF_TURN_MS - now_ms()) / 1000)
                if self._spoke_ms == spoke_ms:
                    self._answered_ms = spoke_ms
                    return self._mind.answer(heard), heard
