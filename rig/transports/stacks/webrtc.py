"""Calling an agent over WebRTC. The stacks differ only in how the offer travels."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rig.audio.codecs import Codec, Packet
from rig.audio.line import Network
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Closed, Connection, Listener, Message, at_most
from rig.transports.signalling import Reply, Signalling, other_stack, refusal
from rig.transports.stack import Clue, Stack
from rig.transports.webrtc.peer import NoCommonCodecError, Peer

# From the moment of the answer.
MEDIA_WITHIN_S = 10.0
_MUTE = (
    "Look at the agent's log. One on aiortc waits for a public STUN server unless it is given an "
    "empty list of ICE servers."
)


class WebRtcConnection(Connection):
    """POST a JSON offer, get a JSON answer."""

    channel = "chat"
    expected = 'The rig POSTs JSON {"sdp", "type"}, and expects the same back.'

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        self.address, access = address, address.access
        self._http = Signalling(address, "the offer", _MUTE)
        self.peer: Peer | None = None
        self._codecs = codecs
        self._network = network
        self._ssl = access.ssl_context() if access.ca_file else None

    async def exchange(self, offer: str) -> str:
        """Get the offer to the agent, and return its answer."""
        body = {**self.address.access.body, "sdp": offer, "type": "offer"}
        body |= {"mode": "text"} if self.is_text else {}
        reply = await self.post(self.address.url, json=body)
        answer = self.answer_in(reply)
        if "pc_id" in reply.fields:
            progress.note(f"{other_stack(self.address, reply)}, since it may not greet otherwise")
        return answer

    async def post(self, url: str, headers: dict[str, str] | None = None, **body: Any) -> Reply:
        """`body` is as httpx takes it. The user's headers win over these."""
        return await self._http.ask("POST", url, headers=headers, **body)

    def ending_in(self, message: Message) -> Closed | None:
        """How the call ends, if the agent ends it with this message."""
        return None

    def answers_to(self, message: Message, listener: Listener) -> Iterable[Mapping[str, Any]]:
        """What the agent waits for after this message."""
        return ()

    def answer_in(self, reply: Reply) -> str:
        answer = reply.fields.get("sdp")
        if not (reply.is_success and isinstance(answer, str)):
            raise refusal(self.address, reply, self.expected)
        return answer

    async def connect(self, listener: Listener) -> Codec:
        def on_event(event: Packet | Message | Closed) -> None:
            listener(event)
            if isinstance(event, Message):
                for answer in self.answers_to(event, listener):
                    self.tell(answer)
                if closed := self.ending_in(event):
                    peer.end(closed)

        address, servers = self.address, self.address.access.ice_servers
        loopback = address.is_loopback
        self.peer = peer = Peer(on_event, "also" if loopback else "no", self._codecs, servers)
        offer = await peer.offer(self.channel, self._ssl)
        await self._accept(peer, await self.exchange(offer))
        codec = None
        async with at_most(MEDIA_WITHIN_S):
            codec = await peer.connected()
        if codec is None:
            raise self._no_path(offer)
        progress.step("ICE and DTLS connected")
        if self._network:
            peer.roughen(self._network)
        return codec

    async def send(self, payload: bytes) -> float:
        assert self.peer
        return await self.peer.send(payload)

    async def send_text(self, text: str) -> None:
        self.tell({"caller_text": text})

    def tell(self, message: Mapping[str, Any]) -> None:
        assert self.peer
        self.peer.tell(json.dumps(message))

    async def probe(self) -> None:
        assert self.peer
        await self.peer.probe()

    async def round_trip_ms(self) -> float | None:
        return await self.peer.round_trip_ms() if self.peer else None

    async def close(self) -> None:
        await self._http.close()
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
        problem = "the agent answered, but ICE did not connect"
        return RigError(f"no media path to {self.address}: {problem}", hint)


_SIGNS = r'^2\d\d (.|\n)*"sdp" *:|^422 (.|\n)*(json_invalid|model_attributes_type|dict_type)'
STACK = Stack(
    connection=WebRtcConnection,
    sends_rtp=True,
    takes_text=True,
    clues=[Clue("a server of JSON offers", _SIGNS, "http{s}://{host}{path}", is_weak=True)],
)
