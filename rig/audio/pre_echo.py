"""How much of a start may be Opus's doing, and not the speaker's."""

from dataclasses import replace

import numpy as np

from rig.audio.edges import Speech
from rig.audio.samples import Samples, cut, to_count

# A frame of Opus with its overlap, that overlap, and the rise within 3 ms that a voice seldom has.
PRE_ECHO_MS, OVERLAP_MS, STEP = 22, 3, 2.8


def with_pre_echo(span: Speech, samples: Samples, frame_ms: float) -> Speech:
    """Opus smears a sudden sound back over its frame, most of all at its lowest effort.

    So a start on the border of its frame, at `frame_ms`, may truly lie anywhere in that frame.
    Elsewhere, a step that follows a faint start at once may be the true one.
    """
    if span.start_ms - frame_ms < OVERLAP_MS:
        return replace(span, smear_ms=PRE_ECHO_MS - 2 * OVERLAP_MS)
    own = np.abs(cut(samples, span.start_ms, span.start_ms + PRE_ECHO_MS + 4))
    peaks = own[: len(own) // to_count(1) * to_count(1)].reshape(-1, to_count(1)).max(axis=1)
    so_far = np.maximum.accumulate(peaks)
    steps_ms = np.flatnonzero(so_far[3:] > STEP * so_far[:-3]) + 1
    return replace(span, smear_ms=float(steps_ms.max(initial=0)))
