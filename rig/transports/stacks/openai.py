"""OpenAI Realtime: the service over WebRTC, or any server of its protocol over a WebSocket."""

import asyncio
import base64
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import soxr

from rig.audio.codecs import PCM_BY_RATE
from rig.audio.line import Network
from rig.audio.samples import RATE_HZ
from rig.system.endpoints import WEBSOCKET
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.system.values import json_object
from rig.transports.address import Address
from rig.transports.base import Connection, Listener, Message, at_most, stubbed
from rig.transports.stack import Service, Stack
from rig.transports.stacks.sdp import SdpConnection
from rig.transports.websocket.sockets import Frame, SocketConnection

Event = dict[str, Any]
# The protocol has no other rate for plain samples.
PROTOCOL_HZ = 24_000
# Not every server confirms the session's settings.
READY_WITHIN_S = 5
_OF_AUDIO = ("response.output_audio.delta", "response.audio.delta")
_FORMAT = {"format": {"type": "audio/pcm", "rate": PROTOCOL_HZ}}


def typed(text: str) -> list[Event]:
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return [{"type": "conversation.item.create", "item": item}, _respond(is_text=True)]


def tool_outputs(message: str, connection: Connection, listener: Listener) -> Iterator[Event]:
    """A tool that the persona has no result for is left to the agent's own server."""
    match json_object(message):
        case {"type": "response.done", "response": {"output": list(output)}}:
            calls = [item for item in output if isinstance(item, Mapping)]
            calls = [call for call in calls if call.get("type") == "function_call"]
            own = [call for call in calls if str(call.get("name")) in connection.tool_results]
            for call in own:
                id, result = call.get("call_id"), connection.tool_results[call["name"]]
                listener(stubbed(id, result))
                item = {"type": "function_call_output", "call_id": id, "output": json.dumps(result)}
                yield {"type": "conversation.item.create", "item": item}
            if own and own == calls:
                yield _respond(is_text=connection.is_text)


def _respond(*, is_text: bool) -> Event:
    settings = {"response": {"output_modalities": ["text"]}} if is_text else {}
    return {"type": "response.create", **settings}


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
        async with at_most(READY_WITHIN_S):
            await self._is_ready.wait()

    def audio(self, payload: bytes) -> Frame:
        samples = self._resampler.resample_chunk(np.frombuffer(payload, np.int16))
        return {"type": "input_audio_buffer.append", "audio": base64.b64encode(samples).decode()}

    async def send_text(self, text: str) -> None:
        for event in typed(text):
            await self.emit(event)

    def take(self, frame: str | bytes) -> None:
        text = frame if isinstance(frame, str) else frame.decode(errors="replace")
        match json_object(text):
            case {"type": str(kind), "delta": str(audio)} if kind in _OF_AUDIO:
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
        for event in tool_outputs(text, self, self.listener):
            self.send_soon(event)


class OpenAiConnection(SdpConnection):
    channel = "oai-events"
    expected = "--body gives the session's settings, such as its instructions."

    async def exchange(self, offer: str) -> str:
        model = self.address.typed.partition(":")[2]
        session = {"type": "realtime", **self.address.access.body, "model": model}
        form = {
            "sdp": (None, offer, "application/sdp"),
            "session": (None, json.dumps(session), "application/json"),
        }
        reply = await self.post(self.address.url, authorised(self.address), files=form)
        return self.answer_in(reply)

    async def send_text(self, text: str) -> None:
        for event in typed(text):
            self.tell(event)

    def answers_to(self, message: Message, listener: Listener) -> Iterable[Mapping[str, Any]]:
        return tool_outputs(message.text, self, listener)


def _connection(address: Address, codecs: Sequence[str], network: Network | None) -> Connection:
    kind = RealtimeSocket if address.parts.scheme in WEBSOCKET else OpenAiConnection
    return kind(address, codecs, network)


def authorised(address: Address) -> dict[str, str]:
    """The key is for OpenAI's service. A WebSocket may be anyone's, and gets only --header."""
    if address.access.has_header("Authorization") or address.parts.scheme in WEBSOCKET:
        return {}
    if key := from_environment("OPENAI_API_KEY"):
        return {"Authorization": f"Bearer {key}"}
    raise RigError(f"{address} needs a key", "Set OPENAI_API_KEY.")


STACK = Stack(
    connection=_connection,
    schemes=WEBSOCKET,
    takes_text=True,
    service=Service("OPENAI_BASE_URL", "https://api.openai.com/v1", "/realtime/calls", "MODEL"),
    sends_rtp=True,
    keys=("OPENAI_API_KEY",),
    check=authorised,
    takes_own_field=lambda _: False,
    unauthorised_hint="Check OPENAI_API_KEY, and any Authorization header, which takes its place.",
)
