"""An agent on plain aiortc that plays what it is given. It imports nothing of the rig's.

python -m tests.support.played_agent PLANS.pickle

Each call takes the next plan: a greeting, a reply for each turn, a background, and how to send.
"""

import asyncio
import itertools
import json
import os
import pickle
import random
import socket
import sys
import threading
import time
from fractions import Fraction
from pathlib import Path

import aioice.ice
import av
import numpy as np
import soxr
import uvicorn
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from fastapi import FastAPI, Request

RATE_HZ, FRAME, END_OF_TURN_FRAMES = 48_000, 960, 20
app, calls = FastAPI(), set()


def pcm(samples):
    return (soxr.resample(samples, 16_000, RATE_HZ) * 32767).clip(-32768, 32767).astype(np.int32)


class Voice(MediaStreamTrack):
    kind = "audio"

    def __init__(self, plan):
        super().__init__()
        self.waiting, self.background = pcm(plan["greeting"]), pcm(plan["background"])
        self.speed, self.count, self.due_s = plan["speed"], 0, None

    async def recv(self):
        self.due_s = self.due_s or time.monotonic()
        await asyncio.sleep(self.due_s - time.monotonic())
        own, self.waiting = self.waiting[:FRAME], self.waiting[FRAME:]
        self.due_s += FRAME / RATE_HZ / (self.speed if len(own) else 1)
        samples = self.background.take(np.arange(self.count, self.count + FRAME), mode="wrap")
        samples[: len(own)] += own
        frame = av.AudioFrame.from_ndarray(
            samples.clip(-32768, 32767).astype(np.int16)[None], format="s16", layout="mono"
        )
        frame.sample_rate, frame.pts, frame.time_base = RATE_HZ, self.count, Fraction(1, RATE_HZ)
        self.count += FRAME
        return frame


async def attend(connection, voice, plan, channels):
    track, quiet = connection.getReceivers()[0].track, None
    for reply in map(pcm, plan["replies"]):
        while quiet is None or quiet < END_OF_TURN_FRAMES:
            is_loud = np.abs((await track.recv()).to_ndarray()).max() > 300
            quiet = 0 if is_loud else None if quiet is None else quiet + 1
        if plan["changes_ssrc"]:
            connection.getSenders()[0]._ssrc = random.getrandbits(32)
            voice.count += random.randrange(1000) * FRAME
        channels[0].send(json.dumps({"plan": plan["name"]}))
        voice.waiting, quiet = reply, None
    while True:
        await track.recv()


@app.post("/offer")
async def offer(request: Request):
    plan, channels = next(app.state.plans), []
    connection, voice = RTCPeerConnection(RTCConfiguration(iceServers=[])), Voice(plan)
    connection.on("datachannel", channels.append)
    await connection.setRemoteDescription(
        RTCSessionDescription((await request.json())["sdp"], "offer")
    )
    connection.addTrack(voice)
    await connection.setLocalDescription(await connection.createAnswer())
    calls.add(asyncio.create_task(attend(connection, voice, plan, channels)))
    return {"sdp": connection.localDescription.sdp, "type": "answer"}


if __name__ == "__main__":
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
    app.state.plans = itertools.cycle(pickle.loads(Path(sys.argv[1]).read_bytes()))
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/offer", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run(sockets=[listener])
