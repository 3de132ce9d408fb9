"""What a line does to the caller: its tone, its background, and the fate of its packets."""

import random
from dataclasses import dataclass

import numpy as np

from rig.audio.codecs import FRAME_MS
from rig.audio.samples import RATE_HZ, Samples, amplified, at_level, to_count

# A file's end is faded into its start over this long, so that looping it makes no click.
_SEAM_MS = 50


def coloured(
    samples: Samples, gain_db: float, low_cut_hz: float | None, muffle_hz: float | None
) -> Samples:
    """The clip through fourth-order filters with no phase, so that its edges stay put."""
    if len(samples) and (low_cut_hz or muffle_hz):
        size = 1 << (len(samples) + to_count(100)).bit_length()
        hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
        power = np.ones(len(hz))
        if low_cut_hz:
            power *= hz**8 / (hz**8 + low_cut_hz**8)
        if muffle_hz:
            power /= 1 + (hz / muffle_hz) ** 8
        filtered = np.fft.irfft(np.fft.rfft(samples, size) * np.sqrt(power))
        samples = filtered[: len(samples)].astype(np.float32)
    return amplified(samples, gain_db)


def noise_loop(noise: Samples, level_db: float, seed: int) -> Samples:
    """A noise made ready to loop under a call, from a starting point that the seed picks."""
    seam = min(to_count(_SEAM_MS), len(noise) // 2)
    loop, rise = noise[: len(noise) - seam].copy(), np.linspace(0, 1, seam)
    loop[:seam] = loop[:seam] * np.sqrt(rise) + noise[len(loop) :] * np.sqrt(1 - rise)
    return at_level(np.roll(loop, random.Random(seed).randrange(len(loop))), level_db)


@dataclass
class Network:
    """Decides the fate of each packet in turn. The same seed gives the same fates."""

    loss_percent: float
    loss_burst_ms: float
    jitter_ms: float
    seed: int

    def __post_init__(self) -> None:
        self._random = random.Random(self.seed)
        self._losing = False

    def delay_ms(self) -> float | None:
        """How long the next packet is held back, or None if it is lost.

        Loss follows Gilbert's two states. Delay is even between 0 and twice `jitter_ms`.
        """
        recovery = min(1.0, FRAME_MS / self.loss_burst_ms)
        onset = recovery * self.loss_percent / (100 - self.loss_percent)
        self._losing = self._random.random() < (1 - recovery if self._losing else onset)
        delay_ms = self._random.random() * 2 * self.jitter_ms
        return None if self._losing else delay_ms
