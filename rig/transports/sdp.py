"""Raw SDP: the offer is the request's body, and the answer the reply's."""

from rig.transports.refusals import Reply, refusal
from rig.transports.webrtc import WebRtcConnection


class SdpConnection(WebRtcConnection):
    expected = "The rig POSTs application/sdp, and expects SDP back."

    async def exchange(self, offer: str) -> str:
        headers = {"Content-Type": "application/sdp"}
        return self.answer_in(await self.signaller.post(self.address.url, headers, content=offer))

    def answer_in(self, reply: Reply) -> str:
        if not (reply.is_success and reply.text.lstrip().startswith("v=0")):
            raise refusal(self.address, reply, self.expected)
        return reply.text.lstrip()
