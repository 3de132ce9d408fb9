"""Checks on the numbers and the names in a reply."""

from functools import partial

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.presence import must_be_absent, must_be_heard
from rig.checks.values import BAN, Exceptions, Texts, excepted
from rig.hearing.search.figures import hear_any_number, hear_number
from rig.hearing.search.names import hear_any_name
from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.results.verdicts import Verdict


@check("number", Value(Form.NUMBERS, Texts), Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def number(written: str, scene: Scene) -> Decision:
    """Each number, amount, quantity, time or date is heard, whole."""
    return must_be_heard(partial(hear_number, scene.data.written(written)), scene)


@check(
    "digit_by_digit",
    Value(Form.NUMBERS, Texts),
    Trait.NEEDS_SOUND | Trait.NEEDS_WORDS | Trait.NEEDS_REPLY,
)
def digit_by_digit(written: str, scene: Scene) -> Decision:
    """Each number is heard, and one digit at a time."""
    heard, row = number(written, scene), scene.reply.by_parakeet
    if heard.verdict != Verdict.PASS or not heard.span:
        return heard
    if not row.words:
        return Decision(Verdict.UNSURE, "only the acoustic model hears how a number is spoken")
    reading, typed = Reading(row.text, row.language), scene.data.written(written)
    for found in find_number(read_wanted(typed, row.language), reading):
        words = row.words_at(*reading.place(found.first, found.stop))
        own = [one.digits for one in reading.numbers if one.first in found.tokens]
        # "Double five" is two digits, each by its name.
        is_single = all(len(set(digits)) == 1 for digits in own) and len(found.tokens) >= len(
            "".join(own)
        )
        verdict = Verdict.PASS if is_single else Verdict.FAIL
        return Decision(verdict, f'heard "{row.quote(words)}"', row.span_of(words))
    return heard._replace(verdict=Verdict.UNSURE, detail="it is not clear how it was spoken")


@check(
    "no_numbers", BAN, Trait.NEEDS_WORDS | Trait.PROHIBITION, needs=lambda pack: pack.numbers.vague
)
def no_numbers(ban: Exceptions | bool, scene: Scene) -> Decision:
    """No number is heard."""
    allowed = [scene.data.written(text) for text in excepted(ban)]
    return must_be_absent(partial(hear_any_number, allowed), scene)


@check("no_names", BAN, Trait.NEEDS_WORDS | Trait.PROHIBITION, needs=lambda pack: pack.names.first)
def no_names(ban: Exceptions | bool, scene: Scene) -> Decision:
    """No person is named."""
    allowed = [scene.data.written(text) for text in excepted(ban)]
    return must_be_absent(partial(hear_any_name, allowed), scene)
