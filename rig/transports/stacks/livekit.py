"""LiveKit. Its SDK is an extra, so all that needs it is in `livekit_room`."""

from rig.system.endpoints import WEBSOCKET
from rig.system.errors import importing
from rig.transports.address import Address
from rig.transports.plugin import PluggedConnection, Transport
from rig.transports.stack import Stack


def _transport(address: Address) -> Transport:
    with importing("livekit", "LiveKit"):
        from rig.transports.rooms.livekit_room import LiveKitTransport
    return LiveKitTransport(address)


STACK = Stack(
    connection=lambda address, *_: PluggedConnection(address, _transport(address)),
    schemes=WEBSOCKET,
    keys=("LIVEKIT_API_KEY", "LIVEKIT_API_SECRET"),
    check=_transport,
    meets_in_a_room=True,
    takes_text=True,
    takes_own_field=lambda address: not address.has_token,  # The body travels in the token.
    unauthorised_hint="Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET, or the token.",
)
