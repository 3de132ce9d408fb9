"""LiveKit. Its SDK is an extra, so all that needs it is in `livekit_room`."""

from rig.system.extras import importing
from rig.system.urls import WEBSOCKET
from rig.transports.address import Address
from rig.transports.plugin import PluggedConnection, Transport
from rig.transports.stack import Stack


def _transport(address: Address) -> Transport:
    with importing("livekit", "LiveKit"):
        from rig.transports.livekit_room import LiveKitTransport
    return LiveKitTransport(address)


def makes_own_token(address: Address) -> bool:
    """The body travels in the token, so a ready one has no place for it."""
    return not ("token=" in address.parts.query or address.access.has_header("Authorization"))


STACK = Stack(
    connection=lambda address, *_: PluggedConnection(address, _transport(address)),
    schemes=WEBSOCKET,
    keys=("LIVEKIT_API_KEY", "LIVEKIT_API_SECRET"),
    check=_transport,
    takes_own_field=makes_own_token,
    unauthorised_hint="Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET, or the token.",
)
