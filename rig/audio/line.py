"""What a line adds to a voice: seeded noises, its tone, and the fate of its packets."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rig.audio.codecs import FRAME_MS
from rig.audio.samples import RATE_HZ, Samples, amplified, at_level, silence, to_count

_Curve = NDArray[np.float64]

# Inaudible, yet not the exact zeros that some bridges drop, even after µ-law.
COMFORT_DB = -70.0
FIXTURE_MS = 3000
FIXTURE_DB = -30.0
COUGH_DB = -22.0

_COUNT = to_count(FIXTURE_MS)
_SECONDS = np.arange(_COUNT) / RATE_HZ
_HZ = np.fft.rfftfreq(_COUNT, 1 / RATE_HZ)
# A file's end is faded into its start over this long, so that looping it makes no click.
_SEAM_MS = 50


def comfort_noise() -> Samples:
    return at_level(_white(_random(0)).astype(np.float32), COMFORT_DB)


def fixtures() -> dict[str, Samples]:
    """Every shipped fixture by name. Each but the cough can be looped without a seam."""
    recipes: dict[str, Callable[[np.random.RandomState], _Curve]] = {
        "white": _white,
        "line": _line,
        "hum": _hum,
        "babble": _babble,
        "traffic": _traffic,
    }
    made = {
        name: at_level(recipe(_random(seed)).astype(np.float32), FIXTURE_DB)
        for seed, (name, recipe) in enumerate(recipes.items(), start=1)
    }
    cough = at_level(_cough(_random(9)).astype(np.float32), COUGH_DB)
    return {"silence": silence(FIXTURE_MS), **made, "cough": cough}


def _random(seed: int) -> np.random.RandomState:
    # The only generator whose stream numpy promises to keep across releases.
    return np.random.RandomState(seed)


def _white(random: np.random.RandomState) -> _Curve:
    return random.standard_normal(_COUNT)


def _filtered(signal: _Curve, gains: _Curve) -> _Curve:
    shaped: _Curve = np.fft.irfft(np.fft.rfft(signal) * gains, _COUNT)
    shaped /= shaped.std()
    return shaped


def _band(low_hz: float, high_hz: float) -> _Curve:
    return np.asarray(_HZ**2 / (low_hz**2 + _HZ**2) / (1 + (_HZ / high_hz) ** 6))


def _line(random: np.random.RandomState) -> _Curve:
    """A bad telephone line: hiss and crackle."""
    crackle = (random.random_sample(_COUNT) < 25 / RATE_HZ) * _white(random) * 18
    return _filtered(_white(random) + crackle, _band(300, 3400))


def _hum(random: np.random.RandomState) -> _Curve:
    """50 Hz mains with its harmonics."""
    tones = [np.sin(2 * np.pi * (50 * n * _SECONDS + random.rand())) / n for n in range(1, 12)]
    return np.asarray(np.sum(tones, axis=0) + 0.02 * _white(random))


def _babble(random: np.random.RandomState) -> _Curve:
    """A crowd with no words in it: buzzes at speaking pitch, shaped into random vowels."""
    crowd = np.zeros(_COUNT)
    for _ in range(12):
        pitch_hz = random.uniform(95, 230) * (1 + 0.08 * _filtered(_white(random), _band(0.5, 3)))
        cycles = np.cumsum(pitch_hz) / RATE_HZ
        buzz = np.diff(np.sin(np.pi * cycles * round(cycles[-1]) / cycles[-1]) ** 80, prepend=0)
        for _ in range(4):
            formants_hz = random.uniform([300, 900, 2300], [800, 2200, 3000])
            vowel = np.sum([1 / hz / (1 + ((_HZ - hz) / 90) ** 2) for hz in formants_hz], axis=0)
            syllables = np.maximum(_filtered(_white(random), _band(2, 5)) - 0.3, 0)
            crowd += _filtered(buzz, vowel) * syllables
    return crowd


def _traffic(random: np.random.RandomState) -> _Curve:
    """A road: rumble, and tyres that swell and fade."""
    swell = 1 + 0.6 * np.sin(2 * np.pi * _SECONDS * 1000 / FIXTURE_MS)
    rumble = _filtered(_white(random), _band(40, 250))
    return rumble + 0.5 * swell * _filtered(_white(random), _band(400, 2000))


def _cough(random: np.random.RandomState) -> _Curve:
    """Two bursts of breath through the throat's resonances, each with a hard start."""
    throat = sum(1 / (1 + ((_HZ - hz) / 250) ** 2) / n for n, hz in enumerate((450, 1500, 2600), 1))
    since_s = (_SECONDS - start_s for start_s in (0, 0.26))
    bursts = sum(
        np.clip(s / 0.008, 0, 1) * np.exp(-np.maximum(s, 0) / 0.08) / n
        for n, s in enumerate(since_s, 1)
    )
    return np.asarray(_filtered(_white(random), np.asarray(throat)) * bursts)[: to_count(550)]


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
