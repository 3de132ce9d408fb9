"""Twilio's side of a bidirectional Media Stream, reached directly or by way of the webhook."""

import contextlib
import secrets
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from rig.audio.line import Network
from rig.results import TRANSFER
from rig.system.endpoints import HTTP, WEBSOCKET
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Closed, reported
from rig.transports.stack import Clue, Stack
from rig.transports.websocket.media_streams import CALLED, CALLER, MediaStream
from rig.transports.websocket.sockets import Frame
from rig.transports.websocket.twiml import TOKEN, Stream, Webhook, signature


class TwilioConnection(MediaStream):
    expected = "Give the address of your voice webhook, or of the socket that its <Stream> names."
    stream_key, number_key = "streamSid", "sequenceNumber"

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        super().__init__(address, codecs, network)
        self.stream, self.call = f"MZ{secrets.token_hex(16)}", f"CA{secrets.token_hex(16)}"
        self._sids = {"accountSid": f"AC{secrets.token_hex(16)}", "callSid": self.call}
        self._webhook: Webhook | None = None
        self._twiml: Stream | None = None
        if address.parts.scheme in HTTP:
            form = {"AccountSid": self._sids["accountSid"], "CallSid": self.call}
            form |= {"From": CALLER, "Caller": CALLER, "To": CALLED, "Called": CALLED}
            form |= {"CallStatus": "ringing", "Direction": "inbound", "ApiVersion": "2010-04-01"}
            form |= self.parameters
            self.call = form["CallSid"]
            self._sids = {"accountSid": form["AccountSid"], "callSid": self.call}
            self._webhook = Webhook(address, form)

    async def locate(self) -> tuple[str, Mapping[str, str]]:
        url, headers = await super().locate()
        if self._webhook:
            self._twiml = await self._webhook.stream()
            own, stream = urlsplit(url), urlsplit(self._twiml.url)
            is_same = (own.netloc, own.scheme[4:]) == (stream.netloc, stream.scheme[2:])
            url, headers = self._twiml.url, headers if is_same else {}
        return url, {**signature(url, {}), **headers}

    def opening(self) -> Sequence[Frame]:
        start = {
            **self._sids,
            "streamSid": self.stream,
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
            "customParameters": self._twiml.parameters if self._twiml else self.parameters,
        }
        connected = {"event": "connected", "protocol": "Call", "version": "1.0.0"}
        return connected, self.event("start", start)

    def key_fields(self) -> dict[str, str]:
        return {"track": "inbound_track"}

    def is_ours(self, fields: Mapping[str, Any]) -> bool:
        return bool(fields.get(self.stream_key) == self.stream)

    async def ending(self, closed: Closed) -> Closed:
        if self._webhook and self._twiml and closed.hung_up:
            with contextlib.suppress(RigError):
                if target := await self._webhook.transfer(self._twiml):
                    self.listener(reported({TRANSFER: target}, closed.at_ms))
        return closed

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", self._sids)]

    async def close(self) -> None:
        if self._webhook:
            await self._webhook.close()
        await super().close()


STACK = Stack(
    connection=TwilioConnection,
    schemes=(*WEBSOCKET, *HTTP),
    fixed_codec="pcmu",
    keys=(TOKEN,),
    clues=[
        Clue("a Twilio webhook", r"<Response>(.|\n)*<Stream ", "twilio+http{s}://{host}{path}"),
        Clue("a Twilio Media Stream", r"upgrade: websocket|^426 ", "twilio+ws{s}://{host}/PATH"),
    ],
)
