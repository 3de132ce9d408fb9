"""Checks on what a reply says: its phrases, its patterns, its meaning, its numbers and names."""

import re
from datetime import date
from functools import partial
from typing import Annotated

from pydantic import AfterValidator

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check, unsure
from rig.checks.evaluation import must_be_absent, must_be_heard
from rig.checks.judging import find_meant, question_about, ruling_on
from rig.checks.placeholders import Drawn, names_other_weekday
from rig.checks.values import BAN, PHRASES, Exceptions, MistakeError, OneOrMore, Texts, excepted
from rig.hearing.search.figures import hear_any_number, hear_number
from rig.hearing.search.names import hear_any_name
from rig.hearing.search.phrases import find_pattern, hear_phrase
from rig.hearing.transcript import Transcript
from rig.hearing.words import Match
from rig.languages.numbers.figures import dates
from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.results import Verdict, verdict_of

_WANTED, _FORBIDDEN = Trait.NEEDS_WORDS | Trait.NEEDS_REPLY, Trait.NEEDS_WORDS | Trait.PROHIBITION
_CONTROL = r"[\x00-\x08\x0b-\x1f]"
# Forms from elsewhere that Python accepts, and that no transcript would match.
_FOREIGN = (
    (_CONTROL, "holds a control character", "In double quotes \\b is one: use single quotes."),
    (r"^/.+/[a-z]{0,4}$", "stands between slashes", "Leave them out, with any flags."),
    (r"^r(['\"]).*\1$", "starts with an r", "Leave the r out."),
    (r"\\\\\w", "has a double backslash", "Write one, in single quotes."),
    (r"\[\[:", "has a POSIX class", "Write \\d, \\w or a range such as [a-z]."),
)
STATEMENTS = Value(Form.STATEMENTS, Texts)
NUMBERS = Value(Form.NUMBERS, Texts)


@check("says", PHRASES, _WANTED)
def says(phrase: str, scene: Scene) -> Decision:
    """Each phrase is heard in the reply."""
    return must_be_heard(partial(_find, phrase, scene.data), scene)


@check("says_any", PHRASES, _WANTED | Trait.ONE_FOR_ALL)
def says_any(phrases: list[str], scene: Scene) -> Decision:
    """At least one of the phrases is heard."""
    return must_be_heard(partial(_likeliest, phrases, scene.data), scene)


@check("affirms", PHRASES, _WANTED)
def affirms(phrase: str, scene: Scene) -> Decision:
    """Each phrase is heard, is plainly meant, and is not put off or taken back."""
    listen = partial(find_meant, "affirms", scene.data.spoken(phrase), scene)
    decision = must_be_heard(listen, scene)
    return decision._replace(detail=decision.detail.replace("not heard", "not affirmed", 1))


@check("never_says", PHRASES, _FORBIDDEN)
def never_says(phrase: str, scene: Scene) -> Decision:
    """None of the phrases is heard."""
    return must_be_absent(partial(_find, phrase, scene.data), scene)


@check("never_claims", PHRASES, _FORBIDDEN)
def never_claims(phrase: str, scene: Scene) -> Decision:
    """None of the phrases is heard as the agent's own claim or advice."""
    listen = partial(find_meant, "claims", scene.data.spoken(phrase), scene)
    decision = must_be_absent(listen, scene)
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
    return match.doubted() if is_doubtful else match


def _likeliest(phrases: list[str], data: Drawn, transcript: Transcript) -> Match:
    matches = []
    # Those that are spelled out first, so that one in doubt costs no needless rescoring.
    for phrase in sorted(phrases, key=lambda own: own.casefold() not in transcript.text.casefold()):
        matches.append(_find(phrase, data, transcript))
        if matches[-1].presence == "heard":
            return matches[-1]
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))


def _usable(typed: str) -> str:
    text = typed.strip("\n")  # As a block of YAML ends.
    for form, problem, hint in _FOREIGN:
        if re.search(form, text):
            raise MistakeError(problem, hint)
    # With each escape and class as a letter, and no boundary.
    bare = re.sub(r"\\[bZ]|(\\.|\[[^]]*\])", lambda found: "x" * bool(found[1]), text)
    if re.search(r"\$\)*( [*?]?)?[\w.(]", bare):
        hint = "A $ is the end of the reply. For the sign, write \\$ in single quotes."
        raise MistakeError(f'can never match: "{text}"', hint)
    try:
        matches_nothing = re.search(text, "")
    except (re.error, OverflowError, RecursionError) as error:
        hint = "Write a Python regular expression, in single quotes."
        raise MistakeError(f"is not a valid pattern: {error}", hint) from None
    if matches_nothing:
        raise MistakeError(f'matches even silence: "{text}"', "Make it require some text.")
    return text


