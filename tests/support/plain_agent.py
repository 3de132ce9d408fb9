"""An agent on plain aiortc, in a process of its own, sharing no transport code with the rig.

It plays a WAV some time after the caller falls silent. The path picks which stack's signalling
it follows, as that stack publishes it, and how it behaves.
"""

import asyncio
import json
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
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from pydantic import BaseModel

from rig.demo.server import end_with_standard_input
from tests.support import sip_agent, socket_agents
from tests.support.line_agent import Answerer

RELAY = "127.0.0.3"
app = FastAPI()
app.include_router(socket_agents.router)
app.include_router(sip_agent.router)
tasks, sessions = set(), {}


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


async def attend(connection, voice, manner, channels, messages, goodbye):
    answerer, track = Answerer(), connection.getReceivers()[0].track
    while True:
        if answerer.is_due((await track.recv()).to_ndarray()):
            if manner == "crashes":
                os._exit(1)
            for message in messages(channels[0].label) if channels else ():
                channels[0].send(json.dumps(message))
            voice.waiting = app.state.reply
            if manner == "hangs-up":
                await asyncio.sleep(len(app.state.reply) / 48000 + 0.2)
                channels[0].send(json.dumps(goodbye)) if goodbye else await connection.close()


async def answer(offer, manner, messages, goodbye=None, on_message=None):
    connection, voice, channels = RTCPeerConnection(RTCConfiguration(iceServers=[])), Voice(), []

    @connection.on("datachannel")
    def adopt(channel):
        channels.append(channel)
        channel.on("message", lambda text: on_message and on_message(channel, json.loads(text)))

    if manner == "relayed":
        offer = re.sub(r"a=candidate:.* typ (host|srflx).*\n", "", offer)
    await connection.setRemoteDescription(RTCSessionDescription(offer, "offer"))
    connection.addTrack(voice)
    await connection.setLocalDescription(await connection.createAnswer())
    sdp = connection.localDescription.sdp
    if manner == "no-media":
        await connection.close()
        return re.sub(r"127.0.0.1 \d+ typ", "127.0.0.1 9 typ", sdp)
    if manner.startswith("audio-only"):
        head = sdp.partition("m=application")[0]
        refused = "m=application 0 UDP/DTLS/SCTP webrtc-datachannel\r\na=mid:1\r\n"
        sdp = head.replace("BUNDLE 0 1", "BUNDLE 0") + refused * manner.endswith("refused")
        messages = lambda _: []  # noqa: E731
    if manner == "relayed":  # As behind a firewall that lets only the relay through.
        for end in connection.getSenders()[0].transport.transport._connection._protocols:
            take = end.datagram_received
            end.datagram_received = lambda data, by, take=take: by[0] == RELAY and take(data, by)
    tasks.add(asyncio.create_task(attend(connection, voice, manner, channels, messages, goodbye)))
    return re.sub(r"(?i)opus/|G722/|PCM[UA]/", "AMR/", sdp) if manner == "no-codec" else sdp


def told(request, body=None):
    stages = {"stages_ms": {"llm": 120, "tts": 40}} if "x-stages" in request.headers else {}
    return stages | {"intent": "hours", "seen": {"headers": dict(request.headers), "body": body}}


@app.post("/sdp/{manner}")
async def raw_sdp(manner: str, request: Request):
    if request.headers["content-type"] != "application/sdp":
        raise HTTPException(415)
    sdp = await answer((await request.body()).decode(), manner, lambda _: [told(request)])
    return Response(sdp, 201, media_type="application/sdp")


class FastRtcOffer(BaseModel, extra="allow"):
    sdp: str
    type: str
    webrtc_id: str


@app.post("/fastrtc/{manner}")
async def fastrtc(manner: str, offer: FastRtcOffer, request: Request):
    if manner == "busy":
        return {"status": "failed", "meta": {"error": "concurrency_limit_reached", "limit": 1}}
    messages = [{"type": "log", "data": "response_starting"}, told(request, offer.model_extra)]
    goodbye = {"type": "end_stream", "data": "Stream closed"}
    return {"sdp": await answer(offer.sdp, manner, lambda _: messages, goodbye), "type": "answer"}


