"""A prose test's turns and their labelled parts, from plain text or Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from pathlib import Path

from rig.persona.document import MOST_BYTES
from rig.system.errors import RigError
from rig.system.files import read_text

FORM = 'Under a line such as "Turn 1", write "Caller says:" and the words in quotes.'

_TURN = re.compile(r"turn\s+(\d+)", re.I)
_TITLE = re.compile(r"turn\s+\d+\s*($|[-\u2013\u2014:])", re.I)
_CRITERIA = re.compile(r"(pass|acceptance|success) criteria\W*$", re.I)
_LABELS = {
    "says": r"caller(?: says)?",
    "should": r"(?:system|agent) should",
    "after": r"(?:post[-\u2011\u2013 ]?call|after the call)(?: \w+)?",
    "purpose": r"what['\u2019]?s tested|what is tested",
}
_OTHER_LABEL = re.compile(r"[A-Z][\w'()/ -]{2,30}:(\s|$)")
_SPOKEN = re.compile(r"[^:]{1,30}:\s*([\"\u201c\u201e]|$)")
_MARKS = re.compile(r"(?:[\s>]|#+(?=\s))*(?P<bullet>(?:[-*+\u2022]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3})(?=\S)(.+?)(?<=[^\s\\])\1(?!\w)")


@dataclass(frozen=True)
class _Line:
    number: int
    text: str
    """Without Markdown's marks, or emoji at its start."""
    bullet: str
    is_heading: bool


@dataclass
class ProseTurn:
    line: int
    number: int
    parts: dict[str, list[str]] = field(default_factory=dict)
    """Paragraphs and list items, by the keys of `_LABELS`. All else is under ""."""


@dataclass
class Prose:
    text: str
    introduction: str = ""
    turns: list[ProseTurn] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)


def read_prose(path: Path) -> Prose:
    prose = Prose(read_text(path, MOST_BYTES))
    lines = list(_lines(prose.text))
    starts = _turn_starts(lines, path)
    prose.introduction = " ".join(line.text for line in lines[: starts[0]])
    for first, stop in pairwise([*starts, len(lines)]):
        head, own = lines[first], lines[first + 1 : stop]
        if stop == len(lines):
            at = next((n for n, line in enumerate(own) if _CRITERIA.match(line.text)), len(own))
            own, prose.criteria = own[:at], _criteria(own[at + 1 :])
        number = _TURN.match(head.text)
        assert number
        prose.turns.append(ProseTurn(head.number, int(number[1]), _parts(own)))
    return prose


def _turn_starts(lines: list[_Line], path: Path) -> list[int]:
    """A turn is a "Caller says", and starts at the nearest "Turn N" above it."""
    starts: list[int] = []
    heads: list[int] = []
    for at, line in enumerate(lines):
        if _TURN.match(line.text):
            heads.append(at)
        elif _label(line.text)[0] == "says":
            if not heads:
                raise RigError(f"{path}:{line.number}: these words belong to no turn", FORM)
            _refuse_wordless(lines, heads[:-1] if starts else [], path)
            starts, heads = [*starts, heads[-1]], []
    if not starts:
        raise RigError(f"{path}:1: no turn was found", FORM)
    _refuse_wordless(lines, heads, path)
    _refuse_missing(lines, starts, path)
    return starts


def _refuse_missing(lines: list[_Line], starts: list[int], path: Path) -> None:
    """A turn of a number that was not found, as when its label is mistyped."""
    criteria = (at for at in range(starts[-1], len(lines)) if _CRITERIA.match(lines[at].text))
    body = lines[: next(criteria, None)]
    numbers = {at: int(hit[1]) for at, line in enumerate(body) if (hit := _TURN.match(line.text))}
    known = {numbers[at] for at in starts}
    for at, stop in pairwise([*numbers, len(body)]):
        own = (line.text for line in body[at + 1 : stop])
        if numbers[at] not in known and any(_label(t)[0] or _SPOKEN.match(t) for t in own):
            raise RigError(f"{path}:{body[at].number}: this turn has no caller's words", FORM)


def _refuse_wordless(lines: list[_Line], heads: list[int], path: Path) -> None:
    """A "Turn N" that is followed by the parts of one is a turn, and no mention of one."""
    for at in heads:
        following = next((line.text for line in lines[at + 1 :] if line.text), "")
        if lines[at].is_heading or (_TITLE.match(lines[at].text) and _label(following)[0]):
            raise RigError(f"{path}:{lines[at].number}: this turn has no caller's words", FORM)


def _parts(lines: list[_Line]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {"": []}
    name, goes_on = "", False
    for line in lines:
        (label, text), part = _label(line.text), parts[name]
        if name == "says" and part and _is_unclosed(part[-1]) and not label:
            part[-1] = f"{part[-1]} {line.bullet}{line.text}".strip()
            continue
        is_other = line.is_heading or (_OTHER_LABEL.match(text) and not label)
        # What stands under an unknown label after a post-call line is more of those.
        name = label or ("" if is_other and name != "after" else name)
        part = parts.setdefault(name, [])
        is_rider = re.match(r"(only|unless|except|or) ", text)
        is_more = is_rider or (goes_on and not (is_other or line.bullet))
        if text and part and not label and is_more:
            part[-1] += f" {text}"
        elif text:
            part.append(f"{text.rstrip(':')}:" if line.is_heading and not label else text)
        goes_on = bool(text) and not line.is_heading
    return parts


def _is_unclosed(text: str) -> bool:
    paired = text.count("\u201d") + text.count("\u201e")
    return text.count('"') % 2 == 1 or text.count("\u201c") > paired


def _criteria(lines: list[_Line]) -> list[str]:
    """Up to the next heading. In plain text, only its shape tells one."""

    def is_within(line: _Line) -> bool:
        text = line.text
        is_short = 0 < len(text.split()) <= 4 and text[0].isupper() and text[-1].isalpha()
        return not (line.is_heading or (is_short and not line.bullet and not _TURN.match(text)))

    own = [
        replace(line, bullet="-") if _TURN.match(line.text) else line
        for line in takewhile(is_within, lines)
    ]
    return [text for part in _parts(own).values() for text in part if not text.endswith(":")]


def _lines(text: str) -> Iterator[_Line]:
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
        yield _Line(number, words, marks["bullet"] or "", "#" in marks[0])


def _label(text: str) -> tuple[str | None, str]:
    """A label may have an emoji or a remark in brackets after it."""
    for name, pattern in _LABELS.items():
        ending = r"(?:\s*\([^)]*\))?[^\w\"\u201c:\u2013\u2014-]*(?:[:\u2013\u2014-]\s*|$)"
        if found := re.match(rf"(?:{pattern}){ending}(?<![a-z]-)", text, re.I):
            return name, text[found.end() :]
    return None, text
