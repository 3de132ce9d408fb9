"""Where speech starts in a crowd, over typing or out of music, and how far off that may be.

No threshold tells a soft first sound from a key or a stranger's syllable. So a small convolutional
network gives each moment near a rough onset a chance. `scripts/fit_onsets.py` fits its weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import Samples, mel_filters, power_of, to_count, to_ms

WEIGHTS = Path(__file__).with_suffix(".npz")
# What the network sees, on either side of the rough onset.
BEFORE_MS, AFTER_MS = 704, 576
HOP, BANDS = 64, 32
DILATIONS = (1, 2, 4, 8, 16, 32, 64, 1)
# The stated error takes in this much of the chance. It is over 95%, to allow for other noises.
COVERED = 0.98

_WINDOW = 256
_FILTERS = mel_filters(_WINDOW, BANDS, 60, 7600)
_FAINTEST = 1e-7


class Onset(NamedTuple):
    at_ms: float
    error_ms: float


def onset_near(samples: Samples, rough_ms: float) -> Onset:
    first = to_count(rough_ms - BEFORE_MS)
    around = samples.take(np.arange(first, first + to_count(BEFORE_MS + AFTER_MS)), mode="clip")
    scores = _scores(features(around))
    chances = np.exp(scores - scores.max())
    so_far = np.cumsum(chances) / chances.sum()
    frames = np.arange(len(chances))
    middle = float(np.interp(0.5, so_far, frames + 0.5))
    nearest_first = np.argsort(np.abs(frames - middle))
    needed = np.searchsorted(np.cumsum(chances[nearest_first]), COVERED * chances.sum())
    reach = abs(nearest_first[needed] - middle)
    return Onset(max(0.0, to_ms(first + middle * HOP)), to_ms(reach * HOP))


def features(around: Samples) -> Samples:
    """By frame: each band's level under the loudest, and over its own background."""
    frames = sliding_window_view(np.pad(around, _WINDOW // 2), _WINDOW)[:-1:HOP]
    power = power_of(frames) @ _FILTERS
    levels = np.log10(power / (power.max() + 1e-20) + _FAINTEST)
    background = np.median(levels[: len(levels) // 4], axis=0)
    return np.hstack([levels / 2 + 2, levels - background]).astype(np.float32)


def _scores(values: Samples) -> Samples:
    values = _layer(values, "first", 1)
    for number, dilation in enumerate(DILATIONS):
        values = values + _layer(np.maximum(values, 0), f"middle.{number}", dilation)
    return _layer(np.maximum(values, 0), "last", 1)[:, 0]


def _layer(values: Samples, name: str, dilation: int) -> Samples:
    """A convolution with three taps."""
    taps, bias = _weights()[f"{name}.weight"], _weights()[f"{name}.bias"]
    padded = np.pad(values, ((dilation, dilation), (0, 0)))
    parts = [padded[tap * dilation :][: len(values)] @ taps[:, :, tap].T for tap in range(3)]
    return np.asarray(sum(parts) + bias)


@cache
def _weights() -> dict[str, Samples]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
