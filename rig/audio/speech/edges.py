"""Where speech starts and ends, to about a millisecond.

Silero says roughly where speech is. From a part that is plainly speech, each edge is then
followed outwards, band by band, until the sound sinks into the background.
"""

from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rig.audio.samples import RATE_HZ, SILENCE_DB, Samples, cut, power_of, to_count, to_ms
from rig.audio.speech import vad
from rig.audio.speech.onsets import AFTER_MS, HOP, onset_near
from rig.audio.speech.vad import Flags, runs
from rig.audio.tape import blocks, padded, taped
from rig.results import Span
from rig.system.memo import remembered

Power = NDArray[np.float64]

# Sound this far under the loudest part is hiss or reverberation, and no longer speech.
# The softest "f" of Piper's voices lies at about -40 dB.
FAINTEST_DB = -45.0
# Sound this close to the loudest part is plainly speech.
PLAIN_DB = -20.0
# What is surely speech counts from here, even if hold music beside it is as loud.
SURE_DB = -6.0
# Shorter silences are closures within a word.
SHORTEST_PAUSE_MS = 150
# A click is shorter than this, and the shortest word is longer.
SHORTEST_SPEECH_MS = 40
# No soft sound leads into a word, or out of one, for longer than this.
REACH_MS = 300
# Silero can overlook a first syllable, so loud sound this near to what it marked counts too.
OVERLOOKED_MS = 320
# How much audio beside an edge describes the background there.
BACKGROUND_MS = 3500
# The further a sound lies from plain speech, the likelier that it is the background's.
DOUBT_DB_PER_MS = 0.04
# Speech takes time to rise out of noise, so in noise its edge lies a little beyond where it
# shows. These were fitted on speech in street, cafe, train, rain and wind noise.
MASKS_ABOVE_DB = -40.0
HIDDEN_MS_PER_DB = 1.5
MOST_HIDDEN_MS = 20.0
# Other sound as near to a start as the first, and as loud as the second, can mislead the above.
NOISY_WITHIN_MS, NOISY_DB = 1500, -35.0
# Doubtful speech is a stranger's if it is so much fainter than the speaker's, and this little over
# the background.
FAR_OFF_DB, CROWDED_DB = 7.0, 26.0
# Silero marks a whole crowd, so a soft syllable is the speaker's only this near to a loud one.
SAME_BREATH_MS = 250
FADE_DB = 8.0

_WINDOW, _HOP = 128, 32
_HOP_MS = to_ms(_HOP)
_BANDS_HZ = (100, 400, 900, 1600, 2600, 3800, 5500)
_CHUNK_FRAMES = vad.CHUNK // _HOP


@dataclass(frozen=True)
class Speech(Span):
    clearance_db: float
    """How far its loudest part stands over the background. Noise can hide a soft edge."""
    start_error_ms: float | None = None
    """How far off its start may be, where more is known of that than its clearance tells."""
    sure_from_ms: float | None = 0
    """From where Silero was sure of it, if it ever was."""
    smear_ms: float = 0
    """How much of its start may be a codec's pre-echo."""
    fade_ms: float = 0
    """How long it takes over its last `FADE_DB`. A room draws that out, and hides its true end."""


