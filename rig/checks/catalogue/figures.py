"""Checks on the numbers and the names in a reply."""

from functools import partial

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.presence import must_be_absent, must_be_heard
from rig.checks.values import BAN, Exceptions, Texts, excepted
from rig.hearing.figures import hear_any_number, hear_number
from rig.hearing.names import hear_any_name


@check("number", Value(Form.NUMBERS, Texts), Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def number(written: str, scene: Scene) -> Decision:
    """Each number, amount, quantity, time or date is heard, whole."""
    return must_be_heard(partial(hear_number, scene.data.written(written)), scene)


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
