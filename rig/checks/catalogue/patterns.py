"""Checks by a regular expression, which must be able both to match and not to."""

import re
from functools import partial
from typing import Annotated

from pydantic import AfterValidator

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.presence import must_be_absent, must_be_heard
from rig.checks.values import MistakeError, OneOrMore
from rig.hearing.search.phrases import find_pattern

# Forms from elsewhere that Python accepts, and that no transcript would match.
_FOREIGN = (
    (
        r"[\x00-\x08\x0b-\x1f]",
        "holds a control character",
        "In double quotes \\b is one: use single quotes.",
    ),
    (r"^/.+/[a-z]{0,4}$", "stands between slashes", "Leave them out, with any flags."),
    (r"^r(['\"]).*\1$", "starts with an r", "Leave the r out."),
    (r"\\\\\w", "has a double backslash", "Write one, in single quotes."),
    (r"\[\[:", "has a POSIX class", "Write \\d, \\w or a range such as [a-z]."),
)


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


@check("matches", PATTERNS, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def matches(pattern: str, scene: Scene) -> Decision:
    """Each regular expression is found in the transcript."""
    return must_be_heard(partial(find_pattern, scene.data.written(pattern, re.escape)), scene)


@check("never_matches", PATTERNS, Trait.NEEDS_WORDS | Trait.PROHIBITION)
def never_matches(pattern: str, scene: Scene) -> Decision:
    """None of the regular expressions is found in the transcript."""
    return must_be_absent(partial(find_pattern, scene.data.written(pattern, re.escape)), scene)
