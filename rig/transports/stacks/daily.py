"""Daily, by a room's address or an agent's name on Pipecat Cloud. Its SDK is an extra."""

from rig.system.endpoints import HTTP
from rig.system.errors import importing
from rig.transports.address import Address
from rig.transports.plugin import PluggedConnection, Transport
from rig.transports.stack import Service, Stack


def _transport(address: Address) -> Transport:
    with importing("daily", "Daily"):
        from rig.transports.rooms.daily_room import DailyTransport
    return DailyTransport(address)


STACK = Stack(
    connection=lambda address, *_: PluggedConnection(address, _transport(address)),
    schemes=HTTP,
    service=Service("PIPECAT_CLOUD_URL", "https://api.pipecat.daily.co", "/v1/public", "AGENT"),
    keys=("PIPECAT_CLOUD_API_KEY",),
    check=_transport,
    takes_text=True,
    takes_own_field=lambda address: "://" not in address.typed,
    meets_in_a_room=True,
    unauthorised_hint="Check PIPECAT_CLOUD_API_KEY. It must be the public key.",
)
