"""The types of value that options take, and how each is read."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from numbers import Integral
from pathlib import Path
from typing import Any

from rig.system.errors import RigError, nearest


class Kind:
    """A type of value. Each can be read from text, since a variable can hold nothing else."""

    flag_type: Any = str
    native: Any = os.PathLike
    """What Python and TOML may give in place of text."""
    example = '"text"'

    def read(self, value: Any, place: str) -> Any:
        """`place` names the flag, variable or key in an error."""
        return os.fspath(value)

    def split(self, variable: str) -> Any:
        """A variable's text, as flags would have given it."""
        return variable

    def beside(self, value: Any, folder: Path) -> Any:
        """A stored value, with any path in it taken from that folder."""
        return value


class NameOrFile(Kind):
    def beside(self, value: str, folder: Path) -> str:
        return os.path.relpath(folder / value) if (folder / value).exists() else value


class Command(Kind):
    def beside(self, value: str, folder: Path) -> str:
        return f"cd {shlex.quote(str(folder.absolute()))} && {value}"


class AddressOrFile(Kind):
    """The file may be yet to come."""

    def beside(self, value: str, folder: Path) -> str:
        return value if "://" in value else os.path.relpath(folder / Path(value).expanduser())


class Output(AddressOrFile):
    flag_type = Path

    def read(self, value: Any, place: str) -> Path:
        return Path(value)


@dataclass(frozen=True)
class Number(Kind):
    least: int | None = None
    most: int | None = None

    flag_type, native = int, Integral
    example = "1"

    def read(self, value: Any, place: str) -> int:
        if not re.fullmatch(r"-?\d+", str(value)):
            raise _unreadable(place, value, "a whole number")
        if self.least is not None and int(value) < self.least:
            raise RigError(f"{place} is {value}", f"It must be at least {self.least}.")
        if self.most is not None and int(value) > self.most:
            raise RigError(f"{place} is {value}", f"It must be at most {self.most}.")
        return int(value)


class Switch(Kind):
    flag_type = native = bool
    example = "true"

    def read(self, value: Any, place: str) -> bool:
        if str(value).lower() not in ("true", "1", "false", "0"):
            raise _unreadable(place, value, "true or false")
        return str(value).lower() in ("true", "1")


class Choice(Kind):
    def __init__(self, choices: type[StrEnum]) -> None:
        self.flag_type = choices
        self.example = f'"{next(iter(choices))}"'

    def read(self, value: Any, place: str) -> Any:
        names = [choice.value for choice in self.flag_type]
        if value not in names:
            raise RigError(f'{place} cannot be "{value}"', nearest(str(value), names))
        return self.flag_type(value)


class Day(Kind):
    flag_type, native = datetime, date
    example = "2030-02-03"

    def read(self, value: Any, place: str) -> str:
        try:
            day = value if isinstance(value, date) else datetime.strptime(value, "%Y-%m-%d")
        except ValueError:
            raise _unreadable(place, value, "it as YYYY-MM-DD") from None
        return day.isoformat().partition("T")[0]


class Loads(Kind):
    native = Sequence
    example = "[1, 5, 10]"

    def read(self, value: Any, place: str) -> list[int]:
        text = value if isinstance(value, str) else ",".join(map(str, value))
        if not re.fullmatch(r"[1-9]\d{0,4}(, *[1-9]\d{0,4})*", text.strip()):
            form = "how many calls to place at once in each step, as in 1,5,10,20"
            raise _unreadable(place, text, form)
        return sorted({int(step) for step in text.split(",")})


class Several(Kind):
    """Its flag can be repeated."""

    flag_type, native = list[str], Iterable
    example = '["text"]'

    def read(self, value: Any, place: str) -> Any:
        return list(dict.fromkeys(_texts(value)))

    def split(self, variable: str) -> list[str]:
        return [part.strip() for part in variable.split(",")]


class Voices(Several):
    def beside(self, value: Any, folder: Path) -> list[str]:
        return [NameOrFile().beside(voice, folder) for voice in _texts(value)]


class Servers(Several):
    def split(self, variable: str) -> list[str]:
        return variable.split()


