"""An agent's HTTP address."""

import ipaddress
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies

from rig.errors import RigError

KNOCK_S = 5


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    host: str
    port: int

    def __str__(self) -> str:
        return without_secrets(self.url)

    @property
    def is_loopback(self) -> bool:
        try:
            ip = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.split(".")[-1] == "localhost"
        return ip.is_loopback or ip.is_unspecified

    def knock(self) -> None:
        """Fail early if nothing listens there, before any model is downloaded for the call."""
        if self.is_loopback or not getproxies().keys() & {"http", "https", "all"}:
            try:
                socket.create_connection((self.host, self.port), KNOCK_S).close()
            except (OSError, UnicodeError) as error:
                raise self.nobody_there(getattr(error, "strerror", None) or str(error)) from error

    def nobody_there(self, reason: str) -> RigError:
        return RigError(
            f"no agent at {self}: {reason}",
            "Start the agent, or check the address. To try the rig, use --agent demo:clinic.",
        )


def parse_address(text: str) -> Address:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname:
            default_port = 443 if parts.scheme == "https" else 80
            return Address(text, parts.hostname, parts.port or default_port)
    except ValueError:
        pass
    raise RigError(
        f'"{without_secrets(text)}" is not an address that the rig can call',
        "Write it as http://HOST:PORT/offer, https://HOST/offer or demo:clinic.",
    )


def without_secrets(url: str) -> str:
    """The address less its password and query, which is where tokens go."""
    scheme, slashes, rest = url.split("?")[0].split("#")[0].rpartition("://")
    return scheme + slashes + rest.rpartition("@")[2]