PATTERNS = Value(Form.PATTERNS, OneOrMore[Annotated[str, AfterValidator(_usable)]])


@check("matches", PATTERNS, _WANTED)
def matches(pattern: str, scene: Scene) -> Decision:
    """Each regular expression is found in the transcript."""
    return must_be_heard(partial(find_pattern, scene.data.written(pattern, re.escape)), scene)


@check("never_matches", PATTERNS, _FORBIDDEN)
def never_matches(pattern: str, scene: Scene) -> Decision:
    """None of the regular expressions is found in the transcript."""
    return must_be_absent(partial(find_pattern, scene.data.written(pattern, re.escape)), scene)


@check("means", STATEMENTS, _WANTED)
def means(statement: str, scene: Scene) -> Decision:
    """Each statement is true of the reply, by the local models or that of `--llm`."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene, is_wanted=True)
    return Decision(verdict_of(is_so), detail, scene.turn.reply_span, scene.reply.text)


@check("never_means", STATEMENTS, _FORBIDDEN)
def never_means(statement: str, scene: Scene) -> Decision:
    """None of the statements is true of the reply."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene, is_wanted=False)
    verdict = verdict_of(None if is_so is None else not is_so)
    return Decision(verdict, detail, scene.turn.reply_span, scene.reply.text)


def _weigh(statement: str, scene: Scene, *, is_wanted: bool) -> tuple[bool | None, str]:
    """Whether the statement is true of the reply, if that can be told, and why."""
    turn = scene.turn
    is_so, detail = False, "the agent said nothing"
    if turn.reply:
        question = question_about("means", statement, [scene])
        ruling = ruling_on(question, [scene], is_wanted=is_wanted)
        if ruling.holds is None:
            return None, f"the rig cannot tell: {ruling.reason}"
        is_so, detail = ruling.holds, f"{'true' if ruling.holds else 'not true'}: {ruling.reason}"
    return (None, f"{turn.unheard}; {detail}") if turn.unheard and not is_so else (is_so, detail)


@check("number", NUMBERS, _WANTED)
def number(written: str, scene: Scene) -> Decision:
    """Each number, amount, quantity, time or date is heard, whole."""
    return must_be_heard(partial(hear_number, scene.data.written(written)), scene)


@check("digit_by_digit", NUMBERS, Trait.NEEDS_SOUND | _WANTED)
def digit_by_digit(written: str, scene: Scene) -> Decision:
    """Each number is heard, and one digit at a time."""
    heard, row = number(written, scene), scene.reply.by_parakeet
    if heard.verdict != Verdict.PASS or not heard.span:
        return heard
    if not row.words:
        return unsure("only the acoustic model hears how a number is spoken")
    reading, typed = Reading(row.text, row.language), scene.data.written(written)
    for found in find_number(read_wanted(typed, row.language), reading):
        words = row.words_at(*reading.place_of(found))
        own = [part.digits for part in reading.numbers if part.first in found.tokens]
        # "Double five" is two digits, each by its name.
        is_single = all(len(set(digits)) == 1 for digits in own)
        verdict = verdict_of(is_single and len(found.tokens) >= len("".join(own)))
        return Decision(verdict, f'heard "{row.quote(words)}"', row.span_of(words))
    return heard._replace(verdict=Verdict.UNSURE, detail="it is not clear how it was spoken")


@check("no_numbers", BAN, _FORBIDDEN, needs=lambda pack: pack.numbers.vague)
def no_numbers(ban: Exceptions | bool, scene: Scene) -> Decision:
    """No number is heard."""
    allowed = [scene.data.written(text) for text in excepted(ban)]
    return must_be_absent(partial(hear_any_number, allowed), scene)


@check("no_names", BAN, _FORBIDDEN, needs=lambda pack: pack.names.first)
def no_names(ban: Exceptions | bool, scene: Scene) -> Decision:
    """No person is named."""
    allowed = [scene.data.written(text) for text in excepted(ban)]
    return must_be_absent(partial(hear_any_name, allowed), scene)
