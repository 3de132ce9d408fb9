"""What a stack declares of itself, and how the stacks are found."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from rig.system.endpoints import HTTP, is_url
from rig.system.errors import RigError
from rig.transports import stacks
from rig.transports.address import Address

if TYPE_CHECKING:
    from rig.audio.line import Network
    from rig.transports.base import Connection

ENTRY_POINTS = "voicerig.transports"
# The stack of an address with no prefix.
PLAIN = "webrtc"
KNOCK_S = 5


@dataclass(frozen=True)
class Clue:
    """What gives a stack away when it is called as another."""

    title: str
    pattern: str
    """Sought in a reply's status, headers and text."""
    form: str
    """The address to suggest, with `{host}`, `{path}`, and `{s}` for the s of https."""
    is_weak: bool = False
    """Other stacks may show it too, so theirs are sought first."""


@dataclass(frozen=True)
class Service:
    """A hosted stack, whose address is `NAME:SOMETHING`."""

    variable: str
    """It may name another server than the usual one."""
    usual: str
    path: str
    names: str
    """What follows the colon, such as MODEL."""

    def url(self) -> str:
        base = os.environ.get(self.variable) or self.usual
        if not is_url(base):
            raise RigError(f"{self.variable} is not an address", f"Write it as {self.usual}.")
        return base.rstrip("/") + self.path


@dataclass(frozen=True)
class Notation:
    """For a stack whose address is no URL. Both take it as it was typed."""

    url: Callable[[str], str]
    """Of its server. It raises for what cannot be read."""
    shown: Callable[[str], str]


@dataclass(frozen=True)
class Stack:
    connection: "Callable[[Address, Sequence[str], Network | None], Connection]"
    """From an address, the codecs to offer and the network to mimic. All slow work is done here."""
    schemes: tuple[str, ...] = ()
    """Its address is `NAME+SCHEME://...`."""
    service: Service | None = None
    notation: Notation | None = None
    is_called: bool = False
    """The agent dials, so its connection is `Waiting`."""
    sends_rtp: bool = False
    """Unless over a WebSocket, the rig sends the packets, picks their codec, and can lose some."""
    takes_text: bool = False
    meets_in_a_room: bool = False
    """The address is that of a server which both sides join."""
    fixed_codec: str | None = None
    keys: tuple[str, ...] = ()
    """The variables that it reads, whose values are kept out of all that is stored."""
    check: Callable[[Address], object] = lambda _: None
    """Raises for what lacks a key or a package, or has nowhere to put what was given."""
    takes_own_field: Callable[[Address], bool] = lambda _: True
    """Whether the rig may add a field of its own to the body, such as the call's name."""
    knock: Callable[[Address], None] | None = None
    """Raises `OSError` if nobody is there. Most are asked by opening a TCP connection."""
    clues: Sequence[Clue] = ()
    unauthorised_hint: str | None = None


def own_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(stacks.__path__)]


def own_stack(name: str) -> Stack | None:
    """Only this one is imported, so nobody waits for the libraries of another."""
    if name not in own_names():
        return None
    stack: Stack = import_module(f"{stacks.__name__}.{name}").STACK
    return stack


def own_stacks() -> dict[str, Stack]:
    return {name: import_module(f"{stacks.__name__}.{name}").STACK for name in own_names()}


def plugins() -> dict[str, EntryPoint]:
    """The transports that other packages add."""
    taken = {"demo", *HTTP, *own_names()}
    points = entry_points(group=ENTRY_POINTS)
    return {point.name: point for point in points if point.name not in taken}
