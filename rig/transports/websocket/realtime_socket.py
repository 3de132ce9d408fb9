"""OpenAI's Realtime protocol over a WebSocket, which open servers speak too."""

import asyncio
import base64
import contextlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import soxr

from rig.audio.codecs import PCM_BY_RATE
from rig.audio.samples import RATE_HZ
from rig.system.values import json_object
from rig.transports import realtime
from rig.transports.websocket.sockets import Frame, SocketConnection

# The protocol has no other rate for plain samples.
PROTOCOL_HZ = 24_000
# Not every server confirms the session's settings.
READY_WITHIN_S = 5
_FORMAT = {"format": {"type": "audio/pcm", "rate": PROTOCOL_HZ}}


class RealtimeSocket(SocketConnection):
    expected = "It must speak OpenAI's Realtime protocol, mostly at /v1/realtime."
    plays_on_ms = float("inf")

    @cached_property
    def _is_ready(self) -> asyncio.Event:
        return asyncio.Event()

    @cached_property
    def _resampler(self) -> Any:
        return soxr.ResampleStream(RATE_HZ, PROTOCOL_HZ, 1, "int16", "QQ")  # It holds nothing back.

    def opening(self) -> Sequence[Frame]:
        session = {"type": "realtime", **self.address.access.body}
        given: Any = session.get("audio") or {}
        audio = {side: given.get(side, {}) | _FORMAT for side in ("input", "output")}
        return [{"type": "session.update", "session": session | {"audio": audio}}]

    async def get_ready(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._is_ready.wait(), READY_WITHIN_S)

    def audio(self, payload: bytes) -> Frame:
        samples = self._resampler.resample_chunk(np.frombuffer(payload, np.int16))
        return {"type": "input_audio_buffer.append", "audio": base64.b64encode(samples).decode()}

    async def send_text(self, text: str) -> None:
        for event in realtime.typed(text):
            await self.emit(event)

    def take(self, frame: str | bytes) -> None:
        text = frame if isinstance(frame, str) else frame.decode(errors="replace")
        match json_object(text):
            case {
                "type": "response.output_audio.delta" | "response.audio.delta",
                "delta": str(audio),
            }:
                try:
                    self.playout.play(base64.b64decode(audio), PCM_BY_RATE[PROTOCOL_HZ])
                except ValueError:
                    self.drop("broken base64")
                return
            case {"type": "input_audio_buffer.speech_started"}:  # The client must stop the playing.
                self.playout.clear()
            case {"type": "session.updated" | "error"}:
                self._is_ready.set()
        self.keep(text)
        for event in realtime.tool_outputs(text, self, self.listener):
            self.send_soon(event)
