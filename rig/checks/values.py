"""What every part of a persona's schema is made of."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from rig.system.errors import RigError

# Far above any real wait, and low enough to catch a slip of the keyboard.
LONGEST_MS = 600_000
# Those that Whisper can hear.
LANGUAGES = """
af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi
hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no
oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo
yue zh
""".split()  # noqa: SIM905


class MistakeError(RigError, ValueError):
    """A mistake in a persona. `place` leads from the value being checked to the one at fault."""

    def __init__(self, message: str, hint: str, *place: str | int) -> None:
        super().__init__(message, hint)
        self.place = place


class Section(BaseModel):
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
    if not (match := re.fullmatch(r"([A-Za-z]{2,3})(?:[-_]([A-Za-z]{2}))?", tag)):
        raise MistakeError(f'is not a language code: "{tag}"', "Use one such as en, nl or nl-BE.")
    if match[1].lower() not in LANGUAGES:
        hint = "Use Whisper's code for it, which mostly has two letters: en, nl, de, no, zh."
        raise MistakeError(f'is no language that the rig can hear: "{tag}"', hint)
    return match[1].lower() + (f"-{match[2].upper()}" if match[2] else "")


def listed(value: object) -> object:
    """A single text serves where a list is wanted."""
    return [value] if isinstance(value, str) else value


Language = Annotated[str, AfterValidator(_language)]
Words = Annotated[str, AfterValidator(_words)]
Milliseconds = Annotated[float, Field(gt=0, le=LONGEST_MS)]
