"""What it takes to be let in at an address: headers, fields, ICE servers, a CA, a SIP login."""

import ipaddress
import re
import ssl
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rig.options import Options
from rig.system.endpoints import authorities, check_headers
from rig.system.errors import RigError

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
                raise RigError(
                    f"more than one {kind} server was given",
                    "The rig can use one of each kind.",
                )
        if self.ca_file:
            self.ssl_context()

    def ssl_context(self) -> ssl.SSLContext:
        return authorities(self.ca_file)

    def values(self) -> Iterator[tuple[str, str]]:
        """Each value that may be a secret, with its name."""
        yield from self.headers.items()
        yield from (("password", server.password or "") for server in self.ice_servers)
        yield from (("password", one) for one in (self.sip_user, self.sip_password) if one)
        yield from _texts("", self.body)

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


def _texts(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _texts(f"{name}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(name, inner)
    elif isinstance(value, str):
        yield name, value
