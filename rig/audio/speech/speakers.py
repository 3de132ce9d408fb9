"""Two voices in one channel, told apart by their pitch, their timbre and their level."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.samples import RATE_HZ, Samples, during, mel_filters
from rig.audio.speech.edges import find_speech
from rig.results import Span, gaps_in
from rig.system.memo import remembered

# Speech is described in pieces of about this length.
PIECE_MS = 700
# One voice varies by about this from piece to piece: in octaves, in dB, and in each cepstral term.
PITCH_STEP, LEVEL_STEP_DB, TIMBRE_STEP = 0.2, 5.0, 1.0
# The call itself shows how a voice varies. The above weigh as much as this many of its own pairs.
TOUCH_MS, ASSUMED_PAIRS = 250, 3
# What a change of speaker costs, in unbroken speech and after a pause of the third.
CHANGE_COST, CHANGE_COST_IN_PAUSE, FULL_PAUSE_MS = 3.0, 0.5, 600
# Two voices lie at least this many steps apart. One that is split in two does not.
APART_STEPS, CHANCE = 3.0, 0.5
# A stretch is surely one voice's if it would cost this much more to give it to the other.
SURE_COST = 3.0

_WINDOW, _HOP, _BANDS, _TERMS = 640, 160, 32, 20
_LAGS = slice(RATE_HZ // 400, RATE_HZ // 65)
_FILTERS = mel_filters(2 * _WINDOW, _BANDS, 100, 7000)
_COSINES = np.cos(np.pi * np.outer(np.arange(_BANDS) + 0.5, np.arange(1, _TERMS + 1)) / _BANDS)


@dataclass(frozen=True)
class Stretch(Span):
    is_first_voice: bool
    is_sure: bool


def split_by_traits(mix: Samples) -> list[Stretch]:
    """Its speech, parted where the speaker changes. Nothing is sure if the voices are too alike."""
    pieces = [piece for span in find_speech(mix) for piece in _pieces(span)]
    if len(pieces) < 2:
        return [Stretch(piece.start_ms, piece.end_ms, True, False) for piece in pieces]
    traits = _traits(mix, pieces)
    weights = np.array([min(1, piece.length_ms / PIECE_MS) for piece in pieces])
    pauses = np.array([gap.length_ms for gap in gaps_in(pieces)])
    changes = np.interp(pauses, [0, FULL_PAUSE_MS], [CHANGE_COST, CHANGE_COST_IN_PAUSE])
    centred = traits - traits.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:3]
    tried = [_clustered(traits, weights, changes, centred @ axis > 0) for axis in axes]
    _, sides, leanings, apart = min(tried, key=lambda clusters: clusters[0])
    starts = [0, *(np.flatnonzero(np.diff(sides) | (pauses > FULL_PAUSE_MS)) + 1), len(pieces)]
    return [
        Stretch(
            pieces[first].start_ms,
            pieces[stop - 1].end_ms,
            is_first_voice=bool(sides[first] == sides[0]),
            is_sure=bool(apart > APART_STEPS and leanings[first:stop].sum() > SURE_COST),
        )
        for first, stop in pairwise(starts)
    ]


@remembered
def steps_between(samples: Samples, replies: Sequence[Sequence[Span]]) -> list[float]:
    """For each reply but the first: how far the voice from there on lies from that before."""
    parted = [[piece for span in reply for piece in _pieces(span)] for reply in replies]
    pieces = [piece for own in parted for piece in own]
    traits = _traits(samples, pieces)
    weights = np.array([min(1, piece.length_ms / PIECE_MS) for piece in pieces])
    found = []
    for count in accumulate(map(len, parted[:-1])):
        sides = np.arange(len(pieces)) >= count
        centres = [np.average(traits[own], axis=0, weights=weights[own]) for own in (~sides, sides)]
        found.append(_apart(centres[0] - centres[1], weights, sides))
    return found


def _clustered(
    traits: Samples, weights: Samples, changes: Samples, sides: np.ndarray
) -> tuple[float, np.ndarray, Samples, float]:
    """The cost, each piece's side, how it leans to that side, and how far apart the two lie."""
    total, leanings, apart = np.inf, np.zeros(len(sides), np.float32), 0.0
    for _ in range(8):
        if sides.all() or not sides.any():
            return np.inf, sides, leanings, 0.0
        centres = [np.average(traits[own], axis=0, weights=weights[own]) for own in (~sides, sides)]
        distances = [((traits - centre) ** 2).sum(axis=1) for centre in centres]
        costs = np.stack([distance * weights / 2 for distance in distances], axis=1)
        total, sides = _cheapest_path(costs, changes)
        leanings = np.where(sides, 1, -1) * (costs[:, 0] - costs[:, 1])
        apart = _apart(centres[0] - centres[1], weights, sides)
    return total, sides, leanings, apart


