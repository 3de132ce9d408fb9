"""Dropouts: holes that a dry buffer leaves in speech, told apart from hard consonants.

The closure of a "t" or a "k" is a short silence too, and some voices cut into it as sharply as
any fault does. But a closure parts two sounds, a vowel and a burst, and a dropout splits one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.defects.flaws import HOP_MS, levels_db, voice_db
from rig.audio.samples import RATE_HZ, Samples, cut, during, level_db, to_count
from rig.audio.speech.vad import runs
from rig.results import Span, span_over

SHORTEST_MS, LONGEST_MS = 8, 200
# Against the speech's own level: what counts as silence, and what as voice.
HOLE_DB, VOICE_DB = -25.0, -18.0
# A hole lies at least this far under the sound on both its sides.
DEPTH_DB = 15.0
# The log-odds that a hole is a dropout, by logistic regression on the measures of `_odds`. Fitted
# on holes cut into neural, human and eSpeak voices, and on those voices' own closures.
WEIGHTS, OFFSET = (0.132, 0.212, -0.062, 0.159, 4.827, -4.534, -1.869), 4.414
# From these odds a hole counts by itself. Those of a reply are beyond doubt from this sum.
LIKELY, SURE_IN_ALL = 1.0, 10.0
# Next to no sentence starts at once with the sound on which the last one ended.
ODDS_OF_A_GAP = -0.5
# Fewer than this go unnoticed, and are as likely closures.
FEWEST, FEWEST_A_SECOND = 3, 0.6
# Holes that keep a beat this exactly are a machine's, even at these poor odds. That holds only
# for those of about a packet's length: a repeated word has its closures on a beat too.
BEAT_WITHIN_MS, ODDS_ON_A_BEAT = 4, -1.0
PACKET_FROM_MS, PACKET_TO_MS = 14, 32
# Some beats fall where nothing is said.
MOST_BEATS_APART = 4

_SIDE_MS, _PERIOD_MS = 16, 8
_BANDS_HZ = (100, 400, 800, 1300, 2000, 2800, 3800)


@dataclass(frozen=True)
class Hole(Span):
    odds: float
    """The logarithm of the odds that it is a dropout, and no closure."""


@dataclass(frozen=True)
class Dropouts:
    holes: Sequence[Hole]
    are_sure: bool


def holes(samples: Samples, speech: Sequence[Span]) -> Iterator[Hole]:
    """Each short silence with voice on both sides. Most of them are closures."""
    own_db = voice_db(samples, speech)
    for span in _silences(samples, span_over(speech), own_db):
        is_short = SHORTEST_MS <= span.length_ms <= LONGEST_MS
        if is_short and (hole := _as_hole(samples, span, own_db)):
            yield hole


def splits_a_sound(samples: Samples, gap: Span, own_db: float) -> bool:
    """Whether a silence of any length is cut into the middle of one sound."""
    around = gap.widened(_SIDE_MS)
    silences = _silences(samples, around, own_db) or [Span(around.start_ms, around.start_ms)]
    hole = _as_hole(samples, max(silences, key=lambda span: round(span.length_ms)), own_db)
    return hole is not None and hole.odds > ODDS_OF_A_GAP


def _silences(samples: Samples, span: Span, own_db: float) -> list[Span]:
    found = runs(levels_db(during(samples, span)) < own_db + HOLE_DB)
    return [Span(first * HOP_MS, stop * HOP_MS).shifted(span.start_ms) for first, stop in found]


def dropouts(found: Sequence[Hole], speech_ms: float) -> Dropouts | None:
    """Those of the holes that are dropouts, if there are enough to make this speech choppy."""
    fewest = max(FEWEST, FEWEST_A_SECOND * speech_ms / 1000)
    likely = [hole for hole in found if hole.odds > LIKELY]
    if len(likely) >= fewest and sum(hole.odds for hole in likely) > SURE_IN_ALL:
        return Dropouts(likely, are_sure=True)
    beating = max(_beats(found), key=len, default=[])
    if len(beating) >= fewest:
        is_plain = fmean(hole.odds for hole in beating) > LIKELY
        return Dropouts(beating, are_sure=len(beating) > FEWEST or is_plain)
    return Dropouts(likely, are_sure=False) if len(likely) >= fewest else None


def _as_hole(samples: Samples, span: Span, own_db: float) -> Hole | None:
    reach_ms = _SIDE_MS + _PERIOD_MS
    before = cut(samples, span.start_ms - reach_ms, span.start_ms)[::-1]
    after = cut(samples, span.end_ms, span.end_ms + reach_ms)
    if min(len(before), len(after)) < to_count(reach_ms) - 1:
        return None
    side_db = min(level_db(cut(side, 0, _SIDE_MS)) for side in (before, after))
    inside_db = level_db(during(samples, span.widened(-HOP_MS)))
    if side_db < own_db + VOICE_DB or side_db - inside_db < DEPTH_DB:
        return None
    return Hole(span.start_ms, span.end_ms, _odds(before, after, own_db))


def _beats(found: Sequence[Hole]) -> Iterator[list[Hole]]:
    """Each series of short holes of one length that lie a whole number of beats apart."""
    short = [hole for hole in found if PACKET_FROM_MS <= hole.length_ms <= PACKET_TO_MS]
    for at, first in enumerate(short):
        twins = [h for h in short[at:] if abs(h.length_ms - first.length_ms) <= BEAT_WITHIN_MS]
        for second in twins[1:MOST_BEATS_APART]:
            gap_ms = second.start_ms - first.start_ms
            for beat_ms in (gap_ms, gap_ms / 2):
                series = _on_the_beat(twins, beat_ms)
                if fmean(hole.odds for hole in series) > ODDS_ON_A_BEAT:
                    yield series


def _on_the_beat(twins: Sequence[Hole], beat_ms: float) -> list[Hole]:
    series = [twins[0]]
    for hole in twins[1:]:
        gap_ms = hole.start_ms - series[-1].start_ms
        beats = round(gap_ms / beat_ms)
        if beats > MOST_BEATS_APART:
            break
        if beats and abs(gap_ms - beats * beat_ms) <= BEAT_WITHIN_MS:
            series.append(hole)
    return series


def _odds(before: Samples, after: Samples, own_db: float) -> float:
    """Both sides run away from the hole, so `before` is reversed."""
    near_before, near_after = cut(before, 0, _SIDE_MS), cut(after, 0, _SIDE_MS)
    last_before, first_after = cut(before, 0, _PERIOD_MS), cut(after, 0, _PERIOD_MS)
    shortest_period = to_count(2.5)
    measures = (
        level_db(near_before) - own_db,
        level_db(near_after) - own_db,
        np.sqrt(np.mean((_bands_db(near_before) - _bands_db(near_after)) ** 2)),
        level_db(cut(before, 0, 4)) - level_db(near_before),  # A closure is faded into.
        _likeness(first_after, before[::-1]),
        # How well each side repeats itself, against which that likeness is to be read.
        _likeness(last_before, before[shortest_period:]),
        _likeness(first_after, after[shortest_period:]),
    )
    return float(np.dot(WEIGHTS, measures)) + OFFSET


def _likeness(wave: Samples, within: Samples) -> float:
    """The wave's best correlation with any part of the other."""
    parts = sliding_window_view(within, len(wave))
    norms = np.linalg.norm(parts, axis=1) * np.linalg.norm(wave)
    return float((parts @ wave / (norms + 1e-9)).max())


def _bands_db(samples: Samples) -> Samples:
    size = 2 * len(samples)
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), size)) ** 2
    starts = np.searchsorted(np.fft.rfftfreq(size, 1 / RATE_HZ), _BANDS_HZ)
    bands = np.add.reduceat(power, starts)[:-1]
    return np.asarray(10 * np.log10(bands + 1e-4 * bands.max() + 1e-12))
