"""How a check is declared: its key, its value, its traits, and the function that decides it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from functools import partial
from inspect import getdoc
from typing import Any, NamedTuple, TypeVar

from pydantic import JsonValue

from rig.languages.pack import Pack
from rig.results import Check, Span, Verdict, judged


class Trait(Flag):
    NONE = 0
    PROHIBITION = auto()
    """It adds to the default ones, and no pass rate or mishap of the rig excuses it."""
    NEEDS_WORDS = auto()
    """It takes a transcript, so `rig bench` leaves it out."""
    NEEDS_REPLY = auto()
    """A turn that has it must be answered."""
    OF_A_REPLY = auto()
    """A turn that wants silence does not inherit it. `NEEDS_REPLY` implies this."""
    MEASURES_REPLY = auto()
    """With no reply there is nothing to measure, and its function is not called."""
    EVERY_REPLY = auto()
    """In a turn with `until`, it holds for each reply and not just the last."""
    AFTER_THE_CALL = auto()
    """The caller cannot tell it while the call goes on, so it is no `until`."""
    NEEDS_SOUND = auto()
    """It is of sound or of time, so a run by text does not make it."""
    WATCHES_THE_LINE = auto()
    """The caller stays on after the reply, to see whether the agent ends or hands on the call."""
    ENDS_THE_CALL = auto()
    """If it is true, no turn can follow."""
    NEEDS_INTERRUPTION = auto()
    NEEDS_ECHO = auto()
    NEEDS_LEDGER = auto()
    NEEDS_BACKEND = auto()
    ADDS_UP = auto()
    """A turn's counts add to all the default ones, and not only to those that forbid."""
    ONE_FOR_ALL = auto()
    """Its whole list is one check, where other lists give one for each item."""
    OF_DEEDS = auto()
    """It looks at what the agent did and not at its speech, so `outcome` may have it too."""
    OUTCOME_ONLY = auto()


class Form(Enum):
    """What a value is like, as far as that matters to whoever reads a file or a spreadsheet."""

    PHRASES = "phrases"
    PATTERNS = "patterns"
    NUMBERS = "numbers, as they are written"
    STATEMENTS = "statements"
    NAMES = "names"
    BAN = "`true`, or `{except: [...]}`"
    SWITCH = "`true` or `false`"
    TRUE = "`true`"
    QUANTITY = "a number"
    KEYS = "keys, in quotes"
    TARGET = "`true`, `false`, a number or a SIP address"
    LANGUAGE = "a language's code"
    FIELDS = "fields and their values"
    COUNTS = "names and their counts"
    TIMES = "stages and their milliseconds"
    ORDER = "tools' names, in order"
    CONDITIONS = "lists of checks"


class Value(NamedTuple):
    form: Form
    schema: Any
    """A type that pydantic validates."""


class Decision(NamedTuple):
    verdict: Verdict
    detail: str
    span: Span | None = None
    """Where to listen."""
    heard: str | None = None
    confidence: float | None = None
    children: Sequence[Check] = ()

    def named(self, key: str, subject: JsonValue) -> Check:
        check = judged(key, subject, self.verdict, self.detail, self.span)
        return check.but(heard=self.heard, confidence=self.confidence, children=[*self.children])


passes, fails = partial(Decision, Verdict.PASS), partial(Decision, Verdict.FAIL)
unsure = partial(Decision, Verdict.UNSURE)


@dataclass(frozen=True)
class CheckType:
    key: str
    value: Value
    traits: Trait
    decide: Callable[[Any, Any], Decision]
    """From one item of the value and a `Scene`, or with `OF_DEEDS` a `Deeds`."""
    summary: str
    needs: Callable[[Pack], object]
    """The words of a language's pack without which it could never pass."""

    def has(self, traits: Trait) -> bool:
        """Any of them."""
        return bool(self.traits & traits)

    def items(self, value: Any, typed: Any) -> Iterator[tuple[Any, JsonValue]]:
        """One for each check that a value ends in, with the subject by which a result names it."""
        if self.value.form in (Form.FIELDS, Form.COUNTS, Form.TIMES):
            yield from (((name, rule), {name: typed[name]}) for name, rule in value.items())
        elif isinstance(value, list) and not self.has(Trait.ONE_FOR_ALL):
            yield from zip(value, typed, strict=True)
        else:
            yield value, typed


DECLARED: dict[str, CheckType] = {}
_Decide = TypeVar("_Decide", bound=Callable[[Any, Any], Decision])


def check(
    key: str, value: Value, traits: Trait = Trait.NONE, needs: Callable[[Pack], object] = bool
) -> Callable[[_Decide], _Decide]:
    """Declare a check. The first line of its function's docstring says when it passes."""

    def declare(decide: _Decide) -> _Decide:
        summary = (getdoc(decide) or "").partition("\n")[0]
        assert summary, f"the reference needs a docstring for {key}"
        assert key not in DECLARED, f"{key} is declared twice"
        DECLARED[key] = CheckType(key, value, traits, decide, summary, needs)
        return decide

    return declare
