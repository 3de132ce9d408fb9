"""Laying one side's packets on the recording's time axis.

A burst is placed by its arrival, and the packets within it by their timestamps, so that
jitter does not tear words apart. In every pause the stream is tied to its arrivals again,
so neither a drifting clock nor an old stall shifts the next reply.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from rig.audio.codecs import CODECS, Decoder, Packet
from rig.audio.samples import Samples, level_db, resample, to_count, to_ms
from rig.audio.tape import blank, taped

# A packet later than its neighbours by less than this met jitter. A later one was held up.
JITTER_MS = 45
# Within speech, a listener's jitter buffer hides lateness up to about this.
BUFFER_MS = 120
# After this much quiet, the stream can be shifted without harming a word.
REST_MS = 200
# Smaller corrections would only put ticks into the background.
SMALLEST_SHIFT_MS = 0.5
# Of this many packets, one or another has come through with next to no jitter.
NEIGHBOURS = 20
# A stream that is this far ahead of the clock comes faster than it can be played.
EARLY_MS = 300
# A pause that is sent ahead with its reply is played too, up to this length.
LONGEST_EARLY_PAUSE_MS = 2000
# The numbers of a new source start this far past those of the last, so it is no loss.
NEW_SOURCE = 1_000_000


@dataclass(frozen=True, slots=True)
class Placed:
    """A packet's times, without its payload."""

    sequence: int
    media_ms: float
    at_ms: float
    placed_ms: float
    length_ms: float


class Backlog:
    """Audio that comes faster than real time waits its turn, as it does in a receiver."""

    def __init__(self) -> None:
        self.is_long = False
        self._free_ms = self._sound_ends_ms = self._rest_ms = self._came_ms = 0.0

    def wait_ms(self, at_ms: float, length_ms: float, *, is_quiet: bool) -> float | None:
        """How long a packet waits. None for silence that is skipped, to catch up."""
        ahead_ms = max(0.0, self._free_ms - at_ms)
        self.is_long = ahead_ms > (length_ms if self.is_long else EARLY_MS)
        came_fast, self._came_ms = at_ms - self._came_ms < length_ms / 2, at_ms
        self._rest_ms = self._rest_ms + length_ms if is_quiet else 0
        is_pause = came_fast and _is_early_pause(at_ms, self._sound_ends_ms, self._rest_ms)
        if self.is_long and self._rest_ms > REST_MS and not is_pause:
            return None
        self._free_ms = at_ms + ahead_ms + length_ms
        if not is_quiet:
            self._sound_ends_ms = self._free_ms
        return ahead_ms if self.is_long else 0


def lay_out(packets: Iterable[Packet], rate_hz: int) -> tuple[Samples, list[Placed]]:
    """One side's audio from time zero, and where each packet went. A lost one leaves silence."""
    decoded, stream, own_hz = _decode(packets)
    if not decoded:
        return np.zeros(0, np.float32), []
    levels_db = np.array([level_db(samples) for samples in _parts(stream, decoded)])
    quiet = levels_db < max(float(np.percentile(levels_db, 15)) + 10, -60)
    delays = [packet.at_ms - packet.media_ms for packet, _ in decoded]

    placed: list[Placed] = []
    offset_ms = sound_ends_ms = rest_ms = 0.0
    for index, (packet, count) in enumerate(decoded):
        if not placed or _starts_burst(placed[-1], packet):
            offset_ms = delays[index]
        elif rest_ms >= REST_MS:
            steady_ms = _without_jitter(delays, index)
            came_fast = delays[index - 1] - delays[index] > placed[-1].length_ms / 2
            is_pause = came_fast and _is_early_pause(packet.at_ms, sound_ends_ms, rest_ms)
            if abs(steady_ms - offset_ms) > SMALLEST_SHIFT_MS and not is_pause:
                offset_ms = steady_ms
        elif delays[index] - offset_ms > BUFFER_MS:
            offset_ms = delays[index]
        offset_ms = max(offset_ms, sound_ends_ms - packet.media_ms)
        start_ms, length_ms = packet.media_ms + offset_ms, to_ms(count, own_hz)
        placed.append(Placed(packet.sequence, packet.media_ms, packet.at_ms, start_ms, length_ms))
        if quiet[index]:
            rest_ms += length_ms
        else:
            rest_ms, sound_ends_ms = 0, start_ms + length_ms

    end_ms = max(place.placed_ms + place.length_ms for place in placed)
    channel = blank(to_count(end_ms, own_hz) + 1)
    for place, samples in zip(placed, _parts(stream, decoded), strict=True):
        start = to_count(place.placed_ms, own_hz)
        channel[start : start + len(samples)] = samples
    return resample(channel, own_hz, rate_hz), placed


def _decode(packets: Iterable[Packet]) -> tuple[list[tuple[Packet, int]], Samples, int]:
    """Each packet once, in the sender's order, with its count of samples.

    Then all those samples in a row, and their rate, which is that of the first packet's codec.
    """
    ordered = sorted(packets, key=lambda packet: (packet.sequence, packet.at_ms))
    rate_hz = CODECS[ordered[0].codec].decoder_hz if ordered else 0
    decoders = {name: Decoder(CODECS[name]) for name in {packet.codec for packet in ordered}}
    decoded: list[tuple[Packet, int]] = []

    def each() -> Iterator[Samples]:
        yield np.zeros(0, np.float32)
        for _, copies in groupby(ordered, lambda packet: packet.sequence):
            packet = next(copies)
            samples = decoders[packet.codec].decode(packet.payload)
            if len(samples):
                samples = resample(samples, CODECS[packet.codec].decoder_hz, rate_hz)
                decoded.append((packet, len(samples)))
                yield samples

    return decoded, taped(each()), rate_hz


def _parts(stream: Samples, decoded: list[tuple[Packet, int]]) -> Iterator[Samples]:
    borders = accumulate((count for _, count in decoded), initial=0)
    return (stream[first:stop] for first, stop in pairwise(borders))


def _is_early_pause(at_ms: float, sound_ends_ms: float, rest_ms: float) -> bool:
    """Whether silence came while the sound before it was still being played."""
    return at_ms < sound_ends_ms and rest_ms < LONGEST_EARLY_PAUSE_MS


def lost_between(before: Placed, after: Placed) -> int:
    skipped = after.sequence - before.sequence - 1
    return skipped if 0 < skipped < NEW_SOURCE / 2 else 0


def _starts_burst(last: Placed, packet: Packet) -> bool:
    """Whether the sender paused or jumped here, so that its timestamps say nothing of the gap."""
    skipped_ms = packet.media_ms - last.media_ms - last.length_ms
    lost_ms = (packet.sequence - last.sequence - 1) * last.length_ms
    waited_ms = packet.at_ms - last.at_ms - last.length_ms - lost_ms
    return abs(skipped_ms - lost_ms) > last.length_ms / 2 or waited_ms > BUFFER_MS


def _without_jitter(delays: list[float], index: int) -> float:
    """A packet's delay with short-lived lateness taken out, and steps and drift left in."""
    before = min(delays[max(0, index - NEIGHBOURS) : index + 1])
    after = min(delays[index : index + NEIGHBOURS + 1])
    steady_ms = max(before, after)
    return steady_ms if delays[index] - steady_ms <= JITTER_MS else delays[index]
