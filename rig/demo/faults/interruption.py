"""Faults in giving way to the caller."""

import asyncio

import numpy as np

from rig.audio.codecs import FRAME_MS
from rig.audio.samples import Samples, cut, level_db, silence
from rig.demo.conversation import Conversation
from rig.demo.faults.turn_taking import LOUD_DB
from rig.demo.mind import Reply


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
        self._unsent: Samples = cut(
            speech, stopped_ms, stopped_ms + self.chance.uniform(1500, 3500)
        )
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
