"""Who speaks when in one channel, and where two voices do at once, by pyannote's model."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.audio.samples import Samples, cut, level_db, to_count, to_ms
from rig.audio.speech.vad import runs
from rig.results import Span
from rig.system.memo import remembered
from rig.system.models import hub
from rig.system.models.runtimes import onnx_session

REPO = "onnx-community/pyannote-segmentation-3.0"
# It was trained on windows of this length. Each moment is judged in two of them.
WINDOW_MS = 10_000
# Its classes are nobody, each of three voices alone, and each pair of them.
_PAIRS = slice(4, 7)
_VOICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
FRAME_MS = to_ms(270)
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
    agent_db = np.median(
        [level_db(cut(mix, span.start_ms, span.end_ms)) for span in agent] or -np.inf
    )
    too_loud = [
        span
        for span in caller
        if level_db(cut(mix, span.start_ms, span.end_ms)) > agent_db + FOUND_WITHIN_DB
    ]
    return [*overlaps, *too_loud]


def voices_in(mix: Samples) -> Iterator[tuple[int, Samples]]:
    """For each window, its first frame and the chances of three voices, which are its own."""
    return ((first, chances @ _VOICES) for first, chances in _windows(mix))


@remembered
def _overlaps(mix: Samples) -> list[Span]:
    return [
        Span((first + start) * FRAME_MS, (first + stop) * FRAME_MS)
        for first, chances in _windows(mix)
        for start, stop in runs(chances[:, _PAIRS].sum(axis=1) > OVERLAP_ABOVE)
    ]


def _windows(mix: Samples) -> Iterator[tuple[int, Samples]]:
    size, step = to_count(WINDOW_MS), to_count(FRAME_MS) * round(WINDOW_MS / 2 / FRAME_MS)
    for start in range(0, max(1, len(mix) - step), step):
        window = mix[start : start + size]
        samples = np.pad(window, (0, size - len(window)))
        ((logs,),) = _model().run(None, {"input_values": samples[None, None]})
        yield round(to_ms(start) / FRAME_MS) + 1, np.exp(logs)  # A frame looks 30 ms ahead.


@cache
def _model() -> Any:
    return onnx_session(fetch_segmentation())
