"""The agent's audio as it comes: enough to know when it speaks, and to hand on to a caller.

Packets wait until someone asks, since to decode and judge several at once is far cheaper.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.samples import Samples, silence
from rig.audio.vad import Activity
from rig.recording.evidence import Said
from rig.transports.base import now_ms

# With no packet for this long, the agent has stopped sending, which is silence too.
NO_PACKETS_MS = 100
NOTICED_AFTER_MS = 70
# More than come during the caller's longest nap, and few enough not to hold up the loop.
MOST_WAITING = 18
LONGEST_SILENCE_MS = 500


class Incoming:
    def __init__(self) -> None:
        self._decoder = LiveDecoder()
        self._activity = Activity()
        self._waiting: list[tuple[Packet, float]] = []
        self._last_packet_ms = self._known_until_ms = 0.0
        self._kept: list[Samples] | None = None
        self.messages: list[Said] = []
        self.on_audio: Callable[[Samples], None] | None = None

    @property
    def last_speech_ms(self) -> float:
        self._catch_up()
        return self._activity.last_speech_ms or -1e9

    @property
    def began_ms(self) -> float:
        """About when the latest stretch of speech began."""
        self._catch_up()
        return self._activity.resumed_ms - NOTICED_AFTER_MS

    def start_turn(self, keep: bool) -> None:
        self._catch_up()
        self._kept, self.messages = [] if keep else None, []

    def so_far(self) -> Samples:
        """The audio of this turn, if it is being kept."""
        self._catch_up()
        return np.concatenate(self._kept or [silence(0)])

    def take(self, event: Packet | Said) -> None:
        if isinstance(event, Packet):
            self._waiting.append((event, now_ms()))
            if self.on_audio or len(self._waiting) >= MOST_WAITING:
                self._catch_up()
        elif self._kept is not None:
            self.messages.append(event)

    def _catch_up(self) -> None:
        waiting, self._waiting, pieces = self._waiting, [], []
        for burst in _bursts(waiting):
            pieces += self._silence_until(burst[0][1])
            samples = self._decoder.decode(*[packet for packet, _ in burst])
            size = -(-len(samples) // len(burst))
            pieces += [(samples[n * size :][:size], at_ms) for n, (_, at_ms) in enumerate(burst)]
            self._last_packet_ms = burst[-1][1]
            self._known_until_ms = self._last_packet_ms + NO_PACKETS_MS
            if self.on_audio:
                self.on_audio(samples)
        pieces += self._silence_until(now_ms())
        if pieces:
            self._activity.feed(*pieces)
            if self._kept is not None:
                self._kept += [samples for samples, _ in pieces]

    def _silence_until(self, ms: float) -> list[tuple[Samples, float]]:
        length_ms = ms - self._known_until_ms
        if length_ms < FRAME_MS:
            return []
        self._known_until_ms = ms
        return [(silence(min(length_ms, LONGEST_SILENCE_MS)), self._last_packet_ms)]


def _bursts(waiting: list[tuple[Packet, float]]) -> list[list[tuple[Packet, float]]]:
    """Runs of packets in one codec, with no silence between them."""
    bursts = [waiting[:1]] if waiting else []
    for (before, before_ms), (packet, at_ms) in pairwise(waiting):
        if packet.codec != before.codec or at_ms - before_ms > NO_PACKETS_MS:
            bursts.append([])
        bursts[-1].append((packet, at_ms))
    return bursts
