"""A persona's `data`: what may be drawn for a call, and the values that were."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from rig.checks.values import MistakeError, Section, Texts
from rig.languages.cldr import english_ordinal
from rig.languages.pack import family
from rig.system.errors import RigError
from rig.system.values import with_texts

NAME = r"[A-Za-z]\w*"
PLACEHOLDER = re.compile(rf"\{{({NAME})(?:\.(\w+))?\}}")
DATE_PARTS = ("weekday", "date", "iso")

Bounds = Annotated[
    list[Annotated[int, Field(ge=-(10**9), le=10**9)]], Field(min_length=2, max_length=2)
]


class Draw(Section):
    days_ahead: Bounds | None = None
    between: Bounds | None = None
    digits: Annotated[int, Field(ge=1, le=30)] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise MistakeError("must be one kind of draw", "Give days_ahead, between or digits.")
        low, high = self.days_ahead or self.between or (0, 0)
        if low > high:
            raise MistakeError(f"runs backwards, from {low} to {high}", "Put the lower one first.")
        if self.days_ahead and max(-low, high) > 50_000:
            raise MistakeError("is too many days", "Stay within 50000.")
        return self


def _source(given: object) -> object:
    """Picks the side of the union, so that a mistake is reported once, and where it is."""
    if isinstance(given, dict | Draw):
        return Draw.model_validate(given)
    return _CHOICES.validate_python(given)


_CHOICES: TypeAdapter[list[str]] = TypeAdapter(Texts)
Source = Annotated[Draw | list[str], BeforeValidator(_source)]


class NoValueError(RigError):
    """A placeholder for which nothing was drawn, as in a recording from elsewhere."""


@dataclass(frozen=True)
class Drawn:
    """One call's values. A date is kept as year-month-day."""

    values: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, Draw | list[str]] = field(default_factory=dict)
    language: str = "en"
    today: date | None = None

    def spoken(self, text: str) -> str:
        """For the caller to say: a date in words, and digits one by one."""
        return self._filled(text, aloud=True)

    @property
    def facts(self) -> dict[str, str]:
        """Each value by its name, as it is spoken."""
        return {name: self.spoken(f"{{{name}}}") for name in self.sources}

    def written(self, text: str, escape: Callable[[str], str] = str) -> str:
        """For a comparison by value."""
        return self._filled(text, aloud=False, escape=escape)

    def within(self, value: Any) -> Any:
        """Plain data, with each text in it `written`."""
        return with_texts(value, self.written)

    def date_in(self, text: str) -> date | None:
        """The date, if the text is nothing but its placeholder."""
        match = PLACEHOLDER.fullmatch(text)
        is_date = match and match[2] != "weekday" and is_date_source(self.sources.get(match[1]))
        return date.fromisoformat(self._value(match[1])) if match and is_date else None

    def _filled(self, text: str, aloud: bool, escape: Callable[[str], str] = str) -> str:
        def value(match: re.Match[str]) -> str:
            source, found = self.sources.get(match[1]), self._value(match[1])
            if is_date_source(source) and (match[2] or aloud) and match[2] != "iso":
                return escape(_in_words(date.fromisoformat(found), match[2], self.language))
            if aloud and isinstance(source, Draw) and source.digits:
                return " ".join(found)
            return escape(found)

        return PLACEHOLDER.sub(value, text)

    def _value(self, name: str) -> str:
        if name in self.values:
            return self.values[name]
        if isinstance(source := self.sources.get(name), list) and len(source) == 1:
            return source[0]
        raise NoValueError(f"no value of {{{name}}} was drawn for this call")


def draw(sources: Mapping[str, Draw | list[str]], seed: int, today: date) -> dict[str, str]:
    """Each name has a generator of its own, so that adding one changes no other."""
    return {name: _draw(sources[name], random.Random(f"{seed} {name}"), today) for name in sources}


def is_date_source(source: Draw | list[str] | None) -> bool:
    return isinstance(source, Draw) and source.days_ahead is not None


def names_other_weekday(text: str, day: date, language: str) -> bool:
    """Whether the text names a day of the week, and not this one's."""
    week = [_in_words(day + timedelta(ahead), "weekday", language) for ahead in range(7)]
    named = [name.casefold() in text.casefold() for name in week]
    return any(named) and not named[0]


def _draw(source: Draw | list[str], chance: random.Random, today: date) -> str:
    if isinstance(source, list):
        return chance.choice(source)
    if source.days_ahead:
        return (today + timedelta(chance.randint(*source.days_ahead))).isoformat()
    if source.between:
        return str(chance.randint(*source.between))
    return "".join(chance.choices("0123456789", k=source.digits or 0))


def _in_words(day: date, part: str | None, language: str) -> str:
    from babel import Locale, UnknownLocaleError, localedata
    from babel.dates import format_date, format_skeleton

    try:
        locale = Locale.parse(language, sep="-")
    except UnknownLocaleError:
        locale = Locale.parse(family(language) if localedata.exists(family(language)) else "en")
    weekday, rest = format_date(day, "EEEE", locale), format_skeleton("MMMMd", day, locale=locale)
    if locale.language == "en":  # It is written "5 June", but nobody says that.
        ordinal, month = english_ordinal(day.day), format_date(day, "MMMM", locale)
        rest = f"the {ordinal} of {month}" if rest[0].isdigit() else f"{month} {ordinal}"
    return {"weekday": weekday, "date": rest, None: f"{weekday} {rest}"}[part]


def _keys(typed: str) -> str:
    keys = typed.replace(" ", "")
    if not re.fullmatch(r"[0-9*#]{1,64}", PLACEHOLDER.sub("0", keys)):
        hint = 'Write digits, * and #, in quotes: "1234#".'
        raise MistakeError(f'is not on a keypad: "{typed}"', hint)
    return keys


Keys = Annotated[str, AfterValidator(_keys)]