class Terms(Several):
    example = '["hydralazine", { word = "Xarelto", sounds_like = "za rel toe" }]'

    def read(self, value: Any, place: str) -> list[str]:
        """Each as WORD, or as WORD=SOUNDS_LIKE once for each way to say it."""
        found = []
        for entry in _texts(value) if isinstance(value, str | Mapping) else value:
            if not isinstance(entry, Mapping):
                found.append(str(entry).strip())
            elif "word" in entry and entry.keys() <= {"word", "sounds_like"}:
                ways = _texts(entry.get("sounds_like", ()))
                found += [f"{entry['word']}={way}" for way in ways] or [str(entry["word"])]
            else:
                hint = f"Write it as vocabulary = {self.example}."
                raise RigError(f"{place} has an entry that is not a word and its sounds_like", hint)
        for entry in filter(None, found):
            if not all(any(map(str.isalnum, part)) for part in entry.split("=", 1)):
                raise _unreadable(place, entry, "WORD or WORD=SOUNDS_LIKE")
        return super().read(found, place)  # type: ignore[no-any-return]


class Headers(Several):
    example = '{ Name = "text" }'

    def read(self, value: Any, place: str) -> dict[str, str]:
        if isinstance(value, Mapping):
            return dict(value)
        by_lower_name = {}
        for line in _texts(value):
            name, colon, text = (part.strip() for part in line.partition(":"))
            if not colon:
                raise RigError("a header has no colon", 'Write --header "Name: value".')
            by_lower_name[name.lower()] = name, text
        return dict(by_lower_name.values())

    def split(self, variable: str) -> list[str]:
        return variable.splitlines()


class Body(Several):
    example = '{ Name = "text" }'

    def read(self, value: Any, place: str) -> dict[str, Any]:
        if isinstance(value, Mapping):
            return dict(value)
        body: dict[str, Any] = {}
        for text in _texts(value):
            pair = re.fullmatch(r"([\w.-]+)=(.*)", text, re.DOTALL)
            body |= {pair[1]: pair[2]} if pair else _json_object(text, place)
        return body

    def split(self, variable: str) -> list[str]:
        return [variable]


class Budgets(Several):
    example = "{ p95_ms = 500 }"
    pattern = r"((?:answer_|gap_)?p(?:50|90|95))(?:_ms)?=([1-9]\d*)(?:\.0)?"
    form = "p50_ms, p90_ms or p95_ms, as in p95_ms=500, answer_p95_ms or gap_p95_ms"

    def read(self, value: Any, place: str) -> dict[str, float]:
        budget = {}
        for text in _texts(value):
            if not (match := re.fullmatch(self.pattern, text)):
                raise _unreadable(place, text, self.form)
            budget[f"{match[1]}_ms"] = float(match[2])
        return budget


class Thresholds(Several):
    example = "{ overall = 0.8 }"

    def read(self, value: Any, place: str) -> dict[str, float]:
        from rig.results import Scores

        thresholds = {}
        for text in _texts(value):
            if not (match := re.fullmatch(r"(\w+)=(0?\.\d+|[01](?:\.0*)?)", text)):
                raise _unreadable(place, text, "a score and a value from 0 to 1, as in overall=0.8")
            if match[1] not in Scores.model_fields:
                hint = nearest(match[1], Scores.model_fields)
                raise RigError(f'no score is called "{match[1]}"', hint)
            thresholds[match[1]] = float(match[2])
        return thresholds


def _unreadable(place: str, value: object, form: str) -> RigError:
    return RigError(f'{place} cannot read "{value}"', f"Write {form}.")


def _texts(value: Any) -> list[str]:
    """One text, several or a table, as repeated flags would have given them."""
    if isinstance(value, Mapping):
        return [f"{name}={inner}" for name, inner in value.items()]
    texts = [value] if isinstance(value, str) else map(str, value)
    return [text for text in texts if text.strip()]


def _json_object(text: str, place: str) -> dict[str, Any]:
    from rig.system.files import decoded

    is_file = text.startswith("@")
    source = text[1:] if is_file else place
    try:
        found = json.loads(decoded(Path(source).read_bytes()) if is_file else text)
    except OSError as error:
        raise RigError(f"{source}: {error.strerror}", "Check the path after the @.") from None
    except ValueError as error:
        found, source = None, f"{source} ({error})"
    if not isinstance(found, dict):
        hint = "Write --body NAME=TEXT, --body '{\"name\": 1}' or --body @FILE."
        raise RigError(f"{source} is not a JSON object", hint)
    return found
