"""Plivo's side of a bidirectional audio stream."""

from collections.abc import Mapping, Sequence
from typing import Any

from rig.audio.codecs import PCM_BY_RATE
from rig.results import PRESSED
from rig.system.endpoints import WEBSOCKET
from rig.system.values import json_object
from rig.transports.base import reported
from rig.transports.stack import Stack
from rig.transports.websocket.media_streams import MediaStream
from rig.transports.websocket.sockets import Frame


class PlivoConnection(MediaStream):
    stream_key, number_key, numeral = "streamId", "sequenceNumber", int

    def event(self, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        headers = ";".join(map("=".join, self.parameters.items()))
        return super().event(name, body) | {"extra_headers": headers}

    def opening(self) -> Sequence[Frame]:
        start = {
            "callId": self.call,
            "streamId": self.stream,
            "accountId": "voicerig",
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000},
        }
        return [self.event("start", start)]

    def take(self, frame: str | bytes) -> None:
        match fields := json_object(frame):
            case {"event": "playAudio", "media": dict(media)}:
                is_linear = "l16" in str(media.get("contentType")).lower()
                rate_hz = 16_000 if str(media.get("sampleRate")) == "16000" else 8000
                self.play(fields, PCM_BY_RATE[rate_hz] if is_linear else self.sending)
            case {"event": "checkpoint", "name": name}:
                self.playout.then(lambda: self._confirm("playedStream", name=name))
            case {"event": "clearAudio"} if self.is_ours(fields):
                self.playout.clear()
                self._confirm("clearedAudio")
            case {"event": "sendDTMF", "dtmf": str(keys)}:
                self.listener(reported({PRESSED: keys}))
            case {"event": "media" | "playAudio"}:
                self.drop("no playAudio event around it")
            case _:
                self.keep(frame)

    def closing(self) -> Sequence[Frame]:
        return ()

    def _confirm(self, event: str, **fields: object) -> None:
        own = {self.number_key: next(self._numbers), self.stream_key: self.stream}
        self.send_soon({"event": event, **own, **fields})


STACK = Stack(connection=PlivoConnection, schemes=WEBSOCKET, fixed_codec="pcmu")
