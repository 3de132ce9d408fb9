"""Pipecat's messages, which are the same over WebRTC, a WebSocket and LiveKit."""

import asyncio
import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from rig.audio.codecs import Packet
from rig.system import progress
from rig.system.values import json_object
from rig.transports.base import Closed, Connection, Listener, Message, at_most, stubbed

# A bot loads its models after it has answered, and hears nothing until then.
READY_WITHIN_S = 20.0
# Once its audio flows, a bot that has RTVI at all says at once that it is ready.
READY_AFTER_AUDIO_S = 1.0
_ABOUT = {"library": "voicerig", "library_version": version("voicerig")}


def _message(kind: str, data: Mapping[str, Any]) -> dict[str, Any]:
    return {"label": "rtvi-ai", "type": kind, "id": secrets.token_hex(4), "data": data}


def client_ready() -> dict[str, Any]:
    """A bot of version 1 notes the mismatch, and goes on."""
    return _message("client-ready", {"version": "2.1.0", "about": _ABOUT})


def key_press(key: str) -> dict[str, Any]:
    """Version 2.0 reads the first field, and later ones the second."""
    return _message("dtmf", {"button": key, "buttons": [key]})


def typed(text: str) -> dict[str, Any]:
    options = {"run_immediately": True, "audio_response": False}
    return _message("send-text", {"content": text, "options": options})


def tool_outputs(
    message: str, connection: Connection, listener: Listener
) -> Iterator[dict[str, Any]]:
    """For a tool that the bot hands to its client."""
    match json_object(message):
        case {"type": "llm-function-call", "data": {"function_name": str(name), **data}}:
            if name in connection.tool_results:
                id, result = data.get("tool_call_id"), connection.tool_results[name]
                listener(stubbed(id, result))
                call = {"function_name": name, "tool_call_id": id, "result": result}
                call["arguments"] = data.get("args") or {}
                yield _message("llm-function-call-result", call)


class Bot:
    """What its messages show of it."""

    def __init__(self) -> None:
        self.takes_keys = False
        self._ready, self._has_sounded = asyncio.Event(), False
        self._error: str | None = None
        """One after which it has not spoken again."""

    async def get_ready(self, within_s: float = READY_WITHIN_S) -> None:
        async with at_most(within_s):
            await self._ready.wait()

    def watch(self, event: Packet | Message | Closed) -> Closed | None:
        """How the call ends, if the bot ends it with this."""
        if isinstance(event, Packet):
            if not self._has_sounded:
                asyncio.get_running_loop().call_later(READY_AFTER_AUDIO_S, self._ready.set)
            self._has_sounded = True
            return None
        closed = self._ending_in(event) if isinstance(event, Message) else event
        if closed:
            self._ready.set()
        return closed and self.explained(closed)

    def explained(self, closed: Closed) -> Closed:
        """Pipecat takes its leave in the same way whether it is done or a service broke."""
        if not (closed.hung_up and self._error is not None):
            return closed
        return replace(closed, hung_up=False, detail=f"It left after an error: {self._error[:300]}")

    def _ending_in(self, message: Message) -> Closed | None:
        match json_object(message.text):
            case {"message": {"type": "peerLeft"}}:
                return Closed(hung_up=True, at_ms=message.at_ms)
            case {"label": "rtvi-ai", "type": "error", "data": {"fatal": True}}:
                return Closed(hung_up=False, at_ms=message.at_ms)
            case {"label": "rtvi-ai", "type": "error", "data": dict(data)}:
                self._error = str(data.get("error"))
            case {"label": "rtvi-ai", "type": "bot-started-speaking"}:
                self._error = None
            case {"type": "bot-ready", "data": dict(data)}:
                self.takes_keys = bool(re.match(r"[2-9]\.", str(data.get("version"))))
                progress.step("The bot says that it is ready")
                self._ready.set()
            case {"type": "bot-ready"}:
                self._ready.set()
        return None
