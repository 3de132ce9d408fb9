"""The agent's end of one request to the proxy: HTTP/1.1 over a connection that then closes."""

import asyncio
from collections.abc import AsyncIterator, Iterable

import h11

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
        while True:
            event = await self._next()
            if not isinstance(event, h11.Data):
                return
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
        while True:
            event = self._wire.next_event()
            if event is not h11.NEED_DATA:
                return event
            self._wire.receive_data(await self._reader.read(_AT_ONCE_BYTES))

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._wire.send(event) or b"")
        await self._writer.drain()
