"""A Pipecat transport for each dialect of WebSocket."""

from fastapi import WebSocket
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.serializers.exotel import ExotelFrameSerializer
from pipecat.serializers.plivo import PlivoFrameSerializer
from pipecat.serializers.protobuf import ProtobufFrameSerializer
from pipecat.serializers.telnyx import TelnyxFrameSerializer
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.serializers.vonage import VonageFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport


async def transport_for(socket: WebSocket, dialect: str) -> FastAPIWebsocketTransport:
    serializer = await _serializer(socket, dialect)
    audio = FastAPIWebsocketParams(
        audio_in_enabled=True, audio_out_enabled=True, serializer=serializer
    )
    return FastAPIWebsocketTransport(socket, audio)


async def _serializer(socket: WebSocket, dialect: str) -> FrameSerializer:
    if dialect in ("pipecat", "vonage"):
        return ProtobufFrameSerializer() if dialect == "pipecat" else VonageFrameSerializer()
    carrier, call = await parse_telephony_websocket(socket)
    stream = call["stream_id"]
    if carrier == "exotel":
        return ExotelFrameSerializer(stream)
    # Hanging up through a carrier's own API needs an account. Closing the stream does not.
    if carrier == "telnyx":
        manner = TelnyxFrameSerializer.InputParams(auto_hang_up=False)
        return TelnyxFrameSerializer(stream, call["outbound_encoding"], "PCMU", params=manner)
    kind = {"plivo": PlivoFrameSerializer, "twilio": TwilioFrameSerializer}[carrier]
    return kind(stream, params=kind.InputParams(auto_hang_up=False))
