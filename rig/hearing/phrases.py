"""Whether a phrase was said: heard, absent or unsure, by the weight of the audio.

docs/reference/hearing.md has the method, and docs/accuracy.md how often it errs.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from rig.hearing.match import SUREST, Match, Presence
from rig.hearing.phrase_scores import Fit, fits
from rig.hearing.spelling import find_spelled
from rig.hearing.stability import hiding_place, is_borne_out, unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.languages.numbers.quantities import quantities
from rig.languages.numbers.reader import Reading
from rig.languages.scripts import folded

# From a text and its language to that text, with spaces over the parts that do not count.
Blanked = Callable[[str, str], str]

# A logistic model of "it was said", for a phrase that the transcript does not spell out.
# `scripts/hearing_benchmark --fit` gives these weights.
WEIGHTS = (2.77, -0.67, 1.08, 2.53)
HEARD_ABOVE = 0.8
ABSENT_BELOW = 0.1
# For the mean of two hearings, where the second says heard.
HEARD_TWICE_ABOVE = 0.7


def find_phrase(phrase: str, transcript: Transcript, blanked: Blanked | None = None) -> Match:
    """A phrase in doubt gets a second hearing, and is judged on both."""
    first = _listen(phrase, transcript, blanked)
    match = first if first.presence != "unsure" else _twice(first, phrase, transcript, blanked)
    words = hiding_place(phrase, transcript) if match.presence == "absent" else None
    return transcript.match("unsure", 0.3, words) if words else match


def _twice(first: Match, phrase: str, transcript: Transcript, blanked: Blanked | None) -> Match:
    second = _listen(phrase, transcript.again, blanked)
    chance = (first.chance + second.chance) / 2
    best = max(first, second, key=lambda match: match.chance)
    if second.presence == "heard" and chance > HEARD_TWICE_ABOVE:
        return replace(second, chance=chance)
    if second.presence == "absent" and chance < ABSENT_BELOW:
        return replace(best, presence="absent", chance=chance)
    return replace(best, presence="unsure", chance=chance)


def find_pattern(pattern: str, transcript: Transcript) -> Match:
    """A pattern can only be sought in text, so its absence takes both hearings."""
    hearing = transcript if re.search(pattern, transcript.text, re.IGNORECASE) else transcript.again
    if found := re.search(pattern, hearing.text, re.IGNORECASE):
        words = hearing.words_at(*found.span())
        is_sure = hearing is transcript and not hearing.is_doubtful and is_borne_out(hearing, words)
        presence: Presence = "heard" if is_sure else "unsure"
        return hearing.match(presence, SUREST if is_sure else 0.5, words)
    is_unclear = hearing.is_doubtful or unsteady_sentences(transcript)
    return Match("unsure", 0.5) if is_unclear else Match("absent", 1 - SUREST)


def features(fit: Fit) -> tuple[float, ...]:
    return 1.0, max(0.0, min(fit.loss, 25)), math.log1p(fit.doubt), fit.edits / fit.length


def _listen(phrase: str, transcript: Transcript, blanked: Blanked | None) -> Match:
    language = transcript.language
    text = blanked(transcript.text, language) if blanked else transcript.text
    if place := find_spelled(phrase, text, language):
        words = transcript.words_at(*place)
        is_sure = not transcript.is_doubtful and is_borne_out(transcript, words)
        presence: Presence = "heard" if is_sure else "unsure"
        chance = SUREST if is_sure else 0.7 if transcript.is_doubtful else 0.4
        return transcript.match(presence, chance, words)
    blanks = (at for at, letter in enumerate(text) if letter != transcript.text[at])
    passed_over = {transcript.words_at(at, at + 1).start for at in blanks}

    def is_comparable(fit: Fit) -> bool:
        return _stakes(phrase, language) == _stakes(transcript.quote(fit.words), language)

    # Words that sound the same are the same.
    weighed = [
        (SUREST if fit.edits == 0 and is_comparable(fit) else _chance(fit), fit)
        for fit in fits(phrase, transcript, passed_over)
    ]
    if not weighed:
        return Match("unsure", 0.3) if transcript.is_doubtful else Match("absent", 1 - SUREST)
    chance, fit = max(weighed, key=lambda pair: pair[0])
    if chance > HEARD_ABOVE and is_comparable(fit) and not fit.is_fragment:
        if not is_borne_out(transcript, fit.words, phrase):
            return transcript.match("unsure", 0.4, fit.words)
        presence = "heard"
    else:
        # Whisper dislikes any other parting of the words than its own, whatever was said.
        in_doubt = transcript.is_doubtful or any(fit.is_regrouped for _, fit in weighed)
        presence = "absent" if chance < ABSENT_BELOW and not in_doubt else "unsure"
    return transcript.match(presence, chance, fit.words)


def _chance(fit: Fit) -> float:
    score = sum(weight * value for weight, value in zip(WEIGHTS, features(fit), strict=True))
    return min(SUREST, max(1 - SUREST, 1 / (1 + math.exp(-score))))


def _stakes(text: str, language: str) -> tuple[int, list[object]]:
    """A text's negations, numbers and units. They sound slight, so are never guessed."""
    reading = Reading(text, language)
    words = [folded(token.text) for token in reading.tokens]
    negations = sum(word in reading.cues.negations for word in words)
    units = [quantity.unit for quantity in quantities(reading)]
    return negations, [*(number.value for number in reading.numbers), *units]
