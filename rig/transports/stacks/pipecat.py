"""Pipecat, over WebRTC or its own WebSocket. Only the libraries of the one in use are loaded."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rig.system.endpoints import HTTP, WEBSOCKET
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.stack import Clue, Stack

if TYPE_CHECKING:
    from rig.audio.line import Network
    from rig.transports.base import Connection


def _connection(address: Address, codecs: Sequence[str], network: "Network | None") -> "Connection":
    if _is_webrtc(address):
        from rig.transports.webrtc.pipecat_webrtc import PipecatConnection

        return PipecatConnection(address, codecs, network)
    from rig.transports.websocket.pipecat_socket import PipecatSocket

    return PipecatSocket(address, codecs, network)


def _is_webrtc(address: Address) -> bool:
    return address.parts.scheme in HTTP


def _check(address: Address) -> None:
    if address.access.body and not _is_webrtc(address):
        hint = "Use --header, or the address's query."
        raise RigError("Pipecat's WebSocket has no place for --body", hint)


_SIGNS = r"pc_id|sessionId|pipecat|SmallWebRTC|location: \S*/client/"
STACK = Stack(
    connection=_connection,
    schemes=(*HTTP, *WEBSOCKET),
    sends_rtp=True,
    takes_text=True,
    check=_check,
    takes_own_field=_is_webrtc,
    clues=[Clue("Pipecat", _SIGNS, "pipecat+http{s}://{host}")],
)
