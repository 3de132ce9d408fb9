"""Two voices in one channel, told apart.

pyannote's model follows them closely within ten seconds, but names them anew in each window. Their
pitch and timbre are far rougher, but hold for the whole call, and so say which is which.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from rig.audio.samples import Samples, to_ms
from rig.audio.speech.crosstalk import FRAME_MS, voices_in
from rig.audio.speech.edges import find_speech
from rig.audio.speech.speakers import Stretch, split_by_traits
from rig.audio.speech.vad import runs
from rig.system.models.hub import UnavailableError

# What a stretch counts for whose traits are in doubt.
DOUBTFUL_WEIGHT = 0.3
# A stretch is surely one voice's if that has this much more of the chance than the other.
SURE_LEAD = 0.5
# The model's borders waver by a few frames.
SHORTEST_FRAMES = 10
# A voice with less of the speech than this is a slip of the model's.
LEAST_SHARE = 0.05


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
        inner = [
            at for at in changes.tolist() if first + SHORTEST_FRAMES < at < stop - SHORTEST_FRAMES
        ]
        for start, end in pairwise([first, *inner, stop]):
            side = bool(is_second[start:end].mean() > 0.5)
            lead = np.diff(chances[start:end].mean(axis=0))[0] * (1 if side else -1)
            edges_ms = max(span.start_ms, start * FRAME_MS), min(span.end_ms, end * FRAME_MS)
            stretches.append(Stretch(*edges_ms, not side, are_apart and bool(lead > SURE_LEAD)))
    return [
        Stretch(
            stretch.start_ms,
            stretch.end_ms,
            stretch.is_first_voice == stretches[0].is_first_voice,
            stretch.is_sure,
        )
        for stretch in stretches
    ]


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
