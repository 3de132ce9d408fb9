"""What a URL tells before anything is sent to it."""

import ipaddress
from urllib.parse import urlsplit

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
