"""An agent's address: its stack, where it is, and what gets a caller in."""

import os
import re
import socket
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

from rig.system.errors import RigError, nearest
from rig.system.secrets import Secrets, parameters_in, values_in, without_secrets
from rig.system.urls import HTTP, WEBSOCKET, is_loopback, is_secure, is_url
from rig.transports.access import Access
from rig.transports.stack import PLAIN, own_stack, own_stacks, plugins

KNOCK_S = 5

_PREFIXED = re.compile(r"(?s)([\w-]*)([+:]?)(.*)")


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
        if stack := own_stack(self.stack):
            named += [(name, os.environ.get(name, "")) for name in stack.keys]
            if stack.notation:
                named += [*parameters_in(self.typed), *parameters_in(self.access.sip_proxy or "")]
        return Secrets(named)

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def origin(self) -> str:
        """The server behind it. A WebSocket has that of the HTTP address from which it starts."""
        if (stack := own_stack(self.stack)) and stack.notation:
            return self.url
        if not is_url(self.url, (*HTTP, *WEBSOCKET)):
            return self.typed  # An added transport's, which only it can read.
        scheme, usual_port = ("https", 443) if is_secure(self.url) else ("http", 80)
        return f"{scheme}://{self.parts.hostname}:{self.parts.port or usual_port}"

    @property
    def has_token(self) -> bool:
        return "token=" in self.parts.query or self.access.has_header("Authorization")

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)

    def knock(self) -> None:
        """Fail early if nothing listens there, before any model is downloaded for the call."""
        stack = own_stack(self.stack)
        is_direct = self.is_loopback or not getproxies().keys() & {"http", "https", "all"}
        try:
            if stack and stack.knock:
                stack.knock(self)
            elif stack and is_direct:
                port = self.parts.port or (443 if is_secure(self.url) else 80)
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
            hint = "It does not speak TLS there: use http://, ws:// or sip:."
        return RigError(f"no agent at {self}: {reason}", hint)


def parse_address(text: str, access: Access | None = None) -> Address:
    access = access or Access()
    prefix, mark, rest = _PREFIXED.findall(text)[0]
    if prefix in HTTP and is_url(text):
        return Address(PLAIN, text, text, access)
    stack = own_stack(prefix)
    if stack and stack.notation and mark:
        return Address(prefix, stack.notation.url(text), text, access)
    if stack and mark and is_url(rest, stack.schemes):
        return Address(prefix, rest, text, access)
    if stack and stack.service and re.fullmatch(r":[\w.:-]+", mark + rest):
        return Address(prefix, stack.service.url(), text, access)
    if mark and prefix in plugins():
        return Address(prefix, rest, text, access)
    raise RigError(f'"{shown(text)}" is not an address that the rig can call', _hint(prefix, mark))


def shown(text: str) -> str:
    """An address as it may be stored and printed. The name of a demo or a model is no secret."""
    prefix = _PREFIXED.findall(text)[0][0]
    stack = own_stack(prefix)
    if stack and stack.notation:
        return stack.notation.shown(text)
    is_named = prefix == "demo" or (stack and stack.service)
    return text if is_named and re.fullmatch(r"\w+:[\w./:-]+", text) else without_secrets(text)


def _hint(prefix: str, mark: str) -> str:
    stacks = own_stacks()
    stack = stacks.get(prefix)
    if stack and stack.schemes and (mark == "+" or not stack.service):
        return f"Write it as {prefix}+{stack.schemes[0]}://HOST:PORT/PATH."
    if stack and stack.service:
        return f"Write it as {prefix}:{stack.service.names}."
    if prefix in WEBSOCKET:
        forms = [f"{name}+{prefix}://..." for name, one in stacks.items() if prefix in one.schemes]
        return f"Say which stack listens there: {' or '.join(forms)}"
    if prefix == "tel" or (not prefix and mark == "+"):
        return "Dial a number through your trunk: sip:+NUMBER@TRUNK."
    if mark == "+":
        prefixes = [name for name, one in stacks.items() if one.schemes or one.is_called]
        return nearest(prefix, [*prefixes, *plugins()])
    return "Write it as http://HOST:PORT/offer, pipecat+http://HOST:PORT or demo:clinic."
