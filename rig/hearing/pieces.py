"""A reply in pieces that a model can hear at once, and Whisper's words for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from rig.audio.samples import Samples, cut, level_db, to_ms
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.whisper import Encoded, Whisper
from rig.hearing.words import Word
from rig.languages.pack import family, pack_for
from rig.languages.scripts import is_unspaced
from rig.results import Span, gaps_in, span_over, total_ms

# Heard beside each stretch of speech, so that no soft sound at its edge is lost.
MARGIN_MS = 200
# Noise can hide a whole word from the voice detector. Only Whisper would invent words in it.
NOISY_MARGIN_MS = 800
# Whisper skips sentences in long clips, and invents words in long silences.
LONGEST_PIECE_MS = 14_000
LONGEST_SILENCE_MS = 2000
# No word takes more speech than this, plus so much a letter. One that does hides skipped words.
WORD_MS, LETTER_MS, DIGIT_MS = 900, 90, 800
# Nobody says four words in this time.
CRAMMED_MS = 200
# Less speech is a name or an "okay". Whisper's chances for the call's language, and for another.
SHORTEST_FOREIGN_MS, NOT_OWN_BELOW, FOREIGN_ABOVE = 1200, 0.05, 0.8


@dataclass(frozen=True)
class Piece:
    speech: Sequence[Span]
    words: list[Word]
    is_doubtful: bool
    """Its words are guesswork, or some of its speech has none."""
    language: str

    @property
    def span(self) -> Span:
        return span_over(self.speech)


def pieces_of(
    speech: Sequence[Span], samples: Samples, whisper: Whisper, language: str
) -> Iterator[Piece]:
    """A piece in doubt is heard again in Whisper's full window, and in halves if it lacks words."""
    for group in _groups(samples, speech):
        piece = _piece(group, samples, whisper, language, full=False)
        if piece.is_doubtful:
            piece = _piece(group, samples, whisper, language, full=True)
        if skips(piece.words, group) and len(group) > 1:
            for half in _halves(group):
                yield from pieces_of(half, samples, whisper, language)
        else:
            yield piece


def clips_of(speech: Sequence[Span], samples: Samples) -> list[Span]:
    """The same groups for the acoustic model, with margins that do not overlap."""
    spans = [span_over(group) for group in _groups(samples, speech)]
    middles_ms = ((gap.start_ms + gap.end_ms) / 2 for gap in gaps_in(spans))
    rooms = starmap(Span, pairwise([0, *middles_ms, to_ms(len(samples))]))
    is_noisy = clearance_db(speech, samples) < THRESHOLDS.noisy_db
    wider = (span.widened(NOISY_MARGIN_MS if is_noisy else MARGIN_MS) for span in spans)
    return list(map(Span.shared_with, wider, rooms))


def clearance_db(speech: Sequence[Span], samples: Samples) -> float:
    """How far it stands over the quieter of the moments before it and after it."""
    start_ms, end_ms = speech[0].start_ms, speech[-1].end_ms
    beside = cut(samples, start_ms - 400, start_ms - 100), cut(samples, end_ms + 100, end_ms + 400)
    return level_db(cut(samples, start_ms, end_ms)) - min(map(level_db, beside))


def _piece(
    speech: Sequence[Span], samples: Samples, whisper: Whisper, language: str, *, full: bool
) -> Piece:
    clip = cut(samples, speech[0].start_ms - MARGIN_MS, speech[-1].end_ms + MARGIN_MS)
    encoded = Encoded(whisper, clip, language, full)
    other = _other_language(encoded, speech, language)
    # The full window knows languages better.
    if other and _other_language(Encoded(whisper, clip, language, True), speech, language) == other:
        encoded, language = Encoded(whisper, clip, other, full), other
    decoded = encoded.decode()
    is_guess = decoded.mean_log_chance < -THRESHOLDS.guess_doubt
    # Whisper describes what is not speech in brackets.
    text = re.sub(r"\[.*?\]|\*.*?\*|[♪♫]", "", decoded.text)
    if is_guess and decoded.no_speech_chance > THRESHOLDS.no_speech_above:
        text = ""
    # It also joins a number to the next word, as in "1-year" for "one, your".
    parts = re.findall(r" \d+-(?=[a-z])| ?\S+", "".join(f" {word}" for word in text.split()))
    from_ms = max(0.0, speech[0].start_ms - MARGIN_MS)
    words = encoded.align(encoded.parted(text) if is_unspaced(text) else parts, from_ms)
    is_doubtful = is_guess or decoded.is_looping or _crams(words) or skips(words, speech)
    return Piece(speech, words, is_doubtful, language)


def _other_language(encoded: Encoded, speech: Sequence[Span], language: str) -> str | None:
    """Told to expect one language, Whisper invents or translates words in any other."""
    if total_ms(speech) < SHORTEST_FOREIGN_MS:
        return None
    chances = encoded.languages()
    codes = family(language), *pack_for(language).speech.taken_for
    own = sum(chances.get(code, 0) for code in codes)
    other = max(chances, key=chances.__getitem__, default=None)
    return other if other and own < NOT_OWN_BELOW and chances[other] > FOREIGN_ABOVE else None


def quietest_ms(samples: Samples, span: Span) -> float:
    """The best moment near its middle at which to part unbroken speech."""
    moments_ms = span.start_ms + span.length_ms * np.linspace(0.3, 0.7, 200)
    return float(min(moments_ms, key=lambda ms: level_db(cut(samples, ms - 40, ms + 40))))


def _crams(words: Sequence[Word]) -> bool:
    """Whether some words had no audio to lie on, as when Whisper says its text over again."""
    fours = zip(words, words[3:], strict=False)
    return any(last.end_ms - first.start_ms < CRAMMED_MS for first, last in fours)


def skips(words: Sequence[Word], speech: Sequence[Span]) -> bool:
    def holds_more(span: Span, text: str = "") -> bool:
        most_ms = WORD_MS + sum(DIGIT_MS if letter.isdigit() else LETTER_MS for letter in text)
        return span.overlap_ms(speech) > most_ms

    gaps = gaps_in([Span(0, 0), *words, Span(np.inf, np.inf)])
    return not words or any(map(holds_more, gaps)) or any(holds_more(w, w.text) for w in words)


def _groups(samples: Samples, speech: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """The speech in pieces that are short enough, parted at its longest pauses."""
    if not speech:
        return
    pause_ms = max((gap.length_ms for gap in gaps_in(speech)), default=0)
    if span_over(speech).length_ms <= LONGEST_PIECE_MS and pause_ms <= LONGEST_SILENCE_MS:
        yield speech
        return
    if len(speech) == 1:
        (span,) = speech
        middle_ms = quietest_ms(samples, span)
        # The margins then meet at that moment, and no word is heard twice.
        cut_out = Span(middle_ms, middle_ms).widened(MARGIN_MS)
        speech = [Span(span.start_ms, cut_out.start_ms), Span(cut_out.end_ms, span.end_ms)]
    for half in _halves(speech):
        yield from _groups(samples, half)


def _halves(speech: Sequence[Span]) -> tuple[Sequence[Span], Sequence[Span]]:
    def merit(at: int) -> tuple[int, int]:
        pause_ms = speech[at].start_ms - speech[at - 1].end_ms
        return round(pause_ms / 100), min(at, len(speech) - at)

    at = max(range(1, len(speech)), key=merit)
    return speech[:at], speech[at:]
