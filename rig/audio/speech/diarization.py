"""Two voices in one channel: who speaks when, and where both do at once.

pyannote's model follows them closely within ten seconds, but names them anew in each window. Their
pitch and timbre are far rougher, but hold for the whole call, and so say which is which.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

from rig.audio.samples import Samples, during, level_db, to_count, to_ms
from rig.audio.speech.edges import find_speech
from rig.audio.speech.speakers import Stretch, split_by_traits
from rig.audio.speech.vad import runs
from rig.results import Span
from rig.system.memo import remembered
from rig.system.models import hub
from rig.system.models.hub import UnavailableError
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
# What a stretch counts for whose traits are in doubt.
DOUBTFUL_WEIGHT = 0.3
# A stretch is surely one voice's if that has this much more of the chance than the other.
SURE_LEAD = 0.5
# The model's borders waver by a few frames.
SHORTEST_FRAMES = 10
# A voice with less of the speech than this is a slip of the model's.
LEAST_SHARE = 0.05


def fetch_segmentation() -> Path:
    return hub.fetch(REPO, "onnx/model.onnx")


def masked_in(mix: Samples, caller: Sequence[Span], agent: Sequence[Span]) -> list[Span]:
    """Where the agent may have spoken under the caller. Without the model, that is anywhere."""
    try:
        overlaps = _overlaps(mix)
    except hub.UnavailableError:
        return list(caller)
    agent_db = np.median([level_db(during(mix, span)) for span in agent] or -np.inf)
    too_loud = [span for span in caller if level_db(during(mix, span)) > agent_db + FOUND_WITHIN_DB]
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


def split_by_voice(mix: Samples) -> list[Stretch]:
    """Its speech, parted where the speaker changes. Where both speak it is the newcomer's."""
    rough = split_by_traits(mix)
    try:
        chances = _chances(mix, rough)
    except UnavailableError:
        return rough
    if chances.sum(axis=0).min() < LEAST_SHARE * chances.sum():
        return rough  # The model takes the two for one.
    is_second = chances[:, 1] > chances[:, 0]
    for first, stop in runs(chances.min(axis=1) > 0.5, SHORTEST_FRAMES):
        is_second[first:stop] = is_second[max(0, first - SHORTEST_FRAMES) : first + 1].mean() < 0.5
    stretches, are_apart = list[Stretch](), any(stretch.is_sure for stretch in rough)
    for span in find_speech(mix):
        first, stop = int(span.start_ms / FRAME_MS), int(span.end_ms / FRAME_MS) + 1
        changes = np.flatnonzero(np.diff(is_second[first:stop])) + first + 1
        inner = [at for at in changes.tolist() if min(at - first, stop - at) > SHORTEST_FRAMES]
        for start, end in pairwise([first, *inner, stop]):
            side = bool(is_second[start:end].mean() > 0.5)
            lead = np.diff(chances[start:end].mean(axis=0))[0] * (1 if side else -1)
            edges_ms = max(span.start_ms, start * FRAME_MS), min(span.end_ms, end * FRAME_MS)
            stretches.append(Stretch(*edges_ms, not side, are_apart and bool(lead > SURE_LEAD)))
    opens = bool(stretches) and stretches[0].is_first_voice
    return [replace(own, is_first_voice=own.is_first_voice == opens) for own in stretches]


def _chances(mix: Samples, rough: Sequence[Stretch]) -> Samples:
    """By frame, that each of the two voices speaks."""
    count = int((to_ms(len(mix)) + 20_000) / FRAME_MS)
    by_traits, sums, weights = np.zeros(count), np.zeros((count, 2)), np.full(count, 1e-6)
    for stretch in rough:
        weight = (1 if stretch.is_first_voice else -1) * (1 if stretch.is_sure else DOUBTFUL_WEIGHT)
        by_traits[int(stretch.start_ms / FRAME_MS) : int(stretch.end_ms / FRAME_MS)] = weight
    for first, voices in voices_in(mix):
        own = slice(first, first + len(voices))
        so_far = by_traits[own] + (sums[own, 0] - sums[own, 1]) / weights[own]
        window = np.hanning(len(voices)) + 0.1
        for voice, sign in enumerate(_signs(voices, so_far)):
            sums[own, int(sign < 0)] += voices[:, voice] * window
        weights[own] += window
    return np.asarray(sums / weights[:, None], np.float32)


def _signs(voices: Samples, so_far: Samples) -> tuple[int, ...]:
    """For each of a window's voices, 1 if it is the first of the call, and else -1."""
    leanings = so_far @ np.clip(2 * voices - voices.sum(axis=1, keepdims=True), 0, 1)
    _, lesser, main = np.argsort(sizes := voices.sum(axis=0))

    def merit(signs: tuple[int, ...]) -> float:
        """The model's word that they are two counts for more than their traits."""
        return float(np.dot(signs, leanings) + 3 * sizes[lesser] * (signs[lesser] != signs[main]))

    return max(product((1, -1), repeat=3), key=merit)
