"""Finding known words in speech by their sound alone, far faster than Whisper could.

It holds for the voice that spoke the examples, at about their pace. In another it finds nothing.
"""

import math
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import RATE_HZ, Samples, power_of, to_count

# The mean distance between a word's frames and those that they are laid on, from 0 to 2.
# For the same voice it is under 0.06 where the word was said, and over 0.13 where it was not.
NEAR = 0.09
# What a telephone carries.
LOW_HZ, HIGH_HZ = 300, 3400
_BANDS, _SHAPES, _RANGE_DB = 24, 12, 45
_WINDOW, _HOP = 512, to_count(10)


class Spotter:
    def __init__(self, examples: Mapping[str, Samples]) -> None:
        self._examples = {word: _frames(samples) for word, samples in examples.items()}

    def distances(self, speech: Samples) -> dict[str, float]:
        frames = _frames(speech)
        return {word: _distance(example, frames) for word, example in self._examples.items()}

    def spot(self, speech: Samples) -> list[str]:
        return [word for word, distance in self.distances(speech).items() if distance < NEAR]


def _frames(samples: Samples) -> Samples:
    """The shape of the spectrum every 10 ms, as vectors of length 1, whatever the loudness."""
    windows = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[::_HOP]
    power = power_of(windows) @ _filters()
    levels = np.log(power + power.max() * 10 ** (-_RANGE_DB / 10) + 1e-12)
    cosines = np.cos(np.outer(np.arange(_BANDS) + 0.5, np.arange(1, _SHAPES + 1)) * np.pi / _BANDS)
    # A last, fixed entry makes one silence like another.
    shapes = np.pad(levels @ cosines, ((0, 0), (0, 1)), constant_values=5)
    return np.asarray(shapes / np.linalg.norm(shapes, axis=1, keepdims=True), np.float32)


@cache
def _filters() -> Samples:
    """Triangles, evenly spaced on the mel scale."""
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ) / 700)
    low, high = math.log1p(LOW_HZ / 700), math.log1p(HIGH_HZ / 700)
    middles, step = np.linspace(low, high, _BANDS, retstep=True)
    return np.asarray(np.maximum(0, 1 - abs(mels[:, None] - middles) / step), np.float32)


def _distance(example: Samples, frames: Samples) -> float:
    """Dynamic time warping onto any stretch of the frames, from half to twice as long."""
    costs = 1 - example @ frames.T
    before = np.pad(np.zeros(len(frames)), (2, 0), constant_values=np.inf)
    last = before + np.pad(costs[0], (2, 0))
    for above, row in pairwise(costs):
        ways = np.minimum(np.minimum(last[1:-1], last[:-2]), before[1:-1] + above)
        before, last = last, np.concatenate([last[:2], ways + row])
    return float(last.min()) / len(example)
