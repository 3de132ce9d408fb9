"""One end of a WebRTC call that sends ready-encoded frames and reports packets as they arrive."""

import asyncio
import re
import secrets
import ssl
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Literal, NoReturn

from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCDtlsTransport,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCRtpTransceiver,
    RTCSessionDescription,
)
from aiortc.rtp import HeaderExtensionsMap, RtpPacket
from aiortc.sdp import MediaDescription, SessionDescription

from rig.audio.codecs import CODECS, FRAME_MS, RTP_CODECS, Codec
from rig.audio.line import Network
from rig.transports.address import IceServer
from rig.transports.base import Closed, Listener, Message, Tasks, now_ms, report_crash
from rig.transports.reception import Reception
from rig.transports.webrtc import aiortc_hooks

# Long enough for STUN to ask three times, so that loss alone does not end a call.
PING_S = 3.0
# A hang-up is itself a datagram. A connection that closes after longer silence timed out.
HANG_UP_WITHIN_MS = 5000
# The most that a data channel carries to Chrome or to aiortc, and so to most real callers.
LONGEST_MESSAGE_BYTES = 262_144
# Told the real limit, an agent's stack would drop a longer message where the rig cannot see it.
_OFFERED_SIZE = f"a=max-message-size:{2**30 - 1}"
_TOO_LONG = f"a message over WebRTC's limit of {LONGEST_MESSAGE_BYTES:,} bytes"
# From the end of the data channel to that of the whole connection, when an agent hangs up.
CLOSING_TAKES_S = 2.0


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


class NoCommonCodecError(ValueError):
    pass


class _Track(MediaStreamTrack):
    """It only makes aiortc offer to send. The frames go past it."""

    kind = "audio"

    async def recv(self) -> NoReturn:
        await asyncio.Future()
        raise AssertionError