def _apart(difference: Samples, weights: Samples, sides: np.ndarray) -> float:
    """In steps. Among few pieces, chance alone parts any two groups."""
    counts = (max(1, weights[own].sum()) for own in (~sides, sides))
    by_chance = CHANCE * len(difference) * sum(1 / count for count in counts)
    return math.sqrt(max(0.0, (difference**2).sum() - by_chance))


def _cheapest_path(costs: Samples, changes: Samples) -> tuple[float, np.ndarray]:
    totals, has_changed = costs[0], []
    for cost, change in zip(costs[1:], changes, strict=True):
        has_changed.append(totals[::-1] + change < totals)
        totals = np.minimum(totals, totals[::-1] + change) + cost
    sides = [int(totals.argmin())]
    for changed in reversed(has_changed):
        sides.append(sides[-1] ^ int(changed[sides[-1]]))
    return float(totals.min()), np.array(sides[::-1], bool)


def _pieces(span: Span) -> list[Span]:
    borders = np.linspace(span.start_ms, span.end_ms, max(1, round(span.length_ms / PIECE_MS)) + 1)
    return [Span(*pair) for pair in pairwise(borders.tolist())]


def _traits(mix: Samples, pieces: Sequence[Span]) -> Samples:
    """A row for each piece, in steps."""
    rows, spreads = zip(*(_describe(during(mix, piece)) for piece in pieces), strict=True)
    traits = np.array(rows)
    pitches = traits[:, 0]
    pitches[np.isnan(pitches)] = np.nanmean([*pitches, 7.0])
    timbre_steps = TIMBRE_STEP * np.sqrt(np.mean(spreads, axis=0) + 1e-6)
    traits /= [PITCH_STEP, LEVEL_STEP_DB, *timbre_steps]
    # Pieces that touch are nearly always one voice's, so what parts them is only what is said.
    touch = [gap.length_ms < TOUCH_MS for gap in gaps_in(pieces)]
    within = np.diff(traits, axis=0)[touch]
    scatter = within.T @ within + ASSUMED_PAIRS * np.eye(traits.shape[1])
    sizes, directions = np.linalg.eigh(scatter / (len(within) + ASSUMED_PAIRS))
    return np.asarray(traits @ directions / np.sqrt(sizes))


def _describe(samples: Samples) -> tuple[list[float], Samples]:
    """Its pitch, level and mean cepstrum, and how that varies within it."""
    padded = np.pad(samples, (0, max(0, _WINDOW - len(samples))))
    frames = sliding_window_view(padded, _WINDOW)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW), 2 * _WINDOW)) ** 2
    levels_db = 10 * np.log10(power.sum(axis=1) + 1e-12)
    power = power[levels_db > levels_db.max() - 20]
    bands = power @ _FILTERS
    cepstra = np.log(bands + 1e-6 * bands.max() + 1e-12) @ _COSINES
    likeness = np.fft.irfft(power**0.67)
    likeness = likeness[:, _LAGS] / (likeness[:, :1] + 1e-12)
    lags = likeness.argmax(axis=1)[likeness.max(axis=1) > 0.35] + _LAGS.start
    pitch = float(np.log2(RATE_HZ / np.median(lags))) if len(lags) > 2 else np.nan
    return [pitch, float(np.percentile(levels_db, 80)), *cepstra.mean(axis=0)], cepstra.var(axis=0)
