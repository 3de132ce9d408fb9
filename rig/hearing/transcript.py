"""A reply as Whisper hears it: its words, their times, and the means to doubt them."""

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, cut, level_db, resample
from rig.hearing.match import Match, Presence
from rig.hearing.whisper import Encoded, Whisper, Word, larger_whisper
from rig.languages.pack import cues_for, pack_for
from rig.languages.scripts import LATIN_MARKS, folded, is_unspaced
from rig.languages.terms import Term
from rig.results.span import Span

# Heard beside each stretch of speech, so that no soft sound at its edge is lost.
MARGIN_MS = 200
# Whisper skips sentences in long clips, and invents words in long silences.
LONGEST_PIECE_MS = 14_000
LONGEST_SILENCE_MS = 2000
# A transcript whose tokens are on average less likely than this is guesswork.
GUESSING_BELOW = -1.0
# Together with guesswork, this marks a clip as holding no words at all.
NO_SPEECH_ABOVE = 0.6
# No word takes more speech than this, plus so much a letter. One that does hides skipped words.
WORD_MS, LETTER_MS, DIGIT_MS = 900, 90, 800
# Nobody says four words in this time.
CRAMMED_MS = 200
SECOND_HEARING_BEAMS = 5
# Far enough from the true speed to change a guess, and too near it to change a clear word.
RETAKE_SPEEDS = (0.9, 1.1)


@dataclass(frozen=True)
class Piece:
    """As much as Whisper hears at once."""

    speech: Sequence[Span]
    encoded: Encoded
    words: list[Word]
    is_doubtful: bool
    """Its words are guesswork, or some of its speech has none."""
    is_respelled: bool = False
    """Some of its words are not Whisper's, and count as certain."""


