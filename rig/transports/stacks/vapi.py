"""Vapi's WebSocket transport: a call is made over HTTP, and then bare audio flows both ways."""

import json
from collections.abc import Mapping, Sequence

from rig.audio.samples import RATE_HZ
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.system.secrets import without_named
from rig.system.values import json_object
from rig.transports.address import Address
from rig.transports.base import Closed
from rig.transports.signalling import refusal
from rig.transports.stack import Service, Stack
from rig.transports.websocket.sockets import Frame, HostedConnection

KEY = "VAPI_API_KEY"
_TRANSPORT = {
    "provider": "vapi.websocket",
    "audioFormat": {"format": "pcm_s16le", "container": "raw", "sampleRate": RATE_HZ},
}
# The values of `endedReason` by which an assistant, or its settings, end a call on purpose.
# Vapi has hundreds for faults, many with no "error" in their names, and keeps adding to them.
_HANG_UPS = (
    "assistant-ended-call",
    "assistant-ended-call-after-message-spoken",
    "assistant-ended-call-with-hangup-task",
    "assistant-forwarded-call",
    "assistant-said-end-call-phrase",
    "call.ending.hook-executed-say",
    "call.ending.hook-executed-transfer",
    "exceeded-max-duration",
    "silence-timed-out",
    "voicemail",
)


class VapiConnection(HostedConnection):
    expected = "Check the assistant's id. --body adds to the call, as with assistantOverrides."
    _reason = ""

    async def locate(self) -> tuple[str, Mapping[str, str]]:
        address = self.address
        call = {"assistantId": self.name, **address.access.body, "transport": _TRANSPORT}
        reply = await self.http.ask("POST", address.url, json=call, headers=authorised(address))
        if not reply.is_success:
            raise refusal(address, reply, self.expected)
        own = reply.fields.get("transport")
        return self.socket_in(reply, own.get("websocketCallUrl") if isinstance(own, dict) else None)

    def audio(self, payload: bytes) -> Frame:
        return payload

    def take(self, frame: str | bytes) -> None:
        if isinstance(frame, bytes):
            self.playout.play(frame, self.sending)
            return
        fields = json_object(frame)
        self._reason = str(fields.get("endedReason") or self._reason)
        if fields.get("type") == "user-interrupted":
            self.playout.clear()
        if "destination" in fields:  # Its SIP headers may log in there.
            frame = json.dumps(fields | {"destination": without_named(fields["destination"])})
        self.keep(frame)

    async def ending(self, closed: Closed) -> Closed:
        if self._reason and self._reason not in _HANG_UPS:
            return Closed(False, closed.at_ms, f"Vapi ended it with {self._reason[:200]}.")
        return closed

    def closing(self) -> Sequence[Frame]:
        """Its guide names the second, and its list of control messages the first."""
        return {"type": "end-call"}, {"type": "hangup"}


def authorised(address: Address) -> dict[str, str]:
    if not (from_environment(KEY) or address.access.has_header("Authorization")):
        raise RigError(f"{address} needs a key", f"Set {KEY} to your private key.")
    return {"Authorization": f"Bearer {from_environment(KEY)}".strip()}


STACK = Stack(
    connection=VapiConnection,
    service=Service("VAPI_BASE_URL", "https://api.vapi.ai", "/call", "ASSISTANT"),
    keys=(KEY,),
    check=authorised,
    takes_own_field=lambda _: False,
    unauthorised_hint=f"Check {KEY}. It must be the private key.",
)
