"""Audio in memory: mono float32 between -1 and 1, at `RATE_HZ` unless a rate is named."""

import math

import numpy as np
from numpy.typing import NDArray

from rig.audio.tape import BLOCK, blocks, taped
from rig.results import Span

Samples = NDArray[np.float32]

# What Whisper and Silero take, and the width of a wideband call.
RATE_HZ = 16_000
# Also of any file that is a call, or is played into one.
LONGEST_CALL_S = 2 * 3600
# Stands in for the level of digital silence, which has none.
SILENCE_DB = -120.0


def to_count(ms: float, rate_hz: int = RATE_HZ) -> int:
    return round(ms * rate_hz / 1000)


def to_ms(count: float, rate_hz: int = RATE_HZ) -> float:
    return count * 1000 / rate_hz


def silence(ms: float) -> Samples:
    return np.zeros(to_count(ms), np.float32)


def cut(samples: Samples, start_ms: float, end_ms: float) -> Samples:
    return samples[max(0, to_count(start_ms)) : max(0, to_count(end_ms))]


def during(samples: Samples, span: Span) -> Samples:
    return cut(samples, span.start_ms, span.end_ms)


def framed(samples: Samples, size: int) -> Samples:
    """A row for each whole frame."""
    return samples[: len(samples) // size * size].reshape(-1, size)


def resample(samples: Samples, from_hz: int, to_hz: int = RATE_HZ) -> Samples:
    """The same sound at another rate, with no shift in time."""
    import soxr  # On use, as the codecs are.

    if from_hz == to_hz:
        return samples
    if len(samples) <= BLOCK:
        return np.asarray(soxr.resample(samples, from_hz, to_hz), np.float32)
    stream = soxr.ResampleStream(from_hz, to_hz, 1)
    parts = [*blocks(samples), samples[:0]]
    return taped(stream.resample_chunk(np.array(part, np.float32), not len(part)) for part in parts)


def level_db(samples: Samples) -> float:
    """RMS level, where 0 is full scale."""
    power = sum(float(np.dot(part, part)) for part in blocks(samples)) / max(1, len(samples))
    return max(SILENCE_DB, 10 * math.log10(power + 1e-30))


def amplified(samples: Samples, gain_db: float) -> Samples:
    return samples * np.float32(10 ** (gain_db / 20))


def at_level(samples: Samples, target_db: float) -> Samples:
    return amplified(samples, target_db - level_db(samples))


def to_pcm16(samples: Samples) -> NDArray[np.int16]:
    return np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16)


def mel_filters(fft_size: int, bands: int, low_hz: float, high_hz: float) -> Samples:
    """A column for each band: a triangle over the bins. They are spaced as the ear hears them."""
    centres = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), bands + 2)
    of_bins = np.log1p(np.fft.rfftfreq(fft_size, 1 / RATE_HZ) / 700)
    steps = np.abs(of_bins[:, None] - centres[1:-1]) / (centres[1] - centres[0])
    return np.asarray(np.maximum(0, 1 - steps), np.float32)


def power_of(frames: Samples) -> Samples:
    """The spectrum of each row, through a Hann window."""
    return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(frames.shape[-1]))) ** 2)
