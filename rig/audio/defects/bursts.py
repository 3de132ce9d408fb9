"""Static and pops: loud noise that no voice makes, and that the line does not always have."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import Samples, framed, mel_filters, power_of, to_count, to_ms
from rig.audio.speech.sounds import ripple_likeness
from rig.audio.speech.vad import runs
from rig.results import Span

# No voice keeps so many of its bands steady, within so many dB, for this long.
STATIC_MS, STEADY_BANDS, STEADY_DB = 800, 4, 5.0
# Static stands so far over the line's own noise, and at most so far under the voice.
OVER_LINE_DB, UNDER_VOICE_DB = 15.0, 6.0
# From one frame to the next, the fine shape of a noise's spectrum is no more alike.
MOST_LASTING = 0.15
# A pop is over in this time, and stands so far over all that lies within the second.
POP_MS, AROUND_MS, POP_DB = 5, 25, 9.0

_FRAME = 512
_BANDS = mel_filters(_FRAME, 12, 300, 3400)


def band_levels_db(samples: Samples) -> Samples:
    """Within the band of a telephone, frame by frame."""
    return np.asarray(10 * np.log10(power_of(framed(samples, _FRAME)) @ _BANDS + 1e-12))


def static_in(samples: Samples, voice_db: float, line_db: float) -> list[Span]:
    """The levels are means over `band_levels_db`: of the voice, and of the line when it is idle."""
    power, count = power_of(framed(samples, _FRAME)), round(to_count(STATIC_MS) / _FRAME)
    if len(power) <= count:
        return []
    levels = sliding_window_view(10 * np.log10(power @ _BANDS + 1e-12), count, axis=0)
    low, high = np.percentile(levels, [15, 85], axis=2)
    least_db = max(voice_db - UNDER_VOICE_DB, line_db + OVER_LINE_DB)
    is_steady = (high - low < STEADY_DB) & (low > least_db)
    is_loud = is_steady.sum(axis=1) >= STEADY_BANDS
    spans = [(first, stop + count - 1) for first, stop in runs(is_loud, count)]
    return [
        Span(to_ms(first * _FRAME), to_ms(stop * _FRAME))
        for first, stop in spans
        if np.median(ripple_likeness(np.log(power[first:stop, 8:100] + 1e-12), 1)) < MOST_LASTING
    ]


def pops_in(samples: Samples, least_db: float) -> list[float]:
    """The time of each that peaks over this level. A key or a consonant rings on, unlike a pop."""
    hop = to_count(1)
    if len(samples) < 4 * AROUND_MS * hop:
        return []
    frames = framed(samples, hop)
    peaks_db = 20 * np.log10(np.abs(frames).max(axis=1) + 1e-9)
    is_pop = np.zeros(len(frames), bool)
    for order in (0, 2):  # A pop that is no louder than a vowel still has sharper edges.
        edges = np.diff(frames.ravel(), order, prepend=np.zeros(order)).reshape(-1, hop)
        levels = np.pad(10 * np.log10(np.mean(edges**2, axis=1) + 1e-12), AROUND_MS, mode="edge")
        windows = sliding_window_view(levels, 2 * AROUND_MS + 1)
        sides = windows[:, : AROUND_MS - POP_MS], windows[:, AROUND_MS + POP_MS + 1 :]
        around = np.maximum(*(side.max(axis=1) for side in sides))
        is_pop |= windows[:, AROUND_MS] > around + POP_DB
    return [float(first) for first, _ in runs(is_pop & (peaks_db > least_db), AROUND_MS)]
