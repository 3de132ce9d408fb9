"""OpenAI Realtime: the service over WebRTC, or any server of its protocol over a WebSocket."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rig.audio.line import Network
from rig.system.endpoints import WEBSOCKET
from rig.system.errors import RigError
from rig.transports import realtime
from rig.transports.address import Address
from rig.transports.base import Connection, Listener, Message
from rig.transports.stack import Service, Stack
from rig.transports.stacks.sdp import SdpConnection
from rig.transports.websocket.realtime_socket import RealtimeSocket


class OpenAiConnection(SdpConnection):
    channel = "oai-events"
    expected = "--body gives the session's settings, such as its instructions."

    async def exchange(self, offer: str) -> str:
        model = self.address.typed.partition(":")[2]
        session = {"type": "realtime", **self.address.access.body, "model": model}
        form = {
            "sdp": (None, offer, "application/sdp"),
            "session": (None, json.dumps(session), "application/json"),
        }
        reply = await self.post(self.address.url, authorised(self.address), files=form)
        return self.answer_in(reply)

    async def send_text(self, text: str) -> None:
        for event in realtime.typed(text):
            self.tell(event)

    def answers_to(self, message: Message, listener: Listener) -> Iterable[Mapping[str, Any]]:
        return realtime.tool_outputs(message.text, self, listener)


def _connection(address: Address, codecs: Sequence[str], network: Network | None) -> Connection:
    kind = RealtimeSocket if address.parts.scheme in WEBSOCKET else OpenAiConnection
    return kind(address, codecs, network)


def authorised(address: Address) -> dict[str, str]:
    """The key is for OpenAI's service. A WebSocket may be anyone's, and gets only --header."""
    if address.access.has_header("Authorization") or address.parts.scheme in WEBSOCKET:
        return {}
    if key := os.environ.get("OPENAI_API_KEY", "").strip():
        return {"Authorization": f"Bearer {key}"}
    raise RigError(f"{address} needs a key", "Set OPENAI_API_KEY.")


STACK = Stack(
    connection=_connection,
    schemes=WEBSOCKET,
    takes_text=True,
    service=Service("OPENAI_BASE_URL", "https://api.openai.com/v1", "/realtime/calls", "MODEL"),
    sends_rtp=True,
    keys=("OPENAI_API_KEY",),
    check=authorised,
    takes_own_field=lambda _: False,
    unauthorised_hint="Check OPENAI_API_KEY, and any Authorization header, which takes its place.",
)
