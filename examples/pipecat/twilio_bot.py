"""The library on a Twilio Media Stream at /ws, under Pipecat's development runner."""

from library import attend
from pipecat.runner.run import main
from pipecat.runner.types import WebSocketRunnerArguments
from serializers import transport_for


async def bot(arguments: WebSocketRunnerArguments) -> None:
    await attend(await transport_for(arguments.websocket, "twilio"), has_rtvi=False)


if __name__ == "__main__":
    main()
