"""A SIP call that the agent places, and the rig picks up."""

from rig.transports.sip.connection import check_access
from rig.transports.sip.incoming import IncomingCall, own_uri
from rig.transports.sip.uri import shown_uri
from rig.transports.stack import Notation, Stack

STACK = Stack(
    connection=IncomingCall,
    notation=Notation(lambda typed: own_uri(typed).url, shown_uri),
    sends_rtp=True,
    is_called=True,
    check=check_access,
    knock=lambda _: None,
    takes_own_field=lambda _: False,
)
