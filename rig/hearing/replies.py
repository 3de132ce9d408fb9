"""A reply heard as well as it can be: by the model that suits its line, with its terms spelled."""

from collections.abc import Sequence

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, cut
from rig.hearing.phonemes import sound_distance, sounds
from rig.hearing.rare_words import hear_word
from rig.hearing.spelling import find_spelled
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Whisper, larger_whisper
from rig.languages.terms import Term
from rig.results.span import Span

# A telephone line leaves less than this above 4.4 kHz, beside its own band. Dull voices have more.
NARROW_DB = -43
# On such a line, a word less likely than this is worth the larger model, as a logarithm.
BLURRED_BELOW = -1.0
# Up to so many words that differ from a term in up to this share of its phonemes may be it.
MOST_WORDS, MAY_BE_WITHIN = 4, 0.45


def hear_reply(
    whisper: Whisper,
    samples: Samples,
    speech: Sequence[Span],
    language: str,
    vocabulary: Sequence[Term] = (),
) -> Transcript:
    transcript = first = Transcript(whisper, samples, speech, language)
    is_blurred = any(word.log_chance < BLURRED_BELOW for word in first.words)
    if is_blurred and is_narrow(samples, speech) and larger_whisper(whisper.name):
        transcript = first if first.by_other_model.is_doubtful else first.by_other_model
        transcript.by_smaller_model = None if transcript is first else first
    transcript.vocabulary = vocabulary
    for term in _suspected(vocabulary, transcript):
        match = hear_word(term.word, transcript)
        if match.presence == "heard" and match.span:
            transcript = transcript.with_words(match.span, term.word)
    return transcript


def is_narrow(samples: Samples, speech: Sequence[Span]) -> bool:
    """Whether the speech has come through an 8 kHz line."""
    clip = np.concatenate([cut(samples, span.start_ms, span.end_ms) for span in speech])
    size = min(512, len(clip))
    frames = np.lib.stride_tricks.sliding_window_view(clip, size)[::256]
    power = (np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2).sum(axis=0)
    hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    high, own = (power[(hz > low) & (hz < top)].sum() for low, top in ((4400, 7000), (300, 3400)))
    return bool(high < own * 10 ** (NARROW_DB / 10))


def _suspected(vocabulary: Sequence[Term], transcript: Transcript) -> list[Term]:
    """The terms that the transcript does not spell, and that some of its words sound like."""
    if not vocabulary:
        return []
    language = transcript.language
    heard = sounds([word.text for word in transcript.words], language)
    stretches = {
        "".join(heard[at:][:count])
        for at in range(len(heard))
        for count in range(1, MOST_WORDS + 1)
    }

    def is_near(term: Term) -> bool:
        return any(
            sound_distance(wanted, stretch) <= MAY_BE_WITHIN * len(wanted)
            for wanted in sounds([term.word, *term.sounds_like], language)
            for stretch in stretches
        )

    near = filter(is_near, vocabulary)
    return [term for term in near if not find_spelled(term.word, transcript.text, language)]
