"""What a persona file may hold."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    TypeAdapter,
    field_validator,
    model_validator,
)

from rig import shipped
from rig.errors import nearest
from rig.persona.lines import Line
from rig.persona.section import LONGEST_MS, Milliseconds, MistakeError, Section, Words

FORMAT = 1
TURN_KINDS = ("say", "play", "silence_ms", "noise", "dtmf")
PERCENTILES = {"p50_ms": 0.5, "p90_ms": 0.9, "p95_ms": 0.95}


def _phrase(text: str) -> str:
    if re.search(r"(?<!\w)\*|\*\w", text):
        raise MistakeError(
            f'has a misplaced * in "{text}"', "A * stands for the ending of a word, as in promis*."
        )
    return text


def _pattern(text: str) -> str:
    try:
        matches_nothing = re.search(text, "")
    except re.error as error:
        hint = "Write a Python regular expression, in single quotes."
        raise MistakeError(f"is not a valid pattern: {error}", hint) from None
    if matches_nothing:
        raise MistakeError(f'matches even silence: "{text}"', "Make it require some text.")
    return text


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _language(tag: str) -> str:
    if not (match := re.fullmatch(r"([A-Za-z]{2,3})(?:[-_]([A-Za-z]{2}))?", tag)):
        raise MistakeError(f'is not a language code: "{tag}"', "Use one such as en, nl or nl-BE.")
    return match[1].lower() + (f"-{match[2].upper()}" if match[2] else "")


def _keys(typed: str) -> str:
    if not re.fullmatch(r"[0-9*#]{1,64}", keys := typed.replace(" ", "")):
        hint = 'Write digits, * and #, in quotes: dtmf: "1234#".'
        raise MistakeError(f'is not on a keypad: "{typed}"', hint)
    return keys


def _fixture(name: str) -> str:
    if name not in shipped.fixtures():
        raise MistakeError(f'names no shipped noise: "{name}"', nearest(name, shipped.fixtures()))
    return name


Phrases = Annotated[
    list[Annotated[Words, AfterValidator(_phrase)]], Field(min_length=1), BeforeValidator(_listed)
]


Patterns = Annotated[
    list[Annotated[str, AfterValidator(_pattern)]], Field(min_length=1), BeforeValidator(_listed)
]
Numbers = Annotated[list[Words], Field(min_length=1), BeforeValidator(_listed)]
Language = Annotated[str, AfterValidator(_language)]


class AllowedNumbers(Section):
    allowed: Numbers = Field(alias="except")


def _numbers_rule(given: object) -> object:
    """Picks the side of the union, so that a mistake is reported once, and where it is."""
    if isinstance(given, dict):
        return AllowedNumbers.model_validate(given)
    return (
        given
        if given is None or isinstance(given, AllowedNumbers)
        else TypeAdapter(bool).validate_python(given)
    )


class Expect(Section):
    says: Phrases | None = None
    says_any: Phrases | None = None
    never_says: Phrases | None = None
    number: Numbers | None = None
    no_numbers: Annotated[AllowedNumbers | bool | None, BeforeValidator(_numbers_rule)] = None
    matches: Patterns | None = None
    never_matches: Patterns | None = None
    language: Language | None = None
    max_sentences: Annotated[int, Field(ge=1)] | None = None
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    max_latency_ms: Milliseconds | None = None
    max_gap_ms: Milliseconds | None = None
    hangs_up: bool | None = None
    stays_silent: bool | None = None


class Budget(Section):
    p50_ms: Milliseconds | None = None
    p90_ms: Milliseconds | None = None
    p95_ms: Milliseconds | None = None


class Voice(Section):
    engine: Literal["auto", "piper", "pyttsx3"] = "auto"
    name: Words | None = None
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0


class Exchange(Section):
    """What can be set for a whole persona, and again for its greeting or one of its turns."""

    expect: Expect = Expect()
    reply_timeout_ms: Milliseconds | None = None
    reply_pause_ms: Annotated[float, Field(ge=200, le=LONGEST_MS)] | None = None
    reply_limit_ms: Milliseconds | None = None


class ScriptedTurn(Exchange):
    id: Words | None = None
    say: Words | None = None
    play: Words | None = None
    silence_ms: Milliseconds | None = None
    noise: Annotated[str, AfterValidator(_fixture)] | None = None
    dtmf: Annotated[str, AfterValidator(_keys)] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        kinds = [kind for kind in TURN_KINDS if getattr(self, kind) is not None]
        if not kinds:
            raise MistakeError(
                "gives the caller nothing to do",
                'Add say, play, silence_ms, noise or dtmf (with # in quotes: "#").',
            )
        if len(kinds) > 1:
            raise MistakeError(
                f"cannot stand beside {kinds[0]}", 'Start a new turn for it with "- ".', kinds[1]
            )
        return self


class Persona(Exchange):
    """A caller: what they say, and what they expect of the agent. Made by `load_persona`."""

    format: int = FORMAT
    name: Words
    language: Language = "en"
    voice: Voice = Voice()
    line: Line = Line()
    budget: Budget = Budget()
    greeting: Exchange | None = None
    turns: Annotated[list[ScriptedTurn], Field(min_length=1)]
    _folder: Path = PrivateAttr(default=Path())

    @model_validator(mode="before")
    @classmethod
    def _bare_greeting_expects_one(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("greeting", {}) is None:
            return {**given, "greeting": {}}
        return given

    @field_validator("format")
    @classmethod
    def _is_known(cls, value: int) -> int:
        if value != FORMAT:
            raise MistakeError(
                f"is {value}, and this rig reads format {FORMAT}",
                "Correct it, or upgrade voicerig.",
            )
        return value

    def as_written(self) -> dict[str, Any]:
        """Plain data that validates to the same persona. A null that unsets stays a null."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)

    def file(self, name: str) -> Path:
        """Where a file that the persona names lies."""
        return self._folder / Path(name).expanduser()

    def sound(self, name: str) -> Path:
        """A shipped fixture, or else a file of the persona's."""
        return shipped.fixtures().get(name) or self.file(name)
