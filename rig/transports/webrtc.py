"""Calling an agent over WebRTC: POST a JSON offer, get a JSON answer."""

import asyncio
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

import httpx

from rig.audio.codecs import CODECS, Codec
from rig.audio.line import Network
from rig.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Listener
from rig.transports.peer import Peer

# Both count from the start, and leave room to report any failure within 15 s.
ANSWER_WITHIN_S = 8.0
MEDIA_WITHIN_S = 10.0
_EXPECTED = 'The rig POSTs JSON {"sdp", "type"}, and expects the same back.'


class WebRtcTransport:
    def __init__(
        self,
        address: Address,
        codecs: Sequence[str] = tuple(CODECS),
        network: Network | None = None,
    ) -> None:
        self._address = address
        self._codecs = codecs
        self._network = network
        self._peer: Peer | None = None
        # Made here, since loading certificates would hold up other calls on the loop.
        # A proxy is for the way out, so it never gets an offer meant for this machine.
        self._client = httpx.AsyncClient(timeout=None, trust_env=not address.is_loopback)

    async def connect(self, listener: Listener) -> Codec:
        deadline = asyncio.get_running_loop().time() + MEDIA_WITHIN_S
        self._peer = Peer(listener, "also" if self._address.is_loopback else "no", self._codecs)
        answer = await self._post(await self._peer.offer())
        try:
            await self._peer.accept(answer)
        except Exception as error:  # aiortc's parser fails in many ways, even by assertion.
            raise RigError(
                f"the agent at {self._address} gave an answer that cannot be used: "
                f"{error or 'it is not SDP'}",
                f"It must accept an audio track in one of: {', '.join(self._codecs)}.",
            ) from error
        try:
            async with asyncio.timeout_at(deadline):
                codec = await self._peer.connected()
        except TimeoutError:
            codec = None
        if codec is None:
            raise RigError(
                f"no media path to {self._address}: the agent answered, but ICE did not connect",
                "UDP must pass between the rig and an address in the agent's answer. "
                "Look at firewalls, NAT and container networks.",
            )
        if self._network:
            self._peer.roughen(self._network)
        return codec

    async def send(self, payload: bytes) -> float:
        assert self._peer
        return await self._peer.send(payload)

    async def probe(self) -> None:
        assert self._peer
        await self._peer.probe()

    async def round_trip_ms(self) -> float | None:
        return await self._peer.round_trip_ms() if self._peer else None

    async def close(self) -> None:
        await self._client.aclose()
        if self._peer:
            await self._peer.close()

    async def _post(self, offer: str) -> str:
        address = self._address
        try:
            async with asyncio.timeout(ANSWER_WITHIN_S):
                reply = await self._client.post(address.url, json={"sdp": offer, "type": "offer"})
        except httpx.ConnectError as error:
            raise address.nobody_there(str(error)) from error
        except (TimeoutError, httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error) or f"nothing came within {ANSWER_WITHIN_S:g} s"
            raise RigError(
                f"the agent at {address} did not answer the offer: {self._quote(reason)}",
                f"Look at the agent's log. {_EXPECTED}",
            ) from error
        if not reply.is_success:
            raise RigError(
                f"the agent at {address} refused the offer with HTTP {reply.status_code}: "
                f"{self._quote(reply.text) or reply.reason_phrase}",
                f"Check the address's path, and the agent's log. {_EXPECTED}",
            )
        try:
            answer = reply.json()["sdp"]
        except (ValueError, KeyError, TypeError):
            answer = None
        if not isinstance(answer, str):
            raise RigError(
                f"the agent at {address} refused the offer: it sent no SDP answer, but "
                f"{self._quote(reply.text) or 'an empty body'}",
                _EXPECTED,
            )
        return answer

    def _quote(self, text: str) -> str:
        """The start of a server's words, less any secret of the address that they repeat."""
        parts = urlsplit(self._address.url)
        secrets = [
            parts.query,
            parts.username,
            parts.password,
            *dict(parse_qsl(parts.query)).values(),
        ]
        for secret in secrets:
            if secret and len(secret) > 3:
                text = text.replace(secret, "...")
        return " ".join(text.split())[:200]
