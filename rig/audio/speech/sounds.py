"""What a channel holds beside speech: tones, music, typing, other noise, and its background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rig.audio.keypad import is_key
from rig.audio.samples import RATE_HZ, Samples, cut, during, framed, level_db, to_count
from rig.audio.speech.edges import Speech, find_speech
from rig.audio.speech.onsets import onset_near
from rig.audio.speech.vad import CHUNK, CHUNK_MS, Flags, runs
from rig.audio.tape import BLOCK, blocks
from rig.results import SoundKind, Span, gaps_in, span_over
from rig.system.memo import remembered

# These tell a caller that someone is still there, so they are no silence.
HOLDING: tuple[SoundKind, ...] = ("ringing", "music", "typing")
AUDIBLE_DB = -55.0
# A sound stands this far over what the line holds while the caller speaks.
STANDS_OUT_DB = 10.0
# A room rings on after a word.
BESIDE_SPEECH_MS = 150
# Music has rests, and a typist looks up. Anything shorter than the second is only a noise.
LONGEST_REST_MS, SHORTEST_MS = 1200, 450
# A noise as long and as loud as this could be a word, or the stump of one.
WORD_MS, WORD_DB = (90, 1500), 20.0
# Such a noise is heard again, with this much silence on each side.
AFRESH_MS = 500
# A tone has this share of its power in one or two steady pitches.
PURE_SHARE, SHORTEST_TONE_MS, LOWEST_TONE_HZ = 0.9, 90, 300
# A hummed or muffled vowel can come near to that, but not to this.
SURELY_PURE_SHARE = 0.98
# The ringing and busy tones of all networks lie here. A busy tone is never longer, nor slower.
NETWORK_HZ, LONGEST_BUSY_MS, LONGEST_RING_PAUSE_MS = (375, 660), 750, 5200
# A ring is longer than a beep, and shorter than a dial tone.
RING_MS = (330, 3300)
# Notes last, so the peaks in music's spectrum are still there a moment later, unlike a noise's.
LASTING_ABOVE = 0.27
# A hum lasts too, but its level never moves by this much.
SWELLS_DB = 1.0
# After music, Silero takes up to this long to be sure of speech.
SLOW_TO_BE_SURE_MS = 400
# The strokes of keys stand this far over the sound between them.
STROKES_DB = 14.0

_WINDOW = 2 * CHUNK
_HZ = np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ)


@dataclass(frozen=True)
class Sound(Span):
    kind: SoundKind
    could_be_a_word: bool = False


def levels_db(samples: Samples, step: int = CHUNK) -> Samples:
    parts = blocks(framed(samples, step), BLOCK // step)
    variances = np.concatenate([part.var(axis=1) for part in parts])
    return np.asarray(10 * np.log10(variances + 1e-12))


def line_level_db(levels: Samples) -> float:
    """From those of chunks in which the agent only listened."""
    return float(np.percentile(levels, 80))


@remembered
def speech_and_sounds(
    samples: Samples, listening: Sequence[Span]
) -> tuple[list[Speech], list[Sound]]:
    """A channel's speech, and all else in it. The other side speaks in `listening`."""
    speech = find_speech(samples)
    levels = levels_db(samples)
    if not len(levels):
        return speech, []
    is_speech = _within(speech, len(levels), BESIDE_SPEECH_MS)
    idle = levels[_within(listening, len(levels)) & ~is_speech]
    line_db = line_level_db(idle) if len(idle) > 10 else float(np.percentile(levels, 20))
    speech = [span for span in speech if not _is_no_speech(span, samples, line_db)]
    after_ms = [-LONGEST_REST_MS, *(span.end_ms for span in speech)]
    speech = [
        _past_music(span, samples) if span.start_ms - ms > LONGEST_REST_MS else span
        for span, ms in zip(speech, after_ms, strict=False)
    ]
    found = _between(speech, samples, line_db)
    doubtful = [sound for sound in found if sound.could_be_a_word and line_db <= AUDIBLE_DB]
    again = (span for sound in doubtful for span in _alone(sound, samples))
    if words := [span for span in again if not _is_no_speech(span, samples, line_db)]:
        speech = sorted([*speech, *words], key=lambda span: span.start_ms)
        found = _between(speech, samples, line_db)
    if line_db > AUDIBLE_DB:
        found.insert(0, Sound(0, len(levels) * CHUNK_MS, "background"))
    return speech, found


