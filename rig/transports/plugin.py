"""`rig.Transport`, with which a package adds a stack, and the connection made of one."""

import asyncio
import contextlib
import ssl
from collections.abc import Awaitable, Mapping
from functools import partial
from typing import Any

from rig.audio.codecs import CODECS, Codec
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Closed, Connection, Listener, now_ms, reported
from rig.transports.playout import Playout
from rig.transports.stack import Stack, plugins

CONNECT_WITHIN_S = 30.0
SEND_WITHIN_S = 3.0


class Transport:
    """One call's audio to and from an agent: 16-bit little-endian mono samples at 16 kHz.

    Subclass it, write the three coroutines, and name the class in the entry-point group
    `voicerig.transports`. All its methods belong on the call's event loop; never block that.
    """

    address: str
    """What follows the prefix in `NAME+...` or `NAME:...`."""
    headers: Mapping[str, str]
    body: Mapping[str, Any]
    ssl_context: ssl.SSLContext
    error_ms: float = 0
    """How much delay buffers of your own may add. It widens the stated error of each latency."""
    _connection: "PluggedConnection"

    async def connect(self) -> None:
        """Open the call, or raise `RigError`."""
        raise NotImplementedError

    async def send(self, audio: bytes) -> None:
        """Send 20 ms of the caller, now."""
        raise NotImplementedError

    async def close(self) -> None:
        """Hang up. It is also called after a `connect` that failed."""
        raise NotImplementedError

    async def press(self, key: str) -> None:
        """Send a key as an event. Without this, keys are tones in the audio."""
        raise NotImplementedError

    async def send_text(self, text: str) -> None:
        """Send a line of the caller's as text. Without this, `--text` is refused."""
        raise NotImplementedError

    def play(self, audio: bytes) -> None:
        """The agent's audio came. It is timed as played out, after any that is still waiting."""
        self._connection.play(audio)

    def clear(self) -> None:
        """The agent took back the audio that has not been played yet."""
        self._connection.playout.clear()

    def report(self, fields: Mapping[str, Any]) -> None:
        """The agent sent metadata."""
        self._connection.listener(reported(fields))

    def end(self, *, hung_up: bool) -> None:
        """The agent hung up, or the connection was lost. Waiting audio is played first."""
        self._connection.playout.then(lambda: self._connection.end(hung_up))


class PluggedConnection(Connection):
    def __init__(self, address: Address, transport: Transport) -> None:
        self._address, self._transport = address, transport
        self._started = self._over = False
        self.error_ms = transport.error_ms
        self.sends_keys = type(transport).press is not Transport.press
        transport.address, transport._connection = address.url, self
        transport.headers, transport.body = dict(address.access.headers), dict(address.access.body)
        transport.ssl_context = address.access.ssl_context()

    async def connect(self, listener: Listener) -> Codec:
        self.listener, self.playout = listener, Playout(listener)
        self._started, secrets = True, self._address.secrets
        try:
            async with asyncio.timeout(CONNECT_WITHIN_S):
                await self._transport.connect()
        except RigError as error:
            raise RigError(secrets.hide_tokens(error.message), error.hint) from None
        except Exception as error:  # Whatever the package's own library raises.
            raise self._address.nobody_there(f"{type(error).__name__} {error}") from None
        return CODECS["pcm"]

    async def send(self, payload: bytes) -> float:
        left_ms = now_ms()
        self.playout.tick()
        await self._deliver(self._transport.send(payload))
        return left_ms

    async def press(self, key: str) -> None:
        await self._deliver(self._transport.press(key))

    async def send_text(self, text: str) -> None:
        await self._deliver(self._transport.send_text(text))

    async def close(self) -> None:
        if self._started:
            self._started, self._over = False, True
            self.playout.stop()
            with contextlib.suppress(Exception):  # The call is over, and its evidence is whole.
                await self._transport.close()

    def play(self, audio: bytes) -> None:
        if not self._over:
            self.playout.play(audio, CODECS["pcm"])

    def end(self, hung_up: bool, detail: str = "") -> None:
        if not self._over:
            self._over = True
            self.listener(Closed(hung_up, now_ms(), detail))

    async def _deliver(self, sending: Awaitable[None]) -> None:
        try:
            async with asyncio.timeout(SEND_WITHIN_S):
                await sending
        except Exception as error:
            # A hang-up also makes sending fail, so let the transport say first that it was one.
            detail = f"The transport could not send: {self._address.secrets.quote(repr(error))}"
            lose = partial(self.end, hung_up=False, detail=detail)
            asyncio.get_running_loop().call_later(0.2, self.playout.then, lose)


def _added_transport(address: Address) -> Transport:
    point = plugins()[address.stack]
    try:
        transport = point.load()()
    except Exception as error:  # Another package's code.
        raise RigError(
            f'the transport "{point.name}" ({point.value}) cannot be loaded: {error!r}',
            "Repair or reinstall its package.",
        ) from None
    if not isinstance(transport, Transport):
        raise RigError(f"{point.value} is no transport", "It must subclass rig.Transport.")
    return transport


def plugin_takes_text(address: Address) -> bool:
    return type(_added_transport(address)).send_text is not Transport.send_text


# The stack of every transport that another package adds.
PLUGGED = Stack(
    connection=lambda address, *_: PluggedConnection(address, _added_transport(address)),
    check=_added_transport,
)
