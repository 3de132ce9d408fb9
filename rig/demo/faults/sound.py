"""Faults in the agent's audio."""

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, amplified, resample, silence, to_count
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply


class ClippedGreeting(Conversation):
    """It starts to speak before the line is open."""

    def voice(self, reply: Reply) -> Samples:
        lost_ms = self.chance.uniform(350, 1000) * (reply.topic == "greeting")
        return super().voice(reply)[to_count(lost_ms) :]


class Choppy(Conversation):
    """Its buffer keeps running dry."""

    def voice(self, reply: Reply) -> Samples:
        speech, parts = super().voice(reply), []
        while len(speech):
            count = to_count(self.chance.uniform(150, 450))
            parts += [speech[:count], silence(self.chance.uniform(20, 90))]
            speech = speech[count:]
        return np.concatenate(parts)


class Distorted(Conversation):
    """Too much gain, at some stage before the last."""

    def voice(self, reply: Reply) -> Samples:
        overdriven = amplified(super().voice(reply), self.chance.uniform(24, 34)).clip(-1, 1)
        return amplified(overdriven, self.chance.uniform(-14, -3))


class WrongRate(Conversation):
    """It takes its voice's 16, 24 or 48 kHz for another of them."""

    _factor = 0.0

    def voice(self, reply: Reply) -> Samples:
        self._factor = self._factor or self.chance.choice((24 / 48, 16 / 24, 24 / 16, 48 / 24))
        return resample(super().voice(reply), round(RATE_HZ * self._factor))


class TooQuiet(Conversation):
    def voice(self, reply: Reply) -> Samples:
        return amplified(super().voice(reply), self.chance.uniform(-32, -25))


class NoAudio(Conversation):
    """It reports each answer's text, and says none."""

    def voice(self, reply: Reply) -> Samples:
        return super().voice(reply) if reply.topic == "greeting" else silence(0)
