"""The kinds of value that checks take, and that all of a persona's schema is made of."""

import contextlib
import re
from decimal import Decimal, InvalidOperation
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    TypeAdapter,
    model_validator,
)

from rig.checks.declaration import Form, Value
from rig.results import Record
from rig.system.errors import RigError, nearest

# Far above any real wait, and low enough to catch a slip of the keyboard.
LONGEST_MS = 600_000
OPERATORS = ("equals", "one_of", "present", "empty", "at_least", "at_most")
# Those that Whisper can hear.
LANGUAGES = """
af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi
hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no
oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo
yue zh
""".split()  # noqa: SIM905
_YES_OR_NO = TypeAdapter(bool)
_BOUND = re.compile(r"-?(\d+\.?\d*|\.\d+)|\{\w+\}")


class MistakeError(RigError, ValueError):
    """A mistake in a persona. `place` leads from the value being checked to the one at fault."""

    def __init__(self, message: str, hint: str, *place: str | int) -> None:
        super().__init__(message, hint)
        self.place = place


class Section(Record):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_whole_milliseconds(cls, given: object) -> object:
        """Whoever types 1.5 or 1.500 does not mean a millisecond and a half. 1500.0 is plain."""
        for key, value in given.items() if isinstance(given, dict) else ():
            is_timed = key in cls.model_fields and key.endswith("_ms") and isinstance(value, str)
            if is_timed and re.fullmatch(r"(?!\d{3,}\.0$)\d*[.,]\d+", value):
                hint = "Write digits only: 1.5 seconds is 1500."
                raise MistakeError(f'must be whole milliseconds, not "{value}"', hint, key)
        return given


def _words(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise MistakeError("has no words in it", "Write the words, or remove it.")
    return text.strip()


def _language(tag: str) -> str:
    match = re.fullmatch(r"([A-Za-z]{2,3})(?:[-_]([A-Za-z]{2}))?", tag)
    if not match:
        raise MistakeError(f'is not a language code: "{tag}"', "Use one such as en, nl or nl-BE.")
    if match[1].lower() not in LANGUAGES:
        hint = "Use Whisper's code for it, which mostly has two letters: en, nl, de, no, zh."
        raise MistakeError(f'is no language that the rig can hear: "{tag}"', hint)
    return match[1].lower() + (f"-{match[2].upper()}" if match[2] else "")


def listed(value: object) -> object:
    """A single text serves where a list is wanted."""
    return [value] if isinstance(value, str) else value


def _phrase(text: str) -> str:
    if re.search(r"(?<![\w}])\*|\*\w", text):
        hint = "A * stands for the ending of a word, as in promis*."
        raise MistakeError(f'has a misplaced * in "{text}"', hint)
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
        if name in ("at_least", "at_most") and not _BOUND.fullmatch(str(value)):
            raise MistakeError("must be a number", "Write digits, as in 0.8 or 1500.", *place, name)
        if name in ("present", "empty"):
            try:
                checked[name] = _YES_OR_NO.validate_python(value)
            except ValueError:
                raise MistakeError(
                    "must be true or false", "Write true or false.", *place, name
                ) from None
    with contextlib.suppress(KeyError, InvalidOperation):
        if Decimal(str(rule["at_least"])) > Decimal(str(rule["at_most"])):
            raise MistakeError("is over at_most", "Swap the two.", *place, "at_least")
    return checked


def _true(value: bool) -> bool:
    if not value:
        raise MistakeError("can only be true", "Remove it, or unset it with null.")
    return value


_Item = TypeVar("_Item")
OneOrMore = Annotated[list[_Item], Field(min_length=1), BeforeValidator(listed)]
Language = Annotated[str, AfterValidator(_language)]
Words = Annotated[str, AfterValidator(_words)]
Milliseconds = Annotated[float, Field(gt=0, le=LONGEST_MS)]
Phrases = OneOrMore[Annotated[Words, AfterValidator(_phrase)]]
Texts = OneOrMore[Words]
OptionalTexts = Annotated[list[Words], BeforeValidator(listed)]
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


def _success(given: object) -> object:
    if isinstance(given, dict):
        return _FIELDS.validate_python(given)
    return _true(_YES_OR_NO.validate_python(given))


_FIELDS: TypeAdapter[dict[str, JsonValue]] = TypeAdapter(Fields)
# True, or fields that the tool's result must have.
Success = Annotated[dict[str, JsonValue] | bool, BeforeValidator(_success)]


class Counted(Section):
    """How many calls of a tool or rows of a table there must be, and with which fields."""

    count: Count | None = None
    at_most: Count | None = None
    arguments: Fields | None = Field(default=None, alias="with")
    succeeded: Success | None = None
    """For a tool."""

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
        if (self.arguments or self.succeeded) and 0 in (self.count, self.at_most):
            key = "with" if self.arguments else "succeeded"
            raise MistakeError("describes something that must not happen", "Remove it.", key)
        return self

    @property
    def most(self) -> int | None:
        return self.count if self.at_most is None else self.at_most

    @property
    def least(self) -> int:
        if self.at_most is not None:
            return 0
        return 1 if self.count is None else self.count


def is_cap(count: Counted | int) -> bool:
    """Whether a count only says what must not happen: it is zero, or an `at_most`."""
    return (count if isinstance(count, int) else count.least) == 0


def excepted(ban: Exceptions | bool) -> list[str]:
    return ban.allowed if isinstance(ban, Exceptions) else []


PHRASES = Value(Form.PHRASES, Phrases)
BAN = Value(Form.BAN, Annotated[Exceptions | bool | None, BeforeValidator(_ban)])
FIELDS = Value(Form.FIELDS, Fields)
SWITCH = Value(Form.SWITCH, bool)
TRUE = Value(Form.TRUE, Annotated[bool, AfterValidator(_true)])
MILLISECONDS = Value(Form.QUANTITY, Milliseconds)
COUNTS = Value(Form.COUNTS, Annotated[dict[str, Counted], Field(min_length=1)])


def _request(text: str) -> str:
    if not (found := re.fullmatch(r"([A-Za-z]+|\*) +(/[^\s?]*)", text.strip())):
        hint = "Write a method and a path with no query, as in GET /orders/*."
        raise MistakeError(f'is no request: "{text}"', hint)
    return f"{found[1].upper()} {found[2]}"


RequestPattern = Annotated[str, AfterValidator(_request)]


def is_request(pattern: str, method: str, path: str) -> bool:
    """A slash at the end, or a letter written as %41, makes no other request of it."""
    own = unquote(f"{method} {path.partition('?')[0]}")
    wanted = unquote(pattern).replace("[", "[[]")
    return fnmatchcase(own, wanted) or fnmatchcase(own.rstrip("/"), wanted.rstrip("/"))


class BackendFault(Section):
    kind: Literal["timeout", "error", "duplicate"]
    """No answer, HTTP 503, or the request delivered twice."""
    request: RequestPattern = "* /*"
    times: Annotated[int, Field(ge=1, le=100)] = 1
    """The first so many such requests of the turn."""
