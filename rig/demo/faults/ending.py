"""Faults in ending a reply or a call."""

from dataclasses import replace

import numpy as np

from rig.audio.samples import Samples
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply


class CutsGoodbye(Conversation):
    """It hangs up when its text is done, and not when its audio is."""

    def voice(self, reply: Reply) -> Samples:
        speech = super().voice(reply)
        return (
            speech[: round(len(speech) * self.chance.uniform(0.3, 0.75))]
            if reply.hangs_up
            else speech
        )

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
