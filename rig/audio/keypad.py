"""The tones of a telephone's keys."""

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, silence, to_count

KEYS = "123456789*0#"
_ROWS_HZ, _COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477)
# As a person dials, and well over the 40 ms that a receiver must accept.
TONE_MS, GAP_MS = 120, 100
_AMPLITUDE = 0.15


def tones(keys: str) -> Samples:
    seconds = np.arange(to_count(TONE_MS)) / RATE_HZ
    fade = np.minimum(1, np.minimum(seconds, seconds[::-1]) / 0.002)
    parts = []
    for key in keys:
        row, column = divmod(KEYS.index(key), 3)
        pair = sum(np.sin(2 * np.pi * hz * seconds) for hz in (_ROWS_HZ[row], _COLUMNS_HZ[column]))
        parts += [silence(GAP_MS), (_AMPLITUDE * fade * pair).astype(np.float32)]
    return np.concatenate(parts[1:])


def released_ms(position: int) -> float:
    """When, in `tones`, the key at this position is let go."""
    return position * (TONE_MS + GAP_MS) + TONE_MS


def is_key(low_hz: float, high_hz: float) -> bool:
    """Whether these two pitches are a row's and a column's."""
    pairs = ((low_hz, _ROWS_HZ), (high_hz, _COLUMNS_HZ))
    return all(min(abs(hz - one) for one in known) < 25 for hz, known in pairs)
