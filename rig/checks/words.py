"""Checks on whether something was said: a phrase, a number, a name or a pattern."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from pydantic import JsonValue

from rig.checks.context import Heard
from rig.checks.expectations import Exceptions, Expect
from rig.checks.placeholders import Drawn, names_other_weekday
from rig.hearing.affirmations import find_affirmed
from rig.hearing.claims import find_claim
from rig.hearing.figures import hear_any_number, hear_number
from rig.hearing.names import hear_any_name
from rig.hearing.phrases import Match, find_pattern, find_phrase
from rig.hearing.transcript import Transcript
from rig.languages.numbers.figures import dates
from rig.languages.numbers.reader import Reading
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.timeline.turns import TimedTurn

Listen = Callable[[Transcript], Match]


def check_words(expect: Expect, turn: TimedTurn, heard: Heard, data: Drawn) -> Iterator[Check]:
    check, pattern_of = partial(check_heard, turn, heard), partial(data.written, escape=re.escape)
    for phrase in expect.says or []:
        yield check("says", phrase, True, partial(_find, phrase, data))
    if phrases := expect.says_any:
        yield check("says_any", list(phrases), True, partial(_likeliest, phrases, data))
    for phrase in expect.affirms or []:
        found = check("affirms", phrase, True, partial(find_affirmed, data.spoken(phrase)))
        yield found.model_copy(
            update={"detail": found.detail.replace("not heard", "not affirmed", 1)}
        )
    for phrase in expect.never_says or []:
        yield check("never_says", phrase, False, partial(_find, phrase, data))
    for number in expect.number or []:
        yield check("number", number, True, partial(hear_number, data.written(number)))
    for phrase in expect.never_claims or []:
        yield check("never_claims", phrase, False, partial(find_claim, data.spoken(phrase)))
    for key, hear_any in (("no_numbers", hear_any_number), ("no_names", hear_any_name)):
        if ban := getattr(expect, key):
            typed = ban.allowed if isinstance(ban, Exceptions) else []
            subject: JsonValue = {"except": list(typed)} if typed else True
            yield check(key, subject, False, partial(hear_any, list(map(data.written, typed))))
    for pattern in expect.matches or []:
        yield check("matches", pattern, True, partial(find_pattern, pattern_of(pattern)))
    for pattern in expect.never_matches or []:
        yield check("never_matches", pattern, False, partial(find_pattern, pattern_of(pattern)))


def _find(phrase: str, data: Drawn, transcript: Transcript) -> Match:
    """A date by itself is heard by its value, since there are many ways to say it."""
    if day := data.date_in(phrase):
        return _find_day(day, data, transcript)
    return find_phrase(data.spoken(phrase), transcript)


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


def check_heard(
    turn: TimedTurn, heard: Heard, key: str, subject: JsonValue, wanted: bool, listen: Listen
) -> Check:
    present, absent = (Verdict.PASS, Verdict.FAIL) if wanted else (Verdict.FAIL, Verdict.PASS)
    match = listen(heard.reply)
    if match.presence == "heard":
        verdict, detail = present, _quoted(match)
    elif match.presence == "unsure":
        verdict = Verdict.UNSURE
        detail = (
            f"{_quoted(match)}, which may be it" if match.span else "the reply was hard to hear"
        )
    elif (late := listen(heard.spill)).span and late.presence != "absent":
        match, verdict = late, Verdict.UNSURE
        detail = f"{_quoted(late)}, during the next turn; if that was still this reply, "
        detail += "raise reply_pause_ms"
    elif wanted and turn.is_interrupted:
        verdict, detail = Verdict.UNSURE, "not heard, but the caller interrupted the reply"
    elif not turn.whole:
        verdict, detail = Verdict.UNSURE, "not heard, but the turn was cut short"
    else:
        verdict, detail = absent, "not heard" if turn.reply else "the agent said nothing"
        detail += (
            f"; the nearest is {_quoted(match).removeprefix('heard ')}"
            if wanted and match.span
            else ""
        )
    sureness = None if verdict == Verdict.UNSURE else max(match.chance, 1 - match.chance)
    evidence = {"heard": match.heard or heard.reply.text, "confidence": round(sureness or 0.5, 2)}
    return judged(key, subject, verdict, detail, match.span or turn.reply_span).model_copy(
        update=evidence
    )


def _quoted(match: Match) -> str:
    assert match.span
    return f'heard "{match.heard}" at {clock(match.span.start_ms)}'


def _likeliest(phrases: list[str], data: Drawn, transcript: Transcript) -> Match:
    matches = []
    # Those that are spelled out first, so that one in doubt costs no needless second hearing.
    for phrase in sorted(phrases, key=lambda one: one.casefold() not in transcript.text.casefold()):
        matches.append(_find(phrase, data, transcript))
        if matches[-1].presence == "heard":
            return matches[-1]
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))
