"""Bands of a spectrum that are spaced as the ear hears them."""

import numpy as np

from rig.audio.samples import RATE_HZ, Samples


def mel_filters(fft_size: int, bands: int, low_hz: float, high_hz: float) -> Samples:
    """A triangle over the bins for each band, as a column."""
    centres = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), bands + 2)
    of_bins = np.log1p(np.fft.rfftfreq(fft_size, 1 / RATE_HZ) / 700)
    steps = np.abs(of_bins[:, None] - centres[1:-1]) / (centres[1] - centres[0])
    return np.asarray(np.maximum(0, 1 - steps), np.float32)
