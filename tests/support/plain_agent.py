"""An agent on plain aiortc, in a process of its own, sharing no transport code with the rig.

It plays a WAV some time after the caller falls silent. The path picks how it behaves.
"""

import asyncio
import os
import re
import socket
import sys
import time
from fractions import Fraction

import aioice.ice
import av
import numpy as np
import soundfile
import soxr
import uvicorn
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse

from rig.demo.server import end_with_standard_input

aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
app = FastAPI()
tasks = set()


class Voice(MediaStreamTrack):
    kind = "audio"

    def __init__(self):
        super().__init__()
        self.waiting, self.count, self.start = np.zeros(0, np.int16), 0, None

    async def recv(self):
        self.start = self.start or time.monotonic()
        await asyncio.sleep(self.start + self.count / 48000 - time.monotonic())
        samples, self.waiting = self.waiting[:960], self.waiting[960:]
        frame = av.AudioFrame.from_ndarray(
            np.pad(samples, (0, 960 - len(samples)))[None], format="s16", layout="mono"
        )
        frame.sample_rate, frame.pts, frame.time_base = 48000, self.count, Fraction(1, 48000)
        self.count += 960
        return frame


async def attend(connection, track, voice, manner, channels):
    quiet = None
    while True:
        loud = np.abs((await track.recv()).to_ndarray()).max() > 1500
        quiet = 0 if loud else None if quiet is None else quiet + 1
        if quiet == 20:
            if manner == "crashes":
                os._exit(1)
            channels[0].send('{"intent": "hours"}')
            voice.waiting = REPLY
            if manner == "hangs-up":
                await asyncio.sleep(len(REPLY) / 48000 + 0.2)
                await connection.close()


@app.post("/{manner}")
async def offer(manner: str, request: Request):
    if manner == "refuses":
        return JSONResponse({"error": f"bad key in {request.url.query}"}, 401)
    if manner == "html":
        return HTMLResponse("<html>Welcome</html>")
    if manner == "garbage":
        return {"sdp": "v=0\r\nnonsense", "type": "answer"}
    if manner == "stalls":
        await asyncio.sleep(60)
    connection, voice, channels = RTCPeerConnection(RTCConfiguration(iceServers=[])), Voice(), []
    connection.on("datachannel", channels.append)
    await connection.setRemoteDescription(RTCSessionDescription(**await request.json()))
    connection.addTrack(voice)
    await connection.setLocalDescription(await connection.createAnswer())
    sdp = connection.localDescription.sdp
    if manner == "no-media":
        await connection.close()
        return {"sdp": re.sub(r"127.0.0.1 \d+ typ", "127.0.0.1 9 typ", sdp), "type": "answer"}
    track = connection.getReceivers()[0].track
    tasks.add(asyncio.create_task(attend(connection, track, voice, manner, channels)))
    return {"sdp": sdp, "type": "answer"}


if __name__ == "__main__":
    end_with_standard_input()
    samples, rate_hz = soundfile.read(sys.argv[1], dtype="int16")
    REPLY = soxr.resample(samples, rate_hz, 48000)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run(sockets=[listener])
