"""Which language each sentence is in, by its sound.

The transcript cannot tell: told to expect Dutch, Whisper may translate an English sentence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rig.audio.samples import cut
from rig.hearing.pieces import quietest_ms
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Encoded, Whisper
from rig.languages.pack import family, pack_for
from rig.results import Span, gaps_in

# A longer pause ends a sentence, whatever Whisper's punctuation says.
SENTENCE_PAUSE_MS = 350
# Less speech than this is "okay" or a name, which belongs to no language.
SHORTEST_MS = 900
# Speech this long may be two sentences, if Whisper gives another language this chance,
# and the one asked for twice that.
TWO_SENTENCES_MS, MIXED = 3500, 0.05


@dataclass(frozen=True)
class Sentence:
    span: Span
    chance: float
    """That it is in the language asked for."""
    other: str
    other_chance: float
    cut_from: Span | None = None
    """The longer speech that it is half of. The cut may lie in the middle of a word."""

    @property
    def is_short(self) -> bool:
        return self.span.length_ms < SHORTEST_MS


def sentence_languages(transcript: Transcript, language: str) -> Iterator[Sentence]:
    """Nothing, if the model knows only English."""
    spans = _sentence_spans(transcript)
    for span in [s for s in spans if s.length_ms >= SHORTEST_MS] or spans:
        yield from _sentences_in(span, transcript, language)


def _sentences_in(span: Span, transcript: Transcript, language: str) -> Iterator[Sentence]:
    """Whisper can translate two sentences into one, so a long one of mixed sound is halved."""
    sentence = identify(transcript, span, language)
    is_mixed = sentence and sentence.other_chance > MIXED and sentence.chance > 2 * MIXED
    if is_mixed and span.length_ms > TWO_SENTENCES_MS:
        middle_ms = quietest_ms(transcript.samples, span)
        for half in (Span(span.start_ms, middle_ms), Span(middle_ms, span.end_ms)):
            for part in _sentences_in(half, transcript, language):
                yield replace(part, cut_from=span)
    elif sentence:
        yield sentence


def identify(
    transcript: Transcript, span: Span, language: str, full: bool = False, by: Whisper | None = None
) -> Sentence | None:
    clip = cut(transcript.samples, span.start_ms - 50, span.end_ms + 50)
    chances = Encoded(by or transcript.whisper, clip, transcript.language, full).languages()
    if not chances:
        return None
    codes = [family(language), *pack_for(language).speech.taken_for]
    chance = sum(chances.pop(code, 0.0) for code in codes)
    other = max(chances, key=chances.__getitem__)
    return Sentence(span, chance, other, chances[other])


def _sentence_spans(transcript: Transcript) -> list[Span]:
    speech = transcript.speech
    pauses = gaps_in(speech)
    borders = {pause for pause in pauses if pause.length_ms > SENTENCE_PAUSE_MS}
    for words in transcript.sentences()[:-1]:
        borders.add(_nearest_pause(transcript.words[words[-1]].end_ms, pauses))
    times_ms = sorted(ms for border in borders for ms in (border.start_ms, border.end_ms))
    times_ms = [speech[0].start_ms, *times_ms, speech[-1].end_ms] if speech else []
    spans = map(Span, times_ms[::2], times_ms[1::2])
    return [span for span in spans if span.length_ms > 0]


def _nearest_pause(ms: float, pauses: Sequence[Span]) -> Span:
    near = [pause for pause in pauses if pause.start_ms - 400 < ms < pause.end_ms + 400]
    return min(near, key=lambda pause: abs(pause.start_ms - ms), default=Span(ms, ms))
