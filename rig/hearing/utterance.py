"""A reply after the acoustic model's encoder: its best reading, and the cost of any other."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rig.audio.samples import Samples, during, to_count
from rig.hearing.parakeet import FRAME_MS, SPACE, Rows, State, load_parakeet
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.words import Word, letters_of
from rig.results import Span
from rig.system.memo import fingerprint_of, remembered
from rig.system.process import THREADS

# The model's own limit on the tokens of one frame.
MOST_IN_A_FRAME = 10
# A search gives up after so many texts have been followed. Each takes a few milliseconds.
MOST_STEPS = 400

# From the letters so far and the chance of each token after them, to the tokens worth following.
Followers = Callable[[str, Rows], Iterable[int]]
# The predictor is reminded of so many words before those that are rescored.
WORDS_RECALLED = 4
LONGEST_TOKEN = 16
ROOM_MS = 300
# So many other readings are sought, by so many of the likeliest tokens at each step.
MOST_RIVALS, MOST_TOKENS = 8, 5


def decode(frames: Rows, start_ms: float, bans: Rows) -> Iterator[Word]:
    """The likeliest token at each step. A word is as unlikely as other letters were likely."""
    model, at, repeats = load_parakeet(), 0, 0
    state, letters = model.state_after(""), ""
    texts: list[str] = []
    spans: list[list[int]] = []
    rivals: list[tuple[int, int, int, float]] = []
    while at < len(frames):
        (blank,), (chances,), (steps,) = model.join(frames[at : at + 1], state, bans)
        token, step = int(chances.argmax()), int(steps.argmax())
        is_blank = chances[token] * (1 - blank) <= blank
        for rival in np.flatnonzero(chances * (1 - blank) > 1e-5).tolist():
            word = len(texts) - 1 + model.tokens[rival].startswith(SPACE)
            rivals.append((word, len(letters), rival, chances[rival] * (1 - blank)))
        if not is_blank:
            if not texts or _starts_word(model.tokens[token], texts[-1]):
                texts.append(" ")
                spans.append([at, at + 1])
            texts[-1] += model.tokens[token].removeprefix(SPACE)
            if model.letters[token]:
                spans[-1][1] = min(len(frames), at + max(1, step))
            state, letters = model.predict(token, state), letters + model.letters[token]
        repeats = 0 if step or is_blank else (repeats + 1) % MOST_IN_A_FRAME
        at += max(step, not repeats)
    logs = np.zeros(len(texts) + 1)
    for word, done, rival, chance in rivals:
        is_same_kind = letters[done : done + 1].isdigit() == model.letters[rival].isdigit()
        if is_same_kind and not letters.startswith(model.letters[rival], done):
            logs[max(0, min(word, len(texts) - 1))] += math.log1p(-min(chance, 0.9))
    for text, (first, stop), log in zip(texts, spans, logs.tolist(), strict=False):
        if letters_of(text):
            yield Word(start_ms + first * FRAME_MS, start_ms + stop * FRAME_MS, text, log)


def _starts_word(token: str, last: str) -> bool:
    """Where it would rather write digits, it runs a code's characters together, as in "sevenKN"."""
    is_glued = token.isupper() and last[1:].islower() and last[-1].isalpha()
    return is_glued or token.startswith(SPACE)


@dataclass(order=True)
class _Path:
    loss: float
    text: str = ""
    letters: str = field(default="", compare=False)
    token: int | None = field(default=None, compare=False)
    """Its last, which `state` has yet to see."""
    state: State | None = field(default=None, compare=False)
    """None once it is over."""
    at: Any = field(default=None, compare=False)
    """The chance that it stands at each frame, and last that it is past them all."""


def search(
    frames: Rows, state: State, bans: Rows, followers: Followers, most_loss: float
) -> Iterator[tuple[str, float]]:
    """Texts for these frames, the likeliest first, each with the logarithm of its chance.

    That is summed over all the times at which its tokens may come. Of the texts with the same
    letters only the likeliest is followed, so case, spaces and punctuation are free.
    """
    model, seen = load_parakeet(), set[tuple[str, bool]]()
    queue = [_Path(0, state=state, at=np.eye(len(frames) + 1)[0])]
    while queue and queue[0].loss < most_loss and len(seen) < MOST_STEPS:
        path = heapq.heappop(queue)
        is_mark = path.token is not None and not model.letters[path.token]
        if path.state is None:
            yield path.text, -path.loss
        elif (path.letters, is_mark) not in seen:
            seen.add((path.letters, is_mark))
            state = path.state if path.token is None else model.predict(path.token, path.state)
            blanks, chances, steps = model.join(frames, state, bans)
            moves = _moves(steps)
            waits = np.pad(np.triu(moves, 1) * blanks[:, None], ((0, 1), (0, 0)))
            at = np.linalg.solve(np.eye(len(waits)) - waits.T, path.at)
            heapq.heappush(queue, _Path(_loss(at[-1]), path.text))
            emits = at[:-1] * (1 - blanks)
            shares = (emits / max(emits.sum(), 1e-300)).astype(np.float32) @ chances
            for token in followers(path.letters, shares):
                then = (emits * chances[:, token]) @ moves
                text = path.text + model.tokens[token].replace(SPACE, " ")
                letters = path.letters + model.letters[token]
                heapq.heappush(queue, _Path(_loss(then.sum()), text, letters, token, state, then))


def _moves(steps: Rows) -> Any:
    """The chance of going from each frame to each other, or past the last."""
    frames = np.arange(len(steps))
    moves = np.zeros((len(steps), len(steps) + 1))
    for step, chances in enumerate(steps.T):
        moves[frames, np.minimum(frames + step, len(steps))] += chances
    return moves


def _loss(chance: float) -> float:
    return -math.log(max(chance, 1e-300))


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
                places = [at for at, character in enumerate(text) if letters_of(character)]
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
            yield piece.start_ms, during(self._samples, piece)

    def _encode(self) -> list[_Clip]:
        """A clip on which the model sticks is encoded again, with more room for its last word."""
        model, clips = load_parakeet(), []
        for start_ms, samples in self._clips():
            for room_ms in (0, ROOM_MS):
                frames = model.encode(np.pad(samples, (0, to_count(room_ms))))
                words = list(decode(frames, start_ms, model.bans(self._language, False)))
                if all((a.start_ms, a.text) != (b.start_ms, b.text) for a, b in pairwise(words)):
                    break
            clips.append(_Clip(start_ms, frames, words))
        return clips


# A long call's passes would fill the memory. Any but the latest is made again if it is needed.
_encoded = lru_cache(32 * THREADS)(Utterance._encode)


def _spelling(letters: str, done: str) -> list[int]:
    """The tokens that go on with these letters, and the marks, which have none."""
    starts = {letters[len(done) :][:size] for size in range(LONGEST_TOKEN)}
    return [token for start in sorted(starts) for token in load_parakeet().spelling.get(start, ())]
