"""From an address to the connection of its stack."""

from collections.abc import Sequence

from rig.audio.codecs import RTP_CODECS
from rig.audio.line import Network
from rig.system.errors import RigError
from rig.transports.address import PLAIN, Address, plugins
from rig.transports.base import Connection
from rig.transports.fastrtc import FastRtcConnection
from rig.transports.openai import OpenAiConnection, authorised
from rig.transports.pipecat import PipecatConnection
from rig.transports.plugin import PluggedConnection, Transport
from rig.transports.sdp import SdpConnection
from rig.transports.twilio import TwilioConnection
from rig.transports.webrtc import WebRtcConnection

# On these the rig sends the packets itself, so it can choose their codec, and lose some.
OVER_RTP: dict[str, type[WebRtcConnection]] = {
    PLAIN: WebRtcConnection,
    "sdp": SdpConnection,
    "openai": OpenAiConnection,
    "pipecat": PipecatConnection,
    "fastrtc": FastRtcConnection,
}


def new_connection(
    address: Address, codecs: Sequence[str] = RTP_CODECS, network: Network | None = None
) -> Connection:
    """All that is slow happens here, such as loading certificates, and not on the call's loop."""
    if address.stack in OVER_RTP:
        return OVER_RTP[address.stack](address, codecs, network)
    if address.stack == "twilio":
        return TwilioConnection(address)
    return PluggedConnection(address, _transport(address))


def check_callable(address: Address) -> None:
    """Refuse at once what lacks a key or a package, or has nowhere to put what was given."""
    if address.stack == "openai":
        authorised(address)
    elif address.stack == "sdp" and address.access.body:
        raise RigError("raw SDP has no place for --body", "Use --header, or the address's query.")
    elif address.stack not in (*OVER_RTP, "twilio"):
        _transport(address)


def _transport(address: Address) -> Transport:
    if address.stack == "livekit":
        try:
            from rig.transports.livekit import LiveKitTransport
        except ImportError as error:
            hint = 'Install the rig with its extra: pip install ".[livekit]" in its clone.'
            raise RigError(f"LiveKit's SDK cannot be loaded: {error}", hint) from None
        return LiveKitTransport(address)
    point = plugins()[address.stack]
    try:
        transport = point.load()()
    except Exception as error:  # Another package's code.
        raise RigError(
            f'the transport "{point.name}" ({point.value}) cannot be loaded: {error!r}',
            "Repair or reinstall its package.",
        ) from None
    if not isinstance(transport, Transport):
        raise RigError(f"{point.value} is no transport", "It must subclass rig.Transport.")
    return transport