class Transcript:
    def __init__(
        self,
        whisper: Whisper,
        samples: Samples,
        speech: Sequence[Span],
        language: str,
        full: bool = False,
    ) -> None:
        """Only the given stretches of speech are heard, so silence and noise yield no words."""
        self.whisper, self.samples, self.speech, self.language = whisper, samples, speech, language
        self._full = full
        self._retaken: dict[tuple[Span, float], str] = {}
        self.pieces = [piece for group in _groups(samples, speech) for piece in self._hear(group)]
        self.is_doubtful = any(piece.is_doubtful for piece in self.pieces)
        self.original = self
        """As Whisper wrote it, before any word was spelled anew."""
        self.by_smaller_model: Transcript | None = None
        """The hearing that this one replaces."""
        self.vocabulary: Sequence[Term] = ()

    @cached_property
    def words(self) -> list[Word]:
        return [word for piece in self.pieces for word in piece.words]

    @cached_property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()

    @cached_property
    def again(self) -> "Transcript":
        """The second hearing: the full window and a wider search, at some five times the cost."""
        return Transcript(self.whisper, self.samples, self.speech, self.language, full=True)

    @cached_property
    def by_other_model(self) -> "Transcript":
        """A second hearing whose mistakes are its own. `again`, where there is no such model."""
        if self.original is not self:
            return self.original.by_other_model
        if self.by_smaller_model:
            return self.by_smaller_model
        larger = larger_whisper(self.whisper.name) if self.speech else None
        return (
            Transcript(larger, self.samples, self.speech, self.language) if larger else self.again
        )

    def with_words(self, span: Span, text: str) -> "Transcript":
        """A copy that has this text for the words that lie in a span."""
        places = self.words_in(span)
        pieces, changed = [], copy.copy(self)
        first, last = self.words[places[0]], self.words[places[-1]]
        ending = last.text[len(last.text.rstrip(".,!?;:")) :]
        new = Word(first.start_ms, last.end_ms, f" {text}{ending}", 0)
        old = [self.words[at] for at in places]
        for piece in self.pieces:
            kept = [word for word in piece.words if word is first or word not in old]
            words = [new if word is first else word for word in kept]
            pieces.append(replace(piece, words=words, is_respelled=True))
        changed.pieces = pieces
        del changed.words
        vars(changed).pop("text", None)
        return changed

    def words_in(self, span: Span) -> range:
        """Those that end in a span, or else the nearest. Whisper's starts reach into pauses."""
        moments_ms = [word.end_ms - min(150, word.length_ms / 2) for word in self.words]
        first = min(sum(ms < span.start_ms for ms in moments_ms), len(moments_ms) - 1)
        return range(first, max(first + 1, sum(ms <= span.end_ms for ms in moments_ms)))

    def match(self, presence: Presence, chance: float, words: range, doubt: str = "") -> Match:
        return Match(presence, chance, self.quote(words), self.span_of(words), doubt)

    def retakes(self, words: range) -> Iterator[str]:
        """The text of the pieces that hold these words, heard slower and then faster."""
        for speed in RETAKE_SPEEDS:
            yield "".join(self._retake(piece, speed) for piece, _ in self.pieces_at(words)).strip()

    def words_at(self, start: int, end: int) -> range:
        """Which words hold these characters of `text`."""
        lead = sum(word.text.startswith(" ") for word in self.words[:1])
        ends = list(accumulate((len(word.text) for word in self.words), initial=-lead))[1:]
        return range(sum(at <= start for at in ends), sum(at < end for at in ends) + 1)

    def pieces_at(self, words: range) -> Iterator[tuple[Piece, range]]:
        """The pieces that hold some of these words, each with the places of all its own."""
        stop = 0
        for piece in self.pieces:
            first, stop = stop, stop + len(piece.words)
            if max(first, words.start) < min(stop, words.stop):
                yield piece, range(first, stop)

    def encoded_over(self, speech: Sequence[Span], full: bool = False) -> Encoded:
        """The encoder's pass over just this speech."""
        made = (piece.encoded for piece in self.pieces if list(piece.speech) == list(speech))
        return (None if full else next(made, None)) or self._encode(speech, full or self._full)

    def span_of(self, words: range) -> Span:
        """Whisper starts a word where the last one ended, so pauses are taken off."""
        start_ms, end_ms = self.words[words[0]].start_ms, self.words[words[-1]].end_ms
        inside = [s for s in self.speech if s.end_ms > start_ms + 100 and s.start_ms < end_ms]
        if inside:
            start_ms, end_ms = max(start_ms, inside[0].start_ms), min(end_ms, inside[-1].end_ms)
        return Span(start_ms, end_ms)

    def quote(self, words: range) -> str:
        return "".join(self.words[at].text for at in words).strip(" .,!?;:\u3002\u3001\uff0c")

    def sentences(self) -> list[range]:
        """By Whisper's punctuation. A stop between digits is only a pause."""
        stops, abbreviations = [0], cues_for(self.language).abbreviations
        numbers = pack_for(self.language).numbers
        for at, (word, following) in enumerate(pairwise(self.words), start=1):
            text, after = word.text.strip().rstrip("\"')"), following.text.strip()
            text = text.translate(LATIN_MARKS)
            is_day = numbers.has_ordinal_dot and text[:-1].isdigit()
            is_day = is_day and folded(after).strip(".,") in numbers.months
            is_short = text[:-1].lower() in abbreviations or re.fullmatch(r"[A-HJ-Z]\.", text)
            goes_on = after[:1].islower() or (text[-2:-1].isdigit() and after[:1].isdigit())
            if text.endswith(("?", "!")) or (
                text.endswith(".") and not (is_short or is_day or goes_on)
            ):
                stops.append(at)
        return [range(*pair) for pair in pairwise([*stops, len(self.words)]) if pair[0] < pair[1]]

    def _hear(self, speech: Sequence[Span]) -> Iterator[Piece]:
        piece = self._piece(speech, self._full)
        if piece.is_doubtful and not self._full:
            piece = self._piece(speech, full=True)
        if _skips(piece.words, speech) and len(speech) > 1:
            for half in _halves(speech):
                yield from self._hear(half)
        else:
            yield piece

    def _retake(self, piece: Piece, speed: float) -> str:
        key = piece.speech[0], speed
        if key not in self._retaken:
            self._retaken[key] = self._encode(piece.speech, full=False, speed=speed).decode().text
        return self._retaken[key]

    def _encode(self, speech: Sequence[Span], full: bool, speed: float = 1) -> Encoded:
        clip = cut(self.samples, speech[0].start_ms - MARGIN_MS, speech[-1].end_ms + MARGIN_MS)
        return Encoded(self.whisper, resample(clip, round(RATE_HZ * speed)), self.language, full)

    def _piece(self, speech: Sequence[Span], full: bool) -> Piece:
        from_ms, encoded = max(0.0, speech[0].start_ms - MARGIN_MS), self._encode(speech, full)
        decoded = encoded.decode(SECOND_HEARING_BEAMS if self._full else 1)
        is_guess = decoded.mean_log_chance < GUESSING_BELOW
        # Whisper describes what is not speech in brackets.
        text = re.sub(r"\[.*?\]|\*.*?\*|[♪♫]", "", decoded.text)
        if is_guess and decoded.no_speech_chance > NO_SPEECH_ABOVE:
            text = ""
        # It also joins a number to the next word, as in "1-year" for "one, your".
        parts = re.findall(r" \d+-(?=[a-z])| ?\S+", "".join(f" {word}" for word in text.split()))
        words = encoded.align(encoded.parted(text) if is_unspaced(text) else parts, from_ms)
        is_doubtful = is_guess or decoded.is_looping or _crams(words) or _skips(words, speech)
        return Piece(speech, encoded, words, is_doubtful)


