"""A prose test's turns and their labelled parts, from plain text or Markdown."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rig.errors import RigError

FORM = 'Under a line such as "Turn 1", write "Caller says:" and the words in quotes.'

_TURN = re.compile(r"turn\s+(\d+)\s*(?:$|[-\u2013\u2014:.|(])", re.I)
_CRITERIA = re.compile(r"(pass|acceptance|success) criteria\W*$", re.I)
_LABELS = {
    "says": r"caller(?: says)?",
    "should": r"(?:system|agent) should",
    "after": r"post[-\u2011\u2013 ]?call(?: checks?)?",
    "purpose": r"what['\u2019]?s tested|what is tested",
}
_MARKS = re.compile(r"(?:[\s>]|#+(?=\s))*(?P<bullet>(?:[-*+\u2022]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3})(?=\S)(.+?)(?<=[^\s\\])\1(?!\w)")


@dataclass
class Passage:
    """A paragraph or a list item."""

    line: int
    text: str


@dataclass
class ProseTurn:
    line: int
    number: int
    parts: dict[str, list[Passage]] = field(default_factory=dict)
    """By the keys of `_LABELS`. What has no label is under ""."""


@dataclass
class Prose:
    path: Path
    text: str
    introduction: str = ""
    turns: list[ProseTurn] = field(default_factory=list)
    criteria: list[Passage] = field(default_factory=list)


def read_prose(path: Path) -> Prose:
    prose = Prose(path, _decoded(path))
    part: list[Passage] | None = None
    goes_on = False
    for number, text, is_item, is_heading in _lines(prose.text):
        turn, heading = next(reversed(prose.turns), None), _TURN.match(text)
        label, rest = _label(text)
        if not text:
            goes_on = False
        elif part is prose.criteria and not is_heading and not _is_title(text, is_item, part):
            goes_on = _add(part, Passage(number, text), goes_on and not is_item)
        elif heading and (is_heading or not (is_item or prose.criteria)):
            prose.turns.append(ProseTurn(number, int(heading[1])))
            part, goes_on = prose.turns[-1].parts.setdefault("", []), False
        elif turn and _CRITERIA.match(text):
            part, goes_on = prose.criteria, False
        elif turn and label:
            part = turn.parts.setdefault(label, [])
            goes_on = _add(part, Passage(number, rest), False)
        elif is_heading or part is prose.criteria:
            part = None
        elif part is not None:
            is_new = is_item or re.match(r"[A-Z][\w' ]{2,20}:\s", text)
            goes_on = _add(part, Passage(number, text), goes_on and not is_new)
        if not prose.turns:
            prose.introduction += f"{text} "
    if not prose.turns:
        raise RigError(f"{path}:1: no turn was found", FORM)
    return prose


def _decoded(path: Path) -> str:
    try:
        data = path.read_bytes()
        return unicodedata.normalize("NFC", data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        hint = "Save it as plain text or Markdown, in UTF-8."
        raise RigError(f"{path}:{line}: this is not UTF-8 text", hint) from error


def _lines(text: str) -> Iterator[tuple[int, str, bool, bool]]:
    """Each line's number and bare words, and whether it starts a list item, or is a heading."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        marks = _MARKS.match(line)
        assert marks
        bare = re.sub(r"`|<br ?/?>|\\$", "", line[marks.end() :])
        for _ in range(2):  # Bold within italics.
            bare = _EMPHASIS.sub(r"\2", bare)
        bare = re.sub(r"\\([^\w\s])|\\(_)", r"\1\2", bare.replace("**", ""))
        while bare and unicodedata.category(bare[0]) in ("So", "Sk", "Mn", "Me", "Cf", "Zs"):
            bare = bare[1:]  # Emoji.
        words = " ".join(bare.split()) if any(map(str.isalnum, bare)) else ""
        yield number, words, bool(marks["bullet"]), "#" in marks[0]


def _label(text: str) -> tuple[str | None, str]:
    for name, pattern in _LABELS.items():
        if found := re.match(rf"(?:{pattern})\s*(?::\s*|$)", text, re.I):
            return name, text[found.end() :]
    return None, text


def _is_title(text: str, is_item: bool, criteria: list[Passage]) -> bool:
    """In plain text, only its shape tells the heading after the criteria from one of them."""
    is_short = len(text.split()) <= 4 and text[0].isupper() and text[-1].isalpha()
    return bool(criteria) and is_short and not is_item and not text.lower().startswith("turn")


def _add(part: list[Passage], passage: Passage, goes_on: bool) -> bool:
    """Whether the next line may continue it."""
    if goes_on and part:
        part[-1].text += f" {passage.text}"
    elif passage.text:
        part.append(passage)
    return bool(passage.text)
