"""The HTTP requests by which a call is set up."""

from typing import Any

from rig.system import progress
from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, Client, RequestError, UnreachableError, UnreadBodyError
from rig.transports.address import Address
from rig.transports.base import ANSWER_WITHIN_S
from rig.transports.refusals import Reply, unread_body


class Signalling:
    """Make it before the call, since authorities load slowly."""

    def __init__(self, address: Address, asks: str, hint: str = "Look at the agent's log.") -> None:
        """`asks` names what is sent, as in "the offer". `hint` is for a server that is mute."""
        self._address, self._asks, self._hint, access = address, asks, hint, address.access
        self._client = Client(address.url, access.headers, access.ca_file, address.secrets)

    async def ask(self, method: str, url: str, **parts: Any) -> Reply:
        """`parts` are as httpx takes them. The user's headers win over any among them."""
        address = self._address
        progress.status(f"Waiting for {address} to answer {self._asks}")
        try:
            reply = await self._client.request(method, url, SMALL_BYTES, ANSWER_WITHIN_S, **parts)
        except UnreadBodyError as error:
            raise unread_body(address, error.message) from None
        except UnreachableError as error:
            raise address.nobody_there(error.reason) from None
        except RequestError as error:
            problem = error.message.replace("answer", f"answer {self._asks}", 1)
            raise RigError(f"the agent at {address} {problem}", self._hint) from None
        progress.step(f"It answered {self._asks} with HTTP {reply.status_code}")
        return Reply(reply.status_code, reply.headers, reply.text)

    async def close(self) -> None:
        await self._client.aclose()
