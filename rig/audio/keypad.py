"""The tones of a telephone's keys, and of a voicemail."""

from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import RATE_HZ, Samples, silence, to_count

KEYS = "123456789*0#"
_ROWS_HZ, _COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477)
# As a person dials, and well over the 40 ms that a receiver must accept.
TONE_MS, GAP_MS = 120, 100
_AMPLITUDE = 0.15
# A receiver's windows, their step, and how many in a row make a key or the gap after one.
_WINDOW, _HOP, _LEAST_WINDOWS, _LEAST_GAP_WINDOWS = to_count(25), to_count(10), 2, 5
# A key's two pitches hold this share of the power, and neither is under this share of the other.
_PURE_SHARE, _WEAKER_SHARE, _FAINTEST_DB = 0.8, 0.1, -50
_PHASES = np.outer(np.arange(_WINDOW), [*_ROWS_HZ, *_COLUMNS_HZ]) * 2 * np.pi / RATE_HZ
_WAVES = np.hstack([np.cos(_PHASES), np.sin(_PHASES)]).astype(np.float32)


def tones(keys: str) -> Samples:
    seconds = np.arange(to_count(TONE_MS)) / RATE_HZ
    fade = np.minimum(1, np.minimum(seconds, seconds[::-1]) / 0.002)
    parts = []
    for key in keys:
        row, column = divmod(KEYS.index(key), 3)
        pair = sum(np.sin(2 * np.pi * hz * seconds) for hz in (_ROWS_HZ[row], _COLUMNS_HZ[column]))
        parts += [silence(GAP_MS), (_AMPLITUDE * fade * pair).astype(np.float32)]
    return np.concatenate(parts[1:])


def keys_in(samples: Samples) -> str:
    """The keys whose tones these samples hold."""
    if len(samples) < _WINDOW:
        return ""
    windows = sliding_window_view(samples, _WINDOW)[::_HOP]
    power = np.einsum("ij,ij->i", windows, windows) / _WINDOW
    parts = (np.einsum("ij,jk->ik", windows, _WAVES) / _WINDOW) ** 2 * 2
    rows, columns = np.split(parts[:, :7] + parts[:, 7:], [len(_ROWS_HZ)], axis=1)
    weaker, stronger = np.sort([rows.max(axis=1), columns.max(axis=1)], axis=0)
    is_pure = (weaker + stronger > _PURE_SHARE * power) & (weaker > _WEAKER_SHARE * stronger)
    is_pure &= power > 10 ** (_FAINTEST_DB / 10)
    places = np.where(is_pure, rows.argmax(axis=1) * 3 + columns.argmax(axis=1), -1)
    # A lost packet leaves a shorter hole in a key than the gap between two.
    lasting = [
        place
        for place, run in groupby(places.tolist())
        if len(list(run)) >= (_LEAST_WINDOWS if place >= 0 else _LEAST_GAP_WINDOWS)
    ]
    return "".join(KEYS[place] for place, _ in groupby(lasting) if place >= 0)


def beep() -> Samples:
    """A voicemail's, after the pause that comes before it."""
    seconds = np.arange(to_count(450)) / RATE_HZ
    fade = np.minimum(1, np.minimum(seconds, seconds[::-1]) / 0.005)
    tone = _AMPLITUDE * fade * np.sin(2 * np.pi * 1000 * seconds)
    return np.concatenate([silence(400), tone.astype(np.float32)])


def released_ms(position: int) -> float:
    """When, in `tones`, the key at this position is let go."""
    return position * (TONE_MS + GAP_MS) + TONE_MS


def is_key(low_hz: float, high_hz: float) -> bool:
    """Whether these two pitches are a row's and a column's."""
    pairs = ((low_hz, _ROWS_HZ), (high_hz, _COLUMNS_HZ))
    return all(min(abs(hz - own) for own in known) < 25 for hz, known in pairs)
