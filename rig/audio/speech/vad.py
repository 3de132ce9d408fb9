"""Whether someone is speaking, judged every 32 ms. Enough to steer a call, too coarse to time."""

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.audio.samples import Samples, framed, to_ms

Flags = NDArray[np.bool_]

CHUNK = 512
CHUNK_MS = to_ms(CHUNK)
_CONTEXT = 64
# Exact zeros dull Silero, so that it can miss the whole of the next word. Faint noise does not.
_DITHER = np.random.RandomState(0).normal(0, 3e-4, CHUNK + _CONTEXT).astype(np.float32)
# Silero's own advice: speech starts above the first and goes on above the second.
STARTS_ABOVE = 0.5
GOES_ON_ABOVE = 0.35
# Silero takes the chatter of a cafe for speech half of the time, so speech must also stand
# over the background: a little over plain noise, and well over other people's voices.
OVER_NOISE_DB = 6.0
OVER_VOICES_DB = 16.0
SOFT_WORD_DB = 9.0
# A background that comes and goes, as a small crowd does, peaks far over its floor: some times
# as far as its median lies.
SWINGS, MOST_SWING_DB = 5.0, 27.0
# Silero is seldom as sure as the first of a crowd or of music, and never as sure as the second.
MOSTLY_SPEECH, SURELY_SPEECH = 0.85, 0.95
# On a telephone line Silero wavers over a word that stands alone, such as a digit. Less will do
# for a sound far over the background, near speech, and about as loud as that speech.
WAVERS_ABOVE = 0.28
STANDS_OUT_DB = 20.0
AS_LOUD_DB = 14.0
NEAR_CHUNKS = round(1200 / CHUNK_MS)
# Long enough to hold a pause, however fluent the speaker.
BACKGROUND_CHUNKS = round(10_000 / CHUNK_MS)
# Hardly over the dither, so no speech can be found in it. Silero needs a moment of it to settle.
FAINT_DB = -64.0
SETTLES_CHUNKS = round(320 / CHUNK_MS)


@cache
def session() -> Any:
    """The model that ships in faster-whisper. Slow the first time, so load it before a call."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from faster_whisper.vad import get_vad_model

    return get_vad_model().session


class Silero:
    """Follows one stream. Feed it pieces of any length.

    If it `rests`, it passes over most of a near-silence, which would cost as much as speech.
    """

    def __init__(self, rests: bool = False) -> None:
        self._rests, self._faint = rests, 0
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._pending = np.zeros(_CONTEXT, np.float32)
        self._speaking = False

    def feed(self, samples: Samples) -> tuple[Flags, Samples, Samples]:
        """For each chunk that these samples complete: is it speech, how likely, and its level."""
        joined = np.concatenate([self._pending, samples])
        count = (len(joined) - _CONTEXT) // CHUNK
        self._pending = joined[count * CHUNK :]
        marked, chances = np.zeros(count, bool), np.zeros(count, np.float32)
        if not count:
            return marked, chances, chances
        levels_db = 10 * np.log10(framed(joined[_CONTEXT:], CHUNK).var(axis=1) + 1e-12)
        if heeded := self._heeded(levels_db):
            chunks = np.array([joined[i * CHUNK : (i + 1) * CHUNK + _CONTEXT] for i in heeded])
            inputs = {"input": chunks + _DITHER, "h": self._h, "c": self._c}
            found, self._h, self._c = session().run(None, inputs)
            chances[heeded] = found.ravel()
        for index, chance in enumerate(chances.tolist()):
            self._speaking = chance > (GOES_ON_ABOVE if self._speaking else STARTS_ABOVE)
            marked[index] = self._speaking
        return marked, chances, levels_db

    def _heeded(self, levels_db: Samples) -> list[int]:
        heeded = []
        for index, level_db in enumerate(levels_db.tolist()):
            self._faint = self._faint + 1 if self._rests and level_db < FAINT_DB else 0
            if self._faint <= SETTLES_CHUNKS:
                heeded.append(index)
        return heeded


def runs(flags: Flags, bridge: int = 0) -> list[tuple[int, int]]:
    """The start and stop of each run of true flags. Gaps shorter than `bridge` are ignored."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    found: list[tuple[int, int]] = []
    for start, stop in changes.reshape(-1, 2).tolist():
        joins = found and start - found[-1][1] < bridge
        found.append((found.pop()[0] if joins else start, stop))
    return found


