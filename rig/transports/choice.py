"""From an address to the connection of its stack."""

from collections.abc import Sequence

from rig.audio.codecs import RTP_CODECS
from rig.audio.line import Network
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Connection
from rig.transports.plugin import PLUGGED, plugin_takes_text
from rig.transports.stack import Stack, own_stack, own_stacks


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
        able = ", ".join(name for name, one in own_stacks().items() if one.takes_text)
        message = f"the stack {address.stack} has no text input, so --text cannot call {address}"
        raise RigError(message, f"Leave --text out, or call it over one that has: {able}.")
