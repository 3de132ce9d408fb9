"""What is checked of a URL, its headers and its authorities before anything is sent to it."""

import ipaddress
import re
import ssl
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from rig.system.errors import RigError

HTTP, WEBSOCKET = ("http", "https"), ("ws", "wss")


def is_url(text: str, schemes: tuple[str, ...] = HTTP) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_secure(url: str) -> bool:
    return urlsplit(url).scheme in ("https", "wss")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host.split(".")[-1] == "localhost"
    return ip.is_loopback or ip.is_unspecified


def check_headers(headers: Mapping[str, str]) -> None:
    """httpx would refuse a bad one with an error that quotes it."""
    for number, (name, value) in enumerate(headers.items(), start=1):
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise RigError(f"header {number} has no valid name", 'Write "Name: value".')
        if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
            raise RigError(
                f"the header {name} is empty, or holds more than plain ASCII on one line",
                "If it comes from a variable, look for a line break at its end.",
            )


def authorities(ca_file: Path | None) -> ssl.SSLContext:
    """The usual ones, and a private one. Too slow to load during a call."""
    import httpx  # The command line reads headers, and must start quickly.

    context = httpx.create_ssl_context()
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError as error:
        reason = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        hint = "Give --ca-file the authority's certificate, in PEM."
        raise RigError(f"cannot use the CA file {ca_file}: {reason}", hint) from error
    return context
