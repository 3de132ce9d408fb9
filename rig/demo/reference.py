"""The reference agent: it replies after known delays, and reports how long each really was.

It shares no edge detector with the meter. It finds the caller by correlation with the very clip
that the caller plays, and it knows where its own replies start because they were built that way.
As a module, it serves the calls that `rig calibrate` prepared in a file.
"""

import asyncio
import gc
import json
import pickle
import sys
from pathlib import Path

import numpy as np

from rig.audio.codecs import CODECS, FRAME_MS, Decoder, Packet
from rig.audio.line import Network
from rig.audio.samples import Samples, resample, silence, to_count, to_ms
from rig.calibration.conditions import Material
from rig.demo import server
from rig.transports.base import Closed, Message, now_ms
from rig.transports.pacer import Pacer
from rig.transports.webrtc.peer import Peer

# Far above comfort noise, and below any syllable.
LOUD = 0.01
# The caller's clip is sought this far before its first loud packet, which may follow a loss.
SEARCH_MS = 600
# They and the wait for the end of the clip leave time for the shortest delay.
FRAMES_AT_ONCE = 6


class Reference:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._decoder: Decoder | None = None
        self._heard: dict[float, tuple[float, Samples]] = {}
        self._loud_ms: float | None = None
        self._deaf_until_ms = 0.0
        """The caller waits for the reply's end, and to decode that wait would cost calls."""
        self._turns: asyncio.Queue[float] = asyncio.Queue()

    def on_event(self, event: Packet | Message | Closed) -> None:
        if not isinstance(event, Packet) or event.at_ms < self._deaf_until_ms:
            return
        codec = CODECS[event.codec]
        self._decoder = self._decoder or Decoder(codec)
        samples = self._decoder.decode(event.payload)
        self._heard[event.media_ms] = event.at_ms, samples
        if self._loud_ms is None:
            self._loud_ms = event.media_ms if np.abs(samples).max() > LOUD else None
        elif event.media_ms > self._loud_ms + to_ms(len(self._material.question)) + 4 * FRAME_MS:
            self._turns.put_nowait(self._question_end_ms(codec.decoder_hz))
            self._heard, self._loud_ms = {}, None

    def _question_end_ms(self, rate_hz: int) -> float:
        """When the last sample of the caller's clip arrived."""
        assert self._loud_ms is not None
        from_ms, question = self._loud_ms - SEARCH_MS, self._material.question
        stream = np.zeros(to_count(max(self._heard) + FRAME_MS - from_ms, rate_hz), np.float32)
        for media_ms, (_, samples) in self._heard.items():
            start = to_count(media_ms - from_ms, rate_hz)
            if start >= 0:
                stream[start : start + len(samples)] = samples
        heard = resample(stream, rate_hz)
        size = 1 << len(heard).bit_length()
        likeness = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(question, size).conj())
        end_ms = from_ms + to_ms(int(np.argmax(likeness[: len(heard)])) + len(question))
        delays = {media_ms: at_ms - media_ms for media_ms, (at_ms, _) in self._heard.items()}
        if self._material.jitter_ms:
            return end_ms + min(delays.values())  # As it left the rig, before the network.
        return end_ms + delays[end_ms // FRAME_MS * FRAME_MS]

    async def talk(self, peer: Peer) -> None:
        codec, material = await peer.connected(), self._material
        assert codec
        if material.loss_percent or material.jitter_ms:
            peer.roughen(Network(material.loss_percent, 100, material.jitter_ms, material.seed))
        pacer, sent_ms = Pacer(codec, material.background), dict[float, float]()
        pacer.frames_at_once = FRAMES_AT_ONCE
        speaks_from_ms = speaks_until_ms = 0.0

        async def send(payload: bytes) -> float:
            is_due = (
                material.continuous or speaks_from_ms - FRAME_MS < pacer.sent_ms < speaks_until_ms
            )
            return await peer.send(payload) if is_due else now_ms()

        async with asyncio.TaskGroup() as group:
            group.create_task(pacer.run(send, lambda p: sent_ms.update({p.media_ms: p.at_ms})))
            for index, reply in enumerate(material.replies, start=1):
                end_ms = await self._turns.get()
                zero_ms = min(at_ms - media_ms for media_ms, at_ms in sent_ms.items())
                next_ms = pacer.play(silence(0)).start_ms
                due_ms = end_ms - zero_ms + reply.delay_ms - reply.lead_ms - codec.delay_ms
                pacer.play(silence(max(0.0, due_ms - next_ms)))
                span = pacer.play(reply.samples)
                speaks_from_ms, speaks_until_ms = span.start_ms, span.end_ms + codec.delay_ms
                self._deaf_until_ms = zero_ms + speaks_until_ms
                onset_ms = span.start_ms + reply.lead_ms + codec.delay_ms
                while pacer.sent_ms <= onset_ms:
                    await asyncio.sleep(FRAME_MS / 1000)
                left_ms = sent_ms[onset_ms // FRAME_MS * FRAME_MS] + onset_ms % FRAME_MS
                peer.tell(json.dumps({"turn": index, "latency_ms": left_ms - end_ms}))


if __name__ == "__main__":
    server.end_with_standard_input()
    materials = pickle.loads(Path(sys.argv[1]).read_bytes())
    listener, url = server.listen(0)
    gc.freeze()  # A full collection would stall every call.
    print(url, flush=True)
    server.serve(listener, lambda query: Reference(materials[int(query["call"])]))
