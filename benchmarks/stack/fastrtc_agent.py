"""A known reply after a drawn delay, on FastRTC."""

import asyncio
import os
import sys

import uvicorn
from fastapi import FastAPI
from wire import REPLY, Turns

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
from fastrtc import AsyncStreamHandler, Stream, wait_for_item


class Replier(AsyncStreamHandler):
    def __init__(self):
        super().__init__()
        self.turns, self.replies = Turns(), asyncio.Queue()

    def copy(self):
        return Replier()

    async def receive(self, frame):
        if delay_s := self.turns.delay_s(frame[1], frame[0]):
            asyncio.get_running_loop().call_later(delay_s, self.replies.put_nowait, (16_000, REPLY))

    async def emit(self):
        return await wait_for_item(self.replies)


app = FastAPI()
Stream(Replier(), modality="audio", server_rtc_configuration={"iceServers": []}).mount(app)
uvicorn.run(app, port=int(sys.argv[-1]), log_level="warning")
