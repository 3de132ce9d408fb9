"""SDP for one audio stream over plain RTP or SRTP: what the far end wants, and what we say."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from aiosipua import parse_sdp

from rig.transports.reception import Formats
from rig.transports.sip.flows import Place

KEYS = "telephone-event"
SUITES = ("AES_CM_128_HMAC_SHA1_80", "AES_CM_128_HMAC_SHA1_32")
KEY_BYTES = 30
# G.722's timestamps run at 8 kHz, by an old mistake that became the standard.
_OFFERED = {"opus": (111, 48_000), "g722": (9, 8000), "pcmu": (0, 8000), "pcma": (8, 8000)}
_KEY_TYPES = {8000: 101, 48_000: 102}
_ANSWERS = {"sendrecv": "sendrecv", "sendonly": "recvonly", "recvonly": "sendonly"}
_CRYPTO = re.compile(rf"(\d{{1,9}}) +({'|'.join(SUITES)}) +inline:([\w+/]{{40}})(?:\|2?\^?\d+)?")


class UnusableError(ValueError):
    """Its text follows the word "it"."""


@dataclass(frozen=True)
class Crypto:
    tag: str = "1"
    suite: str = SUITES[0]
    key: bytes = field(default_factory=lambda: secrets.token_bytes(KEY_BYTES), repr=False)


@dataclass(frozen=True)
class Wishes:
    """Of the far end."""

    place: Place
    formats: Formats
    """Those that the rig has too, in its order, with those of keys."""
    direction: str
    crypto: Crypto | None
    protocol: str
    others: Mapping[int, str]
    """By their places: its other streams, each as the line that turns it down."""

    @property
    def codecs(self) -> list[str]:
        return [name for name, _ in self.formats.values() if name != KEYS]

    @property
    def listens(self) -> bool:
        is_nowhere = ipaddress.ip_address(self.place[0]).is_unspecified
        return self.direction in ("sendrecv", "recvonly") and not is_nowhere

    def types_of(self, codec: str) -> Formats:
        """The codec's, and then that of keys: at the same rate, or else at any."""
        own, (_, clock_hz) = next(pair for pair in self.formats.items() if pair[1][0] == codec)
        keys = [pair for pair in self.formats.items() if pair[1][0] == KEYS]
        keys.sort(key=lambda pair: pair[1][1] != clock_hz)
        return dict([(own, (codec, clock_hz)), *keys[:1]])


def offered_formats(codecs: Sequence[str]) -> Formats:
    formats = {_OFFERED[name][0]: (name, _OFFERED[name][1]) for name in codecs}
    return formats | {_KEY_TYPES[clock_hz]: (KEYS, clock_hz) for _, clock_hz in formats.values()}


def read_wishes(body: str, codecs: Sequence[str]) -> Wishes:
    found = re.search(r"(?s)v=0\s.*?(?=\n--|\Z)", body)  # It may be one part of several.
    try:
        session = parse_sdp(found[0] if found else "")
        streams = session.media
        audio = next(own for own in streams if own.media == "audio" and 0 < own.port < 2**16)
        connection = audio.connection or session.connection
        host = str(ipaddress.ip_address(connection.address if connection else ""))
    except (ValueError, StopIteration):
        raise UnusableError("names no address and port for audio") from None
    usable = {(name, _OFFERED[name][1]) for name in codecs} | {(KEYS, hz) for hz in _KEY_TYPES}
    named = {own.payload_type: (own.encoding_name.lower(), own.clock_rate) for own in audio.codecs}
    formats = {kind: own for kind, own in named.items() if own in usable and 0 <= kind < 128}
    if all(name == KEYS for name, _ in formats.values()):
        names = ", ".join(name for name, _ in named.values() if name not in (KEYS, ""))
        wanted = names or "another codec"
        raise UnusableError(f"wants {wanted}, and the rig has {', '.join(codecs)}")
    keys = filter(None, map(_CRYPTO.fullmatch, audio.attributes.get("crypto", [])))
    crypto = next((Crypto(key[1], key[2], base64.b64decode(key[3])) for key in keys), None)
    if "SAVP" in audio.proto and not crypto:
        raise UnusableError(f"has no key for {SUITES[0]}, as when it wants DTLS")
    ways = ("sendrecv", "sendonly", "recvonly", "inactive")
    direction = next((own for own in (*audio.attributes, *session.attributes) if own in ways), None)
    others = {
        at: f"m={own.media} 0 {own.proto} {' '.join(own.formats[:1])}"
        for at, own in enumerate(streams)
        if own is not audio
    }
    return Wishes((host, audio.port), formats, direction or ways[0], crypto, audio.proto, others)


class Describer:
    """Our side's descriptions. Their version rises only when something in them has changed."""

    def __init__(self, place: Place) -> None:
        self._place, self._id = place, secrets.randbelow(2**31)
        self._version, self._last = 0, list[str]()

    def describe(self, formats: Formats, crypto: Crypto | None, offer: Wishes | None = None) -> str:
        """An offer, or the answer to one."""
        protocol = offer.protocol if offer else "RTP/SAVP" if crypto else "RTP/AVP"
        audio = [f"m=audio {self._place[1]} {protocol} {' '.join(map(str, formats))}"]
        for kind, (name, clock_hz) in formats.items():
            spelled = name if name in ("opus", KEYS) else name.upper()
            audio.append(f"a=rtpmap:{kind} {spelled}/{clock_hz}{'/2' * (name == 'opus')}")
            audio += [f"a=fmtp:{kind} 0-15"] * (name == KEYS)
        if crypto:
            key = base64.b64encode(crypto.key).decode()
            audio.append(f"a=crypto:{crypto.tag} {crypto.suite} inline:{key}")
        direction = _ANSWERS.get(offer.direction, "inactive") if offer else "sendrecv"
        audio += ["a=ptime:20", f"a={direction}"]
        others = offer.others if offer else {}
        streams = [others.get(at) or "\r\n".join(audio) for at in range(len(others) + 1)]
        self._version, self._last = self._version + (streams != self._last), streams
        host = f"IN IP{6 if ':' in self._place[0] else 4} {self._place[0]}"
        head = ["v=0", f"o=- {self._id} {self._version} {host}", "s=-", f"c={host}", "t=0 0"]
        return "\r\n".join([*head, *streams, ""])
