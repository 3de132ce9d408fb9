"""Reading the acoustic model's frames: step by step, or by a search over whole texts."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rig.hearing.parakeet import FRAME_MS, SPACE, Rows, State, load_parakeet
from rig.hearing.words import Word, letters_of

# The model's own limit on the tokens of one frame.
MOST_IN_A_FRAME = 10
# A search gives up after so many texts have been followed. Each takes a few milliseconds.
MOST_STEPS = 400

# From the letters so far and the chance of each token after them, to the tokens worth following.
Followers = Callable[[str, Rows], Iterable[int]]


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
    """Where it would rather write digits, it runs a code's signs together, as in "sevenKN"."""
    return token.startswith(SPACE) or (
        token.isupper() and last[1:].islower() and last[-1].isalpha()
    )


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
