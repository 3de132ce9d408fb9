"""Manners of agents in production. They are planted as faults are, but a caller would not mind."""

import asyncio

import numpy as np

from rig.audio.files import read_mono
from rig.audio.samples import Samples, at_level, silence
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply
from rig.demo.sounds import hold_music, ringing, typing
from rig.system import shipped
from rig.voices.speech import SPEECH_DB

HOLDING = "Thanks, let me look that up for you in our system."


class Rings(Conversation):
    async def pick_up(self) -> None:
        sound = self.pacer.play(ringing(3))
        await asyncio.sleep(sound.length_ms / 1000)
        await super().pick_up()


class InACrowd(Conversation):
    def background(self) -> Samples:
        return at_level(read_mono(shipped.fixtures()["babble"]), SPEECH_DB - 18)


class Types(Conversation):
    """It is heard to type before each answer."""

    def voice(self, reply: Reply) -> Samples:
        return np.concatenate([typing(1500 * (reply.topic != "greeting")), super().voice(reply)])


class SlowTool(Conversation):
    """It says a holding phrase, and answers 5 s later."""

    def voice(self, reply: Reply) -> Samples:
        if reply.topic in ("greeting", "still_there") or reply.hangs_up:
            return super().voice(reply)
        return np.concatenate([self.faculties.speak(HOLDING), self._wait(), super().voice(reply)])

    def _wait(self) -> Samples:
        return silence(5000)


class HoldMusic(SlowTool):
    def _wait(self) -> Samples:
        return np.concatenate([silence(300), hold_music(14_000), silence(300)])
