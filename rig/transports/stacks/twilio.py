"""Twilio's side of a bidirectional Media Stream: 8 kHz µ-law in JSON, over a WebSocket."""

import asyncio
import base64
import contextlib
import json
import logging
import re
import secrets
from functools import partial
from typing import Any

from websockets import CloseCode, ConnectionClosed, InvalidStatus, SecurityError, WebSocketException
from websockets.asyncio.client import ClientConnection, connect
from websockets.http11 import MAX_BODY_SIZE

from rig.audio.codecs import CODECS, FRAME_MS, Codec
from rig.system.errors import RigError
from rig.system.http import json_object, too_large
from rig.system.urls import WEBSOCKET
from rig.transports.address import Address
from rig.transports.base import Closed, Connection, Listener, Message, Tasks, now_ms
from rig.transports.playout import Playout
from rig.transports.refusals import Reply, refusal, unread_body
from rig.transports.stack import Sign, Stack

OPEN_WITHIN_S = 8.0
PING_S = 3.0
# A socket that closes this soon, with nothing sent, was never a call.
REFUSED_WITHIN_S = 0.25
# A handler that is busy for a while answers no ping, and Twilio would never notice.
SILENT_FOR_MS = 8000
# In bytes. It holds more than all the audio that an agent may send ahead.
LONGEST_FRAME = 2**24
# Normal, and no code at all. Any other tells of a failure or a shutdown.
_HANG_UPS = (1000, 1005)
_EXPECTED = "Give the address of the WebSocket that your TwiML's <Stream> names."
_NOT_READING = "The agent stopped reading its socket, or the network went down."
# The library's own logger would print the headers.
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """Never follow one: the headers are for the address that the user gave."""
        return exc


class _Socket(ClientConnection):
    def data_received(self, data: bytes) -> None:
        """After a refusal that is too large, the library would read on until its time is up."""
        super().data_received(data)
        if self.protocol.handshake_exc:
            self.transport.abort()


