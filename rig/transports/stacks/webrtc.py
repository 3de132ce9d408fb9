"""Calling an agent over WebRTC. The stacks differ only in how the offer travels."""

import asyncio
from collections.abc import Sequence
from typing import Any

from rig.audio.codecs import Codec, Packet
from rig.audio.line import Network
from rig.system import progress
from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, Client, RequestError, UnreachableError, UnreadBodyError
from rig.transports.address import Address
from rig.transports.base import Closed, Connection, Listener, Message
from rig.transports.peer import NoCommonCodecError, Peer
from rig.transports.refusals import Reply, other_stack, refusal, unread_body
from rig.transports.stack import Sign, Stack

# With the wait for media, this leaves room to report any failure within 15 s.
ANSWER_WITHIN_S = 8.0
# From the moment the offer is posted.
MEDIA_WITHIN_S = 10.0


class WebRtcConnection(Connection):
    """POST a JSON offer, get a JSON answer."""

    channel = "chat"
    expected = 'The rig POSTs JSON {"sdp", "type"}, and expects the same back.'

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        self.address, access = address, address.access
        self._client = Client(address.url, access.headers, access.ca_file, address.secrets)
        self.peer: Peer | None = None
        self._codecs = codecs
        self._network = network
        self._ssl = access.ssl_context() if access.ca_file else None

    async def exchange(self, offer: str) -> str:
        """Get the offer to the agent, and return its answer."""
        body = {**self.address.access.body, "sdp": offer, "type": "offer"}
        reply = await self.post(self.address.url, json=body)
        answer = self.answer_in(reply)
        if "pc_id" in reply.fields:
            progress.note(f"{other_stack(self.address, reply)}, since it may not greet otherwise")
        return answer

    async def post(self, url: str, headers: dict[str, str] | None = None, **body: Any) -> Reply:
        """`body` is as httpx takes it. The user's headers win over these."""
        try:
            reply = await self._client.request(
                "POST", url, SMALL_BYTES, ANSWER_WITHIN_S, headers=headers, **body
            )
        except UnreadBodyError as error:
            raise unread_body(self.address, error.message) from None
        except UnreachableError as error:
            raise self.address.nobody_there(error.reason) from None
        except RequestError as error:
            problem = error.message.replace("answer", "answer the offer", 1)
            raise RigError(
                f"the agent at {self.address} {problem}",
                "Look at the agent's log. One on aiortc waits for a public STUN server unless it "
                "is given an empty list of ICE servers.",
            ) from None
        return Reply(reply.status_code, reply.headers, reply.text)

    def ending_in(self, message: Message) -> Closed | None:
        """How the call ends, if the agent ends it with this message."""
        return None

    def answer_in(self, reply: Reply) -> str:
        answer = reply.fields.get("sdp")
        if not (reply.is_success and isinstance(answer, str)):
            raise refusal(self.address, reply, self.expected)
        return answer

    async def connect(self, listener: Listener) -> Codec:
        def on_event(event: Packet | Message | Closed) -> None:
            listener(event)
            closed = self.ending_in(event) if isinstance(event, Message) else None
            if closed:
                peer.end(closed)

        address, servers = self.address, self.address.access.ice_servers
        loopback = address.is_loopback
        self.peer = peer = Peer(on_event, "also" if loopback else "no", self._codecs, servers)
        offer = await peer.offer(self.channel, self._ssl)
        deadline = asyncio.get_running_loop().time() + MEDIA_WITHIN_S
        await self._accept(peer, await self.exchange(offer))
        try:
            async with asyncio.timeout_at(deadline):
                codec = await peer.connected()
        except TimeoutError:
            codec = None
        if codec is None:
            raise self._no_path(offer)
        if self._network:
            peer.roughen(self._network)
        return codec

    async def send(self, payload: bytes) -> float:
        assert self.peer
        return await self.peer.send(payload)

    async def probe(self) -> None:
        assert self.peer
        await self.peer.probe()

    async def round_trip_ms(self) -> float | None:
        return await self.peer.round_trip_ms() if self.peer else None

    async def close(self) -> None:
        await self._client.aclose()
        if self.peer:
            await self.peer.close()

    async def _accept(self, peer: Peer, answer: str) -> None:
        try:
            await peer.accept(answer)
        except NoCommonCodecError as error:
            raise RigError(
                f"the agent at {self.address} has no codec in common with the rig: it {error}",
                f"It must accept one of: {', '.join(self._codecs)}. A line can narrow that choice.",
            ) from None
        except Exception as error:  # aiortc's parser fails in many ways, even by assertion.
            raise RigError(
                f"the agent at {self.address} gave an answer that cannot be used: "
                f"{self.address.secrets.quote(str(error)) or 'it is not SDP'}",
                f"Look at the agent's log. {self.expected}",
            ) from None

    def _no_path(self, offer: str) -> RigError:
        relay = next((s for s in self.address.access.ice_servers if s.relays), None)
        hint = "UDP must pass between the rig and an address in the agent's answer. Look at "
        hint += "firewalls and container networks" + ("." if relay else ", or give --ice-server.")
        if relay and " typ relay" not in offer:
            hint = f"{relay.url} gave no relay. Check its address, its user and its password."
        return RigError(
            f"no media path to {self.address}: the agent answered, but ICE did not connect", hint
        )


STACK = Stack(
    connection=WebRtcConnection,
    sends_rtp=True,
    sign=Sign(
        "a server of JSON offers",
        r'^2\d\d (.|\n)*"sdp" *:|^422 (.|\n)*(json_invalid|model_attributes_type|dict_type)',
        "http{s}://{host}{path}",
        is_weak=True,
    ),
)
