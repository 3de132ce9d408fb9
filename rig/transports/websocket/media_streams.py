"""The carriers' dialect: numbered JSON events, with the audio in base64."""

import base64
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any
from uuid import uuid4

from rig.audio.codecs import CODECS, FRAME_MS, Codec
from rig.system.values import json_object
from rig.transports.websocket.sockets import Frame, SocketConnection

# Kept for fiction, so nobody's phone.
CALLER, CALLED = "+12025550100", "+12025550199"


class MediaStream(SocketConnection):
    sends_keys = True
    sending = CODECS["pcmu"]
    stream_key: str
    number_key = "sequence_number"
    numeral: type[str] | type[int] = str
    """How the numbers of its events and its chunks are written."""
    _frames = 0

    @cached_property
    def stream(self) -> str:
        return str(uuid4())

    @cached_property
    def call(self) -> str:
        return str(uuid4())

    @property
    def parameters(self) -> dict[str, str]:
        fields = self.address.access.body.items()
        return {name: own if isinstance(own, str) else json.dumps(own) for name, own in fields}

    def event(self, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
        head = {"event": name, self.number_key: self.numeral(next(self._numbers))}
        return {**head, self.stream_key: self.stream, name: body}

    def audio(self, payload: bytes) -> Frame:
        self._frames += 1
        media = {
            "track": "inbound",
            "chunk": self.numeral(self._frames),
            "timestamp": str((self._frames - 1) * FRAME_MS),
            "payload": base64.b64encode(payload).decode(),
        }
        return self.event("media", media)

    async def press(self, key: str) -> None:
        await self.emit(self.event("dtmf", {**self.key_fields(), "digit": key}))

    def key_fields(self) -> dict[str, str]:
        return {"track": "inbound", "timestamp": str(self._frames * FRAME_MS)}

    def is_ours(self, fields: Mapping[str, Any]) -> bool:
        return bool(fields.get(self.stream_key, self.stream) == self.stream)

    def take(self, frame: str | bytes) -> None:
        fields: dict[str, Any] = json_object(frame)
        event = fields.get("event")
        if event == "media":
            self.play(fields, self.sending)
            return
        if event == "mark" and self.is_ours(fields):
            self.playout.then(lambda: self.send_soon(self.event("mark", fields.get("mark", {}))))
        elif event == "clear" and self.is_ours(fields):
            self.playout.clear()
        self.keep(frame)

    def play(self, fields: Mapping[str, Any], codec: Codec) -> None:
        """A carrier ignores what is not addressed to the stream, so a caller would not hear it."""
        try:
            audio = base64.b64decode(fields["media"]["payload"]) if self.is_ours(fields) else None
        except (KeyError, TypeError, ValueError):
            audio = None
        if audio is None:
            self.drop(f"a wrong {self.stream_key} or payload")
        else:
            self.play_payload(audio, codec)

    def play_payload(self, audio: bytes, codec: Codec) -> None:
        self.playout.play(audio, codec)

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", {})]

    @cached_property
    def _numbers(self) -> "count[int]":
        return count(1)
