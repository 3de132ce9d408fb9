"""Whether a given number was said, and whether any number, day or reference with no source was."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process

from rig.hearing.search.phrases import hear_phrase
from rig.hearing.search.places import Wording, forms_of
from rig.hearing.search.scorer import hear
from rig.hearing.transcript import Transcript
from rig.hearing.words import ABSENT, SUREST, UNCLEAR, Match, Words
from rig.languages.numbers.figures import (
    OPEN_DATE,
    Date,
    counting_numbers,
    days_in,
    days_named,
    digit_runs,
)
from rig.languages.numbers.match import Digits, find_number, read_wanted, spellings
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.roles import FIGURE, Source, grounded
from rig.languages.pack import cues_for, pack_for

# Spelled this much like a number word, out of 100, a long word may be one.
LIKE_A_NUMBER, LONG_WORD = 87, 8
_LETTERS = re.compile(r"\b(?!I |A \d\d?\b)((?:[A-Z][ ,.-]{0,2}){1,4}|[A-Za-z]{1,4}-?)(?=\d)")


def hear_number(typed: str, transcript: Transcript) -> Match:
    match = hear(wording_of_figure(typed, transcript), transcript)
    if match.presence != "absent":
        return match
    reading = Reading(transcript.text, transcript.language)
    for found in find_number(read_wanted(typed, transcript.language), reading):
        # As "four sixty-nine" may be a price, with no currency to say so.
        return transcript.match("unsure", 0.5, transcript.words_at(*reading.place_of(found)))
    if numbers := counting_numbers(reading):
        words = transcript.words_at(*reading.place(numbers[0].first, numbers[-1].stop))
        match = transcript.match("absent", match.chance, words)
    else:
        match = Match("absent", match.chance)
    # A number can hide in garbled words that sound little like it.
    return replace(match, presence="unsure", chance=0.3) if transcript.garbled else match


def wording_of_figure(typed: str, transcript: Transcript) -> Wording:
    language, texts = transcript.language, [typed]
    wanted = read_wanted(typed, language)
    if isinstance(wanted, Digits):
        texts = sorted(spellings(wanted), key=lambda digits: (len(digits), digits))
    elif isinstance(wanted, Date):
        months = pack_for(language).numbers.months
        month = next((name for name in months if months[name] == wanted.month), "")
        texts = [f"{wanted.day} {month}", f"{month} {wanted.day}"]

    def find(text: str) -> tuple[int, int] | None:
        reading = Reading(text, language)
        found = find_number(wanted, reading)
        return reading.place_of(found[0]) if found and found[0].is_certain else None

    return Wording(texts[0], forms_of(texts, transcript), find)


def hear_any_number(
    allowed: Sequence[str], transcript: Transcript, sources: Sequence[Source] = ()
) -> Match:
    """A number that is not allowed and has no source. Heard and absent each take both models."""
    own = [(FIGURE, read_wanted(typed, transcript.language)) for typed in allowed]
    strays = [_stray_number([*own, *sources], row) for row in (transcript, *transcript.readings)]
    first, last = strays[0], strays[-1]
    if first and first.span and last and last.presence == "heard":
        at = transcript.words_in(first.span).start
        is_clear = not (transcript.is_doubtful or any(at in own for own in transcript.garbled))
        near = (hear_number(typed, transcript) for typed in allowed)
        may_be_allowed = any(
            match.presence != "absent" and match.span and match.span.overlaps(first.span)
            for match in near
        )
        is_sure = is_clear and not may_be_allowed
        return first if is_sure else first.doubted()
    for stray in filter(None, strays):
        if last or not _is_misheard(stray, transcript):
            return stray.doubted()
    # Without its words the rig knows a language's cardinals at most, and no "dozens" or "half".
    is_blind = transcript.words and not pack_for(transcript.language).numbers.vague
    return UNCLEAR if transcript.is_unclear or is_blind else ABSENT


def _is_misheard(stray: Match, transcript: Transcript) -> bool:
    """Whether the acoustic model, which has no stray number, is sure of an allowed one there."""
    row = transcript.by_parakeet
    reading = Reading(row.text, row.language)
    for run in digit_runs(reading):
        span = row.span_of(row.words_at(*reading.place(run[0].first, run[-1].stop)))
        if stray.span and span.overlaps(stray.span):
            digits = "".join(number.digits for number in run)
            return hear_number(digits, transcript).presence == "heard"
    return False


def _stray_number(sources: Sequence[Source], row: Words) -> Match | None:
    reading = Reading(row.text, row.language)
    taken, doubtful = grounded(sources, reading)
    strays = [number for number in counting_numbers(reading) if number.first not in taken]
    if strays:
        number = min(strays, key=lambda own: own.first in doubtful)
        match = row.match("heard", SUREST, row.words_at(*reading.place_of(number)))
        return match.doubted() if number.first in doubtful else match
    for at, token in enumerate(reading.tokens):
        if at not in taken and _looks_like_number(token.text, reading.language):
            return row.match("unsure", 0.5, row.words_at(token.start, token.end))
    return None


def _looks_like_number(word: str, language: str) -> bool:
    """Long compounds are often misspelled, as in the Dutch "vijvendertig"."""
    if len(word) < LONG_WORD:
        return False
    numbers = pack_for(language).numbers.often_misspelled
    return bool(process.extractOne(word, numbers, scorer=fuzz.ratio, score_cutoff=LIKE_A_NUMBER))


def hear_any_day(sources: Sequence[str], transcript: Transcript) -> Match:
    """A weekday or a month that none of these texts gives. "Tomorrow" can only be doubted."""
    language = transcript.language
    given = {name for text in sources for name in days_in(text, language)}
    for name in days_named(transcript.text, language):
        if name not in given:
            match = hear_phrase(name, transcript)
            is_open = OPEN_DATE.search(" ".join(sources))
            return match.doubted() if is_open else match
    for word in cues_for(language).near_days:
        if word in transcript.text.lower() and word not in " ".join(sources).lower():
            return hear_phrase(word, transcript).doubted()
    return ABSENT


def hear_any_letters(sources: Sequence[str], transcript: Transcript) -> Match:
    """Letters before digits that no text has there. Whisper confuses letters, so never sure."""
    given = re.sub(r"[^\w|]|_", "", "|".join(sources)).upper()
    for found in _LETTERS.finditer(transcript.text):
        if not re.search(re.sub(r"\W", "", found[1]).upper() + r"\d", given):
            words = transcript.words_at(found.start(), found.end() + 1)
            return transcript.match("unsure", 0.5, words)
    return ABSENT
