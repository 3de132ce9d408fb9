"""A SIP call that the rig dials."""

from rig.transports.address import Address
from rig.transports.sip.connection import check_access
from rig.transports.sip.outgoing import OutgoingCall, first_hop, knock
from rig.transports.sip.uri import read_uri, shown_uri
from rig.transports.stack import Notation, Stack


def _check(address: Address) -> None:
    check_access(address)
    first_hop(address)


STACK = Stack(
    connection=OutgoingCall,
    notation=Notation(lambda typed: read_uri(typed).url, shown_uri),
    sends_rtp=True,
    check=_check,
    knock=knock,
    takes_own_field=lambda _: False,
)
