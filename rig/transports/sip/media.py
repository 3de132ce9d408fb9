"""A SIP call's RTP: one port for both ways, which takes only the far end's own packets."""

import asyncio
import contextlib
import ipaddress
import secrets
import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any

import pylibsrtp
from aiortc.rtp import RtpPacket, is_rtcp
from pylibsrtp import Policy

from rig.audio.codecs import CODECS, FRAME_MS, Codec
from rig.audio.line import Network
from rig.results import PRESSED
from rig.transports.address import Access
from rig.transports.base import Closed, Listener, now_ms, reported
from rig.transports.reception import Formats, Reception, arrival_ms
from rig.transports.sip.flows import Flow, Place
from rig.transports.sip.nat import audio_place
from rig.transports.sip.offers import (
    KEYS,
    SUITES,
    Crypto,
    Describer,
    UnusableError,
    Wishes,
    offered_formats,
    read_wishes,
)
from rig.transports.sip.uri import joined

# In the order of their numbers as events.
EVENTS = "0123456789*#ABCD"
LONGEST_PACKET = 2000
# After two seconds' worth of these and none of its own, the far end is not merely silent.
MOST_STRAYS = 100
# No codec has this payload type, so such a packet only opens the way back through a NAT.
_KEEP_ALIVE = 20


