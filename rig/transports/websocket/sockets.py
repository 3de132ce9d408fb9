"""A call over a WebSocket, played out as a telephone would. Each stack adds only its dialect."""

import asyncio
import contextlib
import json
import logging
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from websockets import CloseCode, ConnectionClosed, InvalidStatus, SecurityError, WebSocketException
from websockets.asyncio.client import ClientConnection, connect
from websockets.http11 import MAX_BODY_SIZE

from rig.audio.codecs import CODECS, FRAME_MS, Codec
from rig.audio.line import Network
from rig.system import progress
from rig.system.endpoints import WEBSOCKET, is_loopback, is_secure, is_url
from rig.system.errors import RigError
from rig.system.http import too_large
from rig.transports.address import Address
from rig.transports.base import (
    ANSWER_WITHIN_S,
    Closed,
    Connection,
    Listener,
    Message,
    Tasks,
    now_ms,
    reported,
)
from rig.transports.playout import Playout
from rig.transports.signalling import Reply, Signalling, refusal, unread_body

PING_S = 3.0
# A socket that closes this soon, with nothing sent, was never a call.
REFUSED_WITHIN_S = 0.25
# A handler that is busy for a while answers no ping, and a carrier would never notice.
SILENT_FOR_MS = 8000
# A stream that is paced by its sender still runs ahead of the ear: Pipecat's by some 70 ms.
# To lose that much of a last word's fade is no fault, so it must not look like a cut.
UNDER_A_SYLLABLE_MS = 150.0
# In bytes. It holds more than all the audio that an agent may send ahead.
LONGEST_FRAME = 2**24
# Normal, and no code at all. Any other tells of a failure or a shutdown.
_HANG_UPS = (1000, 1005)
_NOT_READING = "The agent stopped reading its socket, or the network went down."
# The library's own logger would print the headers.
_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)

# A map is sent as JSON.
Frame = Mapping[str, Any] | bytes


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


