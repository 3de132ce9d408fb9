"""A demo agent in memory, for calls on the virtual clock. It hears and speaks for real."""

import asyncio

from rig.audio.codecs import CODECS, FRAME_MS, Packet
from rig.demo.conversation import Conversation
from rig.transports.base import Closed, Connection, Message, now_ms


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
    def __init__(self, faculties, mind, codec="g722"):
        self._conversation, self._codec = Conversation(faculties, mind), CODECS[codec]

    async def connect(self, listener):
        async def attend():
            await self._conversation.talk(_End(self._codec, listener))
            listener(Closed(hung_up=True, at_ms=now_ms()))

        self.send = _End(self._codec, self._conversation.on_event).send
        self._task = asyncio.create_task(attend())
        return self._codec

    async def close(self):
        self._task.cancel()
