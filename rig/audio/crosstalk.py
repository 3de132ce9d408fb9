"""Where two voices speak at once in one channel, by pyannote's segmentation model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.audio.samples import Samples, cut, level_db, to_count, to_ms
from rig.results.span import Span
from rig.system import hub
from rig.system.memo import remembered
from rig.system.onnx import onnx_session

REPO = "onnx-community/pyannote-segmentation-3.0"
# It was trained on windows of this length. Each moment is judged in two of them.
WINDOW_MS = 10_000
# Its classes are nobody, each of three voices alone, and each pair of them.
_PAIRS = slice(4, 7)
# One voice alone seldom reaches this chance, and a second one that is 6 dB softer nearly always.
OVERLAP_ABOVE, FOUND_WITHIN_DB = 0.15, 6.0


def fetch_segmentation() -> Path:
    return hub.fetch(REPO, "onnx/model.onnx")


def masked_in(mix: Samples, caller: Sequence[Span], agent: Sequence[Span]) -> list[Span]:
    """Where the agent may have spoken under the caller. Without the model, that is anywhere."""
    try:
        overlaps = _overlaps(mix)
    except hub.UnavailableError:
        return list(caller)
    agent_db = np.median([level_db(cut(mix, one.start_ms, one.end_ms)) for one in agent] or -np.inf)
    too_loud = [
        one
        for one in caller
        if level_db(cut(mix, one.start_ms, one.end_ms)) > agent_db + FOUND_WITHIN_DB
    ]
    return [*overlaps, *too_loud]


@remembered
def _overlaps(mix: Samples) -> list[Span]:
    size, spans = to_count(WINDOW_MS), list[Span]()
    for start in range(0, max(1, len(mix) - size // 2), size // 2):
        window = mix[start : start + size]
        samples = np.pad(window, (0, size - len(window)))
        ((logs,),) = _model().run(None, {"input_values": samples[None, None]})
        is_overlap = np.exp(logs[:, _PAIRS]).sum(axis=1) > OVERLAP_ABOVE
        edges = np.flatnonzero(np.diff(is_overlap, prepend=False, append=False))
        edges_ms = (to_ms(start) + edges * WINDOW_MS / len(logs)).tolist()
        spans += map(Span, edges_ms[::2], edges_ms[1::2])
    return spans


@cache
def _model() -> Any:
    return onnx_session(fetch_segmentation())
