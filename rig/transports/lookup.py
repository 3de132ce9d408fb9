"""From what a user typed to an address and its connection, and whether anyone listens there."""

import re
import socket
from collections.abc import Sequence
from urllib.request import getproxies

from rig.audio.codecs import RTP_CODECS
from rig.audio.line import Network
from rig.system.endpoints import HTTP, WEBSOCKET, is_secure, is_url
from rig.system.errors import RigError, nearest
from rig.system.secrets import without_secrets
from rig.transports.address import Access, Address
from rig.transports.base import Connection
from rig.transports.plugin import PLUGGED, plugin_takes_text
from rig.transports.stack import KNOCK_S, PLAIN, Stack, own_stack, own_stacks, plugins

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
        forms = [f"{name}+{prefix}://..." for name, own in stacks.items() if prefix in own.schemes]
        return f"Say which stack listens there: {' or '.join(forms)}"
    if prefix == "tel" or (not prefix and mark == "+"):
        return "Dial a number through your trunk: sip:+NUMBER@TRUNK."
    if mark == "+":
        prefixes = [name for name, own in stacks.items() if own.schemes or own.is_called]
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


def stack_of(address: Address) -> Stack:
    return own_stack(address.stack) or PLUGGED


def new_connection(
    address: Address, codecs: Sequence[str] = RTP_CODECS, network: Network | None = None
) -> Connection:
    """All that is slow happens here, such as loading certificates, and not on the call's loop."""
    own_stacks()  # A refusal is held against the clue of each.
    return stack_of(address).connection(address, codecs, network)


def check_callable(address: Address) -> None:
    """Refuse at once what lacks a key or a package, or has nowhere to put what was given."""
    stack_of(address).check(address)


def check_takes_text(address: Address) -> None:
    stack = own_stack(address.stack)
    if not (stack.takes_text if stack else plugin_takes_text(address)):
        able = ", ".join(name for name, own in own_stacks().items() if own.takes_text)
        message = f"the stack {address.stack} has no text input, so --text cannot call {address}"
        raise RigError(message, f"Leave --text out, or call it over one that has: {able}.")
