"""OpenAI Realtime over WebRTC: raw SDP in a form, beside the session's settings."""

import json
import os

from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.stack import Service, Stack
from rig.transports.stacks.sdp import SdpConnection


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


def authorised(address: Address) -> dict[str, str]:
    if address.access.has_header("Authorization"):
        return {}
    if key := os.environ.get("OPENAI_API_KEY", "").strip():
        return {"Authorization": f"Bearer {key}"}
    raise RigError(f"{address} needs a key", "Set OPENAI_API_KEY.")


STACK = Stack(
    connection=OpenAiConnection,
    service=Service("OPENAI_BASE_URL", "https://api.openai.com/v1", "/realtime/calls", "MODEL"),
    sends_rtp=True,
    keys=("OPENAI_API_KEY",),
    check=authorised,
    takes_own_field=lambda _: False,
    unauthorised_hint="Check OPENAI_API_KEY, and any Authorization header, which takes its place.",
)
