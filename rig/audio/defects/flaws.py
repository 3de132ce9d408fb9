"""Measures of what is wrong with the sound of some speech."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import RATE_HZ, Samples, cut, during, framed, level_db, resample, to_count
from rig.audio.tape import BLOCK, blocks, taped
from rig.results import Span
from rig.system.memo import remembered

# A voice takes longer than this to die away by this much. Only a cut is so quick.
EDGE_MS, EDGE_DB = 8, 20.0
# Sound this close to the speech's own level is full voice.
FULL_VOICE_DB = -12.0
HOP_MS = 2


def voice_db(samples: Samples, speech: Sequence[Span]) -> float:
    return level_db(_joined(samples, speech))


def is_cut(samples: Samples, end_ms: float, own_db: float) -> bool:
    """Whether full voice ends at once, near this moment."""
    levels = levels_db(cut(samples, end_ms - 40, end_ms + 40))
    reach = EDGE_MS // HOP_MS
    if len(levels) < 3 * reach:
        return False
    # What follows must stay down, or the lull between two pulses of a low voice would count.
    after = sliding_window_view(levels, 2 * reach).max(axis=1)[reach:]
    before = levels[: len(after)]
    return bool(((before > own_db + FULL_VOICE_DB) & (before - after > EDGE_DB)).any())


def last_sound_db(samples: Samples, end_ms: float) -> float:
    """The level just before the sharpest fall near this moment."""
    starts_ms = np.arange(end_ms - 60, end_ms + 20, 5)
    levels = np.array([level_db(cut(samples, ms, ms + 15)) for ms in starts_ms])
    after = np.maximum.accumulate(levels[::-1])[::-1]
    return float(levels[np.argmax(levels[:-4] - after[4:])])


def crest_db(samples: Samples, speech: Sequence[Span]) -> float:
    """How far a loud frame's peak stands over its level, in the middle one of those frames.

    Not in all together, since a clipped hiss gets new peaks from any change of rate.
    """
    size = to_count(20)
    frames = framed(_joined(samples, speech), size)
    parts = [[own.std(axis=1), np.abs(own).max(axis=1)] for own in blocks(frames, BLOCK // size)]
    levels, peaks = np.concatenate(parts, axis=1)
    loud = levels >= np.percentile(levels, 60)
    crests = peaks[loud] / (levels[loud] + 1e-9)
    return float(20 * np.log10(np.median(crests) + 1e-9))


def pitch_hz(samples: Samples, speech: Sequence[Span]) -> float | None:
    """The middle of the voiced frames' pitches, by YIN's normalised difference."""
    return _pitch_hz(_joined(samples, speech)[:BLOCK])


@remembered
def _pitch_hz(joined: Samples) -> float | None:
    size, longest = to_count(50), RATE_HZ // 40
    if len(joined) < 4 * size:
        return None
    frames = sliding_window_view(joined, size + longest)[:: to_count(25)][:400].astype(float)
    frames = frames[frames.std(axis=1) > joined.std() / 2]
    spectra = np.fft.rfft(frames, 2048) * np.fft.rfft(frames[:, :size], 2048).conj()
    energy = np.cumsum(np.pad(frames**2, ((0, 0), (1, 0))), axis=1)
    moving = energy[:, size : size + longest] - energy[:, :longest]
    difference = (moving[:, :1] + moving - 2 * np.fft.irfft(spectra)[:, :longest])[:, 1:]
    shares = difference * np.arange(1, longest) / (np.cumsum(difference, axis=1) + 1e-12)
    shares[:, : RATE_HZ // 700] = 1
    dips = (shares[:, :-1] < 0.2) & (shares[:, :-1] <= shares[:, 1:])
    lags = dips.argmax(axis=1)[dips.any(axis=1)] + 1
    return RATE_HZ / float(np.median(lags)) if len(lags) >= 5 else None


def third_formant_hz(samples: Samples, speech: Sequence[Span]) -> float:
    """The middle one of the loud frames', by linear prediction. It tells a throat's length."""
    return _third_formant_hz(_joined(samples, speech)[:BLOCK])


@remembered
def _third_formant_hz(joined: Samples) -> float:
    rate_hz, size, order = 8000, 240, 11
    narrow = resample(joined, RATE_HZ, rate_hz).astype(float)
    frames = sliding_window_view(narrow, size)[::160][:400]
    frames = np.diff(frames[frames.std(axis=1) > narrow.std()]) * np.hanning(size - 1)
    lags, found = abs(np.subtract.outer(np.arange(order), np.arange(order))), []
    for alike in np.fft.irfft(abs(np.fft.rfft(frames, 512)) ** 2):
        system = alike[lags] + 1e-6 * alike[0] * np.eye(order)
        poles = np.roots([1, *-np.linalg.solve(system, alike[1 : order + 1])])
        hz = np.sort(np.angle(poles[abs(poles) > 0.82])) * rate_hz / (2 * np.pi)
        found.append([*hz[hz > 150], *[rate_hz / 2] * 3][2])
    return float(np.median(found or [rate_hz / 2]))


def _joined(samples: Samples, speech: Sequence[Span]) -> Samples:
    return taped(during(samples, span) for span in speech)


def levels_db(samples: Samples) -> Samples:
    """The level of each `HOP_MS`."""
    frames = framed(samples, to_count(HOP_MS))
    return np.asarray(10 * np.log10(np.mean(frames**2, axis=1) + 1e-12))
