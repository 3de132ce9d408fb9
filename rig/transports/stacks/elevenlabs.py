"""ElevenLabs Agents: JSON events on a WebSocket, with the audio in base64."""

import asyncio
import base64
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from urllib.parse import urlencode

from rig.audio.codecs import CODECS, PCM_BY_RATE
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.system.values import json_object
from rig.transports.base import ANSWER_WITHIN_S, stubbed
from rig.transports.signalling import refusal
from rig.transports.stack import Service, Stack
from rig.transports.websocket.sockets import Frame, HostedConnection

KEY = "ELEVENLABS_API_KEY"
_FORMATS = {"ulaw_8000": CODECS["pcmu"]} | {f"pcm_{hz}": own for hz, own in PCM_BY_RATE.items()}
_SENT = ("pcm_16000", "pcm_8000", "ulaw_8000")


class ElevenLabsConnection(HostedConnection):
    expected = f"Check the agent's id. A private agent needs {KEY}."
    _hearing = _FORMATS["pcm_16000"]
    _interrupted = -1
    """Audio from before the event of this number is stale. That with the same number is played."""

    @cached_property
    def _input_format(self) -> asyncio.Future[str]:
        return asyncio.get_running_loop().create_future()

    async def locate(self) -> tuple[str, Mapping[str, str]]:
        address, query = self.address, urlencode({"agent_id": self.name})
        if not from_environment(KEY):
            return f"ws{address.url.removeprefix('http')}?{query}", address.access.headers
        url, headers = (
            f"{address.url}/get-signed-url?{query}",
            {"xi-api-key": from_environment(KEY)},
        )
        reply = await self.http.ask("GET", url, headers=headers)
        if not reply.is_success:
            raise refusal(address, reply, self.expected)
        return self.socket_in(reply, reply.fields.get("signed_url"))

    def opening(self) -> Sequence[Frame]:
        return [{**self.address.access.body, "type": "conversation_initiation_client_data"}]

    async def get_ready(self) -> None:
        try:
            wanted = await asyncio.wait_for(self._input_format, ANSWER_WITHIN_S)
        except TimeoutError:
            message = f"{self.address} never started the conversation"
            raise RigError(message, "Look at its history in ElevenLabs.") from None
        if wanted not in _SENT:
            message = f"{self.address} wants the caller's audio as {wanted[:40]}"
            raise RigError(message, f"Set its input format to one of {', '.join(_SENT)}.")
        self.sending = _FORMATS[wanted]

    def audio(self, payload: bytes) -> Frame:
        return {"user_audio_chunk": base64.b64encode(payload).decode()}

    async def send_text(self, text: str) -> None:
        await self.emit({"type": "user_message", "text": text})

    def take(self, frame: str | bytes) -> None:
        match json_object(frame):
            case {"type": "audio", "audio_event": {"audio_base_64": str(audio), **rest}}:
                self._play(audio, rest.get("event_id"))
                return
            case {"type": "ping", "ping_event": {"event_id": number}}:
                self.send_soon({"type": "pong", "event_id": number})
                return
            case {"type": "vad_score"}:
                return
            case {"type": "interruption", "interruption_event": {"event_id": int(number)}}:
                self._interrupted = number
                self.playout.clear()
            case {"conversation_initiation_metadata_event": dict(formats)}:
                heard = str(formats.get("agent_output_audio_format"))
                self._hearing = _FORMATS.get(heard, self._hearing)
                if not self._input_format.done():
                    self._input_format.set_result(formats.get("user_input_audio_format", _SENT[0]))
            case {"type": "client_tool_call", "client_tool_call": {"tool_call_id": id, **call}}:
                self.keep(frame)
                self._answer_tool(id, str(call.get("tool_name")))
                return
        self.keep(frame)

    def _answer_tool(self, id: object, name: str) -> None:
        answer = {"result": "The caller runs no tools.", "is_error": True}
        if name in self.tool_results:
            answer = {"result": json.dumps(self.tool_results[name]), "is_error": False}
            self.listener(stubbed(id, self.tool_results[name]))
        self.send_soon({"type": "client_tool_result", "tool_call_id": id, **answer})

    def _play(self, audio: str, number: object) -> None:
        try:
            if not (isinstance(number, int) and number < self._interrupted):
                self.playout.play(base64.b64decode(audio), self._hearing)
        except ValueError:
            self.drop("broken base64")


STACK = Stack(
    connection=ElevenLabsConnection,
    service=Service(
        "ELEVENLABS_BASE_URL", "https://api.elevenlabs.io", "/v1/convai/conversation", "AGENT"
    ),
    keys=(KEY,),
    takes_text=True,
    takes_own_field=lambda _: False,
    unauthorised_hint=f"Check {KEY}.",
)
