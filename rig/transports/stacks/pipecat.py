"""Pipecat's SmallWebRTC, with the RTVI handshake after which most bots greet."""

import asyncio
import contextlib
import json
from importlib.metadata import version
from urllib.parse import quote

from rig.audio.codecs import Codec, Packet
from rig.system.http import json_object
from rig.system.urls import HTTP
from rig.transports.base import Closed, Listener, Message
from rig.transports.refusals import Reply, refusal
from rig.transports.stack import Sign, Stack
from rig.transports.stacks.webrtc import WebRtcConnection

OFFER, START = "/api/offer", "/start"
# A bot loads its models after it has answered, and hears nothing until then.
READY_WITHIN_S = 20.0
# Once its audio flows, a bot that has RTVI at all says at once that it is ready.
READY_AFTER_AUDIO_S = 1.0
_CLIENT_READY = {
    "label": "rtvi-ai",
    "type": "client-ready",
    "id": "client-ready",
    # Bots of either major version accept the first.
    "data": {
        "version": "1.0.0",
        "about": {"library": "voicerig", "library_version": version("voicerig")},
    },
}


class PipecatConnection(WebRtcConnection):
    """It never pings: a bot that has had one ping takes any pause in them for a lost client."""

    expected = f"The rig POSTs to {OFFER}, or to {START} and then to the session."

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

    def ending_in(self, message: Message) -> Closed | None:
        match json_object(message.text):
            case {"message": {"type": "peerLeft"}}:
                return Closed(hung_up=True, at_ms=message.at_ms)
            case {"label": "rtvi-ai", "type": "error", "data": {"fatal": True}}:
                return Closed(hung_up=False, at_ms=message.at_ms)
        return None

    async def connect(self, listener: Listener) -> Codec:
        ready, timers = asyncio.Event(), list[asyncio.TimerHandle]()

        def on_event(event: Packet | Message | Closed) -> None:
            listener(event)
            if isinstance(event, Packet):
                if not timers:
                    loop = asyncio.get_running_loop()
                    timers.append(loop.call_later(READY_AFTER_AUDIO_S, ready.set))
            elif isinstance(event, Closed) or json_object(event.text).get("type") == "bot-ready":
                ready.set()

        codec = await super().connect(on_event)
        assert self.peer
        self.peer.tell(json.dumps(_CLIENT_READY))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(ready.wait(), READY_WITHIN_S)
        return codec

    async def _through_start(self, root: str, offer: object) -> Reply:
        body = {"transport": "webrtc", "body": dict(self.address.access.body)}
        started = await self._post(root + START, body)
        session = started.fields.get("sessionId")
        if not (started.is_success and isinstance(session, str)):
            raise refusal(self.address, started, self.expected)
        return await self._post(f"{root}/sessions/{quote(session, safe='')}{OFFER}", offer)

    async def _post(self, path: str, body: object) -> Reply:
        return await self.post(self.address.parts._replace(path=path).geturl(), json=body)


STACK = Stack(
    connection=PipecatConnection,
    schemes=HTTP,
    sends_rtp=True,
    sign=Sign(
        "Pipecat",
        r"pc_id|sessionId|pipecat|SmallWebRTC|location: \S*/client/",
        "pipecat+http{s}://{host}",
    ),
)
