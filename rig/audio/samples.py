"""Audio in memory: mono float32 between -1 and 1, at `RATE_HZ` unless a rate is named."""

import math

import numpy as np
from numpy.typing import NDArray

from rig.audio.tape import BLOCK, blocks, taped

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
    power = sum(float(np.dot(one, one)) for one in blocks(samples)) / max(1, len(samples))
    return max(SILENCE_DB, 10 * math.log10(power + 1e-30))


def amplified(samples: Samples, gain_db: float) -> Samples:
    return samples * np.float32(10 ** (gain_db / 20))


def at_level(samples: Samples, target_db: float) -> Samples:
    return amplified(samples, target_db - level_db(samples))


def to_pcm16(samples: Samples) -> NDArray[np.int16]:
    return np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16)