def find_sounds(samples: Samples, line_db: float, from_ms: float = 0) -> list[Sound]:
    """In audio with no speech, which starts at `from_ms`."""
    levels = levels_db(samples)
    is_loud = levels > max(AUDIBLE_DB, line_db + STANDS_OUT_DB)
    tones: list[tuple[Span, tuple[float, float]]] = []
    found = []
    for first, stop in runs(is_loud, round(LONGEST_REST_MS / CHUNK_MS)):
        span, own = Span(first * CHUNK_MS, stop * CHUNK_MS), samples[first * CHUNK : stop * CHUNK]
        bursts = list(_tones(samples, is_loud, first, stop))
        if sum(burst.length_ms for burst, _ in bursts) > 0.6 * is_loud[first:stop].sum() * CHUNK_MS:
            tones += bursts
            continue
        loud_ms = (levels[first:stop] > max(AUDIBLE_DB, line_db) + WORD_DB).sum() * CHUNK_MS
        kind = _kind_of(own) if span.length_ms >= SHORTEST_MS else "noise"
        is_word = kind == "noise" and WORD_MS[0] < loud_ms and span.length_ms < WORD_MS[1]
        found.append(Sound(span.start_ms, span.end_ms, kind, bool(is_word)))
    found = sorted([*found, *_named(tones)], key=lambda sound: sound.start_ms)
    return [sound.shifted(from_ms) for sound in found]


