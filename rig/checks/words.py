"""Checks on what the agent said."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.hearing.phrases import Match
from rig.persona.schema import Expect
from rig.timeline.turns import TimedTurn

Finder = Callable[[str], Match]


@dataclass(frozen=True)
class Heard:
    """A turn's words: those of its reply, and those that spilled into the next turn."""

    reply: Finder
    spill: Finder


def check_words(expect: Expect, turn: TimedTurn, heard: Heard) -> Iterator[Check]:
    for phrase in expect.says or []:
        yield _check("says", phrase, [phrase], True, turn, heard)
    if expect.says_any:
        yield _check("says_any", list(expect.says_any), expect.says_any, True, turn, heard)
    for phrase in expect.never_says or []:
        yield _check("never_says", phrase, [phrase], False, turn, heard)


def _check(
    key: str,
    subject: JsonValue,
    phrases: Sequence[str],
    wanted: bool,
    turn: TimedTurn,
    heard: Heard,
) -> Check:
    present, absent = (Verdict.PASS, Verdict.FAIL) if wanted else (Verdict.FAIL, Verdict.PASS)
    match = _likeliest(phrases, heard.reply)
    if match.span and match.presence == "heard":
        detail = f'heard "{match.heard}" at {clock(match.span.start_ms)}'
        return judged(key, subject, present, detail, match.span)
    if match.span and match.presence == "unsure":
        detail = f'heard "{match.heard}" at {clock(match.span.start_ms)}, which may be it'
        return judged(key, subject, Verdict.UNSURE, detail, match.span)
    late = _likeliest(phrases, heard.spill)
    if late.span and late.presence != "absent":
        detail = (
            f'heard "{late.heard}" at {clock(late.span.start_ms)}, during the next turn; '
            "if that was still this reply, raise reply_pause_ms"
        )
        return judged(key, subject, Verdict.UNSURE, detail, late.span)
    if not turn.whole:
        return judged(key, subject, Verdict.UNSURE, "not heard, but the turn was cut short")
    return judged(key, subject, absent, "not heard" if turn.reply else "the agent said nothing")


def _likeliest(phrases: Sequence[str], find: Finder) -> Match:
    return min(map(find, phrases), key=lambda m: ("heard", "unsure", "absent").index(m.presence))
