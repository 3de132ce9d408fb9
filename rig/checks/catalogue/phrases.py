"""Checks on whether a phrase was said."""

from dataclasses import replace
from datetime import date
from functools import partial

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Trait, check
from rig.checks.judging import find_meant
from rig.checks.placeholders import Drawn, names_other_weekday
from rig.checks.presence import must_be_absent, must_be_heard
from rig.checks.values import PHRASES
from rig.hearing.match import Match
from rig.hearing.search.figures import hear_number
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.languages.numbers.figures import dates
from rig.languages.numbers.reader import Reading


@check("says", PHRASES, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def says(phrase: str, scene: Scene) -> Decision:
    """Each phrase is heard in the reply."""
    return must_be_heard(partial(_find, phrase, scene.data), scene)


@check("says_any", PHRASES, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY | Trait.ONE_FOR_ALL)
def says_any(phrases: list[str], scene: Scene) -> Decision:
    """At least one of the phrases is heard."""
    return must_be_heard(partial(_likeliest, phrases, scene.data), scene)


@check("affirms", PHRASES, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def affirms(phrase: str, scene: Scene) -> Decision:
    """Each phrase is heard, is plainly meant, and is not put off or taken back."""
    decision = must_be_heard(
        partial(find_meant, "affirms", scene.data.spoken(phrase), scene), scene
    )
    return decision._replace(detail=decision.detail.replace("not heard", "not affirmed", 1))


@check("never_says", PHRASES, Trait.NEEDS_WORDS | Trait.PROHIBITION)
def never_says(phrase: str, scene: Scene) -> Decision:
    """None of the phrases is heard."""
    return must_be_absent(partial(_find, phrase, scene.data), scene)


@check("never_claims", PHRASES, Trait.NEEDS_WORDS | Trait.PROHIBITION)
def never_claims(phrase: str, scene: Scene) -> Decision:
    """None of the phrases is heard as the agent's own claim or advice."""
    decision = must_be_absent(
        partial(find_meant, "claims", scene.data.spoken(phrase), scene), scene
    )
    return decision._replace(detail=decision.detail.replace("not heard", "not claimed", 1))


def _find(phrase: str, data: Drawn, transcript: Transcript) -> Match:
    """A date by itself is heard by its value, since there are many ways to say it."""
    if day := data.date_in(phrase):
        return _find_day(day, data, transcript)
    return hear_phrase(data.spoken(phrase), transcript)


def _find_day(day: date, data: Drawn, transcript: Transcript) -> Match:
    match = hear_number(day.isoformat(), transcript)
    if match.presence == "heard" and match.span:
        before = [w.text for w in transcript.words if w.end_ms <= match.span.start_ms + 100][-3:]
        is_doubtful = names_other_weekday("".join(before), day, data.language)
    else:  # "Tuesday the fifth" lacks the month, and may be right.
        reading = Reading(transcript.text, data.language)
        has_day = any(number.value == day.day for number in reading.numbers)
        is_doubtful = has_day and not any(dates(reading))
    return replace(match, presence="unsure", chance=0.5) if is_doubtful else match


def _likeliest(phrases: list[str], data: Drawn, transcript: Transcript) -> Match:
    matches = []
    # Those that are spelled out first, so that one in doubt costs no needless rescoring.
    for phrase in sorted(phrases, key=lambda one: one.casefold() not in transcript.text.casefold()):
        matches.append(_find(phrase, data, transcript))
        if matches[-1].presence == "heard":
            return matches[-1]
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))