class Media(asyncio.DatagramProtocol):
    def __init__(self, codecs: Sequence[str], network: Network | None, listener: Listener) -> None:
        self._codecs, self._network, self._listener = codecs, network, listener
        self._port: asyncio.DatagramTransport | None = None
        self._wishes: Wishes | None = None
        self._formats: Formats = {}
        """All in which the far end may send."""
        self._sending: Formats = {}
        self._crypto: Crypto | None = None
        self._sealer: pylibsrtp.Session | None = None
        self._opener: pylibsrtp.Session | None = None
        self._source: Place | None = None
        self._reception, self._strays = Reception(), 0
        self._ssrc, self._sequence = secrets.randbits(32), secrets.randbits(15)
        self._timestamp, self._is_first = secrets.randbits(31), True
        self._held_key: tuple[str, int] | None = None
        self._keys_seen: list[tuple[int, int]] = []
        self.heard_ms = 0.0

    async def open(self, flow: Flow, access: Access | None = None) -> Flow:
        """Gives the flow as it is reached, which is at the same host as the audio."""
        self._peer_host, port = flow.peer[0], _even_port(flow.local[0])
        try:
            self.place = await audio_place(port, flow, access or Access())
        except BaseException:
            port.close()
            raise
        self._socket, self._describer = port, Describer(self.place)
        arrival_ms(port)
        loop = asyncio.get_running_loop()
        self._port, _ = await loop.create_datagram_endpoint(lambda: self, sock=port)
        return flow.reached_at(self.place[0])

    def close(self) -> None:
        if self._port:
            self._port.close()

    @property
    def codec(self) -> Codec | None:
        return next((CODECS[name] for name, _ in self._sending.values()), None)

    @property
    def takes_keys(self) -> bool:
        return len(self._sending) > 1

    @property
    def is_held(self) -> bool:
        return bool(self._wishes and not self._wishes.listens)

    def offer(self, *, wants_srtp: bool = False) -> str:
        """In the middle of a call, it keeps to what was agreed."""
        self._crypto = self._crypto or (Crypto() if wants_srtp else None)
        self._formats = self._formats or offered_formats(self._codecs)
        return self._describer.describe(self._sending or self._formats, self._crypto)

    def accept(self, answer: str) -> None:
        wishes = read_wishes(answer, self._codecs)
        if self._crypto and not wishes.crypto:
            raise UnusableError("turned SRTP down")
        self._agree(wishes)

    def answer(self, offer: str, *, wants_srtp: bool = False) -> str:
        wishes = read_wishes(offer, self._codecs)
        if (wants_srtp or self._crypto) and not wishes.crypto:
            raise UnusableError("offered no SRTP")
        if theirs := wishes.crypto:
            self._crypto = Crypto(theirs.tag, theirs.suite, (self._crypto or Crypto()).key)
        self._agree(wishes)
        return self._describer.describe(self._sending, self._crypto, wishes)

    def send(self, payload: bytes) -> float:
        at_ms, self._timestamp = now_ms(), (self._timestamp + self._frame_ticks) % 2**32
        if self._held_key:
            self._send_key(*self._held_key, is_over=False)
        else:
            self._send(next(iter(self._sending)), self._timestamp, payload)
        return at_ms

    def hold_key(self, key: str) -> None:
        """Until it is released, its event takes the place of each frame."""
        self._held_key, self._is_first = (key, (self._timestamp + self._frame_ticks) % 2**32), True

    def release_key(self) -> None:
        if self._held_key:
            for _ in range(3):  # In case one is lost.
                self._send_key(*self._held_key, is_over=True)
        self._held_key = None

    def open_the_way_back(self) -> None:
        self._send(_KEEP_ALIVE, self._timestamp, b"")
        self._is_first = True

    def datagram_received(self, data: bytes, addr: Any) -> None:
        at_ms = arrival_ms(self._socket)
        if not self._wishes or len(data) > LONGEST_PACKET or is_rtcp(data):
            return
        try:
            rtp = RtpPacket.parse(self._opener.unprotect(data) if self._opener else data)
        except (pylibsrtp.Error, ValueError, struct.error):
            return
        if not self._is_own(addr[:2], rtp):
            return
        self._source, self.heard_ms = addr[:2], at_ms
        audio = {kind: own for kind, own in self._formats.items() if own[0] != KEYS}
        if packet := self._reception.audio(rtp, audio, at_ms):
            self._listener(packet)
        elif rtp.payload_type in self._formats.keys() - audio.keys():
            self._take_key(rtp, at_ms)

    def _agree(self, wishes: Wishes) -> None:
        before, current = self._wishes, self.codec and self.codec.name
        self._sending = wishes.types_of(current if current in wishes.codecs else wishes.codecs[0])
        self._wishes, self._formats = wishes, {**self._formats, **wishes.formats}
        if not before or before.place != wishes.place:
            self._source, self._strays = None, 0
        if self._crypto and wishes.crypto and wishes.crypto != (before and before.crypto):
            self._opener = _session(wishes.crypto, Policy.SSRC_ANY_INBOUND)
            self._sealer = self._sealer or _session(self._crypto, Policy.SSRC_ANY_OUTBOUND)

    def _is_own(self, source: Place, rtp: RtpPacket) -> bool:
        """From where its SDP says. Behind a NAT that is wrong, and its signalling's host counts."""
        assert self._wishes
        named = self._wishes.place
        if self._opener or source in (named, self._source):
            return True
        if self._source or rtp.payload_type not in self._formats:
            return False
        if source[0] == self._peer_host != named[0]:
            return True
        self._strays += source[0] == named[0]
        if self._strays == MOST_STRAYS:
            detail = f"Audio came only from {joined(*source)}, where the agent's SDP names "
            detail += f"{joined(*named)}. Have it send from the port on which it listens."
            self._listener(Closed(hung_up=False, at_ms=now_ms(), detail=detail))
        return False

    def _take_key(self, rtp: RtpPacket, at_ms: float) -> None:
        """All the packets of one key have the same timestamp."""
        seen = rtp.ssrc, rtp.timestamp
        if len(rtp.payload) >= 4 and rtp.payload[0] < len(EVENTS) and seen not in self._keys_seen:
            self._keys_seen = [*self._keys_seen[-8:], seen]
            self._listener(reported({PRESSED: EVENTS[rtp.payload[0]]}, at_ms))

    def _send_key(self, key: str, start: int, *, is_over: bool) -> None:
        length = min((self._timestamp + self._frame_ticks - start) % 2**32, 0xFFFF)
        flags = is_over << 7 | 10  # Its volume, in dB under full.
        for kind in list(self._sending)[1:]:
            self._send(kind, start, struct.pack("!BBH", EVENTS.index(key), flags, length))

    @property
    def _frame_ticks(self) -> int:
        return next(iter(self._sending.values()))[1] * FRAME_MS // 1000

    def _send(self, kind: int, timestamp: int, payload: bytes) -> None:
        assert self._wishes
        if not self._wishes.listens:
            return
        self._sequence = (self._sequence + 1) % 2**16
        marked, self._is_first = self._is_first << 7 | kind, False
        data = struct.pack("!BBHLL", 0x80, marked, self._sequence, timestamp, self._ssrc) + payload
        write = self._writer(self._sealer.protect(data) if self._sealer else data)
        delay_ms = self._network.delay_ms() if self._network else 0
        if delay_ms:
            asyncio.get_running_loop().call_later(delay_ms / 1000, write)
        elif delay_ms is not None:
            write()

    def _writer(self, data: bytes) -> Callable[[], None]:
        assert self._wishes
        host, port = self._wishes.place
        named, peer = ipaddress.ip_address(host), ipaddress.ip_address(self._peer_host)
        # An address that is only good on its own network is not to be tried on ours.
        is_inner = (peer.is_global and not named.is_global) or named.is_loopback != peer.is_loopback
        place = self._source or (self._peer_host if is_inner else host, port)

        def write() -> None:
            with contextlib.suppress(OSError):  # The signalling tells of a far end that is gone.
                self._socket.sendto(data, place)

        return write


def _even_port(host: str) -> socket.socket:
    """The odd one after it is where the far end may send its reports."""
    while True:
        port = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        port.bind((host, 0))
        if not port.getsockname()[1] % 2:
            port.setblocking(False)
            return port
        port.close()


def _session(crypto: Crypto, way: int) -> pylibsrtp.Session:
    long, short = (getattr(Policy, f"SRTP_PROFILE_AES128_CM_SHA1_{n}") for n in (80, 32))
    profile = long if crypto.suite == SUITES[0] else short
    return pylibsrtp.Session(Policy(crypto.key, way, srtp_profile=profile))
