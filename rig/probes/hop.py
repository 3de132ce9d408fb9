"""The agent's end of the proxy: one request over HTTP/1.1, and the way back from a redirect."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from urllib.parse import urljoin

import h11
import httpx

_AT_ONCE_BYTES = 65_536


class Hop:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._wire = h11.Connection(h11.SERVER)

    async def request(self) -> h11.Request:
        event = await self._next()
        if not isinstance(event, h11.Request):
            raise ConnectionResetError
        return event

    async def body(self) -> AsyncIterator[bytes]:
        if self._wire.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, headers=[]))
        while isinstance(event := await self._next(), h11.Data):
            yield bytes(event.data)

    async def start(self, status: int, headers: Iterable[tuple[bytes, bytes]]) -> None:
        own = [*headers, (b"Connection", b"close")]
        await self._send(h11.Response(status_code=status, headers=own))

    async def write(self, part: bytes) -> None:
        await self._send(h11.Data(data=part))

    async def end(self) -> None:
        """Without this, the agent sees that the reply broke off."""
        await self._send(h11.EndOfMessage())

    async def until_left(self) -> None:
        while await self._reader.read(_AT_ONCE_BYTES):
            pass

    async def _next(self) -> object:
        while (event := self._wire.next_event()) is h11.NEED_DATA:
            self._wire.receive_data(await self._reader.read(_AT_ONCE_BYTES))
        return event

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._wire.send(event) or b"")
        await self._writer.drain()


class Routes:
    def __init__(self, forward: str) -> None:
        self._root = forward.partition("?")[0].rstrip("/")
        self._origin = httpx.URL(self._root)
        self._prefix = self._origin.raw_path.decode().rstrip("/")
        self._beside: set[str] = set()

    def to_backend(self, target: str) -> str:
        """The slash keeps any request from naming another host."""
        root = self._root.removesuffix(self._prefix) if target in self._beside else self._root
        return f"{root}/{target.removeprefix('/')}"

    def to_agent(self, location: str, asked: str) -> str | None:
        """The target under which the rig serves a place, or None for one on another server."""
        try:
            url, own = httpx.URL(urljoin(self.to_backend(asked), location)), self._origin
        except (ValueError, httpx.InvalidURL):
            return None
        if (url.scheme, url.host, url.port) != (own.scheme, own.host, own.port):
            return None
        target = url.raw_path.decode()
        if target.startswith(f"{self._prefix}/"):
            return target.removeprefix(self._prefix)
        self._beside.add(target)
        return target
