"""Vonage's side of a call's WebSocket: bare 16-bit audio at 16 kHz, and JSON beside it."""

from collections.abc import Sequence

from rig.audio.keypad import TONE_MS
from rig.system.endpoints import WEBSOCKET
from rig.system.values import json_object
from rig.transports.stack import Stack
from rig.transports.websocket.sockets import Frame, SocketConnection


class VonageConnection(SocketConnection):
    sends_keys = True

    def opening(self) -> Sequence[Frame]:
        own = {"event": "websocket:connected", "content-type": "audio/l16;rate=16000"}
        return [{**self.address.access.body, **own}]

    def audio(self, payload: bytes) -> Frame:
        return payload

    async def press(self, key: str) -> None:
        await self.emit({"event": "websocket:dtmf", "digit": key, "duration": TONE_MS})

    def take(self, frame: str | bytes) -> None:
        if isinstance(frame, bytes):
            self.playout.play(frame, self.sending)
            return
        match json_object(frame):
            case {"action": "clear"}:
                self.playout.clear()
                self.send_soon({"event": "websocket:cleared"})
            case {"action": "notify", **rest}:
                played = {"event": "websocket:notify", "payload": rest.get("payload")}
                self.playout.then(lambda: self.send_soon(played))
            case _:
                self.keep(frame)


STACK = Stack(connection=VonageConnection, schemes=WEBSOCKET)
