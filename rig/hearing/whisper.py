"""The Whisper model: one pass of its encoder over a clip, and the questions put to that pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from rig.audio.samples import Samples, to_count, to_ms
from rig.hearing.models import fetch_model, fingerprint_of_model, is_downloaded, whisper_model
from rig.hearing.words import Word
from rig.languages.pack import family
from rig.system import progress
from rig.system.errors import RigError
from rig.system.memo import fingerprint_of, remembered
from rig.system.models.hub import UnavailableError

FULL_WINDOW_MS = 30_000
# Whisper's time goes with its window, so the window is fitted to the clip. With less than
# this, or less silence than this after the speech, it starts to repeat itself.
SHORTEST_WINDOW_MS = 8000
TRAILING_MS = 2000
# Nobody speaks faster than a token in this time, digits and commas included.
FASTEST_TOKEN_MS = 70


@dataclass(frozen=True)
class Decoded:
    text: str
    mean_log_chance: float
    no_speech_chance: float
    is_looping: bool


class Whisper:
    """It is loaded for the first question whose answer is not remembered."""

    def __init__(self, name: str) -> None:
        self.name, self.fingerprint = name, fingerprint_of_model(name)

    @property
    def model(self) -> Any:
        return whisper_model(self.name)

    @remembered
    def rarity(self, word: str) -> int:
        """In how many steps Whisper writes it. A common word takes one."""
        encode = self.model.hf_tokenizer.encode
        return len(encode(f" {word}", add_special_tokens=False))

    def require(self, language: str) -> None:
        if family(language) not in self.model.supported_languages:
            raise RigError(
                f'the Whisper model {self.name} does not hear the language "{language}"',
                "Correct the persona's language, or give another --model.",
            )


class Encoded:
    """A clip after the encoder, which is the costly part. Whisper is never told what to expect."""

    def __init__(
        self,
        whisper: Whisper,
        clip: Samples,
        language: str,
        full: bool = False,
        shortest_ms: int = SHORTEST_WINDOW_MS,
    ) -> None:
        self._whisper, self._clip, self._language = whisper, clip, family(language)
        self._length_ms = to_ms(len(clip))
        fitted_ms = max(shortest_ms, math.ceil((self._length_ms + TRAILING_MS) / 20) * 20)
        self._window_ms = FULL_WINDOW_MS if full else min(FULL_WINDOW_MS, fitted_ms)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self._whisper, self._clip, self._language, self._window_ms)

    @remembered
    def decode(self) -> Decoded:
        """The likeliest text. Nothing is sampled, so it is always the same."""
        prompt = [*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]
        most = min(220, 12 + round(self._length_ms / FASTEST_TOKEN_MS))
        (result,) = self._whisper.model.model.generate(
            self._pass,
            [prompt],
            beam_size=1,
            max_length=2 * most,  # CTranslate2 keeps half of this for the prompt.
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = result.sequences_ids[0]
        text = self._tokenizer.decode(tokens)
        return Decoded(text, result.scores[0], result.no_speech_prob, len(tokens) >= most - 1)

    @remembered
    def align(self, words: Sequence[str], from_ms: float = 0) -> list[Word]:
        """Where each of these words would lie, and how well the audio bears it out."""
        pieces = [self._tokenizer.encode(word) for word in words]
        tokens = [token for piece in pieces for token in piece]
        if not tokens:
            return []
        frames = max(16, round(self._length_ms / 10))
        (result,) = self._whisper.model.model.align(
            self._pass, self._tokenizer.sot_sequence, [tokens], frames
        )
        path = np.array(result.alignments).reshape(-1, 2)
        borders = np.cumsum([0, *map(len, pieces)])
        steps = np.minimum(np.searchsorted(path[:, 0], borders), len(path) - 1)
        times_ms = (from_ms + path[steps, 1] * 20).tolist()
        logs = np.log(np.maximum(result.text_token_probs, 1e-12))
        return [
            Word(times_ms[n], times_ms[n + 1], word, float(logs[borders[n] : borders[n + 1]].sum()))
            for n, word in enumerate(words)
        ]

    @remembered
    def parted(self, text: str) -> list[str]:
        """A text with no spaces in Whisper's own parts, each with the punctuation after it."""
        parts: list[str] = []
        for part in self._tokenizer.split_tokens_on_unicode(self._tokenizer.encode(text))[0]:
            if parts and not any(map(str.isalnum, part)):
                parts[-1] += part
            else:
                parts.append(part)
        return parts

    @remembered
    def languages(self) -> dict[str, float]:
        """The chance of each language. Empty for a model that knows only English."""
        if not self._whisper.model.model.is_multilingual:
            return {}
        (chances,) = self._whisper.model.model.detect_language(self._pass)
        return {token[2:-2]: chance for token, chance in chances}

    @cached_property
    def _tokenizer(self) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        model = self._whisper.model
        is_multilingual = model.model.is_multilingual
        return Tokenizer(model.hf_tokenizer, is_multilingual, "transcribe", self._language)

    @cached_property
    def _pass(self) -> Any:
        model = self._whisper.model
        clip = self._clip * np.float32(0.7 / max(1e-4, np.abs(self._clip).max()))
        padded = np.pad(clip, (0, max(0, to_count(self._window_ms) - len(clip))))
        return model.encode(model.feature_extractor(padded)[:, : self._window_ms // 10])


def load_whisper(name: str) -> Whisper:
    """Now, so that neither the wait nor an error comes later."""
    whisper_model(name)
    return Whisper(name)


@cache
def larger_whisper(name: str) -> Whisper | None:
    """`small`, for a model that is smaller, if it can be had."""
    if name.removesuffix(".en") not in ("tiny", "base"):
        return None
    try:
        if not is_downloaded("small"):
            fetch_model("small")
    except UnavailableError:
        progress.note(f"Whisper small cannot be downloaded, so {name} gets no second opinion")
        return None
    return Whisper("small")
