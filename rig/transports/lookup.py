"""From what a user typed to an address, and whether anyone listens there."""

import re
import socket
from urllib.request import getproxies

from rig.system.endpoints import HTTP, WEBSOCKET, is_secure, is_url
from rig.system.errors import RigError, nearest
from rig.system.secrets import without_secrets
from rig.transports.access import Access
from rig.transports.address import Address
from rig.transports.stack import KNOCK_S, PLAIN, own_stack, own_stacks, plugins

_PREFIXED = re.compile(r"(?s)([\w-]*)([+:]?)(.*)")


def parse_address(text: str, access: Access | None = None) -> Address:
    name, url = _stack_and_url(text)
    stack = None if name == PLAIN else own_stack(name)  # That has no keys, and loads slowly.
    keys, notation = (stack.keys, stack.notation) if stack else ((), None)
    return Address(name, url, text, access or Access(), shown(text), keys, bool(notation))


def _stack_and_url(text: str) -> tuple[str, str]:
    prefix, mark, rest = _PREFIXED.findall(text)[0]
    if prefix in HTTP and is_url(text):
        return PLAIN, text
    stack = own_stack(prefix)
    if stack and stack.notation and mark:
        return prefix, stack.notation.url(text)
    if stack and mark and is_url(rest, stack.schemes):
        return prefix, rest
    if stack and stack.service and re.fullmatch(r":[\w.:-]+", mark + rest):
        return prefix, stack.service.url()
    if mark and prefix in plugins():
        return prefix, rest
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


def knock(address: Address) -> None:
    """Fail early if nothing listens there, before any model is downloaded for the call."""
    stack = own_stack(address.stack)
    is_direct = address.is_loopback or not getproxies().keys() & {"http", "https", "all"}
    try:
        if stack and stack.knock:
            stack.knock(address)
        elif stack and is_direct:
            port = address.parts.port or (443 if is_secure(address.url) else 80)
            socket.create_connection((address.parts.hostname, port), KNOCK_S).close()
    except (OSError, UnicodeError) as error:
        raise address.nobody_there(getattr(error, "strerror", None) or str(error)) from None
