"""An agent's address: its stack, where it is, and what gets a caller in."""

import os
import re
import socket
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

from rig.system.errors import RigError, nearest
from rig.system.secrets import Secrets, values_in, without_secrets
from rig.system.urls import HTTP, WEBSOCKET, is_loopback, is_secure, is_url
from rig.transports.access import Access

ENTRY_POINTS = "voicerig.transports"
KNOCK_S = 5
PLAIN = "webrtc"

_SCHEMES = {
    "sdp": HTTP,
    "pipecat": HTTP,
    "fastrtc": HTTP,
    "twilio": WEBSOCKET,
    "livekit": WEBSOCKET,
}
# Keys that a stack reads for itself.
_KEYS = {"openai": ("OPENAI_API_KEY",), "livekit": ("LIVEKIT_API_KEY", "LIVEKIT_API_SECRET")}


@dataclass(frozen=True, repr=False)
class Address:
    stack: str
    url: str
    """Without the stack's prefix."""
    typed: str
    access: Access

    def __str__(self) -> str:
        return shown(self.typed)

    @cached_property
    def secrets(self) -> Secrets:
        named = [*values_in(self.url), *self.access.values()]
        named += [(name, os.environ.get(name, "")) for name in _KEYS.get(self.stack, ())]
        return Secrets(named)

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def origin(self) -> str:
        """The server behind it. A WebSocket has that of the HTTP address from which it starts."""
        if not is_url(self.url, (*HTTP, *WEBSOCKET)):
            return self.typed  # An added transport's, which only it can read.
        scheme, usual_port = ("https", 443) if is_secure(self.url) else ("http", 80)
        return f"{scheme}://{self.parts.hostname}:{self.parts.port or usual_port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)

    def knock(self) -> None:
        """Fail early if nothing listens there, before any model is downloaded for the call."""
        if self.stack not in (PLAIN, "openai", *_SCHEMES):
            return
        if self.is_loopback or not getproxies().keys() & {"http", "https", "all"}:
            port = self.parts.port or (443 if is_secure(self.url) else 80)
            try:
                socket.create_connection((self.parts.hostname, port), KNOCK_S).close()
            except (OSError, UnicodeError) as error:
                raise self.nobody_there(getattr(error, "strerror", None) or str(error)) from None

    def nobody_there(self, reason: str) -> RigError:
        reason = self.secrets.quote(reason)
        if "CERTIFICATE_VERIFY_FAILED" in reason:
            return RigError(
                f"the certificate of {self} is not trusted: {reason}",
                "If a private authority signed it, give that one's certificate with --ca-file.",
            )
        hint = "Start the agent, or check the address. To try the rig, use --agent demo:clinic."
        if "WRONG_VERSION_NUMBER" in reason or "RECORD_LAYER_FAILURE" in reason:
            hint = "It does not speak TLS there: use http:// or ws://."
        return RigError(f"no agent at {self}: {reason}", hint)


def parse_address(text: str, access: Access | None = None) -> Address:
    access = access or Access()
    prefix, mark, rest = re.fullmatch(r"(?s)([\w-]*)([+:]?)(.*)", text).groups()  # type: ignore[union-attr]
    if prefix in HTTP and is_url(text, HTTP):
        return Address(PLAIN, text, text, access)
    if prefix in _SCHEMES and mark == "+" and is_url(rest, _SCHEMES[prefix]):
        return Address(prefix, rest, text, access)
    if prefix == "openai" and re.fullmatch(r":[\w.:-]+", mark + rest):
        base = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        if not is_url(base, HTTP):
            raise RigError("OPENAI_BASE_URL is not an address", "Write https://HOST/v1.")
        return Address(prefix, f"{base.rstrip('/')}/realtime/calls", text, access)
    if mark and prefix in plugins():
        return Address(prefix, rest, text, access)
    raise RigError(f'"{shown(text)}" is not an address that the rig can call', _hint(prefix, mark))


def shown(text: str) -> str:
    """An address as it may be stored and printed."""
    return text if re.fullmatch(r"(demo|openai):[\w./:-]+", text) else without_secrets(text)


def plugins() -> dict[str, EntryPoint]:
    own = {PLAIN, "openai", "demo", *HTTP, *_SCHEMES}
    return {
        point.name: point for point in entry_points(group=ENTRY_POINTS) if point.name not in own
    }


def _hint(prefix: str, mark: str) -> str:
    if prefix in _SCHEMES:
        return f"Write it as {prefix}+{_SCHEMES[prefix][0]}://HOST:PORT/PATH."
    if prefix in WEBSOCKET:
        return f"Say which stack listens there: twilio+{prefix}://... or livekit+{prefix}://..."
    if prefix in ("sip", "sips", "tel"):
        return "There is no SIP yet. A two-channel recording of a phone call can go to rig score."
    if prefix == "openai":
        return "Write it as openai:MODEL, such as openai:gpt-realtime."
    if mark == "+":
        return nearest(prefix, [*_SCHEMES, *plugins()])
    return "Write it as http://HOST:PORT/offer, pipecat+http://HOST:PORT or demo:clinic."
