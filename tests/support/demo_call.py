"""A demo agent in memory, for calls on the virtual clock. It hears and speaks for real."""

import asyncio
import contextlib
from functools import cache

import numpy as np

from rig.audio.codecs import CODECS, FRAME_MS, Packet
from rig.audio.samples import silence, to_count, to_ms
from rig.audio.speech.edges import sounding
from rig.demo.agents import find_agent, find_fault, planted
from rig.demo.conversation import Conversation
from rig.demo.serve import VOICE, get_ready
from rig.transports.base import Closed, Connection, Message, now_ms
from rig.voices.speech import EDGE_DB


@cache
def _ready(name, voice):
    return get_ready(find_agent(name), voice)


class _End:
    """What a conversation needs of a peer."""

    def __init__(self, codec, listener):
        self._codec, self._listener, self._count = codec, listener, 0

    async def connected(self):
        return self._codec

    async def send(self, payload):
        self._listener(
            Packet(self._codec.name, payload, self._count, self._count * FRAME_MS, now_ms())
        )
        self._count += 1
        return now_ms()

    def tell(self, text):
        self._listener(Message(text, now_ms()))


class DemoConnection(Connection):
    def __init__(
        self, name, fault=None, seed=1, voice=VOICE, codec="g722", network=None, agent=None
    ):
        """`network` loses the caller's packets. An `agent` borrows the named one's voice."""
        agent = agent or find_agent(name)
        fault = find_fault(agent, fault)
        self._running = contextlib.ExitStack()
        minds = self._running.enter_context(agent.start(fault))
        self.variables = minds.variables
        self.conversation = planted(fault, Conversation)(_ready(name, voice), minds.new(seed), seed)
        self._codec, self._network = CODECS[codec], network
        self.hushed_ms, give_way, play = None, self.conversation.give_way, self.conversation.play
        playing = []

        def noting_start(speech):
            playing[:] = self.conversation.pacer.play(silence(0)).start_ms, speech
            return play(speech)

        def noting_end():
            """Where the last sound lies in its stream, which starts with the recording."""
            give_way()
            from_ms, speech = playing
            sent = to_count(self.conversation.pacer.play(silence(0)).start_ms - from_ms)
            last = np.flatnonzero(sounding(speech, EDGE_DB)[:sent])
            self.hushed_ms = from_ms + to_ms(last.max(initial=0)) + self._codec.delay_ms

        self.conversation.give_way, self.conversation.play = noting_end, noting_start

    async def connect(self, listener):
        def deliver(packet):
            if not (self._network and self._network.delay_ms() is None):
                self.conversation.on_event(packet)

        async def attend():
            await self.conversation.talk(_End(self._codec, listener))
            listener(Closed(hung_up=True, at_ms=now_ms()))

        self.send = _End(self._codec, deliver).send
        self._task = asyncio.create_task(attend())
        return self._codec

    async def close(self):
        self._task.cancel()

    def __del__(self):
        """Its ledger is read once more after the call."""
        self._running.close()
