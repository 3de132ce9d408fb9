"""The library on a Twilio Media Stream at /ws, under Pipecat's development runner."""

from library import attend
from pipecat.runner.run import main
from pipecat.runner.types import WebSocketRunnerArguments
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport


async def bot(arguments: WebSocketRunnerArguments) -> None:
    _, call = await parse_telephony_websocket(arguments.websocket)
    # Hanging up through Twilio's own API needs an account. Closing the stream does not.
    manner = TwilioFrameSerializer.InputParams(auto_hang_up=False)
    serializer = TwilioFrameSerializer(call["stream_id"], params=manner)
    audio = FastAPIWebsocketParams(
        audio_in_enabled=True, audio_out_enabled=True, serializer=serializer
    )
    await attend(FastAPIWebsocketTransport(arguments.websocket, audio), has_rtvi=False)


if __name__ == "__main__":
    main()
