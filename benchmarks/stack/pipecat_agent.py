"""A known reply after a drawn delay, on SmallWebRTC or on a WebSocket of any dialect."""

import asyncio
import os
import sys

import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.frames.frames import InputAudioRawFrame, TTSAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.run import main
from pipecat.runner.utils import create_transport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner
from serializers import transport_for
from wire import REPLY, Turns


class Replier(FrameProcessor):
    turns = Turns()

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, InputAudioRawFrame):
            await self.push_frame(frame, direction)
        elif delay_s := self.turns.delay_s(np.frombuffer(frame.audio, np.int16), frame.sample_rate):
            self.create_task(self.reply(delay_s))

    async def reply(self, delay_s):
        await asyncio.sleep(delay_s)
        await self.push_frame(TTSAudioRawFrame(REPLY.tobytes(), 16_000, 1))


async def bot(arguments):
    audio = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    await attend(await create_transport(arguments, {"webrtc": lambda: audio}))


async def on_socket(socket: WebSocket, dialect: str):
    await socket.accept()
    await attend(await transport_for(socket, dialect))


async def attend(transport):
    pipeline = Pipeline([transport.input(), Replier(), transport.output()])
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(
        PipelineWorker(pipeline, params=PipelineParams(audio_out_sample_rate=16_000))
    )
    await runner.run()


if os.environ["STACK"] == "pipecat":
    main()
else:
    app = FastAPI()
    app.add_api_websocket_route("/{dialect}", on_socket)
    uvicorn.run(app, port=int(sys.argv[-1]))
