"""The bot's own record of what it heard, said and did: one line of JSON for each event."""

import json
import time
from pathlib import Path

from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    Frame,
    FunctionCallInProgressFrame,
    TTSTextFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

LOG = Path(__file__).with_name("surgery.log")


def note(event: str, **fields: object) -> None:
    with LOG.open("a", encoding="utf-8") as log:
        print(json.dumps({"at": round(time.time(), 3), "event": event, **fields}), file=log)


class Logbook(FrameProcessor):
    """It stands after the output, so a sentence is noted once it has been played."""

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        match frame:
            case BotStartedSpeakingFrame():
                note("speaks")
            case BotStoppedSpeakingFrame():
                note("stops")
            case TTSTextFrame():
                note("said", text=frame.text)
            case FunctionCallInProgressFrame():
                note("calls", tool=frame.function_name, arguments=frame.arguments)
        await self.push_frame(frame, direction)
