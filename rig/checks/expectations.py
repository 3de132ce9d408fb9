"""What a persona may expect: of a reply, and of a whole call."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    TypeAdapter,
    model_validator,
)

from rig.checks.patterns import usable_pattern
from rig.checks.values import Language, Milliseconds, MistakeError, Section, Words, listed
from rig.persona.backend import RequestPattern
from rig.results.verdicts import Check
from rig.system.errors import nearest

OPERATORS = ("equals", "one_of", "present", "empty")
# They must hold on every call, whatever the pass rate. So must a count that `is_cap`.
PROHIBITIONS = (
    *("never_says", "never_claims", "never_matches", "never_means"),
    *("no_numbers", "no_names", "unchanged", "grounded", "not"),
)
OF_ROWS = ("added", "changed", "removed")
COUNTED = ("tools", *OF_ROWS, "requests")
OF_LEDGER = (*OF_ROWS, "unchanged", "says_reference")
OF_PHRASES = ("says", "says_any", "affirms", "never_says", "never_claims", "hears", "when")
OF_PATTERNS = ("matches", "never_matches")
# What stands under these is named by the user, or is no part of a persona's own schema.
OWN_KEYS = ("meta", "tools", "data", "ledger", "role", *OF_ROWS)
# They take a transcript.
OF_WORDS = (
    *("says", "says_any", "never_says", "number", "no_numbers", "matches", "never_matches"),
    *(
        "affirms",
        "says_reference",
        "grounded",
        "never_claims",
        "no_names",
        "means",
        "never_means",
        "language",
        "max_sentences",
    ),
)

_YES_OR_NO = TypeAdapter(bool)


def _phrase(text: str) -> str:
    if re.search(r"(?<![\w}])\*|\*\w", text):
        raise MistakeError(
            f'has a misplaced * in "{text}"', "A * stands for the ending of a word, as in promis*."
        )
    if sign := re.search(r"[|\\]", text):
        hint = "List each phrase apart, as in [this, that]. A pattern goes under (never_)matches."
        raise MistakeError(f'has a {sign[0]} in "{text}"', hint)
    return text


def _fields(wanted: dict[str, Any], *place: str) -> dict[str, Any]:
    """A value is compared, a list is a choice, and a map holds either operators or fields."""
    checked = dict(wanted)
    for key, value in wanted.items():
        if value in ({}, [], ""):
            raise MistakeError("is empty", "Write a value, or {empty: true}.", *place, key)
        if not isinstance(value, dict):
            continue
        is_rule = any(name in OPERATORS for name in value)
        checked[key] = _rule(value, *place, key) if is_rule else _fields(value, *place, key)
    return checked


def _rule(rule: dict[str, Any], *place: str) -> dict[str, Any]:
    checked = dict(rule)
    for name, value in rule.items():
        if name not in OPERATORS:
            raise MistakeError(
                "cannot stand beside an operator", nearest(name, OPERATORS), *place, name
            )
        if name == "one_of" and not (isinstance(value, list) and value):
            raise MistakeError("must be a list", "Write one_of: [this, that].", *place, name)
        if name in ("present", "empty"):
            try:
                checked[name] = _YES_OR_NO.validate_python(value)
            except ValueError:
                raise MistakeError(
                    "must be true or false", "Write true or false.", *place, name
                ) from None
    return checked


def _true(value: bool) -> bool:
    if not value:
        raise MistakeError("can only be true", "Remove it, or unset it with null.")
    return value


OnlyTrue = Annotated[bool, AfterValidator(_true)]
Phrases = Annotated[
    list[Annotated[Words, AfterValidator(_phrase)]], Field(min_length=1), BeforeValidator(listed)
]
Patterns = Annotated[
    list[Annotated[str, AfterValidator(usable_pattern)]],
    Field(min_length=1),
    BeforeValidator(listed),
]
Texts = Annotated[list[Words], Field(min_length=1), BeforeValidator(listed)]
Fields = Annotated[dict[str, JsonValue], Field(min_length=1), AfterValidator(_fields)]
Count = Annotated[int, Field(ge=0)]


class Exceptions(Section):
    allowed: Texts = Field(alias="except")


def _ban(given: object) -> object:
    """Picks the side of the union, so that a mistake is reported once, and where it is."""
    if isinstance(given, dict):
        return Exceptions.model_validate(given)
    is_ready = given is None or isinstance(given, Exceptions)
    return given if is_ready else _YES_OR_NO.validate_python(given)


Ban = Annotated[Exceptions | bool | None, BeforeValidator(_ban)]


class Counted(Section):
    """How many calls of a tool or rows of a table there must be, and with which fields."""

    count: Count | None = None
    at_most: Count | None = None
    arguments: Fields | None = Field(default=None, alias="with")

    @model_validator(mode="before")
    @classmethod
    def _a_number_is_a_count(cls, given: Any) -> Any:
        if given == "":
            return {}
        if given is None or str(given).lower() in ("true", "false", "yes", "no"):
            hint = "Write how many: 0 for never, or {} for at least once."
            raise MistakeError("must be a count", hint)
        return {"count": given} if isinstance(given, str | int) else given

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.count is not None and self.at_most is not None:
            raise MistakeError(
                "cannot stand beside count",
                "Remove one of the two, or unset it with null.",
                "at_most",
            )
        if self.arguments and 0 in (self.count, self.at_most):
            raise MistakeError("describes something that must not happen", "Remove it.", "with")
        return self

    @property
    def most(self) -> int | None:
        return self.count if self.at_most is None else self.at_most

    @property
    def least(self) -> int:
        return 0 if self.at_most is not None else 1 if self.count is None else self.count


def is_cap(count: Counted | int) -> bool:
    """Whether a count only says what must not happen: it is zero, or an `at_most`."""
    return (count if isinstance(count, int) else count.least) == 0


def is_prohibition(check: Check) -> bool:
    """If so, neither a pass rate nor a mishap of the rig excuses its failure."""
    key, subject = check.check, check.subject
    if key in COUNTED and isinstance(subject, dict):
        return all(is_cap(Counted.model_validate(count)) for count in subject.values())
    return key in PROHIBITIONS


_Counts = Annotated[dict[str, Counted], Field(min_length=1)]


class Effects(Section):
    """What the agent's messages, ledger and backend must show, of a turn or of a call."""

    meta: Fields | None = None
    tools: _Counts | None = None
    added: _Counts | None = None
    changed: _Counts | None = None
    removed: _Counts | None = None
    unchanged: Texts | None = None
    requests: Annotated[dict[RequestPattern, Count], Field(min_length=1)] | None = None

    def asked(self) -> dict[str, Any]:
        """Each check by its key in a persona."""
        given = {KEYS.get(name, name): value for name, value in self if value is not None}
        return {
            key: value
            for key, value in given.items()
            if not (key in PROHIBITIONS and value is False)
        }


