"""An agent's address: its stack, where it is, and the headers and logins that let a caller in."""

import ipaddress
import os
import re
import ssl
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from rig.options import Options
from rig.system.endpoints import (
    HTTP,
    WEBSOCKET,
    authorities,
    check_headers,
    is_loopback,
    is_secure,
    is_url,
)
from rig.system.errors import RigError
from rig.system.secrets import Secrets, parameters_in, values_in
from rig.system.values import texts_in

_ICE = re.compile(
    r"(?P<scheme>stun|turns?):(?://)?(?:(?P<user>.+):(?P<password>[^:]+)@)?"
    r"(?P<place>[\w.-]+(?::\d{1,5})?)(?P<query>\?transport=(?:udp|tcp))?"
)


@dataclass(frozen=True)
class IceServer:
    url: str
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)

    @property
    def relays(self) -> bool:
        return self.url.startswith("turn")


@dataclass(frozen=True, repr=False)
class Access:
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    ice_servers: Sequence[IceServer] = ()
    ca_file: Path | None = None
    sip_proxy: str | None = None
    sip_user: str | None = None
    sip_password: str | None = None
    sip_public_address: str | None = None

    def __post_init__(self) -> None:
        check_headers(self.headers)
        if not re.fullmatch(r"[\w.!~*'()%&=+$,@-]*", self.sip_user or "", re.ASCII):
            hint = "If it comes from a variable, look for a space or a line break in it."
            raise RigError("the SIP user holds a character that SIP does not allow", hint)
        try:
            ipaddress.ip_address(self.sip_public_address or 0)
        except ValueError:
            hint = "Give the IP address of your router's outer side, with no port."
            raise RigError("--sip-public-address is not an IP address", hint) from None
        kinds = ["TURN" if server.relays else "STUN" for server in self.ice_servers]
        for kind in ("STUN", "TURN"):
            if kinds.count(kind) > 1:
                hint = "The rig can use one of each kind."
                raise RigError(f"more than one {kind} server was given", hint)
        if self.ca_file:
            self.ssl_context()

    def ssl_context(self) -> ssl.SSLContext:
        return authorities(self.ca_file)

    def values(self) -> Iterator[tuple[str, str]]:
        """Each value that may be a secret, with its name. A stored digest depends on both."""
        yield from self.headers.items()
        yield from (("password", server.password or "") for server in self.ice_servers)
        yield from (("password", own) for own in (self.sip_user, self.sip_password) if own)
        for place, text in texts_in(self.body):
            yield "".join(f".{key}" for key in place if isinstance(key, str)), text

    def has_header(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.headers)


def read_access(options: Options) -> Access:
    return Access(
        options.headers or {},
        options.body or {},
        [parse_ice_server(text) for text in options.ice_servers],
        Path(options.ca_file) if options.ca_file else None,
        options.sip_proxy,
        options.sip_user,
        options.sip_password,
        options.sip_public_address,
    )


def parse_ice_server(text: str) -> IceServer:
    match = _ICE.fullmatch(text)
    if not match or (match["scheme"] == "stun") == bool(match["user"]):
        raise RigError(
            "an ICE server cannot be read (it is not shown, since it may hold a password)",
            "Write stun:HOST:PORT, or turn:USER:PASSWORD@HOST:PORT (or turns:).",
        )
    query = "" if match["scheme"] == "stun" else match["query"] or ""
    if (match["scheme"], query) == ("turns", "?transport=udp"):
        raise RigError(f"turns:{match['place']} cannot run over UDP", "Leave the transport out.")
    user, password = (part and unquote(part) for part in match.group("user", "password"))
    return IceServer(f"{match['scheme']}:{match['place']}{query}", user, password)


@dataclass(frozen=True, repr=False)
class Address:
    stack: str
    url: str
    """Without the stack's prefix."""
    typed: str
    access: Access
    shown: str
    """As it may be stored and printed."""
    key_variables: tuple[str, ...] = ()
    has_own_notation: bool = False
    """It was typed as no URL, as a SIP address is."""

    def __str__(self) -> str:
        return self.shown

    @cached_property
    def secrets(self) -> Secrets:
        named = [*values_in(self.url), *self.access.values()]
        named += [(name, os.environ.get(name, "")) for name in self.key_variables]
        if self.has_own_notation:
            named += [*parameters_in(self.typed), *parameters_in(self.access.sip_proxy or "")]
        return Secrets(named)

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def origin(self) -> str:
        """The server behind it. A WebSocket has that of the HTTP address from which it starts."""
        if self.has_own_notation:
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
