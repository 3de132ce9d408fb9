"""HTTP bodies, read within a limit of size and of time. Every body that the rig reads goes here."""

import asyncio
import ssl
import threading
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, MutableMapping
from concurrent.futures import Future
from typing import Any

import httpx

from rig.system.errors import RigError

# An offer, its answer or a model's message takes some kB.
SMALL_BYTES = 1_000_000
# A log or a ledger. Parsed, JSON can take thirty times the room of its text.
LARGE_BYTES = 25_000_000
# For a request to one of the rig's own servers, which are on this machine.
ARRIVES_WITHIN_S = 10.0
# The one compression that the rig asks for, since it can be undone a part at a time.
ENCODINGS = {"Accept-Encoding": "gzip"}

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_Event = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Event]]
_Send = Callable[[_Event], Awaitable[None]]


class BodyError(RigError):
    """Its message names the body, to follow "sent"."""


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


async def exchange(
    client: httpx.AsyncClient, method: str, url: str, most_bytes: int, within_s: float, **parts: Any
) -> httpx.Response:
    """The head has `within_s` to come, or TimeoutError is raised, and the body as long again."""
    request = client.build_request(method, url, timeout=None, **parts)
    request.headers.update(ENCODINGS)
    async with asyncio.timeout(within_s):
        reply = await client.send(request, stream=True)
    try:
        encoding = reply.headers.pop("content-encoding", "")
        content = await read_body(reply.aiter_raw(), most_bytes, within_s, encoding)
    finally:
        await reply.aclose()
    return httpx.Response(reply.status_code, headers=reply.headers, content=content)


def fetch(
    method: str,
    url: str,
    most_bytes: int,
    within_s: float,
    *,
    verify: ssl.SSLContext,
    trust_env: bool,
    **parts: Any,
) -> httpx.Response:
    """`exchange`, blocking. httpx's own timeouts start anew with each byte, so end no drip."""
    outcome: Future[httpx.Response] = Future()

    async def ask() -> None:
        try:
            async with httpx.AsyncClient(verify=verify, trust_env=trust_env) as client:
                reply = await exchange(client, method, url, most_bytes, within_s, **parts)
            outcome.set_result(reply)
        except Exception as error:
            outcome.set_exception(error)

    # The calling thread may have an event loop of its own.
    threading.Thread(target=asyncio.run, args=[ask()], daemon=True).start()
    return outcome.result()


class BodyLimit:
    """ASGI middleware that refuses a request whose body is too large or too slow."""

    def __init__(self, app: Callable[[_Event, _Receive, _Send], Awaitable[None]]) -> None:
        self._app = app

    async def __call__(self, scope: _Event, receive: _Receive, send: _Send) -> None:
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
        unread: list[_Event] = [{"type": "http.request", "body": body}]

        async def replay() -> _Event:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)


async def _parts_of(receive: _Receive) -> AsyncIterator[bytes]:
    while True:
        event = await receive()
        yield event.get("body", b"")
        if not event.get("more_body"):
            return
