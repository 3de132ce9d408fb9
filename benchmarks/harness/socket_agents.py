"""The test agent's WebSocket ends: a Twilio Media Stream, and the one in the docs' example."""

import asyncio
import base64
import json
import os

import numpy as np
import soxr
from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse

from benchmarks.harness.line_agent import Answerer

router = APIRouter()
# G.711's µ-law, from its definition.
_CODES = ~np.arange(256) & 0xFF
_LINEAR = np.where(_CODES & 0x80, -1, 1) * (
    ((((_CODES & 15) << 3) + 132) << (_CODES >> 4 & 7)) - 132
)


def to_mu_law(samples):
    return np.abs(samples[:, None] - _LINEAR).argmin(axis=1).astype(np.uint8).tobytes()


@router.websocket("/stream/{manner}")
async def media_stream(socket: WebSocket, manner: str):
    if manner.isdigit():
        await socket.send_denial_response(JSONResponse({"url": str(socket.url)}, int(manner)))
        return
    await socket.accept()
    if manner == "shuts":
        await socket.close(4003)
        return
    assert (await socket.receive_json())["event"] == "connected"
    start, answerer, keys = (await socket.receive_json())["start"], Answerer(), ""
    reply = to_mu_law(soxr.resample(socket.app.state.reply, 48000, 8000))
    sid = "MZ0" if manner == "misaddresses" else start["streamSid"]

    async def send(event, **body):
        await socket.send_json({"event": event, "streamSid": sid, **body})

    async for message in socket.iter_json():
        event = message["event"]
        keys += message["dtmf"]["digit"] if event == "dtmf" else ""
        audio = base64.b64decode(message["media"]["payload"]) if event == "media" else b"\xff"
        if event == "mark":
            await socket.send_json({"played": message["mark"]["name"]})
            if manner == "hangs-up":
                await socket.close()
                return
        elif answerer.is_due(_LINEAR[list(audio)]) or (event == "dtmf" and keys.endswith("#")):
            if manner == "crashes":
                os._exit(1)
            if manner == "fails":
                await socket.close(1011)
                return
            seen = {"headers": dict(socket.headers), "body": start["customParameters"]}
            await socket.send_json({"intent": "hours", "keys": keys, "seen": seen})
            padded = reply + b"\xff" * 1600
            await send("media", media={"payload": base64.b64encode(padded).decode()})
            await send("mark", mark={"name": "reply"})
            if manner == "clears":
                await asyncio.sleep(0.5)
                await send("clear")


@router.websocket("/pcm/{manner}")
async def plain_audio(socket: WebSocket, manner: str):
    await socket.accept()
    answerer, reply = Answerer(), soxr.resample(socket.app.state.reply, 48000, 16000)
    try:
        while not answerer.is_due(np.frombuffer(await socket.receive_bytes(), "<i2")):
            pass
        if manner == "crashes":
            os._exit(1)
        seen = {"headers": dict(socket.headers)}
        await socket.send_text(json.dumps({"intent": "hours", "seen": seen}))
        await socket.send_bytes(np.pad(reply, (0, 3200)).tobytes())
        while manner != "hangs-up":
            await socket.receive_bytes()
        await socket.close()
    except WebSocketDisconnect:
        pass