def quietest_ms(samples: Samples, span: Span) -> float:
    """The best moment near its middle at which to part unbroken speech."""
    moments_ms = span.start_ms + span.length_ms * np.linspace(0.3, 0.7, 200)
    return float(min(moments_ms, key=lambda ms: level_db(cut(samples, ms - 40, ms + 40))))


def _crams(words: Sequence[Word]) -> bool:
    """Whether some words had no audio to lie on, as when Whisper says its text over again."""
    return any(
        last.end_ms - first.start_ms < CRAMMED_MS
        for first, last in zip(words, words[3:], strict=False)
    )


def _skips(words: Sequence[Word], speech: Sequence[Span]) -> bool:
    def speech_ms(start_ms: float, end_ms: float) -> float:
        return sum(max(0.0, min(end_ms, s.end_ms) - max(start_ms, s.start_ms)) for s in speech)

    if not words or speech_ms(words[-1].end_ms, speech[-1].end_ms) > WORD_MS:
        return True
    return speech_ms(0, words[0].start_ms) > WORD_MS or any(
        speech_ms(word.start_ms, word.end_ms)
        > WORD_MS + sum(DIGIT_MS if letter.isdigit() else LETTER_MS for letter in word.text)
        for word in words
    )


def _groups(samples: Samples, speech: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """The speech in pieces that are short enough, parted at its longest pauses."""
    if not speech:
        return
    pause_ms = max((b.start_ms - a.end_ms for a, b in pairwise(speech)), default=0)
    if (
        speech[-1].end_ms - speech[0].start_ms <= LONGEST_PIECE_MS
        and pause_ms <= LONGEST_SILENCE_MS
    ):
        yield speech
        return
    if len(speech) == 1:
        (span,) = speech
        middle_ms = quietest_ms(samples, span)
        # The margins then meet at that moment, and no word is heard twice.
        speech = [
            Span(span.start_ms, middle_ms - MARGIN_MS),
            Span(middle_ms + MARGIN_MS, span.end_ms),
        ]
    for half in _halves(speech):
        yield from _groups(samples, half)


def _halves(speech: Sequence[Span]) -> tuple[Sequence[Span], Sequence[Span]]:
    def merit(at: int) -> tuple[int, int]:
        pause_ms = speech[at].start_ms - speech[at - 1].end_ms
        return round(pause_ms / 100), min(at, len(speech) - at)

    at = max(range(1, len(speech)), key=merit)
    return speech[:at], speech[at:]
