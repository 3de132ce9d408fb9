"""The library on SmallWebRTC, under Pipecat's development runner."""

from library import attend
from pipecat.runner.run import main
from pipecat.runner.types import RunnerArguments
from pipecat.runner.utils import create_transport
from pipecat.transports.base_transport import TransportParams


async def bot(arguments: RunnerArguments) -> None:
    audio = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    await attend(await create_transport(arguments, {"webrtc": lambda: audio}), has_rtvi=True)


if __name__ == "__main__":
    main()
