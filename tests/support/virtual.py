"""Calls on a virtual clock, to a scripted agent in memory: exact, and over at once."""

import asyncio
import json
import selectors
from dataclasses import dataclass

import numpy as np

from rig.audio.codecs import CODECS, FRAME, FRAME_MS, Decoder, Encoder, Packet
from rig.audio.samples import to_count, to_ms
from rig.results import Settings
from rig.runner.dialler import Dialler
from rig.scoring.scorer import score_call
from rig.transports.base import Closed, Connection, Message, now_ms
from rig.transports.lookup import parse_address
from tests.support.speech import joined

# Silence that ends the caller's turn: longer than any pause in rendered speech.
END_OF_TURN_MS = 280


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to the next timer rather than wait for it."""

    def __init__(self):
        loop = self

        class Jumping(selectors.SelectSelector):
            def select(self, timeout=None):
                loop.now += timeout or 0
                return []

        self.now = 1000.0
        super().__init__(Jumping())

    def run_in_executor(self, _, function, *given):
        """At once, since the clock would run on while a thread worked."""
        (future := self.create_future()).set_result(function(*given))
        return future

    def time(self):
        return self.now


@dataclass
class Says:
    """A reply of `parts` (see `joined`), `after_ms` from the caller's last sample."""

    parts: tuple
    after_ms: float = 600
    hangs_up_after_ms: float | None = None
    dies_after_ms: float | None = None
    tells: dict | None = None
    tells_later: tuple = ()
    """Pairs of a time from the caller's last sample and a message."""


def says(*parts, **options):
    return Says(parts or (0,), **options)


class VirtualAgent(Connection):
    """A connection with the agent inside. It finds the end of a turn by a plain threshold."""

    def __init__(
        self, *replies, greeting=None, codec="g722", continuous=True, stall_at_ms=None, stall_ms=150
    ):
        self._replies, self._greeting = list(replies), greeting
        self._codec, self._continuous, self._stall_at_ms = CODECS[codec], continuous, stall_at_ms
        self._decoder, self._stall_ms = Decoder(self._codec), stall_ms
        self._out = np.zeros(to_count(max(200_000, 10_000 * len(replies))), np.float32)
        self._last_loud_ms = self._hangs_up_ms = self._dies_ms = None
        self.closed = False

    def play_throughout(self, background):
        self._out += np.resize(background, len(self._out))

    async def connect(self, listener):
        self._listener, self._zero_ms = listener, now_ms()
        if self._greeting:
            self._schedule(self._greeting, self._zero_ms)
        self._task = asyncio.create_task(self._stream())
        return self._codec

    async def send(self, payload):
        if self._stall_at_ms and now_ms() - self._zero_ms > self._stall_at_ms:
            self._stall_at_ms = None
            asyncio.get_running_loop().now += self._stall_ms / 1000
        loud = np.flatnonzero(np.abs(self._decoder.decode(payload)) > 0.003)
        if len(loud):
            self._last_loud_ms = now_ms() + to_ms(loud[-1] + 1, self._codec.decoder_hz)
        elif self._last_loud_ms and now_ms() - self._last_loud_ms > END_OF_TURN_MS - FRAME_MS:
            if self._replies:
                self._schedule(self._replies.pop(0), self._last_loud_ms)
            self._last_loud_ms = None
        return now_ms()

    async def probe(self):
        if self._dies_ms and now_ms() > self._dies_ms:
            self._listener(Closed(hung_up=False, at_ms=self._dies_ms))

    async def close(self):
        self.closed = True
        self._task.cancel()

    def _schedule(self, reply, from_ms):
        samples, start_ms = joined(*reply.parts), from_ms + reply.after_ms
        start = to_count(start_ms - self._zero_ms - self._codec.delay_ms)
        self._out[start : start + len(samples)] += samples
        if reply.tells is not None:
            self._listener(Message(json.dumps(reply.tells), now_ms()))
        for after_ms, told in reply.tells_later:
            message = Message(json.dumps(told), from_ms + after_ms)
            asyncio.get_running_loop().call_at(message.at_ms / 1000, self._listener, message)
        if reply.hangs_up_after_ms is not None:
            self._hangs_up_ms = start_ms + to_ms(len(samples)) + reply.hangs_up_after_ms
        if reply.dies_after_ms is not None:
            self._dies_ms = start_ms + reply.dies_after_ms

    async def _stream(self):
        encoder, sequence = Encoder(self._codec), 0
        for index, frame in enumerate(self._out.reshape(-1, FRAME)):
            await asyncio.sleep((self._zero_ms + index * FRAME_MS - now_ms()) / 1000)
            if self._dies_ms and now_ms() > self._dies_ms:
                return
            if self._hangs_up_ms and now_ms() > self._hangs_up_ms:
                self._listener(Closed(hung_up=True, at_ms=now_ms()))
                return
            if self._continuous or frame.any():
                payload, media_ms = encoder.encode(frame)[0], sequence * FRAME_MS
                self._listener(Packet(self._codec.name, payload, sequence, media_ms, now_ms()))
                sequence += 1


class NearEar:
    """Hears in this process, and takes `thinking_ms` of the virtual clock to do so."""

    def __init__(self, thinking_ms=300):
        self._thinking_ms = thinking_ms

    async def ask(self, function, *given):
        await asyncio.sleep(self._thinking_ms / 1000)
        return function(*given)


def record(
    folder,
    persona,
    agent,
    model=None,
    cancel_after_ms=None,
    llm=None,
    ear=None,
    attack=None,
    listens=True,
    **settings,
):
    """Unless it `listens`, the caller goes by the length of a reply, and not by its words."""
    settings = Settings(model=model, transcribe=bool(model), **settings)
    address, attacks = parse_address("http://127.0.0.1/offer"), {persona.name: attack}
    hears = bool(model) and listens
    dialler = Dialler(address, settings, ear or NearEar(), llm, attacks, hears_fillers=hears)
    ready = dialler.make_ready(folder, dialler.script(folder.name, persona), agent)

    async def call():
        task = asyncio.create_task(ready.place())
        await asyncio.wait([task], timeout=cancel_after_ms and cancel_after_ms / 1000)
        if not task.cancel():
            task.result()
        await asyncio.wait([task])

    with (
        ready.opened(),
        asyncio.Runner(loop_factory=VirtualLoop) as runner,
    ):
        runner.run(call())
        ready.finish()


def virtual_call(folder, persona, agent, whisper_only=False, **options):
    record(folder, persona, agent, **options)
    return score_call(folder, Settings(whisper_only=whisper_only), options.get("llm"))


def verdicts(turn):
    return [(check.check, str(check.verdict)) for check in turn.checks]