@remembered
def find_speech(samples: Samples) -> list[Speech]:
    """Every stretch of speech, in order. Clicks, tones and background noise are left out."""
    samples = padded(samples, 0, vad.CHUNK - len(samples) % vad.CHUNK)
    pieces = range(0, len(samples), 1000 * vad.CHUNK)
    silero = vad.Silero()
    opinions = [silero.feed(samples[at : at + pieces.step]) for at in pieces]
    marked, chances, levels_db = (np.concatenate(column) for column in zip(*opinions, strict=True))
    marked = vad.with_lone_words(marked, chances, levels_db)
    centred = padded(samples, _WINDOW // 2, _WINDOW // 2 - 1)
    power = taped(_band_power(centred[at : at + pieces.step + _WINDOW - 1]) for at in pieces)
    total = taped(block.sum(axis=1) for block in blocks(power))

    plain = _plain_frames(total, marked, chances, levels_db)
    cores = [
        (first, stop)
        for first, stop in runs(plain, _frames(SHORTEST_PAUSE_MS))
        if plain[first:stop].sum() >= _frames(SHORTEST_SPEECH_MS)
    ]
    apart = np.ones(len(power), bool)
    for first, stop in cores:
        apart[max(0, first - _frames(REACH_MS) // 2) : stop + _frames(REACH_MS)] = False

    found: list[Speech] = []
    for first, stop in cores:
        loudest = float(_smoothed(power[first:stop].sum(axis=1), _frames(20)).max())
        start_ms, clearance_db = _edge(samples, power, apart, first, -1, loudest)
        end_ms, _ = _edge(samples, power, apart, stop - 1, 1, loudest)
        if found and start_ms - found[-1].end_ms < SHORTEST_PAUSE_MS:
            last = found.pop()
            start_ms, clearance_db = last.start_ms, last.clearance_db
        own = chances[_chunks(start_ms, end_ms)]
        sure_ms = start_ms + np.flatnonzero(own > vad.SURELY_SPEECH) * vad.CHUNK_MS
        sure_from_ms = min(sure_ms.tolist(), default=None)
        fade_ms = _fade_ms(total, end_ms, loudest)
        found.append(Speech(start_ms, end_ms, clearance_db, None, sure_from_ms, fade_ms=fade_ms))
    return _with_true_starts(_unless_far_off(found, levels_db), samples, total)


def sounding(samples: Samples, faintest_db: float = FAINTEST_DB) -> Flags:
    """For each sample of a clip with no background, whether there is sound around it."""
    power = np.square(samples, dtype=np.float64)
    loudest = _smoothed(power, to_count(20)).max()
    return _smoothed(power, to_count(4)) > max(loudest * _ratio(faintest_db), 1e-10)


def _unless_far_off(found: list[Speech], levels_db: Samples) -> list[Speech]:
    """Less the strangers in a crowd, whom the speaker's own voice shows up."""

    def peak_db(span: Span) -> float:
        return float(levels_db[_chunks(span.start_ms, span.end_ms)].max(initial=SILENCE_DB))

    own_db = [peak_db(span) for span in found if span.sure_from_ms is not None]
    least_db = np.median(own_db) - FAR_OFF_DB if own_db else SILENCE_DB
    doubtful = [own for own in found if own.sure_from_ms is None and own.clearance_db < CROWDED_DB]
    far_off = {span for span in doubtful if peak_db(span) < least_db}
    return [span for span in found if span not in far_off]


def _with_true_starts(found: list[Speech], samples: Samples, total: Power) -> list[Speech]:
    """A start with other sound before it is looked at again."""
    kept: list[Speech] = []
    for span, following in zip_longest(found, found[1:]):
        free_ms = kept[-1].end_ms + REACH_MS if kept else 0
        first = _frames(span.start_ms)
        from_ms = max(free_ms, span.start_ms - NOISY_WITHIN_MS)
        before = total[_frames(from_ms) : max(0, first - _frames(30))]
        loudest = _smoothed(total[first : first + _frames(AFTER_MS)], _frames(20)).max()
        noisy = loudest * _ratio(NOISY_DB)
        if len(before) < _frames(REACH_MS) or np.percentile(before, 97) < noisy:
            kept.append(span)
            continue
        at_ms, error_ms = onset_near(samples, span.start_ms)
        if at_ms < span.end_ms - SHORTEST_SPEECH_MS:
            is_same = abs(at_ms - span.start_ms) < to_ms(HOP)  # The first look is the sharper.
            start_ms = span.start_ms if is_same else at_ms
            kept.append(replace(span, start_ms=start_ms, start_error_ms=error_ms))
        elif not following or following.start_ms > span.start_ms + AFTER_MS:
            kept.append(span)  # Else it was the background's, and the next is the true start.
    return kept


def _band_power(samples: Samples) -> Power:
    """Mean square in each band, a frame every `_HOP` samples."""
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    spectrum = power_of(frames - frames.mean(axis=1, keepdims=True))
    starts = np.searchsorted(np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ), _BANDS_HZ)
    bands: Power = np.add.reduceat(spectrum, starts, axis=1)
    return bands * 2 / (_WINDOW * float(np.sum(np.hanning(_WINDOW) ** 2)))


def _plain_frames(total: Power, marked: Flags, chances: Samples, levels_db: Samples) -> Flags:
    plain = np.zeros(len(total), bool)
    is_sure = np.repeat(chances > vad.SURELY_SPEECH, _CHUNK_FRAMES)[: len(total)]
    half, breath = vad.BACKGROUND_CHUNKS // 2, _frames(SAME_BREATH_MS)
    for first, stop in runs(marked):
        around = slice(max(0, first - half), stop + half)
        gates_db = vad.gates_db(marked[around], chances[around], levels_db[around])
        gate, soft_gate = map(_ratio, gates_db)
        plainly = _ratio(levels_db[max(0, first - 2) : stop].max() + PLAIN_DB)
        overlooked = _frames(OVERLOOKED_MS)
        near = slice(max(0, first - vad.NEAR_CHUNKS), stop + vad.NEAR_CHUNKS)
        sure_db = levels_db[near][chances[near] > vad.SURELY_SPEECH]
        is_likely = len(sure_db) and chances[first:stop].max() > vad.MOSTLY_SPEECH
        if is_likely and gate > _ratio(sure_db.max() + SURE_DB):
            gate, overlooked = _ratio(sure_db.max() + SURE_DB), 2 * _CHUNK_FRAMES
            soft_gate = min(soft_gate, gate)
        frames = slice(max(0, first * _CHUNK_FRAMES - overlooked), stop * _CHUNK_FRAMES)
        # A running median, so that a click counts for nothing however loud it is.
        steady = np.median(sliding_window_view(np.pad(total[frames], 10), 21), axis=1)
        if steady[(first - 1) * _CHUNK_FRAMES - frames.start if first else 0 :].max() <= gate:
            continue
        # Where Silero is sure, a word counts however loud the background is.
        least = np.where(is_sure[frames], plainly, max(soft_gate, plainly))
        for start, end in runs(steady > least):
            own = slice(frames.start + start, frames.start + end)
            beside = steady[max(0, start - breath) : end + breath]
            is_borne_out = is_sure[own].any() or beside.max() > gate
            is_marked = own.stop > (first - 1) * _CHUNK_FRAMES and is_borne_out
            is_loud = steady[start:end].max() > gate
            is_syllable = end - start >= _frames(SHORTEST_SPEECH_MS)
            # Any two of the three will do.
            if sum((is_marked, is_loud, is_syllable)) >= 2:
                plain[own] = True
    return plain


def _edge(
    samples: Samples, power: Power, apart: Flags, frame: int, outwards: int, loudest: float
) -> tuple[float, float]:
    """The time of the edge beyond a frame of plain speech, and the speech's clearance there."""
    reach = _frames(REACH_MS)
    beyond = power[frame::outwards][: reach + _frames(BACKGROUND_MS)]
    background = beyond[apart[frame::outwards][: len(beyond)]]
    if len(background) < _frames(100):
        background = beyond[np.argsort(beyond.sum(axis=1))[: _frames(50)]]
    median_db, high_db = np.percentile(_db(_smoothed(background, 3)), [50, 90], axis=0)
    # Some replies bring their own room tone, which the line before them lacks.
    room_db = _db(np.percentile(background[: _frames(200)], 25, axis=0)) + 5
    ceiling_db = np.maximum(median_db + 1.6 * (high_db - median_db) + 1, room_db)

    near = beyond[: reach + 1]
    faintest = loudest * _ratio(FAINTEST_DB)
    # Each frame is averaged with the two beyond it, so a loud one never leaks outwards.
    excess_db = (_db(_smoothed(np.pad(near, ((0, 1), (0, 0))), 3)[1:]) - ceiling_db).max(axis=1)
    excess_db -= np.arange(len(near)) * _HOP_MS * DOUBT_DB_PER_MS
    # Each frame votes up to 1 that it is sound, and down to -0.5 that it is background,
    # so the edge crosses a gap only to a sound at least half as long as the gap.
    votes = np.clip(np.minimum(excess_db, _db(near.sum(axis=1) / faintest)) / 4, -0.5, 1)
    edge_ms = (frame + outwards * int(np.argmax(np.cumsum(votes)))) * _HOP_MS

    floor = float(np.median(background.sum(axis=1))) + 1e-12
    edge_ms = _sharpen(samples, edge_ms, max(2 * faintest, 12 * floor), outwards)
    masked_db = float(np.mean(high_db) - _db(loudest)) - MASKS_ABOVE_DB
    hidden_ms = min(max(0.0, masked_db) * HIDDEN_MS_PER_DB, MOST_HIDDEN_MS)
    return max(0.0, edge_ms + outwards * hidden_ms), float(_db(loudest / floor))


def _fade_ms(total: Power, end_ms: float, loudest: float) -> float:
    end = min(_frames(end_ms), len(total) - 1)
    least = max(float(np.median(total[end : end + _frames(100)])), loudest * _ratio(FAINTEST_DB))
    is_over = total[end::-1][: _frames(REACH_MS)] > least * _ratio(FADE_DB)
    return float(np.argmax(np.append(is_over, True)) * _HOP_MS)


def _sharpen(samples: Samples, edge_ms: float, power: float, outwards: int) -> float:
    """The outermost sample near an edge that is louder than `power`: frames smear an edge."""
    from_ms = max(0.0, edge_ms - (6 if outwards > 0 else 2))
    loud = np.flatnonzero(np.square(cut(samples, from_ms, from_ms + 8)) > power)
    if not len(loud):
        return edge_ms
    return from_ms + to_ms(int(loud[-1] + 1 if outwards > 0 else loud[0]))


def _smoothed(values: Power, width: int) -> Power:
    """A centred running mean down the first axis."""
    padding = [(width // 2 + 1, (width - 1) // 2)] + [(0, 0)] * (values.ndim - 1)
    sums = np.cumsum(np.pad(values, padding, mode="edge"), axis=0)
    return np.maximum(sums[width:] - sums[:-width], 0) / width


def _frames(ms: float) -> int:
    return round(ms / _HOP_MS)


def _chunks(start_ms: float, end_ms: float) -> slice:
    return slice(int(start_ms / vad.CHUNK_MS), int(end_ms / vad.CHUNK_MS) + 1)


def _ratio(db: float) -> float:
    return float(10 ** (db / 10))


def _db(power: Power | float) -> Power:
    return np.asarray(10 * np.log10(power + 1e-14))
