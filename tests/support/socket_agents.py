"""The test agent's WebSocket ends: each as its stack publishes it, and the docs' example."""

import asyncio
import base64
import json
import os
import re

import numpy as np
import soxr
from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse

from rig.transports.websocket.pipecat_socket import PipecatFrame
from tests.support.line_agent import Answerer

router = APIRouter()
_CALLS, _MARK = [], {"event": "mark", "mark": {"name": "reply"}}
_ELEVENLABS_REQUIRES = {
    None: {"user_audio_chunk": str},
    "pong": {"event_id": int},
    "user_message": {"text": str},
    "client_tool_result": {"tool_call_id": str, "result": str, "is_error": bool},
}
# G.711's µ-law, from its definition.
_CODES = ~np.arange(256) & 0xFF
_LINEAR = np.where(_CODES & 0x80, -1, 1) * (
    ((((_CODES & 15) << 3) + 132) << (_CODES >> 4 & 7)) - 132
)


def from_mu_law(audio):
    return _LINEAR[list(audio)]


def to_mu_law(samples):
    return np.abs(samples[:, None] - _LINEAR).argmin(axis=1).astype(np.uint8).tobytes()


# By carrier: the key of its stream, the event that plays audio, and where --body lands.
CARRIERS = {
    "stream": ("streamSid", "media", "customParameters"),
    "telnyx": ("stream_id", "media", "custom_parameters"),
    "exotel": ("stream_sid", "media", "custom_parameters"),
    "plivo": ("streamId", "playAudio", None),
}
# The manners that send this much more speech after their reply, and close without waiting for it.
TAILS_MS = {"runs-ahead": 100, "cuts-itself-off": 1200}


async def media_stream(socket: WebSocket, manner: str):
    if manner.isdigit():
        await socket.send_denial_response(JSONResponse({"url": str(socket.url)}, int(manner)))
        return
    await socket.accept()
    if manner == "shuts":
        await socket.close(4003)
        return
    carrier = socket.url.path.split("/")[1]
    (key, plays, own), is_plivo = CARRIERS[carrier], carrier == "plivo"
    assert is_plivo or (await socket.receive_json())["event"] == "connected"
    start, answerer, keys = await socket.receive_json(), Answerer(), ""
    body = start["start"][own] if own else dict(re.findall(r"(\w+)=(\w+)", start["extra_headers"]))
    reply = np.pad(soxr.resample(socket.app.state.reply, 48000, 8000), (0, 1600))
    sid = "MZ0" if manner == "misaddresses" else start[key]

    async def send(event, **body):
        await socket.send_json({"event": event, key: sid, **body})

    async for message in socket.iter_json():
        event = message["event"]
        keys += message["dtmf"]["digit"] if event == "dtmf" else ""
        audio = base64.b64decode(message["media"]["payload"]) if event == "media" else b"\xff\xff"
        samples = np.frombuffer(audio, "<i2") if carrier == "exotel" else from_mu_law(audio)
        if event in ("mark", "playedStream"):
            await socket.send_json({"played": message.get("mark", message)["name"]})
            if tail_ms := TAILS_MS.get(manner):
                tail = to_mu_law(reply[2000:][: 8 * tail_ms])
                await send(plays, media={"payload": base64.b64encode(tail).decode()})
            if manner == "hangs-up" or tail_ms:
                await socket.close()
                return
        elif answerer.is_due(samples) or (event == "dtmf" and keys.endswith("#")):
            if manner == "crashes":
                os._exit(1)
            if manner == "fails":
                await socket.close(1011)
                return
            seen = {"headers": dict(socket.headers), "body": body}
            await socket.send_json({"intent": "hours", "keys": keys, "seen": seen})
            coded = reply.tobytes() if carrier == "exotel" else to_mu_law(reply)
            await send(plays, media={"payload": base64.b64encode(coded).decode()})
            await send(**{"event": "checkpoint", "name": "reply"} if is_plivo else _MARK)
            if manner == "clears":
                await asyncio.sleep(0.5)
                await send("clearAudio" if is_plivo else "clear")


for _carrier in CARRIERS:
    router.add_api_websocket_route(f"/{_carrier}/{{manner}}", media_stream)


@router.post("/voice/{manner}")
async def voice_webhook(manner: str, request: Request):
    form, host = await request.form(), request.url.netloc
    told = f'<Parameter name="from" value="{form["From"]}"/>'
    told += f'<Parameter name="signed" value="{request.headers.get("x-twilio-signature")}"/>'
    stream = f'<Stream url="ws://{host}/stream/hangs-up">{told}</Stream>'
    verbs = {
        "redirects": "<!-- Not here. --><Redirect><![CDATA[/voice/transfers]]></Redirect>",
        "transfers": f'<Say>Hello</Say><Connect action="/voice/dials">{stream}</Connect>',
        "dials": "<Dial><Number>+12025550123</Number></Dial>",
        "rejects": "<Reject/>",
        "loops": "<Redirect>/voice/loops</Redirect>",
        "leaves": "<Redirect>http://127.0.0.2/voice</Redirect>",
        "queries": f'<Connect><Stream url="ws://{host}/stream/stays?a=1"/></Connect>',
    }
    return Response(f"<Response>{verbs[manner]}</Response>", media_type="text/xml")


