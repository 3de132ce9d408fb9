"""A known reply after a drawn delay, on SmallWebRTC or on a Twilio stream."""

import asyncio

import numpy as np
from pipecat.frames.frames import InputAudioRawFrame, TTSAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.run import main
from pipecat.runner.utils import create_transport, parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner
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
    audio = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True)
    if socket := getattr(arguments, "websocket", None):
        _, call = await parse_telephony_websocket(socket)
        manner = TwilioFrameSerializer.InputParams(auto_hang_up=False)
        audio.serializer = TwilioFrameSerializer(call["stream_id"], params=manner)
        transport = FastAPIWebsocketTransport(socket, audio)
    else:
        transport = await create_transport(arguments, {"webrtc": lambda: audio})
    pipeline = Pipeline([transport.input(), Replier(), transport.output()])
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(
        PipelineWorker(pipeline, params=PipelineParams(audio_out_sample_rate=16_000))
    )
    await runner.run()


main()