class Peer:
    def __init__(
        self,
        listener: Listener,
        loopback: Literal["no", "also", "only"],
        codecs: Sequence[str] = RTP_CODECS,
        ice_servers: Sequence[IceServer] = (),
    ) -> None:
        self._listener, self._loopback, self._codecs = listener, loopback, codecs
        # Always a list, since aiortc would otherwise ask a public STUN server.
        servers = [RTCIceServer(server.url, server.user, server.password) for server in ice_servers]
        self._connection = RTCPeerConnection(RTCConfiguration(iceServers=servers))
        self._connection.addTrack(_Track())
        self._audio = self._connection.getTransceivers()[0]
        aiortc_hooks.check_hooks(self._audio)
        capabilities = RTCRtpSender.getCapabilities("audio").codecs
        wanted = [able for name in codecs for able in capabilities if _name(able.mimeType) == name]
        self._audio.setCodecPreferences(wanted)
        self._channel: RTCDataChannel | None = None
        self._unsent: list[str] = []
        self._tap: aiortc_hooks.Tap | None = None
        self._formats: dict[int, tuple[str, int]] = {}
        self._reception = Reception()
        self._settled = asyncio.Event()
        self._open = False
        self._audio.sender.transport.on("statechange", self._on_dtls_state)
        self._connection.on("datachannel", self._adopt)
        self._connection.on("connectionstatechange", self._on_state)

    async def offer(self, channel: str = "chat", turn_ssl: ssl.SSLContext | None = None) -> str:
        self._adopt(self._connection.createDataChannel(channel))
        if turn_ssl:
            for transport in self._transports():
                aiortc_hooks.trust_turn_server(transport, turn_ssl)
        offer = await self._describe(await self._connection.createOffer())
        return re.sub(r"a=max-message-size:\d+", _OFFERED_SIZE, offer)

    async def accept(self, answer: str) -> None:
        self._learn_formats(answer)
        answer = _with_data_section(answer, self._connection.localDescription.sdp)
        await self._connection.setRemoteDescription(RTCSessionDescription(answer, "answer"))
        self._start_stream(answer)

    async def answer(self, offer: str) -> str:
        await self._connection.setRemoteDescription(RTCSessionDescription(offer, "offer"))
        description = await self._connection.createAnswer()
        self._learn_formats(description.sdp)
        answer = await self._describe(description)
        self._start_stream(answer)
        return answer

    async def connected(self) -> Codec | None:
        """Wait for the media path. Returns the codec to send in, or None if there is no path."""
        await self._settled.wait()
        return CODECS[next(iter(self._formats.values()))[0]] if self._open else None

    async def send(self, payload: bytes) -> float:
        at_ms = now_ms()
        await self._stream.send(payload)
        return at_ms

    def tell(self, text: str) -> None:
        """Send a message, as soon as there is an open data channel."""
        self._unsent.append(text)
        self._flush()

    def end(self, closed: Closed) -> None:
        if self._open:
            self._open = False
            self._listener(closed)

    async def probe(self) -> None:
        asked_ms = now_ms()
        if self._open and not await aiortc_hooks.answers_ping(self._audio.sender.transport, PING_S):
            assert self._tap
            if self._tap.last_heard_ms < asked_ms + PING_S * 500:
                self.end(Closed(hung_up=False, at_ms=self._tap.last_heard_ms))

    def roughen(self, network: Network) -> None:
        """From now on, lose and delay outgoing packets as the network decides."""
        self._stream.delay_ms = network.delay_ms

    async def round_trip_ms(self) -> float | None:
        for stats in (await self._audio.sender.getStats()).values():
            seconds = getattr(stats, "roundTripTime", None)
            if seconds is not None:
                return max(0.0, float(seconds) * 1000)
        return None

    async def close(self) -> None:
        self._open = False
        await self._connection.close()

    async def _describe(self, description: RTCSessionDescription) -> str:
        if self._loopback != "no":
            for transport in self._transports():
                aiortc_hooks.offer_loopback(transport, alone=self._loopback == "only")
        await self._connection.setLocalDescription(description)
        self._tap = aiortc_hooks.Tap(self._audio.receiver, self._on_packet)
        return self._connection.localDescription.sdp

    def _start_stream(self, answer: str) -> None:
        agreed, own = map(_audio_in, (answer, self._connection.localDescription.sdp))
        kind, (_, clock_hz) = next(iter(self._formats.items()))
        self._stream = RtpStream(self._audio, agreed, own.ssrc[0].ssrc, kind, clock_hz)

    def _transports(self) -> set[RTCDtlsTransport]:
        sctp = self._connection.sctp
        return {self._audio.sender.transport, *([sctp.transport] if sctp else [])}

    def _learn_formats(self, answer: str) -> None:
        sections = SessionDescription.parse(answer).media
        if not sections:
            raise ValueError("it is not SDP")
        codecs = [c for m in sections if m.kind == "audio" and m.port for c in m.rtp.codecs]
        self._formats = {
            codec.payloadType: (_name(codec.mimeType), codec.clockRate)
            for codec in codecs
            if _name(codec.mimeType) in self._codecs and codec.payloadType is not None
        }
        if not self._formats:
            names = ", ".join(_name(codec.mimeType) for codec in codecs)
            raise NoCommonCodecError(f"wants {names}" if names else "turned the audio down")

    def _flush(self) -> None:
        while self._unsent and self._channel and self._channel.readyState == "open":
            self._channel.send(self._unsent.pop(0))

    def _adopt(self, channel: RTCDataChannel) -> None:
        self._channel = self._channel or channel

        def on_message(data: str | bytes) -> None:
            encoded = data.encode() if isinstance(data, str) else data
            if len(encoded) > LONGEST_MESSAGE_BYTES:
                self._lose(f"The agent sent {_TOO_LONG}. Split it.")
            else:
                self._listener(Message(encoded.decode(errors="replace"), now_ms()))

        def on_close() -> None:
            # aiortc closes all channels on a message that overflows its window, as on a hang-up.
            if channel.transport.state == "closed":
                detail = f"The data channel broke down, as it does on {_TOO_LONG}."
                asyncio.get_running_loop().call_later(CLOSING_TAKES_S, self._lose, detail)

        def on_open() -> None:
            channel.on("close", on_close)
            self._flush()

        channel.on("message", on_message)
        if channel.readyState == "open":
            on_open()
        else:
            channel.on("open", on_open)

    def _lose(self, detail: str) -> None:
        self.end(Closed(hung_up=False, at_ms=now_ms(), detail=detail))

    def _on_packet(self, rtp: RtpPacket, at_ms: float) -> None:
        if packet := self._reception.audio(rtp, self._formats, at_ms):
            self._listener(packet)

    def _on_dtls_state(self) -> None:
        """After any error, its own or our listener's, aiortc closes just as on a hang-up.

        Only this event comes while that error is still being handled.
        """
        if isinstance(error := sys.exception(), Exception) and self._open:
            report_crash(error)

    def _on_state(self) -> None:
        state = self._connection.connectionState
        if state == "connected" and not self._settled.is_set():
            self._open = True
        elif state in ("failed", "closed") and self._tap:
            recent = now_ms() - self._tap.last_heard_ms < HANG_UP_WITHIN_MS
            self.end(Closed(hung_up=recent, at_ms=self._tap.last_heard_ms))
        if state in ("connected", "failed", "closed"):
            self._settled.set()


def _with_data_section(answer: str, offer: str) -> str:
    """aiortc insists on the data channel that it offered. One that nobody opens does no harm."""
    head, *sections = re.split(r"(?m)^(?=m=)", answer.strip() + "\r\n")
    audio = next(section for section in sections if section.startswith("m=audio"))
    if any(re.search(r"^m=application [1-9]|a=bundle-only", section) for section in sections):
        return answer
    audio_id, data_id = re.findall(r"a=mid:(\S+)", offer)
    shared = "".join(re.findall(r"(?m)^(?:c=|a=(?:ice-|fingerprint|setup)).*\n", audio))
    data = f"m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n{shared}a=mid:{data_id}\r\n"
    head = re.sub(r"a=group:BUNDLE.*\n", "", head) + f"a=group:BUNDLE {audio_id} {data_id}\r\n"
    audio += "" if "a=mid:" in audio else f"a=mid:{audio_id}\r\n"
    return f"{head}{audio}{data}a=sctp-port:5000\r\n"


def _audio_in(sdp: str) -> MediaDescription:
    return next(media for media in SessionDescription.parse(sdp).media if media.kind == "audio")


def _name(mime_type: str) -> str:
    return mime_type.split("/")[1].lower()
