"""What the hosted platforms share: a key, and a request that is answered with a socket."""

import math
import os
from collections.abc import Sequence

from rig.audio.line import Network
from rig.system.endpoints import WEBSOCKET, is_secure, is_url
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.refusals import Reply
from rig.transports.signalling import Signalling
from rig.transports.websocket.sockets import SocketConnection


class HostedConnection(SocketConnection):
    plays_on_ms = math.inf

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        super().__init__(address, codecs, network)
        self.name = address.typed.partition(":")[2]
        self.http = Signalling(address, "the request for a call", "Try again later.")

    def socket_in(self, reply: Reply, url: object) -> tuple[str, dict[str, str]]:
        """The address is its own pass, so no key or header goes there."""
        if not (isinstance(url, str) and is_url(url, WEBSOCKET)):
            said = self.address.secrets.quote(reply.text)
            raise RigError(f"{self.address} gave no socket for the call, but {said}", self.expected)
        if is_secure(self.address.url) and not is_secure(url):
            raise RigError(f"{self.address} gave a socket with no TLS", "The rig will not use it.")
        return url, {}

    async def close(self) -> None:
        await self.http.close()
        await super().close()


def key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()