@app.post("/pipecat/{manner}/start")
async def pipecat_start(request: Request):
    sessions[id := os.urandom(4).hex()] = (await request.json())["body"]
    relay = {"urls": ["turn:127.0.0.1:9?transport=udp"], "username": "u", "credential": "letmein"}
    return {"sessionId": id, "iceConfig": {"iceServers": [relay]}}


@app.post("/pipecat/{manner}/sessions/{id}/api/offer")
async def pipecat_offer(manner: str, id: str, request: Request):
    def rtvi(kind, data):
        return {"label": "rtvi-ai", "type": kind, "data": data}

    def on_message(channel, message):
        if manner == "cannot-start":
            channel.send(json.dumps(rtvi("error", {"error": "no voice", "fatal": True})))
        elif message["type"] == "client-ready":
            channel.send(json.dumps(rtvi("bot-ready", {"version": "2.3.0"})))

    messages = [rtvi("server-message", told(request, sessions.pop(id)))]
    if request.query_params.get("breaks"):
        messages.append(rtvi("error", {"error": "quota exceeded", "fatal": False}))
    goodbye = {"type": "signalling", "message": {"type": "peerLeft"}}
    offer = (await request.json())["sdp"]
    sdp = await answer(offer, manner, lambda _: messages, goodbye, on_message)
    return {"sdp": sdp, "type": "answer", "pc_id": id}


@app.post("/openai/{manner}/v1/realtime/calls")
async def openai(manner: str, request: Request):
    form, key = await request.form(), request.headers.get("authorization", "")
    if not key.startswith("Bearer sk-"):
        return JSONResponse({"error": {"message": f"Incorrect API key provided: {key}"}}, 401)
    session = json.loads(form["session"])
    assert session.pop("type") == "realtime"
    arguments = json.dumps(told(request, session))
    call = {"type": "function_call", "call_id": "call_1", "name": "note", "arguments": arguments}
    events = [
        {"type": "conversation.item.input_audio_transcription.completed", "transcript": "When?"},
        {"type": "response.output_item.done", "item": call},
        {"type": "response.output_audio_transcript.delta", "delta": "We"},
        {"type": "response.output_audio_transcript.done", "transcript": "We are open."},
    ]

    def messages(label):
        return [{"event_id": "event_1", **event} for event in events if label == "oai-events"]

    return Response(await answer(form["sdp"], manner, messages), 201, media_type="application/sdp")


class Offer(BaseModel, extra="allow"):
    sdp: str
    type: str


@app.post("/twirp/livekit.{service}/{method}")
async def livekit_service(method: str, request: Request):
    """The room `empty` is left over from an earlier call."""
    asked = await request.json()
    sessions[method] = asked
    return {"rooms": [{"name": "empty"}] * (asked.get("names") == ["empty"])}


@app.get("/asked/{method}")
async def asked(method: str):
    return sessions.get(method)


@app.get("/log/{uuid}")
async def log(uuid: str):
    return [{"session": uuid, "turn": 1, "stage": "faq"}] if uuid in sessions else []


@app.post("/{manner}")
async def plain(manner: str, offer: Offer, request: Request):
    sessions[offer.model_extra.get("call_uuid")] = None
    if manner.isdigit():
        said = {"error": f"not with {request.url.query} {request.headers.get('authorization')}"}
        return JSONResponse(said, int(manner), {"Retry-After": "7"} if manner == "429" else None)
    if manner == "html":
        return HTMLResponse("<html>Welcome</html>")
    if manner == "moved":
        return RedirectResponse(f"/offer?{request.url.query}")
    if manner == "garbage":
        return {"sdp": "v=0\r\nnonsense", "type": "answer"}
    if manner == "stalls":
        await asyncio.sleep(60)
    sdp = await answer(offer.sdp, manner, lambda _: [told(request, offer.model_extra)])
    return {"sdp": sdp, "type": "answer"}


if __name__ == "__main__":
    end_with_standard_input()
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
    samples, rate_hz = soundfile.read(sys.argv[1], dtype="int16")
    app.state.reply = soxr.resample(samples, rate_hz, 48000)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    certificate = sys.argv[2] if sys.argv[2:] else None
    config = uvicorn.Config(app, log_level="critical", ssl_certfile=certificate)
    uvicorn.Server(config).run(sockets=[listener])
