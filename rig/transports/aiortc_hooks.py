"""Every use of the private parts of aiortc and aioice.

pyproject.toml bounds their versions, and tests/transports/ exercises each hook on a real call.
"""

import asyncio
import contextlib
import ssl
import struct
import time
from collections.abc import Callable
from typing import Any

import pylibsrtp
from aioice import stun
from aiortc import RTCDtlsTransport, RTCRtpReceiver, RTCRtpSender, RTCSctpTransport
from aiortc.rtcrtpsender import random_sequence_number
from aiortc.rtp import RtpPacket, is_rtcp
from aiortc.utils import random32

from rig.transports.arrivals import arrival_ms
from rig.transports.base import Tasks

LOOPBACK = "127.0.0.1"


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


def route_rtp(transport: RTCDtlsTransport, delay_ms: Callable[[], float | None]) -> None:
    """Delay or drop each RTP packet once it has its number, so the far end sees real loss."""
    private: Any = transport
    send = private._send_rtp
    under_way = Tasks()

    async def send_later(data: bytes, ms: float) -> None:
        await asyncio.sleep(ms / 1000)
        with contextlib.suppress(ConnectionError):
            await send(data)

    async def routed(data: bytes) -> None:
        ms = 0 if is_rtcp(data) else delay_ms()
        if ms:
            under_way.spawn(send_later(data, ms))
        elif ms is not None:
            await send(data)

    private._send_rtp = routed


def watch_message_size(
    transport: RTCSctpTransport, most_bytes: int, on_breach: Callable[[], None]
) -> None:
    """Tell of a message that grows too large, and take no more. aiortc would gather any size."""
    private: Any = transport
    receive = private._receive_data_chunk

    async def measured(chunk: Any) -> None:
        waiting = private._get_inbound_stream(chunk.stream_id).reassembly
        own = {one.tsn: one for one in (*waiting, chunk) if one.stream_seq == chunk.stream_seq}
        if sum(len(one.user_data) for one in own.values()) > most_bytes:
            on_breach()
        else:
            await receive(chunk)

    private._receive_data_chunk = measured


class Spout:
    """Puts an encoded frame on the wire at once, and keeps the counts for aiortc's own reports.

    The way through a track takes two more turns of the event loop, and twice the CPU.
    """

    def __init__(self, sender: RTCRtpSender, frame_ms: int) -> None:
        self._sender: Any = sender
        self._frame_ms = frame_ms
        self._sequence, self._timestamp = random_sequence_number(), random32()
        self._header = b""

    async def send(self, payload: bytes) -> None:
        sender = self._sender
        codec = sender._RTCRtpSender__codec
        if not codec:
            return
        is_first = not self._header
        if is_first:
            packet = RtpPacket(ssrc=sender._ssrc)
            packet.extensions.mid = sender._RTCRtpSender__mid
            self._header = packet.serialize(sender._RTCRtpSender__rtp_header_extensions_map)
        self._sequence = (self._sequence + 1) % 2**16
        self._timestamp = (self._timestamp + codec.clockRate * self._frame_ms // 1000) % 2**32
        kind = is_first << 7 | codec.payloadType
        start = struct.pack("!BBHL", self._header[0], kind, self._sequence, self._timestamp)
        sender._RTCRtpSender__rtp_clock_rate = codec.clockRate
        sender._RTCRtpSender__rtp_time = time.monotonic()
        sender._RTCRtpSender__rtp_timestamp = self._timestamp
        sender._RTCRtpSender__packet_count += 1
        sender._RTCRtpSender__octet_count += len(payload)
        with contextlib.suppress(ConnectionError):  # The listener hears of that.
            await sender.transport._send_rtp(start + self._header[len(start) :] + payload)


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
