"""What the larger Whisper says of an everyday phrase that is in doubt, or only just absent.

It overrules nothing. Doses, codes and rare words have already been heard by both models.
"""

import re
from dataclasses import replace

from rig.hearing.exact_phrases import ALIKE_WITHIN, exact_parts, hear_phrase
from rig.hearing.figures import hear_number
from rig.hearing.match import Match
from rig.hearing.phonemes import nearest_sounds, sounds
from rig.hearing.spelling import find_spelled
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import larger_whisper


def settle_phrase(phrase: str, transcript: Transcript) -> Match:
    first, language = hear_phrase(phrase, transcript), transcript.language
    is_near = first.presence == "absent" and _sounds_alike(phrase, first.heard, language)
    if (
        first.doubt
        or not (is_near or first.presence == "unsure")
        or not _may_ask(phrase, transcript)
    ):
        return first
    if _has_another_number(phrase, transcript):
        return replace(first, presence="absent", chance=min(first.chance, 0.05))
    second = hear_phrase(phrase, transcript.by_other_model)
    if is_near:
        return (
            first if second.presence == "absent" else replace(first, presence="unsure", chance=0.5)
        )
    if second.presence == "heard":
        return second if find_spelled(phrase, second.heard, language) else first
    is_out = second.presence == "absent" and first.chance < 0.5
    return second if is_out and not _is_mostly_written(phrase, transcript) else first


def _may_ask(phrase: str, transcript: Transcript) -> bool:
    is_asked = transcript.by_smaller_model or any(exact_parts(phrase, transcript))
    return not is_asked and larger_whisper(transcript.whisper.name) is not None


def _sounds_alike(phrase: str, words: str, language: str) -> bool:
    wanted, heard = ("".join(sounds(text.split(), language)) for text in (phrase, words))
    return bool(heard) and nearest_sounds(wanted, heard)[0] <= ALIKE_WITHIN * len(wanted)


def _has_another_number(phrase: str, transcript: Transcript) -> bool:
    """As "40 Mill Lane" has for "14 Mill Lane", where both models wrote other digits."""
    texts = transcript.text, transcript.by_other_model.text
    return any(
        all(re.search(r"\d", text) and word not in text for text in texts)
        and hear_number(word, transcript).presence == "absent"
        for word in filter(str.isdecimal, phrase.split())
    )


def _is_mostly_written(phrase: str, transcript: Transcript) -> bool:
    """Whether some hearing has most of its words, so that only a slip may stand in the way."""
    words = set(re.findall(r"\w+", phrase.casefold()))
    return any(
        find_spelled(phrase, hearing.text, transcript.language)
        or 2 * len(words & set(re.findall(r"\w+", hearing.text.casefold()))) > len(words)
        for hearing in (transcript, transcript.by_other_model, transcript.again)
    )
