"""The rig's one HTTP client, and the limits of size and time within which any body is read."""

import asyncio
import contextlib
import logging
import ssl
import threading
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import httpx
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rig.system.endpoints import authorities, check_headers, is_loopback, is_secure
from rig.system.errors import RigError
from rig.system.secrets import Secrets, values_in

# An offer, its answer or a model's message takes some kB.
SMALL_BYTES = 1_000_000
# A log or a ledger. Parsed, JSON can take thirty times the room of its text.
LARGE_BYTES = 25_000_000
# For a request to one of the rig's own servers, which are on this machine.
ARRIVES_WITHIN_S = 10.0
# The one compression that the rig asks for, since it can be undone a part at a time.
ENCODINGS = {"Accept-Encoding": "gzip"}

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class BodyError(RigError):
    """Its message names the body, to follow "sent"."""


class RequestError(RigError):
    """No whole reply came. Its message follows the server's name, and holds no secret."""


class UnreachableError(RequestError):
    """No connection was made, so nothing was sent."""

    @property
    def reason(self) -> str:
        return self.message.partition(": ")[2]


class UnreadBodyError(RequestError):
    """The reply's body was too large, too slow, or could not be unpacked."""


def too_large(most_bytes: int) -> BodyError:
    return BodyError(f"a body over the limit of {most_bytes / 1e6:.3g} MB")


class Body:
    """Takes a body's parts as they come, and unpacks them. Neither form may pass the limit."""

    def __init__(self, most_bytes: int, encoding: str = "") -> None:
        self._most_bytes, self._encoding = most_bytes, encoding.strip().lower()
        self._packed = self._unpacked = 0
        self._unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)

    def take(self, part: bytes) -> bytes:
        self._packed += len(part)
        plain = self._unpack(part) if part and self._encoding not in ("", "identity") else part
        self._unpacked += len(plain)
        if max(self._packed, self._unpacked) > self._most_bytes:
            raise too_large(self._most_bytes)
        return plain

    def _unpack(self, part: bytes) -> bytes:
        try:
            return self._unpacker.decompress(part, max(1, self._most_bytes - self._unpacked + 1))
        except zlib.error:
            raise BodyError(f"a body that cannot be unpacked ({self._encoding[:20]})") from None


async def read_body(
    parts: AsyncIterable[bytes], most_bytes: int, within_s: float, encoding: str = ""
) -> bytes:
    body, whole = Body(most_bytes, encoding), bytearray()
    try:
        async with asyncio.timeout(within_s):
            async for part in parts:
                whole += body.take(part)
    except TimeoutError:
        raise BodyError(f"a body that did not end within the limit of {within_s:g} s") from None
    return bytes(whole)


class Client:
    """For one server. It follows no redirect. Make it before a call: authorities load slowly."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        ca_file: Path | None = None,
        secrets: Secrets | None = None,
    ) -> None:
        self._headers = dict(headers or {})
        check_headers(self._headers)
        self.secrets = secrets or Secrets([*values_in(url), *self._headers.items()])
        # Plain HTTP gets a context that trusts nobody, which takes no time to make.
        nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._authorities = authorities(ca_file) if is_secure(url) else nobody
        # A proxy is for the way out, so it never gets what is meant for this machine.
        self._uses_proxy = not is_loopback(url)
        self._session = self._new_session()

    async def request(
        self,
        method: str,
        url: str,
        most_bytes: int,
        within_s: float,
        session: httpx.AsyncClient | None = None,
        **parts: Any,
    ) -> httpx.Response:
        """The head has `within_s` to come, and the body as long again. `parts` are httpx's."""
        session = session or self._session
        try:
            request = session.build_request(method, url, **parts)
            request.headers.update(self._headers)
            request.headers.update(ENCODINGS)
            with _quiet_log(self.secrets):
                async with asyncio.timeout(within_s):
                    reply = await session.send(request, stream=True)
            async with contextlib.aclosing(reply):
                encoding = reply.headers.pop("content-encoding", "")
                content = await read_body(reply.aiter_raw(), most_bytes, within_s, encoding)
        except BodyError as error:
            raise UnreadBodyError(f"sent {error.message}") from None
        except TimeoutError:
            raise RequestError(f"did not answer within {within_s:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            kind = UnreachableError if isinstance(error, httpx.ConnectError) else RequestError
            reason = self.secrets.quote(str(error)) or type(error).__name__
            raise kind(f"did not answer: {reason}") from None
        return httpx.Response(reply.status_code, headers=reply.headers, content=content)

    def fetch(
        self, method: str, url: str, most_bytes: int, within_s: float, **parts: Any
    ) -> httpx.Response:
        """`request`, blocking. httpx's own timeouts start anew with each byte, so end no drip."""
        outcome: Future[httpx.Response] = Future()

        async def ask() -> None:
            try:
                async with self._new_session() as session:
                    reply = await self.request(method, url, most_bytes, within_s, session, **parts)
                outcome.set_result(reply)
            except Exception as error:
                outcome.set_exception(error)

        # The calling thread may have an event loop of its own.
        threading.Thread(target=asyncio.run, args=[ask()], daemon=True).start()
        return outcome.result()

    async def forward(self, request: httpx.Request) -> httpx.Response:
        """Send another's request as it is. The reply is unread, and errors are httpx's own."""
        with _quiet_log(Secrets(values_in(str(request.url)))):
            return await self._session.send(request, stream=True)

    async def aclose(self) -> None:
        await self._session.aclose()

    def _new_session(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=self._authorities,
            trust_env=self._uses_proxy,
            timeout=None,
            limits=httpx.Limits(),
        )


@contextlib.contextmanager
def _quiet_log(secrets: Secrets) -> Iterator[None]:
    """httpx logs each address whole, for any program that has logging turned on."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = secrets.hide(record.getMessage()), ()
        return True

    logging.getLogger("httpx").addFilter(hide)
    try:
        yield
    finally:
        logging.getLogger("httpx").removeFilter(hide)


class BodyLimit:
    """ASGI middleware that refuses a request whose body is too large or too slow."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            body = await read_body(_parts_of(receive), SMALL_BYTES, ARRIVES_WITHIN_S)
        except BodyError as error:
            headers = [(b"content-type", b"text/plain"), (b"connection", b"close")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": f"You sent {error}.".encode()})
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)


async def _parts_of(receive: Receive) -> AsyncIterator[bytes]:
    while True:
        event = await receive()
        yield event.get("body", b"")
        if not event.get("more_body"):
            return
