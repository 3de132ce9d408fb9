"""A reply's words: Whisper's, corrected by the acoustic model where that is sure of others."""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from rig.audio.samples import Samples
from rig.hearing.corrections import as_spoken, corrected
from rig.hearing.parakeet import knows
from rig.hearing.pieces import clips_of, pieces_of, skips
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.utterance import Utterance
from rig.hearing.whisper import Whisper
from rig.hearing.words import Term, Word, Words
from rig.results import Span, span_over


class Transcript(Words):
    is_typed = False

    def __init__(
        self,
        whisper: Whisper,
        samples: Samples,
        speech: Sequence[Span],
        language: str,
        *,
        whisper_only: bool = False,
    ) -> None:
        """Only the given stretches of speech are heard, so silence and noise yield no words."""
        self.whisper, self.samples = whisper, samples
        pieces = list(pieces_of(speech, samples, whisper, language))
        self.by_whisper = Words([w for piece in pieces for w in piece.words], speech, language)
        self.utterance = None
        if speech and knows(language) and not whisper_only:
            self.utterance = Utterance(samples, clips_of(speech, samples), language)
        self.by_parakeet = Words(self.utterance.words if self.utterance else [], speech, language)
        spoken = as_spoken(self.by_whisper, self.by_parakeet)
        self.as_spoken = Words([word for part in spoken for word in part], speech, language)
        """Whisper's words, with each figure as it was most likely spoken."""
        super().__init__(corrected(self.by_whisper, spoken, self.utterance), speech, language)
        self.is_doubtful = any(p.is_doubtful and not self._is_clear(p.speech) for p in pieces)
        """Some of it is guesswork, or some of its speech has no words."""
        self.foreign = [piece for piece in pieces if piece.language != language]
        """The pieces in another language, which are written in that one."""
        self.vocabulary: Sequence[Term] = ()

    def is_foreign(self, span: Span) -> bool:
        middle_ms = (span.start_ms + span.end_ms) / 2
        return any(piece.span.start_ms <= middle_ms <= piece.span.end_ms for piece in self.foreign)

    @cached_property
    def in_digits(self) -> Words:
        """The acoustic model's words where it may write digits. It then reads codes better."""
        words = self.utterance.read(in_digits=True) if self.utterance else []
        return Words(words, self.speech, self.language)

    @property
    def readings(self) -> list[Words]:
        """Each model's own."""
        return [self.by_whisper, self.by_parakeet] if self.utterance else [self.by_whisper]

    @cached_property
    def garbled(self) -> list[range]:
        """The sentences whose words are so unlikely that they may be others."""
        return list(filter(self.is_garbled, self.sentences()))

    def is_garbled(self, words: range) -> bool:
        return _is_garbled([self.words[at] for at in words])

    @property
    def is_unclear(self) -> bool:
        return self.is_doubtful or bool(self.garbled or self.foreign)

    def words_like(self, row: Words, words: range) -> range:
        """Its own words that stand for these of one model's."""
        if row is self:
            return words
        start, last = (self._nearest(row.words[words[end]]) for end in (0, -1))
        return range(start, max(start, last) + 1)

    def _nearest(self, word: Word) -> int:
        offs = [abs(w.start_ms - word.start_ms) + abs(w.end_ms - word.end_ms) for w in self.words]
        return offs.index(min(offs))

    def with_words(self, span: Span, text: str) -> Self:
        """A copy that has this text for the words that lie in a span."""
        place, changed = self.words_in(span), copy.copy(self)
        first, last = self.words[place[0]], self.words[place[-1]]
        new = Word(first.start_ms, last.end_ms, f" {text}{last.ending}", 0)
        words = [*self.words[: place.start], new, *self.words[place.stop :]]
        Words.__init__(changed, words, self.speech, self.language)
        vars(changed).pop("garbled", None)
        return changed

    def _is_clear(self, speech: Sequence[Span]) -> bool:
        """To the acoustic model."""
        whole = span_over(speech)
        words = [word for word in self.by_parakeet.words if word.overlaps(whole)]
        return not skips(words, speech) and not _is_garbled(words)


class Typed(Transcript):
    """The agent's own text, in a call with no speech. Its words share out the span evenly."""

    is_typed = True

    def __init__(self, text: str, speech: Sequence[Span], language: str) -> None:
        parts = text.split() if speech else []
        start_ms, end_ms = (speech[0].start_ms, speech[-1].end_ms) if speech else (0, 0)
        times_ms = pairwise(np.linspace(start_ms, end_ms, len(parts) + 1).tolist())
        words = [Word(*ms, f" {part}", 0) for ms, part in zip(times_ms, parts, strict=True)]
        Words.__init__(self, words, speech, language)
        self.by_whisper, self.as_spoken, self.by_parakeet = self, self, Words([], speech, language)
        self.utterance, self.is_doubtful, self.foreign, self.vocabulary = None, False, [], ()

    def words_in(self, span: Span) -> range:
        own = [at for at, word in enumerate(self.words) if word.overlaps(span)] or [0]
        return range(own[0], own[-1] + 1)


def _is_garbled(words: Sequence[Word]) -> bool:
    size = sum(len(word.text.encode()) for word in words)
    return -sum(word.log_chance for word in words) > THRESHOLDS.garbled_doubt * size
