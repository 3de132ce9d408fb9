"""Pipecat's own WebSocket: its frames in protobuf, and RTVI within them."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from rig.audio.codecs import PCM_BY_RATE, Codec, Packet
from rig.audio.samples import RATE_HZ
from rig.transports import rtvi
from rig.transports.base import Closed, Listener, Message
from rig.transports.websocket.sockets import Frame, SocketConnection

# A bot with no RTVI sends nothing at all until it is spoken to.
READY_WITHIN_S = 10.0
_WAV_HEADER = 44
_FIELD = descriptor_pb2.FieldDescriptorProto
# The fields that the rig uses, each with its number and its type.
_LAYOUT: dict[str, dict[str, tuple[int, Any]]] = {
    "Audio": {
        "audio": (3, _FIELD.TYPE_BYTES),
        "sample_rate": (4, _FIELD.TYPE_UINT32),
        "num_channels": (5, _FIELD.TYPE_UINT32),
    },
    "Message": {"data": (1, _FIELD.TYPE_STRING)},
    "Interruption": {},
    "Frame": {
        "audio": (2, "Audio"),
        "message": (4, "Message"),
        "interruption": (5, "Interruption"),
    },
}


def _frame_type() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="frames.proto", syntax="proto3")
    for name, fields in _LAYOUT.items():
        message = file.message_type.add(name=name)
        for field, (number, kind) in fields.items():
            own = {"type_name": kind} if isinstance(kind, str) else {"type": kind}
            message.field.add(name=field, number=number, **own)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Frame"))


PipecatFrame = _frame_type()


class PipecatSocket(SocketConnection):
    expected = "It must use Pipecat's ProtobufFrameSerializer."
    plays_on_ms = math.inf

    @cached_property
    def _bot(self) -> rtvi.Bot:
        return rtvi.Bot()

    async def connect(self, listener: Listener) -> Codec:
        def on_event(event: Packet | Message | Closed) -> None:
            listener(event)
            if not isinstance(event, Closed) and (closed := self._bot.watch(event)):
                self.end(closed)

        return await super().connect(on_event)

    def opening(self) -> Sequence[Frame]:
        return [_packed(rtvi.client_ready())]

    async def get_ready(self) -> None:
        await self._bot.get_ready(READY_WITHIN_S)
        self.sends_keys = self._bot.takes_keys

    def audio(self, payload: bytes) -> Frame:
        frame = PipecatFrame(audio={"audio": payload, "sample_rate": RATE_HZ, "num_channels": 1})
        return bytes(frame.SerializeToString())

    async def press(self, key: str) -> None:
        await self.emit(_packed(rtvi.key_press(key)))

    async def send_text(self, text: str) -> None:
        await self.emit(_packed(rtvi.typed(text)))

    def take(self, frame: str | bytes) -> None:
        if isinstance(frame, str):
            self.keep(frame)
            return
        try:
            own = PipecatFrame.FromString(frame)
        except DecodeError:
            self.drop("no frame of Pipecat's around it")
            return
        if own.HasField("audio"):
            self._play(own.audio)
        elif own.HasField("message"):
            self.keep(own.message.data)
            for answer in rtvi.tool_outputs(own.message.data, self, self.listener):
                self.send_soon(_packed(answer))
        elif own.HasField("interruption"):
            self.playout.clear()

    async def ending(self, closed: Closed) -> Closed:
        return self._bot.explained(closed)

    def _play(self, frame: Any) -> None:
        audio, codec = frame.audio, PCM_BY_RATE.get(frame.sample_rate)
        if not codec or frame.num_channels > 1:
            self.drop(f"{frame.num_channels} channels at {frame.sample_rate} Hz")
            return
        has_header = audio[:4] + audio[8:12] == b"RIFFWAVE"
        self.playout.play(audio[_WAV_HEADER * has_header :], codec)


def _packed(message: Mapping[str, Any]) -> bytes:
    return bytes(PipecatFrame(message={"data": json.dumps(message)}).SerializeToString())
