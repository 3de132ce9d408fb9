"""A reply after the acoustic model's encoder: its best reading, and the cost of any other."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rig.audio.samples import Samples, cut, to_count
from rig.hearing.parakeet import FRAME_MS, Rows, load_parakeet
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transducer import Followers, decode, search
from rig.hearing.words import Word, letters_of
from rig.results import Span
from rig.system.memo import fingerprint_of, remembered
from rig.system.process import THREADS

# The predictor is reminded of so many words before those that are rescored.
WORDS_RECALLED = 4
LONGEST_TOKEN = 16
ROOM_MS = 300
# So many other readings are sought, by so many of the likeliest tokens at each step.
MOST_RIVALS, MOST_TOKENS = 8, 5


class _Clip(NamedTuple):
    start_ms: float
    frames: Rows
    words: list[Word]


class Utterance:
    """The model is loaded for the first question whose answer is not remembered."""

    def __init__(self, samples: Samples, pieces: Sequence[Span], language: str) -> None:
        self._samples, self._pieces, self._language = samples, pieces, language
        self.fingerprint = fingerprint_of(list(self._clips()), language)

    @cached_property
    def words(self) -> list[Word]:
        """As they were spoken, with no digits."""
        return self.read(in_digits=False)

    @remembered
    def read(self, *, in_digits: bool) -> list[Word]:
        bans = load_parakeet().bans(self._language, in_digits)
        return [
            word
            for clip in _encoded(self)
            for word in (decode(clip.frames, clip.start_ms, bans) if in_digits else clip.words)
        ]

    def cost(self, place: range, wording: str, most: float = THRESHOLDS.most_cost) -> float:
        """How much less likely the audio makes a wording than its own words in that place."""
        around, before, own, after = self._around(place)
        best = self._log_chance(around.start, around.stop, letters_of(before + own + after), 200)
        letters = letters_of(before + wording + after)
        return best - self._log_chance(around.start, around.stop, letters, most - best)

    def rivals(self, place: range, wording: str) -> dict[str, float]:
        """The likeliest readings of that place and this one, each with its share of the chance."""
        around, before, own, after = self._around(place)
        best = self._log_chance(around.start, around.stop, letters_of(before + own + after), 200)
        ends = letters_of(before), letters_of(after)
        logs = self._readings(around.start, around.stop, *ends, THRESHOLDS.rival_cost - best)
        for text in (own, wording):
            if letters_of(text) not in map(letters_of, logs):
                logs = logs | {text: best - self.cost(place, text)}
        total = np.logaddexp.reduce(list(logs.values()))
        return {text: math.exp(log - total) for text, log in logs.items()}

    def _around(self, place: range) -> tuple[range, str, str, str]:
        """The place with a word on each side, and the text of those three parts."""
        first, stop = max(0, place.start - 1), min(len(self.words), place.stop + 1)
        before, after = self._text(first, place.start), self._text(place.stop, stop)
        return range(first, stop), before, self._text(place.start, place.stop), after

    @remembered
    def _log_chance(self, first: int, stop: int, letters: str, most_loss: float) -> float:
        found = self._search(first, stop, lambda done, _: _spelling(letters, done), most_loss)
        return next((log for text, log in found if letters_of(text) == letters), -most_loss)

    @remembered
    def _readings(
        self, first: int, stop: int, before: str, after: str, most_loss: float
    ) -> dict[str, float]:
        """Of what lies between those letters."""

        def followers(done: str, chances: Rows) -> list[int]:
            if len(done) < len(before):
                return _spelling(before, done)
            return list(np.argpartition(-chances, MOST_TOKENS)[:MOST_TOKENS].tolist())

        found: dict[str, tuple[str, float]] = {}
        for text, log in self._search(first, stop, followers, most_loss):
            letters = letters_of(text)
            if letters.startswith(before) and letters[len(before) :].endswith(after):
                places = [at for at, sign in enumerate(text) if letters_of(sign)]
                own = places[len(before) : len(places) - len(after)]
                found.setdefault(letters, (text[own[0] : own[-1] + 1] if own else "", log))
            if len(found) == MOST_RIVALS:
                break
        return dict(found.values())

    def _search(
        self, first: int, stop: int, followers: Followers, most_loss: float
    ) -> Iterator[tuple[str, float]]:
        """Over the frames of those words."""
        model = load_parakeet()
        from_ms = self.words[first].start_ms if first else -math.inf
        to_ms = self.words[stop].start_ms if stop < len(self.words) else math.inf
        to_ms = max(to_ms, self.words[stop - 1].start_ms + FRAME_MS) if stop else to_ms
        parts = []
        for start_ms, frames, _ in _encoded(self):
            times_ms = start_ms + np.arange(len(frames)) * FRAME_MS
            parts.append(frames[(from_ms <= times_ms) & (times_ms < to_ms)])
        state = model.state_after(self._text(max(0, first - WORDS_RECALLED), first).strip())
        bans = model.bans(self._language, False)
        return search(np.concatenate(parts), state, bans, followers, most_loss)

    def _text(self, first: int, stop: int) -> str:
        return "".join(word.text for word in self.words[first:stop])

    def _clips(self) -> Iterator[tuple[float, Samples]]:
        for piece in self._pieces:
            yield piece.start_ms, cut(self._samples, piece.start_ms, piece.end_ms)

    def _encode(self) -> list[_Clip]:
        """A clip on which the model sticks is encoded again, with more room for its last word."""
        model, clips = load_parakeet(), []
        for start_ms, samples in self._clips():
            for room_ms in (0, ROOM_MS):
                frames = model.encode(np.pad(samples, (0, to_count(room_ms))))
                words = list(decode(frames, start_ms, model.bans(self._language, False)))
                if not any(
                    (a.start_ms, a.text) == (b.start_ms, b.text) for a, b in pairwise(words)
                ):
                    break
            clips.append(_Clip(start_ms, frames, words))
        return clips


# A long call's passes would fill the memory. Any but the latest is made again if it is needed.
_encoded = lru_cache(32 * THREADS)(Utterance._encode)


def _spelling(letters: str, done: str) -> list[int]:
    """The tokens that go on with these letters, and the marks, which have none."""
    starts = {letters[len(done) :][:size] for size in range(LONGEST_TOKEN)}
    return [token for start in sorted(starts) for token in load_parakeet().spelling.get(start, ())]
