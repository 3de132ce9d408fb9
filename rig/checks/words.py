"""Checks on whether something was said: a phrase, a number or a pattern."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from pydantic import JsonValue

from rig.audio.samples import Span
from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.hearing.figures import hear_any_number, hear_number
from rig.hearing.phrases import Match, find_pattern, find_phrase
from rig.hearing.transcript import Transcript
from rig.persona.schema import AllowedNumbers, Expect
from rig.timeline.turns import TimedTurn

Listen = Callable[[Transcript], Match]


@dataclass(frozen=True)
class Heard:
    """A turn's words: those of its reply, and those that spilled into the next turn."""

    reply: Transcript
    spill: Transcript


def check_words(expect: Expect, turn: TimedTurn, heard: Heard) -> Iterator[Check]:
    check = partial(_check, turn, heard)
    for phrase in expect.says or []:
        yield check("says", phrase, True, partial(find_phrase, phrase))
    if phrases := expect.says_any:
        yield check("says_any", list(phrases), True, partial(_likeliest, phrases))
    for phrase in expect.never_says or []:
        yield check("never_says", phrase, False, partial(find_phrase, phrase))
    for number in expect.number or []:
        yield check("number", number, True, partial(hear_number, number))
    if isinstance(rule := expect.no_numbers, AllowedNumbers):
        subject: JsonValue = {"except": list(rule.allowed)}
        yield check("no_numbers", subject, False, partial(hear_any_number, rule.allowed))
    elif rule:
        yield check("no_numbers", True, False, partial(hear_any_number, []))
    for pattern in expect.matches or []:
        yield check("matches", pattern, True, partial(find_pattern, pattern))
    for pattern in expect.never_matches or []:
        yield check("never_matches", pattern, False, partial(find_pattern, pattern))


def _check(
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
    elif not turn.whole:
        verdict, detail = Verdict.UNSURE, "not heard, but the turn was cut short"
    else:
        verdict, detail = absent, "not heard" if turn.reply else "the agent said nothing"
        detail += (
            f"; the nearest is {_quoted(match).removeprefix('heard ')}"
            if wanted and match.span
            else ""
        )
    whole_reply = Span(turn.reply[0].start_ms, turn.reply[-1].end_ms) if turn.reply else None
    sureness = None if verdict == Verdict.UNSURE else max(match.chance, 1 - match.chance)
    evidence = {"heard": match.heard or heard.reply.text, "confidence": round(sureness or 0.5, 2)}
    return judged(key, subject, verdict, detail, match.span or whole_reply).model_copy(
        update=evidence
    )


def _quoted(match: Match) -> str:
    assert match.span
    return f'heard "{match.heard}" at {clock(match.span.start_ms)}'


def _likeliest(phrases: list[str], transcript: Transcript) -> Match:
    matches = []
    # Those that are spelled out first, so that one in doubt costs no needless second hearing.
    for phrase in sorted(phrases, key=lambda one: one.casefold() not in transcript.text.casefold()):
        matches.append(find_phrase(phrase, transcript))
        if matches[-1].presence == "heard":
            return matches[-1]
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))