class TwilioConnection(Connection):
    sends_keys = True

    def __init__(self, address: Address) -> None:
        self._address = address
        self._ssl = address.access.ssl_context() if address.parts.scheme == "wss" else None
        self._socket: ClientConnection | None = None
        self._call = {"accountSid": _sid("AC"), "callSid": _sid("CA")}
        self._stream = _sid("MZ")
        self._events = self._frames = 0
        self._heard_ms: float | None = None
        self._tasks = Tasks()
        self._over = False

    async def connect(self, listener: Listener) -> Codec:
        self._listener, self._playout = listener, Playout(CODECS["pcmu"], 8, listener)
        self._socket = socket = await self._open()
        fields = self._address.access.body.items()
        start = {
            **self._call,
            "streamSid": self._stream,
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
            "customParameters": {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields},
        }
        with contextlib.suppress(ConnectionClosed):
            await socket.send('{"event": "connected", "protocol": "Call", "version": "1.0.0"}')
        await self._emit("start", start)
        reading = self._tasks.spawn(self._read(socket))
        await asyncio.wait([reading], timeout=REFUSED_WITHIN_S)
        if reading.done() and self._heard_ms is None:
            reason = self._address.secrets.quote(f"{socket.close_code} {socket.close_reason}")
            raise RigError(
                f"the agent at {self._address} closed the stream at once (code {reason})",
                "Look at its log. It may want a token, or parameters from --body.",
            )
        self._opened_ms = now_ms() + FRAME_MS
        self._tasks.spawn(self._tell_of_end(reading, socket))
        return CODECS["pcmu"]

    async def send(self, payload: bytes) -> float:
        media = {
            "track": "inbound",
            "chunk": str(self._frames + 1),
            "timestamp": str(self._frames * FRAME_MS),
            "payload": base64.b64encode(payload).decode(),
        }
        self._frames += 1
        self._playout.tick()
        left_ms = now_ms()
        try:
            async with asyncio.timeout(PING_S):
                await self._emit("media", media)
        except TimeoutError:  # It has stopped reading, and every buffer on the way is full.
            self._end(
                Closed(hung_up=False, at_ms=min(self._alive_ms, left_ms), detail=_NOT_READING)
            )
        return left_ms

    async def press(self, key: str) -> None:
        await self._emit("dtmf", {"track": "inbound_track", "digit": key})

    async def probe(self) -> None:
        assert self._socket
        asked_ms = now_ms()
        try:
            async with asyncio.timeout(PING_S):
                await (await self._socket.ping())
        except ConnectionClosed:
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=PING_S)
        except TimeoutError:
            if asked_ms - self._alive_ms > SILENT_FOR_MS:
                self._end(Closed(hung_up=False, at_ms=self._alive_ms, detail=_NOT_READING))

    @property
    def _alive_ms(self) -> float:
        return max(self._opened_ms, self._heard_ms or 0, self._playout.free_ms)

    async def round_trip_ms(self) -> float | None:
        return (self._socket and self._socket.latency * 1000) or None

    async def close(self) -> None:
        self._over = True
        self._tasks.cancel()
        if self._socket:
            self._playout.stop()
            await self._emit("stop", self._call)
            await self._socket.close()

    async def _open(self) -> ClientConnection:
        address = self._address
        try:
            return await _Connect(
                address.url.partition("#")[0],
                additional_headers=dict(address.access.headers),
                ssl=self._ssl,
                proxy=None if address.is_loopback else True,
                compression=None,
                open_timeout=OPEN_WITHIN_S,
                close_timeout=1,
                ping_interval=None,
                max_size=LONGEST_FRAME,
                logger=_SILENT,
                create_connection=_Socket,
            )
        except InvalidStatus as error:
            said = error.response
            headers = {name.lower(): value for name, value in said.headers.raw_items()}
            reply = Reply(said.status_code, headers, said.body.decode(errors="replace"))
            problem = refusal(address, reply, _EXPECTED)
            if reply.status == 403:  # As FastAPI refuses a WebSocket at a path that it lacks.
                raise RigError(problem.message, f"{problem.hint} Check the path too.") from None
            raise problem from None
        except (OSError, WebSocketException) as error:
            # The library reads a refusal's body itself, and has a limit of its own.
            limit = error if isinstance(error, SecurityError) else error.__cause__
            if isinstance(limit, SecurityError) and re.search("too large|no more than", str(limit)):
                raise unread_body(address, f"sent {too_large(MAX_BODY_SIZE)}") from None
            raise address.nobody_there(str(error) or "the WebSocket did not open") from None

    async def _emit(self, event: str, body: dict[str, Any]) -> None:
        assert self._socket
        self._events += 1
        head = {"event": event, "sequenceNumber": str(self._events), "streamSid": self._stream}
        with contextlib.suppress(ConnectionClosed):  # The reader tells how it closed.
            await self._socket.send(json.dumps({**head, event: body}))

    async def _read(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for data in socket:
                self._heard_ms = now_ms()
                self._take(data if isinstance(data, str) else data.decode(errors="replace"))

    def _take(self, text: str) -> None:
        fields: dict[str, Any] = json_object(text)
        event = fields.get("event")
        # Twilio ignores what is not addressed to the stream, so a caller would not hear it.
        is_ours = fields.get("streamSid") == self._stream
        if event == "media":
            with contextlib.suppress(KeyError, TypeError, ValueError):
                if is_ours:
                    self._playout.play(base64.b64decode(fields["media"]["payload"]))
                    return
            text = json.dumps({"error": "audio with a wrong streamSid or payload was dropped"})
        elif event == "mark" and is_ours:
            echo = partial(self._emit, "mark", fields.get("mark", {}))
            self._playout.then(lambda: self._tasks.spawn(echo()))
        elif event == "clear" and is_ours:
            self._playout.clear()
        self._listener(Message(text, now_ms()))

    async def _tell_of_end(self, reading: asyncio.Task[None], socket: ClientConnection) -> None:
        await reading
        detail = f"The socket closed with code {socket.close_code}: a crash, or a handler that "
        detail += "returned without closing it. To hang up, close it normally."
        hung_up, own = socket.close_code in _HANG_UPS, socket.protocol.close_sent
        if own and own.code == CloseCode.MESSAGE_TOO_BIG:
            hung_up = False
            detail = f"The agent sent a message over the limit of {LONGEST_FRAME:,} bytes."
        self._end(Closed(hung_up=hung_up, at_ms=now_ms(), detail="" if hung_up else detail))

    def _end(self, closed: Closed) -> None:
        if not self._over:
            self._over = True
            self._playout.clear()  # What has not been played ends with the stream.
            self._listener(closed)


def _sid(kind: str) -> str:
    return kind + secrets.token_hex(16)


STACK = Stack(
    connection=lambda address, *_: TwilioConnection(address),
    schemes=WEBSOCKET,
    fixed_codec="pcmu",
    sign=Sign(
        "a Twilio Media Stream", r"<Stream |upgrade: websocket|^426 ", "twilio+ws{s}://{host}/PATH"
    ),
)
