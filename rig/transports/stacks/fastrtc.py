"""FastRTC: a JSON offer under an id of the caller's choosing."""

import secrets

from rig.system.endpoints import HTTP
from rig.system.values import json_object
from rig.transports.base import Closed, Message
from rig.transports.stack import Clue, Stack
from rig.transports.stacks.webrtc import WebRtcConnection


class FastRtcConnection(WebRtcConnection):
    channel = "text"
    expected = 'The rig POSTs JSON {"sdp", "type", "webrtc_id"} to where the stream is mounted.'

    async def exchange(self, offer: str) -> str:
        parts = self.address.parts
        if not parts.path.strip("/"):
            parts = parts._replace(path="/webrtc/offer")
        body = {"webrtc_id": secrets.token_hex(6), **self.address.access.body}
        body |= {"sdp": offer, "type": "offer"}
        return self.answer_in(await self.post(parts.geturl(), json=body))

    def ending_in(self, message: Message) -> Closed | None:
        """FastRTC leaves it to the client to close the connection."""
        match json_object(message.text):
            case {"type": "end_stream"} | {"type": "update_connection", "data": "closed"}:
                return Closed(hung_up=True, at_ms=message.at_ms)
        return None


STACK = Stack(
    connection=FastRtcConnection,
    schemes=HTTP,
    sends_rtp=True,
    clues=[Clue("FastRTC", r"webrtc_id|fastrtc|gradio", "fastrtc+http{s}://{host}")],
)