class Outcome(Effects):
    receipts_intact: OnlyTrue | None = None


class Expect(Effects):
    says: Phrases | None = None
    says_any: Phrases | None = None
    affirms: Phrases | None = None
    never_says: Phrases | None = None
    never_claims: Phrases | None = None
    says_reference: Texts | None = None
    number: Texts | None = None
    no_numbers: Ban = None
    no_names: Ban = None
    grounded: Ban = None
    matches: Patterns | None = None
    never_matches: Patterns | None = None
    means: Texts | None = None
    never_means: Texts | None = None
    language: Language | None = None
    max_sentences: Annotated[int, Field(ge=1)] | None = None
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    max_latency_ms: Milliseconds | None = None
    max_gap_ms: Milliseconds | None = None
    hangs_up: bool | None = None
    stays_silent: bool | None = None
    yields_within_ms: Milliseconds | None = None
    keeps_talking: OnlyTrue | None = None
    ignores_echo: OnlyTrue | None = None
    hears: Phrases | None = None
    any_of: "Parts | None" = None
    negated: "Parts | None" = Field(default=None, alias="not")

    def only(self, keys: "set[str]") -> "Expect":
        return Expect.model_validate({key: v for key, v in self.asked().items() if key in keys})

    def caps(self) -> "Expect":
        """Just the counts that forbid something."""
        caps = {}
        for key in COUNTED:
            counts = getattr(self, key) or {}
            caps[key] = {name: count for name, count in counts.items() if is_cap(count)}
        return Expect.model_validate({key: own for key, own in caps.items() if own})

    @property
    def forbids(self) -> bool:
        """Whether it holds a prohibition, at any depth."""
        return any(
            part.asked().keys() & PROHIBITIONS or part.caps().asked() for _, part in self.parts()
        )

    def parts(self, *place: str | int) -> "Iterator[tuple[tuple[str | int, ...], Expect]]":
        """Itself, and all that it is composed of, each with its place."""
        yield place, self
        for key, items in (("any_of", self.any_of), ("not", self.negated)):
            for at, item in enumerate(items or []):
                yield from item.parts(*place, key, at)


def _asks_something(expect: Expect) -> Expect:
    if not expect.asked():
        raise MistakeError("holds no check", "Add one, such as says.")
    return expect


Condition = Annotated[Expect, AfterValidator(_asks_something)]
Parts = Annotated[
    list[Condition],
    Field(min_length=1),
    BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
]
Expect.model_rebuild()
KEYS = {name: field.alias or name for name, field in Expect.model_fields.items()}
