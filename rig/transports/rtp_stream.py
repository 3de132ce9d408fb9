"""The outgoing audio of a WebRTC call, as RTP."""

import asyncio
import secrets
import struct
from collections.abc import Callable

from aiortc import RTCRtpTransceiver
from aiortc.rtp import HeaderExtensionsMap, RtpPacket
from aiortc.sdp import MediaDescription

from rig.audio.codecs import FRAME_MS
from rig.transports.base import Tasks
from rig.transports.webrtc import aiortc_hooks


class RtpStream:
    """Puts an encoded frame on the wire at once.

    The way through a track takes two more turns of the event loop, and twice the CPU.
    """

    def __init__(
        self,
        audio: RTCRtpTransceiver,
        agreed: MediaDescription,
        ssrc: int,
        kind: int,
        clock_hz: int,
    ) -> None:
        """`agreed` is the answer's audio section, and `kind` the payload type to send."""
        self._sender, self._kind, self._clock_hz = audio.sender, kind, clock_hz
        self._sequence, self._timestamp = secrets.randbits(15), secrets.randbits(32)
        extensions, packet = HeaderExtensionsMap(), RtpPacket(ssrc=ssrc)
        extensions.configure(agreed.rtp)
        packet.extensions.mid = audio.mid
        self._header, self._is_first = packet.serialize(extensions), True
        self._under_way = Tasks()
        self.delay_ms: Callable[[], float | None] = lambda: 0
        """None drops the packet. It has its number by then, so the far end sees real loss."""

    async def send(self, payload: bytes) -> None:
        self._sequence = (self._sequence + 1) % 2**16
        self._timestamp = (self._timestamp + self._clock_hz * FRAME_MS // 1000) % 2**32
        marked, self._is_first = self._is_first << 7 | self._kind, False
        start = struct.pack("!BBHL", self._header[0], marked, self._sequence, self._timestamp)
        data = start + self._header[len(start) :] + payload
        aiortc_hooks.count_sent(self._sender, self._timestamp, self._clock_hz, len(payload))
        if delay_ms := self.delay_ms():
            self._under_way.spawn(self._send_later(data, delay_ms))
        elif delay_ms is not None:
            await aiortc_hooks.send_rtp(self._sender.transport, data)

    async def _send_later(self, data: bytes, delay_ms: float) -> None:
        await asyncio.sleep(delay_ms / 1000)
        await aiortc_hooks.send_rtp(self._sender.transport, data)
