"""The sockets of signalling. A call keeps to one flow, so it reaches no host but the one given."""

import asyncio
import contextlib
import logging
import re
import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from aiosipua import SipMessage, SipRequest, SipResponse

from rig.transports.sip.uri import Uri, joined

LONGEST_MESSAGE = 65_536
Place = tuple[str, int]
Sip = SipRequest | SipResponse

# It would print a warning for each odd message.
logging.getLogger("aiosipua").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Flow:
    transport: str
    local: Place
    peer: Place
    write: Callable[[bytes], None]
    seen: Place | None = field(default=None, compare=False)
    """Our end as the far end reaches it, which a NAT makes another than `local`."""

    def send(self, message: Sip) -> None:
        """The library would change the case of a header's name, which some agents go by."""
        start = bytes(message).partition(b"\r\n")[0].decode()
        headers = [f"{name}: {text}" for name, texts in message.headers.items() for text in texts]
        self.write("\r\n".join([start, *headers, "", ""]).encode() + message.body)

    def reached_at(self, host: str) -> "Flow":
        """A port that was seen at another host says nothing of this one."""
        is_known = self.seen and self.seen[0] == host
        return self if is_known else replace(self, seen=(host, self.local[1]))

    def contact(self, scheme: str, user: str) -> str:
        transport = "" if self.transport == "UDP" else f";transport={self.transport.lower()}"
        return f"<{scheme}:{user}@{joined(*self.seen or self.local)}{transport}>"


class Receiver(Protocol):
    def take(self, message: Sip, flow: Flow) -> None: ...

    def lose(self, flow: Flow, reason: str) -> None: ...


Close = Callable[[], None]


async def dial(uri: Uri, context: ssl.SSLContext | None, receiver: Receiver) -> tuple[Flow, Close]:
    """Raises `OSError`."""
    loop = asyncio.get_running_loop()
    if uri.transport != "UDP":
        stream, own = await loop.create_connection(
            lambda: _Stream(uri.transport, receiver, set()), uri.host, uri.port, ssl=context
        )
        return own.flow, stream.close
    found = await loop.getaddrinfo(uri.host, uri.port, type=socket.SOCK_DGRAM)
    family, *_, peer = min(found, key=lambda address: address[0] != socket.AF_INET)
    with socket.socket(family, socket.SOCK_DGRAM) as scout:
        scout.connect(peer)  # Nothing is sent. It only shows which of our addresses leads there.
        host = scout.getsockname()[0]
    # Not connected, since the far end may send its BYE straight here, past the proxy.
    port, datagrams = await loop.create_datagram_endpoint(lambda: _Datagrams(receiver), (host, 0))
    return datagrams.flow_to(peer), port.close


async def listen(uri: Uri, receiver: Receiver) -> tuple[Place, Close]:
    """Raises `OSError`."""
    loop, streams = asyncio.get_running_loop(), set[asyncio.Transport]()
    if uri.transport == "UDP":
        place = uri.host, uri.port
        port, _ = await loop.create_datagram_endpoint(lambda: _Datagrams(receiver), place)
        return port.get_extra_info("sockname")[:2], port.close
    server = await loop.create_server(lambda: _Stream("TCP", receiver, streams), uri.host, uri.port)

    def close() -> None:
        server.close()
        for stream in list(streams):
            stream.close()

    return server.sockets[0].getsockname()[:2], close


def _deliver(data: bytes, flow: Flow, receiver: Receiver) -> None:
    """What lacks a header by which to answer it is dropped."""
    with contextlib.suppress(ValueError):
        message = SipMessage.parse(data)
        cseq, vias = message.cseq, message.via
        is_whole = cseq and cseq.method and vias and message.call_id
        if is_whole and message.from_addr and message.to_addr:
            receiver.take(message, flow)


class _Datagrams(asyncio.DatagramProtocol):
    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver

    def connection_made(self, transport: Any) -> None:
        self._port = transport

    def flow_to(self, peer: Any) -> Flow:
        def write(data: bytes) -> None:
            if not self._port.is_closing():
                self._port.sendto(data, peer)

        return Flow("UDP", self._port.get_extra_info("sockname")[:2], peer[:2], write)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        _deliver(data, self.flow_to(addr), self._receiver)


class _Stream(asyncio.Protocol):
    def __init__(
        self, transport: str, receiver: Receiver, all_open: set[asyncio.Transport]
    ) -> None:
        self._name, self._receiver, self._all_open = transport, receiver, all_open
        self._unread, self._reason = b"", "the connection closed"

    def connection_made(self, transport: Any) -> None:
        self._stream = transport
        self._all_open.add(transport)
        local, peer = (transport.get_extra_info(end)[:2] for end in ("sockname", "peername"))
        self.flow = Flow(self._name, local, peer, self._write)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        while not self._stream.is_closing():
            self._unread = self._unread.lstrip(b"\r\n")  # Keep-alives.
            head, blank, _ = self._unread.partition(b"\r\n\r\n")
            length = re.search(rb"(?im)^(?:content-length|l)[ \t]*:[ \t]*(\d{1,12})", head)
            size = len(head + blank) + (int(length[1]) if length and blank else 0)
            if size > LONGEST_MESSAGE:
                self._reason = f"it sent a message over the limit of {LONGEST_MESSAGE:,} bytes"
                self._stream.abort()
            if not blank or size > min(len(self._unread), LONGEST_MESSAGE):
                return
            message, self._unread = self._unread[:size], self._unread[size:]
            _deliver(message, self.flow, self._receiver)

    def connection_lost(self, exc: Exception | None) -> None:
        self._all_open.discard(self._stream)
        self._receiver.lose(self.flow, self._reason)

    def _write(self, data: bytes) -> None:
        if not self._stream.is_closing():
            self._stream.write(data)
