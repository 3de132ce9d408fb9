"""A demo agent's side of a call by text."""

import asyncio
import json

from rig.audio.codecs import Packet
from rig.demo.conversation import Conversation
from rig.demo.server import Line
from rig.system.values import json_object
from rig.transports.base import Closed, Message

# Lets its last words get through before it hangs up.
PARTING_S = 0.1


class Typing:
    """It has the conversation's mind, and those of its faults that lie in words or deeds."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._lines = conversation, asyncio.Queue[str]()

    def on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Message) and (text := json_object(event.text).get("caller_text")):
            self._lines.put_nowait(str(text))

    async def talk(self, peer: Line) -> None:
        mind = self._conversation.mind
        reply = mind.greeting()
        while True:
            if not reply.is_filler:
                own = self._conversation.revise(reply)
                said = {"intent": own.topic, "agent_text": own.text, **own.fields}
                peer.tell(json.dumps(said | ({} if reply.then else {"is_final": True})))
                if own.hangs_up:
                    await asyncio.sleep(PARTING_S)
                    return
            if reply.then:
                reply = await asyncio.to_thread(reply.then)
            else:
                reply = await asyncio.to_thread(mind.answer, await self._lines.get())
