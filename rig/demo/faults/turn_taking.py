"""Faults in giving way to the caller, and in telling whose turn it is."""

import asyncio

import numpy as np

from rig.audio.codecs import FRAME_MS
from rig.audio.samples import Samples, cut, level_db, silence, to_ms
from rig.demo.conversation import END_OF_TURN_MS, Conversation
from rig.demo.mind import Reply
from rig.transports.base import now_ms

# Far above a line's noise, and below any cough.
LOUD_DB, LOUD_MS = -35.0, 60
ONE_WORD_MS = 900


class TalksOn(Conversation):
    async def is_interrupted(self) -> bool:
        return False


class StopsForMurmur(Conversation):
    def take(self, frame: Samples) -> None:
        super().take(frame)
        if level_db(frame) > LOUD_DB:
            self.notice(0)

    async def is_interrupted(self) -> bool:
        return True


class _AfterGivingWay(Conversation):
    gave_way = False

    def give_way(self) -> None:
        super().give_way()
        self.gave_way = True


class StaleAudio(_AfterGivingWay):
    """It stops sending, but does not empty its queue."""

    async def play(self, speech: Samples) -> bool:
        if self.gave_way:
            speech = np.concatenate([self._unsent, silence(250), speech])
        self.gave_way, from_ms = False, self.pacer.sent_ms
        finished = await super().play(speech)
        stopped_ms = self.pacer.sent_ms - from_ms
        queued_ms = self.chance.uniform(1500, 3500)
        self._unsent: Samples = cut(speech, stopped_ms, stopped_ms + queued_ms)
        return finished


class LosesStart(Conversation):
    """It listens only from the moment at which it stops speaking."""

    def give_way(self) -> None:
        super().give_way()
        self.frames.clear()
        self.frames.append(silence(FRAME_MS))


class GoesMute(_AfterGivingWay):
    async def deliver(self, reply: Reply, heard: str) -> bool:
        if self.gave_way:
            await asyncio.Event().wait()
        return await super().deliver(reply, heard)


class TalksOverPause(Conversation):
    def patience_ms(self, heard: str) -> float:
        return END_OF_TURN_MS


class MuteAfterPause(Conversation):
    """It drops the answer that it had begun on, and starts no other."""

    _was_resumed = False

    def notice(self, loudness_db: float) -> None:
        self._was_resumed |= self.has_question and now_ms() - self.spoke_ms > END_OF_TURN_MS
        super().notice(loudness_db)

    async def listen(self) -> str:
        while True:
            heard = await super().listen()
            if not self._was_resumed:
                return heard


class IgnoresOneWord(Conversation):
    """It takes anything this short for noise."""

    async def listen(self) -> str:
        while True:
            heard = await super().listen()
            if self.spoke_ms - self.began_ms > ONE_WORD_MS:
                return heard


class CoughCancels(Conversation):
    """Any loud sound stops it."""

    _loud_ms = 0.0

    def take(self, frame: Samples) -> None:
        super().take(frame)
        if len(frame):
            self._loud_ms = self._loud_ms + to_ms(len(frame)) if level_db(frame) > LOUD_DB else 0
        if self._loud_ms >= LOUD_MS and hasattr(self, "pacer"):
            self.pacer.hush()


class AnswersTwice(Conversation):
    def voice(self, reply: Reply) -> Samples:
        speech = super().voice(reply)
        pause = silence(self.chance.uniform(200, 900))
        return speech if reply.topic == "greeting" else np.concatenate([speech, pause, speech])


class AnswersPrevious(Conversation):
    _previous = ""

    def respond(self, heard: str) -> Reply:
        stale, self._previous = self._previous or heard, heard
        return super().respond(stale)


class AnswersEcho(Conversation):
    def is_echo(self, loudness_db: float) -> bool:
        return False
