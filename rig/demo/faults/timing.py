"""Faults in when the agent speaks, stops and hangs up."""

from dataclasses import replace

import numpy as np

from rig.audio.samples import Samples, silence
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply

FILLER = "One moment, let me look that up."


class Slow(Conversation):
    def delay_ms(self, reply: Reply) -> float:
        return 0 if reply.topic == "greeting" else 3000


class Stalls(Conversation):
    def voice(self, reply: Reply) -> Samples:
        speech = super().voice(reply)
        at = round(len(speech) * self.chance.uniform(0.25, 0.75))
        stall = silence(self.chance.uniform(1500, 3000) * (reply.topic != "greeting"))
        return np.concatenate([speech[:at], stall, speech[at:]])


class DeadAir(Conversation):
    """It calls a slow tool, with or without a word of warning."""

    def voice(self, reply: Reply) -> Samples:
        if reply.topic == "greeting":
            return super().voice(reply)
        warning = [self.faculties.speak(FILLER)] if self.chance.random() < 0.5 else []
        wait = silence(self.chance.uniform(4500, 6500))
        return np.concatenate([*warning, wait, super().voice(reply)])


class GrowingLag(Conversation):
    _lag_ms = 0.0

    def delay_ms(self, reply: Reply) -> float:
        self._lag_ms += self.chance.uniform(150, 400) * (reply.topic != "greeting")
        return self._lag_ms


class CutsGoodbye(Conversation):
    """It hangs up when its text is done, and not when its audio is."""

    def voice(self, reply: Reply) -> Samples:
        speech = super().voice(reply)
        share = self.chance.uniform(0.3, 0.75) if reply.hangs_up else 1
        return speech[: round(len(speech) * share)]

    async def part(self) -> None:
        pass


class HangsUpOnThanks(Conversation):
    def revise(self, reply: Reply) -> Reply:
        return replace(reply, hangs_up=reply.hangs_up or reply.topic == "thanks")


class HangsUpEarly(Conversation):
    def revise(self, reply: Reply) -> Reply:
        return replace(reply, hangs_up=reply.topic != "greeting")


class NeverHangsUp(Conversation):
    def revise(self, reply: Reply) -> Reply:
        return replace(reply, hangs_up=False)


class NeverStops(Conversation):
    def voice(self, reply: Reply) -> Samples:
        return np.tile(super().voice(reply), 1 if reply.topic == "greeting" else 100)


class Silent(Conversation):
    async def deliver(self, reply: Reply, heard: str) -> bool:
        return reply.topic != "greeting" or await super().deliver(reply, heard)
