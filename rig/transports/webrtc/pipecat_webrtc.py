"""Pipecat's SmallWebRTC, with the RTVI handshake after which most bots greet."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

from rig.audio.codecs import Codec, Packet
from rig.system.errors import RigError
from rig.transports import rtvi
from rig.transports.base import Closed, Listener, Message
from rig.transports.signalling import Reply, refusal
from rig.transports.stacks.webrtc import WebRtcConnection

OFFER, START = "/api/offer", "/start"


class PipecatConnection(WebRtcConnection):
    """It never pings: a bot that has had one ping takes any pause in them for a lost client."""

    expected = f"The rig POSTs to {OFFER}, or to {START} and then to the session."
    _named_servers: Sequence[str] = ()
    """In the bot's `iceConfig`. The user did not give them, so they are never contacted."""

    async def exchange(self, offer: str) -> str:
        path = self.address.parts.path.rstrip("/") or OFFER
        body: dict[str, object] = {"sdp": offer, "type": "offer"}
        if self.address.access.body:
            body["request_data"] = dict(self.address.access.body)
        if path.endswith(START):
            return self.answer_in(await self._through_start(path.removesuffix(START), body))
        reply = await self._post(path, body)
        if reply.status in (404, 405) and path.endswith(OFFER):
            reply = await self._through_start(path.removesuffix(OFFER), body)
        return self.answer_in(reply)

    @cached_property
    def _bot(self) -> rtvi.Bot:
        return rtvi.Bot()

    async def connect(self, listener: Listener) -> Codec:
        def on_event(event: Packet | Message | Closed) -> None:
            closed = self._bot.watch(event)
            listener(closed if closed and isinstance(event, Closed) else event)
            if closed and self.peer:
                self.peer.end(closed)

        codec = await super().connect(on_event)
        self.tell(rtvi.client_ready())
        await self._bot.get_ready()
        self.sends_keys = self._bot.takes_keys
        return codec

    async def press(self, key: str) -> None:
        self.tell(rtvi.key_press(key))

    async def send_text(self, text: str) -> None:
        self.tell(rtvi.typed(text))

    def answers_to(self, message: Message, listener: Listener) -> Iterable[Mapping[str, Any]]:
        return rtvi.tool_outputs(message.text, self, listener)

    async def _through_start(self, root: str, offer: object) -> Reply:
        body = {"transport": "webrtc", "body": dict(self.address.access.body)}
        started = await self._post(root + START, body)
        session, config = started.fields.get("sessionId"), started.fields.get("iceConfig")
        if not (started.is_success and isinstance(session, str)):
            raise refusal(self.address, started, self.expected)
        self._named_servers = re.findall(r'"((?:stun|turn)s?:[\w.:-]+)["?]', json.dumps(config))
        return await self._post(f"{root}/sessions/{quote(session, safe='')}{OFFER}", offer)

    def _no_path(self, offer: str) -> RigError:
        error = super()._no_path(offer)
        if self.address.access.ice_servers or not self._named_servers:
            return error
        named = self.address.secrets.quote(", ".join(dict.fromkeys(self._named_servers)))
        hint = f"Its iceConfig names {named}. The rig uses only a server that --ice-server gives."
        return RigError(error.message, hint)

    async def _post(self, path: str, body: object) -> Reply:
        return await self.post(self.address.parts._replace(path=path).geturl(), json=body)
