"""Every use of the private parts of aiortc and aioice.

A private part can go in any release, so `check_hooks` looks for each before a call is placed.
"""

import asyncio
import contextlib
import ssl
import struct
import time
from collections.abc import Callable
from importlib.metadata import version
from operator import attrgetter
from typing import Any

import pylibsrtp
from aioice import stun
from aiortc import RTCDtlsTransport, RTCRtpReceiver, RTCRtpSender, RTCRtpTransceiver
from aiortc.rtp import RtpPacket, is_rtcp

from rig.system.errors import RigError
from rig.transports.reception import arrival_ms

LOOPBACK = "127.0.0.1"
TESTED_WITH = "aiortc==1.18.1 aioice==0.15.1"
_HOOKS = {
    "sender._RTCRtpSender__": "rtp_clock_rate rtp_time rtp_timestamp packet_count octet_count",
    "receiver._RTCRtpReceiver__": "remote_streams jitter_buffer.add",
    "receiver.": "_handle_rtp_packet transport._send_rtp transport._rx_srtp",
    "receiver.transport.transport._connection.": "_protocols _queue _nominated turn_ssl",
}


def check_hooks(audio: RTCRtpTransceiver) -> None:
    for hook in (owner + name for owner, names in _HOOKS.items() for name in names.split()):
        try:
            attrgetter(hook)(audio)
        except AttributeError:
            raise RigError(
                f"the rig cannot place calls with aiortc {version('aiortc')} and aioice "
                f"{version('aioice')}, which lack {hook}",
                f"Upgrade voicerig, or run: pip install {TESTED_WITH}",
            ) from None


def offer_loopback(transport: RTCDtlsTransport, *, alone: bool) -> None:
    """Gather a candidate on 127.0.0.1, which aioice leaves out."""
    connection: Any = transport.transport._connection
    gather = connection.get_component_candidates

    async def gather_with_loopback(component: int, addresses: list[str]) -> Any:
        others = [] if alone else [address for address in addresses if address != LOOPBACK]
        return await gather(component=component, addresses=[LOOPBACK, *others])

    connection.get_component_candidates = gather_with_loopback


def trust_turn_server(transport: RTCDtlsTransport, context: ssl.SSLContext | None) -> None:
    """Check a TURN server that speaks TLS against these authorities."""
    connection: Any = transport.transport._connection
    connection.turn_ssl = connection.turn_ssl and context


def count_sent(sender: RTCRtpSender, timestamp: int, clock_hz: int, size: int) -> None:
    """For aiortc's own sender reports, from which the round trip is known."""
    private: Any = sender
    private._RTCRtpSender__rtp_clock_rate = clock_hz
    private._RTCRtpSender__rtp_time = time.monotonic()
    private._RTCRtpSender__rtp_timestamp = timestamp
    private._RTCRtpSender__packet_count += 1
    private._RTCRtpSender__octet_count += size


async def send_rtp(transport: RTCDtlsTransport, data: bytes) -> None:
    with contextlib.suppress(ConnectionError):  # The listener hears of that.
        await transport._send_rtp(data)


class Tap:
    """Takes RTP as it arrives, ahead of the jitter buffer that makes `recv()` read 80 ms late.

    On Linux the time of arrival is the kernel's, so a busy event loop does not shift it.
    Make it once the candidates have been gathered.
    """

    def __init__(
        self, receiver: RTCRtpReceiver, on_packet: Callable[[RtpPacket, float], None]
    ) -> None:
        self.last_heard_ms = 0.0
        self._arrivals: dict[tuple[int, int], float] = {}
        self._on_packet = on_packet
        private: Any = receiver
        self._receiver, self._streams = private, private._RTCRtpReceiver__remote_streams
        handle = private._handle_rtp_packet

        async def tapped(packet: RtpPacket, arrival_time_ms: int) -> None:
            at_ms = self._arrivals.pop((packet.sequence_number, packet.ssrc), arrival_time_ms)
            on_packet(packet, at_ms)
            await handle(packet, arrival_time_ms=arrival_time_ms)  # It keeps the RTCP statistics.

        private._handle_rtp_packet = tapped
        private._RTCRtpReceiver__jitter_buffer.add = lambda *_, **__: (False, [])
        for protocol in private.transport.transport._connection._protocols:
            self._stamp(protocol)

    def _stamp(self, protocol: Any) -> None:
        socket = protocol.transport.get_extra_info("socket")
        receive = protocol.datagram_received
        arrival_ms(socket)

        def stamped(data: bytes, address: Any) -> None:
            self.last_heard_ms = arrival_ms(socket)
            if len(data) >= 12 and data[0] >> 6 == 2 and not is_rtcp(data):
                key = struct.unpack_from("!2xH4xL", data)
                if key[1] in self._streams and self._take(data):
                    return
                if len(self._arrivals) > 1000:  # Packets of a stream that is not ours.
                    self._arrivals.clear()
                self._arrivals[key] = self.last_heard_ms
            receive(data, address)

        protocol.datagram_received = stamped

    def _take(self, data: bytes) -> bool:
        """Once aiortc knows a stream, its packets skip the queue, unless others wait there."""
        transport = self._receiver.transport
        if transport.state != "connected" or not transport.transport._connection._queue.empty():
            return False
        try:
            packet = RtpPacket.parse(transport._rx_srtp.unprotect(data))
        except (pylibsrtp.Error, ValueError):
            return True
        self._streams[packet.ssrc].add(packet)
        self._on_packet(packet, self.last_heard_ms)
        return True


async def answers_ping(transport: RTCDtlsTransport, within_s: float) -> bool:
    """Whether the far end answers a STUN request. aioice itself takes 30 s to give up on it."""
    connection: Any = transport.transport._connection
    for pair in connection._nominated.values():
        request = connection.build_request(pair, nominate=False)
        with contextlib.suppress(TimeoutError, stun.TransactionError):
            async with asyncio.timeout(within_s):
                key = connection.remote_password.encode()
                await pair.protocol.request(request, pair.remote_addr, integrity_key=key)
                return True
    return False
