"""How much of a start may be Opus's doing, and not the speaker's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rig.audio.samples import Samples, cut, framed, to_count
from rig.audio.speech.edges import Speech

# A frame of Opus with its overlap, that overlap, and the rise within 3 ms that a voice seldom has.
PRE_ECHO_MS, OVERLAP_MS, STEP = 22, 3, 2.8
# By chance, one start in seven lies on a border.
FEWEST, SMEARED_SHARE = 3, 0.4


def with_pre_echo(
    speech: Sequence[Speech], samples: Samples, frames_ms: Sequence[float]
) -> list[Speech]:
    """Opus smears a sudden sound back over its frame, most of all at its lowest effort.

    So a start on the border of its frame, at `frames_ms`, may truly lie anywhere in that frame.
    If more lie there than chance allows, the encoder does smear, and the frame's middle is taken.
    """
    on_border = [s.start_ms - ms < OVERLAP_MS for s, ms in zip(speech, frames_ms, strict=True)]
    smear_ms = PRE_ECHO_MS - 2 * OVERLAP_MS
    shift_ms = smear_ms / 2 if sum(on_border) >= max(FEWEST, SMEARED_SHARE * len(speech)) else 0
    return [
        replace(span, start_ms=span.start_ms + shift_ms, smear_ms=smear_ms - shift_ms)
        if is_on_border
        else replace(span, smear_ms=_step_ms(span, samples))
        for span, is_on_border in zip(speech, on_border, strict=True)
    ]


def _step_ms(span: Speech, samples: Samples) -> float:
    """A step that follows a faint start at once may be the true start."""
    own = np.abs(cut(samples, span.start_ms, span.start_ms + PRE_ECHO_MS + 4))
    peaks = framed(own, to_count(1)).max(axis=1)
    so_far = np.maximum.accumulate(peaks)
    return float((np.flatnonzero(so_far[3:] > STEP * so_far[:-3]) + 1).max(initial=0))