def with_lone_words(marked: Flags, chances: Samples, levels_db: Samples) -> Flags:
    """The marks, and the words beside them over which Silero wavered."""
    marked, words = marked.copy(), []
    for first, stop in runs((chances > WAVERS_ABOVE) & ~marked):
        low = max(0, first - BACKGROUND_CHUNKS // 2)
        around = levels_db[low : stop + BACKGROUND_CHUNKS // 2]
        floor_db = _floor_db(around)
        for start, end in runs(around > floor_db + SOFT_WORD_DB):
            word = slice(low + start, low + end)
            is_it = word.start < stop and word.stop >= first and end - start <= NEAR_CHUNKS
            if is_it and levels_db[word].max() > floor_db + STANDS_OUT_DB:
                words += [] if marked[word].any() else [word]
    for word in [*words, *reversed(words)]:  # One such word may vouch for the next, either way.
        near = slice(max(0, word.start - NEAR_CHUNKS), word.stop + NEAR_CHUNKS)
        speech_db = levels_db[near][marked[near]]
        if len(speech_db) and levels_db[word].max() > speech_db.max() - AS_LOUD_DB:
            marked[word] = True
    return marked


def _floor_db(levels_db: Samples) -> float:
    return float(np.sort(levels_db)[len(levels_db) // 7])


def gates_db(marked: Flags, chances: Samples, levels_db: Samples) -> tuple[float, float]:
    """The level that speech must reach among these chunks to be more than background,
    and the lower one that will do for the rest of an utterance that has reached it."""
    is_behind = chances < SURELY_SPEECH
    behind_db = levels_db[is_behind] if is_behind.any() else levels_db
    floor_db = _floor_db(behind_db)
    soft_db = np.sort(behind_db[behind_db < floor_db + OVER_VOICES_DB])
    median_db = float(soft_db[len(soft_db) // 2])
    swing_db = min(SWINGS * (median_db - floor_db), MOST_SWING_DB)
    if marked[levels_db < floor_db + OVER_NOISE_DB].mean() > 0.15:
        return floor_db + max(OVER_VOICES_DB, swing_db), floor_db + OVER_VOICES_DB
    # Where someone has spoken clearly, a murmur far below that is not the same speaker.
    murmur_db = float(levels_db[marked].max(initial=floor_db)) - floor_db - 8
    over_db = min(max(murmur_db, OVER_NOISE_DB), OVER_VOICES_DB)
    if chances.max() < SURELY_SPEECH:  # It may be someone far off in the room.
        over_db = OVER_VOICES_DB
    rest_db = max(min(over_db, SOFT_WORD_DB), swing_db - 8)
    return floor_db + max(over_db, swing_db), floor_db + rest_db


class Activity:
    """Follows a live stream, and says when it last held speech."""

    # Two chunks together are more than a click, and less than the shortest word.
    _NEEDED = 2
    _BREATH_MS = 500

    def __init__(self) -> None:
        self._silero = Silero(rests=True)
        self._recent: tuple[NDArray[Any], ...] = self._silero.feed(np.zeros(0, np.float32))
        self._run = self._fed = 0
        self.last_speech_ms: float | None = None
        self.resumed_ms = 0.0
        """When speech was last noticed after more than a breath."""

    @property
    def quiet_db(self) -> float:
        """Under this lies only the background."""
        levels_db = self._recent[2]
        return max(FAINT_DB, _floor_db(levels_db) + OVER_NOISE_DB if len(levels_db) else FAINT_DB)

    def feed(self, *pieces: tuple[Samples, float]) -> None:
        """Each with the time at which it came. Many at once cost far less than one by one."""
        times_ms: list[float] = []
        for samples, at_ms in pieces:
            times_ms += [at_ms] * ((self._fed + len(samples)) // CHUNK - self._fed // CHUNK)
            self._fed += len(samples)
        found = self._silero.feed(np.concatenate([samples for samples, _ in pieces]))
        marks, chances, levels_db = self._recent = tuple(
            np.concatenate([old[-BACKGROUND_CHUNKS:], new])
            for old, new in zip(self._recent, found, strict=True)
        )
        for now, at_ms in enumerate(times_ms, start=len(marks) - len(times_ms)):
            so_far = slice(max(0, now + 1 - BACKGROUND_CHUNKS), now + 1)
            if not marks[now] and chances[now] > WAVERS_ABOVE:
                marks[now] = with_lone_words(marks[so_far], chances[so_far], levels_db[so_far])[-1]
                self._run += bool(marks[now])  # Such a word is longer than the moment of wavering.
            recent = marks[so_far], chances[so_far], levels_db[so_far]
            is_sure = chances[now] > SURELY_SPEECH  # It need not outdo the music before it.
            loud = marks[now] and (is_sure or levels_db[now] > gates_db(*recent)[0])
            self._run = self._run + 1 if loud else 0
            if self._run >= self._NEEDED:
                if self.last_speech_ms is None or at_ms - self.last_speech_ms > self._BREATH_MS:
                    self.resumed_ms = at_ms
                self.last_speech_ms = at_ms
