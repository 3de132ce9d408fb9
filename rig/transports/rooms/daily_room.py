"""A Daily room, through the official SDK. The rig joins as a participant with a microphone."""

import asyncio
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import daily

from rig.audio.samples import RATE_HZ
from rig.system import progress
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.transports import rtvi
from rig.transports.address import Address
from rig.transports.base import Message, now_ms
from rig.transports.plugin import Transport
from rig.transports.signalling import Signalling, refusal

KEY = "PIPECAT_CLOUD_API_KEY"
AGENT_WITHIN_S = 20.0

_start_sdk = cache(daily.Daily.init)


class _Events(daily.EventHandler):
    """The SDK calls it from threads of its own."""

    take: Callable[..., object]

    def on_app_message(self, message: Any, sender: str) -> None:
        self.take("message", message)

    def on_participant_joined(self, participant: Mapping[str, Any]) -> None:
        self.take("joined", participant["id"])

    def on_participant_left(self, participant: Mapping[str, Any], reason: str) -> None:
        self.take("left", participant["id"], reason)

    def on_error(self, message: str) -> None:
        self.take("error", message)


class DailyTransport(Transport):
    # The SDK gives audio only after its jitter buffer. A generous guess, not a measurement.
    error_ms = 150

    def __init__(self, address: Address) -> None:
        self._address, self._is_room = address, "://" in address.typed
        self._client: daily.CallClient | None = None
        self._agent: str | None = None
        if self._is_room and address.access.body:
            hint = "Give the agent's name on Pipecat Cloud, as daily:AGENT."
            raise RigError("a Daily room has no place for --body", hint)
        if not (self._is_room or from_environment(KEY)):
            raise RigError(f"{address} needs a key", f"Set {KEY} to your public key.")
        self._http = Signalling(address, "the request for a session", "Try again later.")

    async def connect(self) -> None:
        url, token = await self._room()
        loop, events = asyncio.get_running_loop(), _Events()
        self._bot, self._has_agent, joined = rtvi.Bot(), asyncio.Event(), loop.create_future()
        self._soon: Callable[..., Any] = loop.call_soon_threadsafe
        events.take = lambda *event: self._soon(self._on_event, *event)
        _start_sdk()
        self._client = daily.CallClient(event_handler=events)
        self._source = daily.CustomAudioSource(RATE_HZ, 1)
        self._track = daily.CustomAudioTrack(self._source)
        microphone = {"isEnabled": True, "settings": {"customTrack": {"id": self._track.id}}}
        settings = {"inputs": {"camera": False, "microphone": microphone}}

        def on_joined(_: object, error: str | None) -> None:
            self._soon(lambda: None if joined.done() else joined.set_result(error))

        self._client.join(url, token, settings, on_joined)
        if error := await joined:
            raise self._address.nobody_there(error.replace(token, "...") if token else error)
        progress.step("Joined the room")
        for name, participant in self._client.participants().items():
            if name != "local":
                self._on_event("joined", participant["id"])
        try:
            await asyncio.wait_for(self._has_agent.wait(), AGENT_WITHIN_S)
        except TimeoutError:
            message = f"no agent joined the room of {self._address} within {AGENT_WITHIN_S:g} s"
            raise RigError(message, "Start it, or look at its log.") from None
        self._tell(rtvi.client_ready())

    async def send(self, audio: bytes) -> None:
        self._source.write_frames(audio, completion=lambda _: None)  # Or it would block.

    async def send_text(self, text: str) -> None:
        self._tell(rtvi.typed(text))

    async def close(self) -> None:
        await self._http.close()
        if client := self._client:
            left = asyncio.Event()
            client.leave(lambda _: self._soon(left.set))
            await left.wait()
            await asyncio.to_thread(client.release)

    async def _room(self) -> tuple[str, str | None]:
        address = self._address
        if self._is_room:
            return address.url.partition("?")[0], dict(parse_qsl(address.parts.query)).get("t")
        url = f"{address.url}/{address.typed.partition(':')[2]}/start"
        wish = {"createDailyRoom": True, "body": dict(address.access.body)}
        key = {"Authorization": f"Bearer {from_environment(KEY)}"}
        reply = await self._http.ask("POST", url, json=wish, headers=key)
        if not (reply.is_success and isinstance(room := reply.fields.get("dailyRoom"), str)):
            raise refusal(address, reply, "Check the agent's name.")
        return room, str(reply.fields.get("dailyToken") or "") or None

    def _tell(self, message: Mapping[str, Any]) -> None:
        assert self._client
        self._client.send_app_message(message)

    def _on_event(self, *event: Any) -> None:
        match event:
            case ("joined", id) if self._client and not self._agent:
                self._agent = id
                self._client.set_audio_renderer(id, self._on_audio, sample_rate=RATE_HZ)
                self._has_agent.set()
            case ("left", id, reason) if id == self._agent:
                self.end(hung_up=reason == "leftCall")
            case ("message", message):
                said, connection = Message(json.dumps(message), now_ms()), self._connection
                connection.listener(said)
                if self._bot.watch(said):
                    self.end(hung_up=False)
                for answer in rtvi.tool_outputs(said.text, connection, connection.listener):
                    self._tell(answer)
            case ("error", reason):
                self.report({"error": reason})
                self.end(hung_up=False)

    def _on_audio(self, _id: str, audio: daily.AudioData, _source: str) -> None:
        self._soon(self.play, audio.audio_frames)
