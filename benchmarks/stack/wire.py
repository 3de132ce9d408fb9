"""Inside a framework's process: a log of the audio on the wire, and the reply to play."""

import base64
import json
import os
import pickle
import random
import time
import wave
from pathlib import Path

import aioice.ice
import numpy as np
from aiortc import RTCDtlsTransport
from aiortc.rtp import RtpPacket, is_rtcp
from starlette.websockets import WebSocket

SCRATCH = Path(os.environ["SCRATCH"])
with wave.open(str(SCRATCH / "reply.wav")) as file:
    # With silence after it, since a framework may hold back a last frame that is not full.
    REPLY = np.pad(np.frombuffer(file.readframes(file.getnframes()), np.int16), (0, 3200))
_log, _chance = (SCRATCH / "wire").open("wb", buffering=0), random.Random(1)


class Turns:
    """Ends a turn at 300 ms of silence, and draws a delay."""

    def __init__(self) -> None:
        self._quiet_s: float | None = None

    def delay_s(self, samples: np.ndarray, rate_hz: int) -> float | None:
        if np.abs(samples.astype(int)).max() > 1000:
            self._quiet_s = 0
        elif self._quiet_s is not None:
            self._quiet_s += samples.size / rate_hz
            if self._quiet_s > 0.3:
                self._quiet_s = None
                return _chance.uniform(0, 0.8)
        return None


def _note(way: str, payload: bytes) -> None:
    pickle.dump((way, time.monotonic() * 1000, payload), _log)


def _note_media(way: str, message: dict) -> None:
    text, data = message.get("text"), message.get("bytes")
    if text and (media := json.loads(text).get("media")):
        _note(way, base64.b64decode(media["payload"]))
    elif data and os.environ["STACK"] == "vonage":
        _note(way, data)
    elif data:
        from pipecat.frames.protobufs.frames_pb2 import Frame

        if audio := Frame.FromString(data).audio.audio:
            _note(way, audio)


async def _send_rtp(self, data, send=RTCDtlsTransport._send_rtp):
    if not is_rtcp(data):
        _note("out", RtpPacket.parse(data).payload)
    await send(self, data)


async def _take_rtp(self, data, arrival_time_ms, take=RTCDtlsTransport._handle_rtp_data):
    _note("in", RtpPacket.parse(data).payload)
    await take(self, data, arrival_time_ms=arrival_time_ms)


async def _send(self, message, send=WebSocket.send):
    _note_media("out", message)
    await send(self, message)


async def _receive(self, receive=WebSocket.receive):
    _note_media("in", message := await receive(self))
    return message


aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
RTCDtlsTransport._send_rtp, RTCDtlsTransport._handle_rtp_data = _send_rtp, _take_rtp
WebSocket.send, WebSocket.receive = _send, _receive
