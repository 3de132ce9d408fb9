"""Raw SDP: the offer is the request's body, and the answer the reply's."""

from rig.system.endpoints import HTTP
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.signalling import Reply, refusal
from rig.transports.stack import Clue, Stack
from rig.transports.stacks.webrtc import WebRtcConnection


class SdpConnection(WebRtcConnection):
    expected = "The rig POSTs application/sdp, and expects SDP back."

    async def exchange(self, offer: str) -> str:
        headers = {"Content-Type": "application/sdp"}
        return self.answer_in(await self.post(self.address.url, headers, content=offer))

    def answer_in(self, reply: Reply) -> str:
        if not (reply.is_success and reply.text.lstrip().startswith("v=0")):
            raise refusal(self.address, reply, self.expected)
        return reply.text.lstrip()


def _refuse_body(address: Address) -> None:
    if address.access.body:
        raise RigError("raw SDP has no place for --body", "Use --header, or the address's query.")


_SIGNS = r"application/sdp|^v=0\s|^415 "
STACK = Stack(
    connection=SdpConnection,
    schemes=HTTP,
    sends_rtp=True,
    check=_refuse_body,
    takes_own_field=lambda _: False,
    clues=[Clue("a server of raw SDP", _SIGNS, "sdp+http{s}://{host}{path}", is_weak=True)],
)