async def _converse(socket, manner, hear, say, tell, rate_hz=16_000):
    """`hear` gives the samples of a frame, if it holds any."""
    answerer, reply = Answerer(), soxr.resample(socket.app.state.reply, 48000, rate_hz)
    while (frame := await socket.receive())["type"] != "websocket.disconnect":
        audio = await hear(frame.get("bytes") or json.loads(frame["text"]))
        if audio and answerer.is_due(np.frombuffer(audio, "<i2")):
            if manner == "crashes":
                os._exit(1)
            await tell()
            await say(np.pad(reply, (0, rate_hz // 5)).tobytes())
            if manner == "hangs-up":
                await asyncio.sleep(len(reply) / rate_hz + 0.2)
                await socket.close()
                return


async def _bare(frame):
    return frame if isinstance(frame, bytes) else None


def _told(headers, body):
    return {"intent": "hours", "seen": {"headers": dict(headers), "body": body}}


@router.websocket("/vonage/{manner}")
async def vonage(socket: WebSocket, manner: str):
    await socket.accept()
    told = _told(socket.headers, await socket.receive_json())
    await _converse(socket, manner, _bare, socket.send_bytes, lambda: socket.send_json(told))


@router.websocket("/frames/{manner}")
async def pipecat_frames(socket: WebSocket, manner: str):
    async def send(kind, data):
        message = json.dumps({"label": "rtvi-ai", "type": kind, "data": data})
        await socket.send_bytes(PipecatFrame(message={"data": message}).SerializeToString())

    async def hear(frame):
        return PipecatFrame.FromString(frame).audio.audio

    async def say(audio):
        frame = PipecatFrame(audio={"audio": audio, "sample_rate": 22_050, "num_channels": 1})
        await socket.send_bytes(frame.SerializeToString())

    await socket.accept()
    await send("bot-ready", {"version": "2.3.0"})
    told = _told(socket.headers, None)
    await _converse(socket, manner, hear, say, lambda: send("server-message", told), 22_050)


@router.post("/vapi/{manner}/call")
async def vapi_call(manner: str, request: Request):
    call = await request.json()
    assert call.pop("assistantId") == "desk"
    assert call.pop("transport") == {
        "provider": "vapi.websocket",
        "audioFormat": {"format": "pcm_s16le", "container": "raw", "sampleRate": 16000},
    }
    _CALLS.append(_told(request.headers, call))
    url = f"ws://{request.url.netloc}/vapi/{manner}/{len(_CALLS) - 1}/transport"
    return {"transport": {"provider": "vapi.websocket", "websocketCallUrl": url}}


@router.websocket("/vapi/{manner}/{number}/transport")
async def vapi(socket: WebSocket, manner: str, number: int):
    async def tell():
        call = {"id": "1", "function": {"name": "note", "arguments": _CALLS[number]}}
        heard = {"role": "user", "transcriptType": "final", "transcript": "When?"}
        await socket.send_json({"type": "transcript", **heard})
        await socket.send_json({"type": "tool-calls", "toolCallList": [call]})
        await socket.send_json({"type": "voice-input", "input": "We are open."})

    assert "authorization" not in socket.headers
    await socket.accept()
    await _converse(socket, manner, _bare, socket.send_bytes, tell)


@router.get("/elevenlabs/{manner}/v1/convai/conversation/get-signed-url")
async def elevenlabs_url(manner: str, agent_id: str, request: Request):
    assert (agent_id, bool(request.headers["xi-api-key"])) == ("desk", True)
    _CALLS.append(request.headers)
    return {"signed_url": f"ws://{request.url.netloc}/elevenlabs/{manner}/{len(_CALLS) - 1}"}


@router.websocket("/elevenlabs/{manner}/{number}")
async def elevenlabs(socket: WebSocket, manner: str, number: int):
    """It closes on a message that lacks a field which the published schema requires."""

    async def send(kind, name, **data):
        await socket.send_json({"type": kind, name: {"event_id": 1, **data}})

    async def hear(event):
        required = _ELEVENLABS_REQUIRES[event.get("type")]
        assert all(isinstance(event[name], kind) for name, kind in required.items())
        if event.get("type") == "user_message":
            await tell()
        if event.get("type") == "client_tool_result" and not event["is_error"]:
            await send("agent_response", "agent_response_event", agent_response=event["result"])
        return base64.b64decode(event.get("user_audio_chunk", ""))

    async def say(audio):
        await send("audio", "audio_event", audio_base_64=base64.b64encode(audio).decode())

    async def tell():
        call = {"tool_name": "note", "tool_call_id": "1", "parameters": told}
        await send("ping", "ping_event")
        await send("user_transcript", "user_transcription_event", user_transcript="When?")
        await send("client_tool_call", "client_tool_call", **call)
        await send("agent_response", "agent_response_event", agent_response="We are open.")

    await socket.accept()
    told, kind = _told(_CALLS[number], await socket.receive_json()), "conversation_initiation"
    assert told["seen"]["body"]["type"] == f"{kind}_client_data"
    formats = {"agent_output_audio_format": "pcm_44100", "user_input_audio_format": "pcm_16000"}
    await send(f"{kind}_metadata", f"{kind}_metadata_event", conversation_id="1", **formats)
    await _converse(socket, manner, hear, say, tell, 44_100)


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
