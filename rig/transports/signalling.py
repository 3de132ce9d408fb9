"""Posting to an agent's HTTP server."""

import contextlib
import logging
import ssl
from collections.abc import Iterator
from typing import Any

import httpx

from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, BodyError, exchange
from rig.transports.address import Address
from rig.transports.refusals import Reply, unread_body

# With the wait for media, this leaves room to report any failure within 15 s.
ANSWER_WITHIN_S = 8.0


class Signaller:
    def __init__(self, address: Address) -> None:
        self._address = address
        # To load the authorities is slow, so plain HTTP gets a context that trusts none.
        is_plain = address.parts.scheme == "http"
        context = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else address.access.ssl_context()
        )
        # A proxy is for the way out, so it never gets an offer meant for this machine.
        self._client = httpx.AsyncClient(trust_env=not address.is_loopback, verify=context)

    async def post(self, url: str, headers: dict[str, str] | None = None, **body: Any) -> Reply:
        """`body` is as httpx takes it. The user's headers win over these."""
        address, sent = self._address, httpx.Headers(headers)
        sent.update(address.access.headers)
        try:
            with quiet_log(address):
                reply = await exchange(
                    self._client, "POST", url, SMALL_BYTES, ANSWER_WITHIN_S, headers=sent, **body
                )
        except BodyError as error:
            raise unread_body(address, error) from None
        except httpx.ConnectError as error:
            raise address.nobody_there(str(error)) from None
        except (TimeoutError, httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error) or f"nothing came within {ANSWER_WITHIN_S:g} s"
            raise RigError(
                f"the agent at {address} did not answer the offer: {address.secrets.quote(reason)}",
                "Look at the agent's log. One on aiortc waits for a public STUN server unless it "
                "is given an empty list of ICE servers.",
            ) from None
        return Reply(reply.status_code, reply.headers, reply.text)

    async def close(self) -> None:
        await self._client.aclose()


@contextlib.contextmanager
def quiet_log(address: Address) -> Iterator[None]:
    """httpx logs each address whole, for any program that has logging turned on."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = address.secrets.hide(record.getMessage()), ()
        return True

    logging.getLogger("httpx").addFilter(hide)
    try:
        yield
    finally:
        logging.getLogger("httpx").removeFilter(hide)