def _between(speech: Sequence[Span], samples: Samples, line_db: float) -> list[Sound]:
    pauses = runs(~_within(speech, len(samples) // CHUNK, BESIDE_SPEECH_MS))
    return [
        sound
        for first, stop in pauses
        for sound in find_sounds(samples[first * CHUNK : stop * CHUNK], line_db, first * CHUNK_MS)
    ]


def _alone(sound: Span, samples: Samples) -> list[Speech]:
    """The speech in a sound when it is heard afresh. Silero tires of one short word, repeated."""
    from_ms = max(0, sound.start_ms - BESIDE_SPEECH_MS)
    clip = np.pad(cut(samples, from_ms, sound.end_ms + BESIDE_SPEECH_MS), to_count(AFRESH_MS))
    found = (span.shifted(from_ms - AFRESH_MS) for span in find_speech(clip))
    return [replace(span, sure_from_ms=None) for span in found]


def _is_no_speech(span: Speech, samples: Samples, line_db: float) -> bool:
    """Silero now and then takes a tone for a word, or a few notes of the music that it touches."""
    if span.sure_from_ms is not None:
        return False
    own = cut(samples, span.start_ms, max(span.end_ms, span.start_ms + 200))
    if len(own) >= 3 * CHUNK and _steady_pitches(own, SURELY_PURE_SHARE):
        return True
    before = cut(samples, span.start_ms - LONGEST_REST_MS, span.start_ms)[::-1]
    after = cut(samples, span.end_ms, span.end_ms + LONGEST_REST_MS)
    lowest_db = max(level_db(own) - 2 * STANDS_OUT_DB, line_db + STANDS_OUT_DB)
    reach_ms = 100 if span.length_ms > SHORTEST_MS else SHORTEST_MS
    touching = [side for side in (before, after) if level_db(cut(side, 20, reach_ms)) > lowest_db]
    return any(map(_is_music, touching)) or (bool(touching) and _is_music(own))


def _past_music(span: Speech, samples: Samples) -> Speech:
    """Notes that were taken for speech may have run into the true speech after them."""
    if span.sure_from_ms is None or span.sure_from_ms - span.start_ms < SLOW_TO_BE_SURE_MS:
        return span
    rough_ms = span.sure_from_ms - SLOW_TO_BE_SURE_MS / 2
    if not _is_music(cut(samples, span.start_ms - LONGEST_REST_MS, rough_ms - SLOW_TO_BE_SURE_MS)):
        return span
    at_ms, error_ms = onset_near(samples, rough_ms)
    return replace(span, start_ms=at_ms, start_error_ms=error_ms) if at_ms < span.end_ms else span


def _is_music(samples: Samples) -> bool:
    levels = levels_db(samples)
    is_unbroken = len(samples) > to_count(SHORTEST_MS) and np.percentile(levels, 25) > AUDIBLE_DB
    return bool(is_unbroken) and _kind_of(samples) == "music"


def _kind_of(samples: Samples) -> SoundKind:
    if _lasting(samples) > LASTING_ABOVE:
        return "music" if levels_db(samples, _WINDOW)[1:-1].std() > SWELLS_DB else "noise"
    fine = levels_db(samples, to_count(4))
    strokes = runs(fine > max(np.median(fine) + STROKES_DB, fine.max() - 20), 10)
    are_short = all(stop - first < 40 for first, stop in strokes)
    return "typing" if len(strokes) >= 3 and are_short else "noise"


def _lasting(samples: Samples) -> float:
    """How alike the fine ripple of the spectrum is in frames that lie side by side."""
    power = _spectra(samples)[:, (_HZ > 100) & (_HZ < 2500)]
    logs = np.log(power + 1e-4 * power.mean(axis=1, keepdims=True) + 1e-12)
    return float(ripple_likeness(logs, 2).mean())


def ripple_likeness(logs: Samples, apart: int) -> Samples:
    """For each log spectrum, how alike its fine ripple is to that of one so many frames later."""
    ripple = logs[:, 4:-4] - sliding_window_view(logs, 9, axis=1).mean(axis=2)
    ripple /= np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-9
    return np.asarray((ripple[apart:] * ripple[:-apart]).sum(axis=1))


def _tones(
    samples: Samples, is_loud: Flags, first: int, stop: int
) -> Iterator[tuple[Span, tuple[float, float]]]:
    for start, end in runs(is_loud[first:stop]):
        span = Span((first + start) * CHUNK_MS, (first + end) * CHUNK_MS)
        own = during(samples, span)
        pitches = _steady_pitches(own, PURE_SHARE) if span.length_ms > SHORTEST_TONE_MS else None
        if pitches:
            loud = np.flatnonzero(np.abs(own) > np.abs(own).max() / 2) * CHUNK_MS / CHUNK
            yield Span(span.start_ms + loud[0], span.start_ms + loud[-1]), pitches


def _steady_pitches(samples: Samples, share: float) -> tuple[float, float] | None:
    """The lower and the higher, which are the same for a single tone."""
    power = _spectra(samples).sum(axis=0)
    rest, peaks = power.copy(), list[int]()
    while len(peaks) < 2 and rest.sum() > (1 - share) * power.sum():
        peaks.append(int(rest.argmax()))
        rest[max(0, peaks[-1] - 2) : peaks[-1] + 3] = 0
    if not peaks or rest.sum() > (1 - share) * power.sum() or _HZ[min(peaks)] < LOWEST_TONE_HZ:
        return None
    return float(_HZ[min(peaks)]), float(_HZ[max(peaks)])


def _named(tones: Sequence[tuple[Span, tuple[float, float]]]) -> Iterator[Sound]:
    """Those of one pitch that follow each other are one sound, whose rhythm tells its kind."""
    groups: list[tuple[list[Span], tuple[float, float]]] = []
    for span, pitches in tones:
        is_same = groups and np.allclose(groups[-1][1], pitches, atol=50)
        if is_same and span.start_ms - groups[-1][0][-1].end_ms < LONGEST_RING_PAUSE_MS:
            groups[-1][0].append(span)
        else:
            groups.append(([span], pitches))
    for spans, (low_hz, high_hz) in groups:
        pauses_ms = [gap.length_ms for gap in gaps_in(spans)]
        longest_ms = max(span.length_ms for span in spans)
        kind: SoundKind = "keys" if is_key(low_hz, high_hz) else "beep"
        if NETWORK_HZ[0] < low_hz <= high_hz < NETWORK_HZ[1]:
            is_repeated_or_long = spans[1:] or longest_ms > LONGEST_BUSY_MS
            if len(spans) > 2 and max(longest_ms, *pauses_ms) < LONGEST_BUSY_MS:
                kind = "busy"
            elif RING_MS[0] < longest_ms < RING_MS[1] and is_repeated_or_long:
                kind = "ringing"
        parts = [span_over(spans)] if kind in ("ringing", "busy") else spans
        yield from (Sound(float(part.start_ms), float(part.end_ms), kind) for part in parts)


def _spectra(samples: Samples) -> Samples:
    """Of its first minute, which tells its kind as well as an hour would."""
    frames = sliding_window_view(samples[:BLOCK], _WINDOW)[::CHUNK]
    return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(_WINDOW).astype(np.float32))) ** 2)


def _within(spans: Sequence[Span], count: int, margin_ms: float = 0) -> Flags:
    flags = np.zeros(count, bool)
    for span in spans:
        first = max(0, int((span.start_ms - margin_ms) / CHUNK_MS))
        flags[first : max(0, int((span.end_ms + margin_ms) / CHUNK_MS) + 1)] = True
    return flags
