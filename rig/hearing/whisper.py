"""Speech to words with their times."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rig import progress
from rig.audio.samples import Samples, Span, cut, to_count, to_ms
from rig.errors import RigError
from rig.hearing.models import fetch_model

# Heard beside each stretch of speech, so that no soft sound at its edge is lost.
MARGIN_MS = 200
# Whisper hears 30 s at a time, and invents words in long silences.
LONGEST_PIECE_MS = 28_000
LONGEST_SILENCE_MS = 2000


@dataclass(frozen=True)
class Word(Span):
    text: str
    """As Whisper wrote it, with its leading space and its punctuation."""


class Whisper:
    def __init__(self, name: str) -> None:
        from faster_whisper import WhisperModel

        folder = fetch_model(name)
        progress.status(f"Loading the Whisper model {name}")
        self.name = name
        try:
            self._model = WhisperModel(str(folder), device="cpu", compute_type="int8")
        except (RuntimeError, ValueError) as error:
            raise RigError(
                f"cannot load the Whisper model in {folder}: {error}",
                "Delete that folder to have it downloaded again, or give another --model.",
            ) from error

    def require(self, language: str) -> None:
        if language.split("-")[0] not in self._model.supported_languages:
            raise RigError(
                f'the Whisper model {self.name} does not hear the language "{language}"',
                "Correct the persona's language, or give another --model.",
            )

    def hear(self, samples: Samples, speech: Sequence[Span], language: str) -> list[Word]:
        """The words in these stretches of speech. Whisper is never told what to expect."""
        words: list[Word] = []
        for piece in _pieces(speech):
            from_ms = max(0.0, piece.start_ms - MARGIN_MS)
            clip = cut(samples, from_ms, piece.end_ms + MARGIN_MS)
            words += self._words(clip, from_ms, language.split("-")[0])
        return words

    def _words(self, clip: Samples, from_ms: float, language: str) -> list[Word]:
        from faster_whisper.tokenizer import Tokenizer

        model = self._model
        tokenizer = Tokenizer(
            model.hf_tokenizer, model.model.is_multilingual, "transcribe", language
        )
        clip = clip * np.float32(0.7 / max(1e-4, np.abs(clip).max()))
        length_ms = to_ms(len(clip))
        for window_ms in (min(30_000, max(10_000, length_ms + 2000)), 30_000):
            padded = np.pad(clip, (0, max(0, to_count(window_ms) - len(clip))))
            encoded = model.encode(model.feature_extractor(padded)[:, : int(window_ms / 20) * 2])
            most = 20 + int(length_ms / 80)
            (result,) = model.model.generate(
                encoded,
                [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
                beam_size=1,
                max_length=2 * most,
                return_scores=True,
            )
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            if len(tokens) < most - 5 and result.scores[0] > -0.8:
                break
        (timed,) = model.find_alignment(tokenizer, [tokens], encoded, int(length_ms / 10))
        words: list[Word] = []
        for word in timed:
            start_ms, text = from_ms + word["start"] * 1000, word["word"]
            if words and not text.startswith(" "):
                last = words.pop()
                start_ms, text = last.start_ms, last.text + text
            words.append(Word(start_ms, from_ms + word["end"] * 1000, text))
        return words


@cache
def load_whisper(name: str) -> Whisper:
    return Whisper(name)


def transcript(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words).strip()


def _pieces(speech: Sequence[Span]) -> list[Span]:
    pieces: list[Span] = []
    for span in speech:
        joins = (
            pieces
            and span.start_ms - pieces[-1].end_ms < LONGEST_SILENCE_MS
            and span.end_ms - pieces[-1].start_ms < LONGEST_PIECE_MS
        )
        pieces.append(Span(pieces.pop().start_ms if joins else span.start_ms, span.end_ms))
    return pieces
