"""What a SIP call is to the rig, whichever side dialled."""

import re

from rig.audio.codecs import Codec, Packet
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Closed, Connection, Listener, Message, now_ms
from rig.transports.sip.flows import Close
from rig.transports.sip.leg import Leg
from rig.transports.sip.nat import no_audio

_OWN_HEADERS = "via|v|call-id|i|cseq|to|t|contact|m|content-(length|type)|l|c|max-forwards"


class SipConnection(Connection):
    leg: Leg | None = None
    close_socket: Close | None = None
    listener: Listener | None = None

    def new_codec(self) -> Codec | None:
        return self.leg.media.codec if self.leg else None

    async def send(self, payload: bytes) -> float:
        assert self.leg
        return self.leg.media.send(payload)

    def hold_key(self, key: str) -> None:
        assert self.leg
        self.leg.media.hold_key(key)

    async def press(self, key: str) -> None:
        assert self.leg
        self.leg.media.release_key()

    async def probe(self) -> None:
        assert self.leg
        await self.leg.probe()
        if not self.leg.media.heard_ms:
            self.pass_on(Closed(hung_up=False, at_ms=now_ms()))

    def pass_on(self, event: Packet | Message | Closed) -> None:
        """With no RTP at all, a silent agent cannot be told from one that cannot reach us."""
        media = self.leg and self.leg.media
        if isinstance(event, Closed) and media and not media.heard_ms:
            event = Closed(False, event.at_ms, f"{event.detail} {no_audio(media.place)}".strip())
        if self.listener:
            self.listener(event)

    async def close(self) -> None:
        try:
            if self.leg:
                await self.leg.hang_up()
        finally:
            if self.close_socket:
                self.close_socket()


def check_access(address: Address) -> None:
    access = address.access
    if access.body:
        raise RigError("SIP has no place for --body", 'Use --header "X-Name: value".')
    for name in access.headers:
        if re.fullmatch(_OWN_HEADERS, name.lower()):
            raise RigError(f"the rig writes the SIP header {name} itself", "Leave it out.")
