"""An outgoing stream that never stops and keeps to the clock."""

import asyncio
import math
from collections.abc import Awaitable, Callable

import numpy as np

from rig.audio.codecs import FRAME, FRAME_MS, Codec, Encoder, Packet
from rig.audio.samples import Samples, silence, to_ms
from rig.results import Span
from rig.transports.base import now_ms


class Pacer:
    """Sends a looping background, and over it whatever is given to `play`.

    Positions are media times: milliseconds of audio since the stream began.
    """

    def __init__(self, codec: Codec, background: Samples) -> None:
        self._codec = codec
        self._encoder = Encoder(codec)
        self._background = background
        self._waiting = self._echo = silence(0)
        self._encoded = 0
        self._started_ms = math.inf
        self.sent_ms = 0.0
        self.frames_at_once = 1
        """To encode several at once is far cheaper, but what is played must wait behind them."""

    @property
    def encoded_ms(self) -> float:
        return self._encoded * FRAME_MS

    def play(self, samples: Samples) -> Span:
        """Queue a clip behind any that is still playing, and say where it will lie."""
        start = self._encoded * FRAME + len(self._waiting)
        self._waiting = np.concatenate([self._waiting, samples])
        return Span(to_ms(start), to_ms(start + len(samples)))

    def echo(self, samples: Samples, delay_ms: float) -> None:
        """Mix in a stream as it comes, whatever else is playing."""
        lead = self._echo if len(self._echo) else silence(delay_ms)
        self._echo = np.concatenate([lead, samples])

    def hush(self) -> None:
        self._waiting = self._waiting[:0]

    async def give_way(self) -> None:
        """If a frame is overdue, let it go first, and with it those of all streams in step."""
        for _ in range(FRAME_MS):
            if now_ms() <= self._started_ms + self.sent_ms + 1:
                return
            await asyncio.sleep(0.001)

    async def run(
        self,
        send: Callable[[bytes], Awaitable[float]],
        on_sent: Callable[[Packet], None] = lambda _: None,
        in_step: bool = False,
        new_codec: Callable[[], Codec | None] = lambda: None,
    ) -> None:
        """All streams that are `in_step` send on the same beat, so the loop wakes once for them."""
        self._started_ms = now_ms() + (-round(now_ms(), 3) % FRAME_MS if in_step else 0)
        while True:
            first = self._encoded
            if in_step:
                await asyncio.sleep(0)  # The others' frames are due now.
            # Encoding before the wait, not after it, keeps its cost out of the packet's time.
            frames = self._next_frames(self.frames_at_once)
            payloads = self._encoder.encode(frames)
            for at in range(len(payloads)):
                await asyncio.sleep((self._started_ms + self.sent_ms - now_ms()) / 1000)
                if (codec := new_codec()) and codec is not self._codec:
                    self._codec, self._encoder = codec, Encoder(codec)
                    payloads[at:] = self._encoder.encode(frames[at * FRAME :])
                at_ms = await send(payloads[at])
                on_sent(Packet(self._codec.name, payloads[at], first + at, self.sent_ms, at_ms))
                self.sent_ms += FRAME_MS

    def _next_frames(self, count: int) -> Samples:
        start, size = self._encoded * FRAME % len(self._background), count * FRAME
        frames = self._background.take(np.arange(start, start + size), mode="wrap")
        clip, self._waiting = self._waiting[:size], self._waiting[size:]
        echo, self._echo = self._echo[:size], self._echo[size:]
        frames[: len(clip)] += clip
        frames[: len(echo)] += echo
        self._encoded += count
        return frames
