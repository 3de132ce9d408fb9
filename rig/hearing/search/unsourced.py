"""Facts in a reply that have no number in them: a day by its name, the letters of a reference."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rig.hearing.match import SUREST, Match
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.languages.numbers.days import OPEN_DATE, days_in, days_named
from rig.languages.pack import cues_for

_LETTERS = re.compile(r"\b(?!I |A \d\d?\b)((?:[A-Z][ ,.-]{0,2}){1,4}|[A-Za-z]{1,4}-?)(?=\d)")


def hear_any_day(sources: Sequence[str], transcript: Transcript) -> Match:
    """A weekday or a month that none of these texts gives. "Tomorrow" can only be doubted."""
    language = transcript.language
    given = {name for text in sources for name in days_in(text, language)}
    for name in days_named(transcript.text, language):
        if name not in given:
            match = hear_phrase(name, transcript)
            is_open = OPEN_DATE.search(" ".join(sources))
            return replace(match, presence="unsure", chance=0.5) if is_open else match
    for word in cues_for(language).near_days:
        if word in transcript.text.lower() and word not in " ".join(sources).lower():
            return replace(hear_phrase(word, transcript), presence="unsure", chance=0.5)
    return Match("absent", 1 - SUREST)


def hear_any_letters(sources: Sequence[str], transcript: Transcript) -> Match:
    """Letters before digits that no text has there. Whisper confuses letters, so never sure."""
    given = re.sub(r"[^\w|]|_", "", "|".join(sources)).upper()
    for found in _LETTERS.finditer(transcript.text):
        if not re.search(re.sub(r"\W", "", found[1]).upper() + r"\d", given):
            words = transcript.words_at(found.start(), found.end() + 1)
            return transcript.match("unsure", 0.5, words)
    return Match("absent", 1 - SUREST)
