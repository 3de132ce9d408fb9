"""One side's voice as it comes back, fainter and later, in the other side's channel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import Samples, to_count
from rig.audio.speech.sounds import levels_db
from rig.audio.tape import blocks, taped
from rig.system.memo import remembered

STEP_MS = 10
LATEST_MS = 1000
# An echo lies this far under its source, and keeps that distance within the second for most of it.
FAINTER_DB, STEADY_DB, STEADY_SHARE = 10.0, 3.0, 0.5
# It rises and falls as its source did. A steady background at the same distance does not.
ALIKE = 0.7
# Sound that stands this far over the echo is the channel's own.
OWN_DB = 7.0
# The loud parts of a voice, and as much of them as it takes to tell an echo.
LOUD_DB, SHORTEST_MS = 20.0, 600


def without_echo(own: Samples, other: Samples) -> Samples:
    """With the level held at the background's wherever the echo accounts for it."""
    own_db, other_db = (levels_db(side, to_count(STEP_MS)) for side in (own, other))
    path = _echo_path(own_db, other_db)
    if path is None:
        return own
    late, loss_db = path
    source_db = np.pad(other_db, (late + 2, 1), constant_values=-120)[: len(own_db) + 3]
    echo_db = sliding_window_view(source_db, 4).max(axis=1) - loss_db
    excess_db = np.maximum(0, own_db - np.percentile(own_db, 10))
    gains = 10 ** (-excess_db * (own_db < echo_db + OWN_DB) / 20)
    held = taped(blocks(own))
    held[: len(gains) * to_count(STEP_MS)].reshape(len(gains), -1)[:] *= gains[:, None]
    return held


@remembered
def _echo_path(own_db: Samples, other_db: Samples) -> tuple[int, float] | None:
    """How many steps late it is, and how much fainter."""
    if not len(other_db):
        return None
    least_db = max(np.percentile(other_db, 99) - LOUD_DB, np.percentile(other_db, 10) + LOUD_DB)
    loud = np.flatnonzero(other_db > least_db)
    best_share, path = STEADY_SHARE, None
    for late in range(LATEST_MS // STEP_MS + 1):
        at = loud[loud + late < len(own_db)]
        if len(at) * STEP_MS < SHORTEST_MS:
            break
        source_db, back_db = other_db[at], own_db[at + late]
        loss_db = float(np.median(source_db - back_db))
        steady = np.abs(source_db - back_db - loss_db) < STEADY_DB
        # To keep its distance within one dB tells the true delay from those beside it.
        share = steady.mean() + np.mean(np.abs(source_db - back_db - loss_db) < 1) / 10
        if (
            share > best_share
            and loss_db > FAINTER_DB
            and back_db[steady].std() > 1
            and np.corrcoef(source_db[steady], back_db[steady])[0, 1] > ALIKE
        ):
            best_share, path = share, (late, loss_db)
    return path