class SocketConnection(Connection):
    """A dialect writes `audio` and `take`, and whichever of the others it needs."""

    sending = CODECS["pcm"]
    expected = "Give the address of the agent's WebSocket."
    plays_on_ms = UNDER_A_SYLLABLE_MS
    """How much of the audio that waits at a hang-up is still played. A carrier drops the rest."""

    def __init__(self, address: Address, _codecs: Sequence[str], _network: Network | None) -> None:
        self.address, self.tasks = address, Tasks()
        may_need_tls = is_secure(address.url) or address.url.startswith("http")
        self._ssl = address.access.ssl_context() if may_need_tls else None
        self._socket: ClientConnection | None = None
        self._heard_ms: float | None = None
        self._over = False

    async def locate(self) -> tuple[str, Mapping[str, str]]:
        """The socket's address, and the headers for it."""
        return self.address.url.partition("#")[0], self.address.access.headers

    def opening(self) -> Sequence[Frame]:
        return ()

    async def get_ready(self) -> None:
        """Wait for what the agent must send before the call can start."""

    def audio(self, payload: bytes) -> Frame:
        raise NotImplementedError

    def take(self, frame: str | bytes) -> None:
        raise NotImplementedError

    async def ending(self, closed: Closed) -> Closed:
        """What the closing of the socket means."""
        return closed

    def closing(self) -> Sequence[Frame]:
        return ()

    def keep(self, frame: str | bytes) -> None:
        """Store it as a message of the agent's."""
        text = frame if isinstance(frame, str) else frame.decode(errors="replace")
        self.listener(Message(text, now_ms()))

    def drop(self, what: str) -> None:
        self.listener(reported({"error": f"audio with {what} was dropped"}))

    def send_soon(self, frame: Frame) -> None:
        self.tasks.spawn(self.emit(frame))

    async def emit(self, frame: Frame) -> None:
        assert self._socket
        with contextlib.suppress(ConnectionClosed):  # The reader tells how it closed.
            await self._socket.send(frame if isinstance(frame, bytes) else json.dumps(frame))

    async def connect(self, listener: Listener) -> Codec:
        self.listener, self.playout = listener, Playout(listener)
        self._socket = socket = await self._open(*await self.locate())
        progress.step("The WebSocket is open")
        for frame in self.opening():
            await self.emit(frame)
        reading = self.tasks.spawn(self._read(socket))
        waiting = self.tasks.spawn(self._settle())
        await asyncio.wait([reading, waiting], return_when=asyncio.FIRST_COMPLETED)
        if reading.done() and self._heard_ms is None:
            reason = self.address.secrets.quote(f"{socket.close_code} {socket.close_reason}")
            raise RigError(
                f"the agent at {self.address} closed the stream at once (code {reason})",
                "Look at its log. It may want a token, or parameters from --body.",
            )
        if waiting.done():
            waiting.result()
        waiting.cancel()
        self._opened_ms = now_ms() + FRAME_MS
        self.tasks.spawn(self._tell_of_end(reading, socket))
        return self.sending

    async def send(self, payload: bytes) -> float:
        frame = self.audio(payload)
        self.playout.tick()
        left_ms = now_ms()
        try:
            async with asyncio.timeout(PING_S):
                await self.emit(frame)
        except TimeoutError:  # It has stopped reading, and every buffer on the way is full.
            self.end(Closed(hung_up=False, at_ms=min(self._alive_ms, left_ms), detail=_NOT_READING))
        return left_ms

    async def probe(self) -> None:
        assert self._socket
        asked_ms = now_ms()
        try:
            async with asyncio.timeout(PING_S):
                await (await self._socket.ping())
        except ConnectionClosed:
            if self.tasks:
                await asyncio.wait(self.tasks, timeout=PING_S)
        except TimeoutError:
            if asked_ms - self._alive_ms > SILENT_FOR_MS:
                self.end(Closed(hung_up=False, at_ms=self._alive_ms, detail=_NOT_READING))

    async def round_trip_ms(self) -> float | None:
        return (self._socket and self._socket.latency * 1000) or None

    async def close(self) -> None:
        self._over = True
        self.tasks.cancel()
        if self._socket:
            self.playout.stop()
            for frame in self.closing():
                await self.emit(frame)
            await self._socket.close()

    def end(self, closed: Closed) -> None:
        if not self._over:
            self._over = True
            self.playout.clear()
            self.listener(closed)

    @property
    def _alive_ms(self) -> float:
        return max(self._opened_ms, self._heard_ms or 0, self.playout.free_ms)

    async def _settle(self) -> None:
        await asyncio.gather(asyncio.sleep(REFUSED_WITHIN_S), self.get_ready())

    async def _open(self, url: str, headers: Mapping[str, str]) -> ClientConnection:
        address = self.address
        try:
            return await _Connect(
                url,
                additional_headers=dict(headers),
                ssl=self._ssl if is_secure(url) else None,
                proxy=None if is_loopback(url) else True,
                compression=None,
                open_timeout=ANSWER_WITHIN_S,
                close_timeout=1,
                ping_interval=None,
                max_size=LONGEST_FRAME,
                logger=_SILENT,
                create_connection=_Socket,
            )
        except InvalidStatus as error:
            said = error.response
            own = {name.lower(): value for name, value in said.headers.raw_items()}
            reply = Reply(said.status_code, own, said.body.decode(errors="replace"))
            problem = refusal(address, reply, self.expected)
            if reply.status == 403:  # As FastAPI refuses a WebSocket at a path that it lacks.
                raise RigError(problem.message, f"{problem.hint} Check the path too.") from None
            raise problem from None
        except (OSError, WebSocketException) as error:
            # The library reads a refusal's body itself, and has a limit of its own.
            limit = error if isinstance(error, SecurityError) else error.__cause__
            if isinstance(limit, SecurityError) and re.search("too large|no more than", str(limit)):
                raise unread_body(address, f"sent {too_large(MAX_BODY_SIZE)}") from None
            raise address.nobody_there(str(error) or "the WebSocket did not open") from None

    async def _read(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for frame in socket:
                self._heard_ms = now_ms()
                self.take(frame)

    async def _tell_of_end(self, reading: asyncio.Task[None], socket: ClientConnection) -> None:
        await reading
        reason = f" ({socket.close_reason})" if socket.close_reason else ""
        detail = f"The socket closed with code {socket.close_code}{reason}: a crash, or a handler "
        detail += "that returned without closing it. To hang up, close it normally."
        hung_up, own = socket.close_code in _HANG_UPS, socket.protocol.close_sent
        if own and own.code == CloseCode.MESSAGE_TOO_BIG:
            hung_up = False
            detail = f"The agent sent a message over the limit of {LONGEST_FRAME:,} bytes."
        if hung_up:
            await asyncio.sleep(min(self.plays_on_ms, self.playout.free_ms - now_ms()) / 1000)
        self.playout.clear()
        self.end(await self.ending(Closed(hung_up, now_ms(), "" if hung_up else detail)))


class HostedConnection(SocketConnection):
    plays_on_ms = math.inf

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        super().__init__(address, codecs, network)
        self.name = address.typed.partition(":")[2]
        self.http = Signalling(address, "the request for a call", "Try again later.")

    def socket_in(self, reply: Reply, url: object) -> tuple[str, dict[str, str]]:
        """The address is its own pass, so no key or header goes there."""
        if not (isinstance(url, str) and is_url(url, WEBSOCKET)):
            said = self.address.secrets.quote(reply.text)
            raise RigError(f"{self.address} gave no socket for the call, but {said}", self.expected)
        if is_secure(self.address.url) and not is_secure(url):
            raise RigError(f"{self.address} gave a socket with no TLS", "The rig will not use it.")
        return url, {}

    async def close(self) -> None:
        await self.http.close()
        await super().close()
