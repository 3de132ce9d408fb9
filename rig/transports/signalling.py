"""Posting to an agent's HTTP server."""

from typing import Any

from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, Client, RequestError, UnreachableError, UnreadBodyError
from rig.transports.address import Address
from rig.transports.refusals import Reply, unread_body

# With the wait for media, this leaves room to report any failure within 15 s.
ANSWER_WITHIN_S = 8.0


class Signaller:
    def __init__(self, address: Address) -> None:
        self._address, access = address, address.access
        self._client = Client(address.url, access.headers, access.ca_file, address.secrets)

    async def post(self, url: str, headers: dict[str, str] | None = None, **body: Any) -> Reply:
        """`body` is as httpx takes it. The user's headers win over these."""
        try:
            reply = await self._client.request(
                "POST", url, SMALL_BYTES, ANSWER_WITHIN_S, headers=headers, **body
            )
        except UnreadBodyError as error:
            raise unread_body(self._address, error.message) from None
        except UnreachableError as error:
            raise self._address.nobody_there(error.reason) from None
        except RequestError as error:
            problem = error.message.replace("answer", "answer the offer", 1)
            raise RigError(
                f"the agent at {self._address} {problem}",
                "Look at the agent's log. One on aiortc waits for a public STUN server unless it "
                "is given an empty list of ICE servers.",
            ) from None
        return Reply(reply.status_code, reply.headers, reply.text)

    async def close(self) -> None:
        await self._client.aclose()
