"""The acoustic model, NVIDIA's Parakeet TDT: loading it, and one step of each of its parts."""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.audio.samples import RATE_HZ, Samples, silence
from rig.hearing.models import threads_for_a_clip
from rig.hearing.parakeet_graphs import convert
from rig.hearing.words import letters_of
from rig.languages.pack import family
from rig.system import progress
from rig.system.models import hub
from rig.system.models.runtimes import loading_a_model, onnx_session

REPO, NAME = "nvidia/parakeet-tdt-0.6b-v3", "parakeet"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LATIN = "cs da de en es et fi fr hr hu it lt lv mt nl pl pt ro sk sl sv"
_SCRIPTS = dict.fromkeys(_LATIN.split(), "") | {"el": "\u0370-\u03ff"}
_SCRIPTS |= dict.fromkeys(("bg", "ru", "uk"), "\u0400-\u04ff")
FRAME_MS = 80
SPACE = "\u2581"

Rows = NDArray[np.float32]
State = tuple[Rows, Rows]
"""What the predictor expects after some tokens, and its memory of them."""

_LOADING = threading.Lock()


def knows(language: str) -> bool:
    return family(language) in _SCRIPTS


def fetch_parakeet() -> Path:
    try:
        return hub.converted(NAME, REPO, _FILES, convert)
    except hub.UnavailableError as error:
        hint = f"Run `rig fetch {NAME}` while online, or do without it: give --whisper-only."
        raise hub.UnavailableError(error.message, hint) from error


def load_parakeet() -> "Parakeet":
    with _LOADING:  # Turns that are heard at once may all find that they need it.
        return _loaded(threads_for_a_clip())


def warm_up_parakeet() -> None:
    load_parakeet().encode(silence(500))


class Parakeet:
    def __init__(self, threads: int) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        folder = fetch_parakeet()
        progress.status("Loading the acoustic model")
        with loading_a_model():
            self._encoder = onnx_session(folder / "encoder.onnx", threads)
            self._predictor = onnx_session(folder / "predictor.onnx")
            self._joint = onnx_session(folder / "joint.onnx")
        self._bands = FeatureExtractor.get_mel_filters(RATE_HZ, 512, 128).T.astype(np.float32)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        ids = self._tokenizer.get_vocab()
        self._start: int = ids["<blank>"]
        self.tokens: list[str] = sorted(ids, key=ids.__getitem__)[: self._start]
        self.letters = list(map(letters_of, self.tokens))
        self.spelling: dict[str, list[int]] = defaultdict(list)
        """The tokens that have these letters. Punctuation has none."""
        for token, letters in enumerate(self.letters):
            self.spelling[letters].append(token)
        self.bans, self.state_after = cache(self._bans), lru_cache(256)(self._state_after)

    def encode(self, clip: Samples) -> Rows:
        """A row for each frame. This is the costly part."""
        emphasised = np.pad(np.append(clip[0], clip[1:] - 0.97 * clip[:-1]), 200)
        windows = np.lib.stride_tricks.sliding_window_view(emphasised, 400)[:-160:160]
        power = np.abs(np.fft.rfft(windows * np.hanning(400), 512)) ** 2
        mels = np.log(power.astype(np.float32) @ self._bands + 2**-24)
        mels = (mels - mels.mean(axis=0)) / (mels.std(axis=0, ddof=1) + 1e-5)
        frames: Rows = self._encoder.run(None, {"mels": mels})[0]
        return frames

    def _state_after(self, text: str) -> State:
        blank = np.zeros(0, np.float32), np.zeros((1, 2560), np.float32)
        state = self.predict(self._start, blank)
        for token in self._tokenizer.encode(text, add_special_tokens=False).ids if text else ():
            state = self.predict(token, state)
        return state

    def predict(self, token: int, state: State) -> State:
        guess, memory = self._predictor.run(None, {"tokens": np.array([token]), "state": state[1]})
        return guess, memory

    def join(self, frames: Rows, state: State, bans: Rows) -> Sequence[Any]:
        """For each frame, the chances: of no token, of each if there is one, and of each step."""
        return list(self._joint.run(None, {"frames": frames, "guess": state[0], "bans": bans}))

    def _bans(self, language: str, in_digits: bool) -> Rows:
        """It cannot be told the language, but it can be kept to its script.

        With no digits to write, it writes numbers as they were spoken.
        """
        word = f"{SPACE}?[A-Za-z\u00c0-\u024f{_SCRIPTS[family(language)]}]+"
        allowed = re.compile(f"{word}|[-'.,?!:]" + f"|[0-9{SPACE}$€£%/]" * in_digits)
        return np.array([1e3 * (not allowed.fullmatch(token)) for token in self.tokens], np.float32)


_loaded = cache(Parakeet)
