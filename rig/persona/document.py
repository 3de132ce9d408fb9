"""YAML as plain data, with the line of every value.

Every scalar stays the text that was typed. The schema decides what is a number, so
`says: 10:30` and `language: no` mean what they look like. Where YAML itself would drop or
split what was typed, that is an error.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from rig.system.errors import RigError
from rig.system.files import read_text
from rig.system.values import Place

# All far above any persona. The last three count what each alias repeats.
MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
MOST_CHARACTERS = 5_000_000
DEEPEST = 30

AS_JSON = (("body",), ("tool_results",), ("backend", "replies"))
_NULLS = ("~", "null", "Null", "NULL")
_JSON_VALUE = re.compile(r"true|false|-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?")
QUOTE_IT = 'Put straight quotes, "like these", around the whole text.'
_DOUBLE, _SINGLE = "\u201c\u201d\u201e", "\u2018\u2019"
_CURLY = re.compile(f"[{_DOUBLE}][^{_DOUBLE}]*[{_DOUBLE}]|\u2018[^\u2018]*\u2019")
_TEXT_AS_COMMENT = re.compile(r" +(#\w*\d\S*)|(?<=[\d*]) +(#) *$", re.MULTILINE)
# A line that runs to here was wrapped for its length, as programs that write YAML do.
_WRAPPED_AT = 78
_BULLET = re.compile(r" *([-*\u2022\u2013\u2014]|\d+[.)] )")


@dataclass(frozen=True)
class Typed:
    """A text with the way in which it was written."""

    text: str
    style: str
    """YAML's: a quote, `|` or `>`, or nothing."""
    in_brackets: bool
    before: str
    """On its first line, as far as that matters."""
    source: str
    after: str

    @property
    def is_bare(self) -> bool:
        return not self.style

    @property
    def is_block(self) -> bool:
        return self.style in ("|", ">")

    @property
    def is_quoted(self) -> bool:
        """In curly quotes too."""
        return self.style in ("'", '"') or (self.is_bare and bool(_CURLY.fullmatch(self.source)))

    @property
    def is_joined(self) -> bool:
        """Whether YAML made it of several lines, with no quotes to say so."""
        return not self.is_quoted and bool(self.new_lines)

    @property
    def new_lines(self) -> list[str]:
        """Those of its lines that were begun on purpose."""
        lines = (self.before + self.source).rstrip().split("\n")[self.is_block :]
        return [line for last, line in pairwise(lines) if len(last) < _WRAPPED_AT]


@dataclass(frozen=True)
class Document:
    path: Path
    data: object
    lines: dict[Place, tuple[Path, int]]
    typed: dict[Place, Typed] = field(default_factory=dict)
    unset: frozenset[Place] = frozenset()
    """Where a null hides a value of a file that this one extends."""

    @property
    def top(self) -> dict[str, Any]:
        """Its outermost keys with their values. Empty if it is a list or a text."""
        return self.data if isinstance(self.data, dict) else {}

    def where(self, place: Place) -> str:
        """`file:line` of a value, or of the nearest thing around it that was written."""
        while place and place not in self.lines:
            place = place[:-1]
        path, line = self.lines.get(place, (self.path, 1))
        return f"{path}:{line}"


def read_document(path: Path) -> Document:
    text = re.sub(r"\r\n?", "\n", read_text(path, MOST_BYTES))
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, error) from error
    except yaml.reader.ReaderError as error:
        line = text[: error.position].count("\n") + 1
        message = f"{path}:{line}: this line holds the control character U+{error.character:04X}"
        raise RigError(message, "Type the line again.") from error
    except RecursionError as error:
        raise RigError(f"{path}:1: the file nests too deeply", "Flatten it.") from error
    reader = _Reader(path, text)
    data = reader.plain(root, ()) if root else None
    lines = {place: (path, line) for place, line in reader.lines.items()}
    return Document(path, data, lines, reader.typed)


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> RigError:
    problem, context = error.problem or "", error.context or ""
    # An unclosed quote or bracket is noticed far from where it was opened.
    opened = "quoted" in context or "flow" in context or "simple key" in context
    mark = (error.context_mark if opened else None) or error.problem_mark
    if "'\\t'" in problem:
        hint = "Indent and separate with spaces, not tabs."
    elif "'`'" in problem:
        hint = "Remove the ``` lines, which belong to Markdown, or put the text in quotes."
    elif "another document" in problem:
        hint = 'A file holds one persona. Remove the "---", or split the file.'
    elif "escape" in problem:
        hint = "Put text that holds a backslash in 'single quotes'."
    elif opened:
        hint = "Look for a missing colon, quote or bracket on this line."
    else:
        hint = 'Check the indentation. Text that holds ": " or a symbol needs straight quotes.'
    line = mark.line + 1 if mark else 1
    return RigError(f"{path}:{line}: this is not valid YAML: {problem}", hint)


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._characters = 0
        self._aliases = set(re.findall(r"\*([\w-]+)", text))
        self.lines: dict[Place, int] = {}
        self.typed: dict[Place, Typed] = {}

    def plain(self, node: yaml.Node, place: Place, in_brackets: bool = False) -> object:
        self.lines.setdefault(place, node.start_mark.line + 1)
        self._characters += len(node.value)
        is_large = len(self.lines) > MOST_VALUES or self._characters > MOST_CHARACTERS
        if is_large or len(place) > DEEPEST:
            hint = "Look for an alias that repeats itself, or split the persona."
            raise self._refusal(node, "the file is too large or nests too deeply", hint)
        if not node.tag.startswith("tag:yaml.org,2002:"):
            raise self._refusal(node, f'YAML takes "{node.tag}" for a tag, and no text', QUOTE_IT)
        if isinstance(node, yaml.ScalarNode):
            self.typed[place] = typed = self._as_typed(node, in_brackets)
            is_json = any(place[: len(start)] == start for start in AS_JSON)
            if is_json and not node.style and _JSON_VALUE.fullmatch(node.value):
                return json.loads(node.value)  # No schema says what the agent wants there.
            return node.value if node.style else self._unquoted(node, typed)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        assert isinstance(node, yaml.SequenceNode)
        items = enumerate(node.value)
        return [self.plain(item, (*place, at), bool(node.flow_style)) for at, item in items]

    def _as_typed(self, node: yaml.ScalarNode, in_brackets: bool) -> Typed:
        start, end = node.start_mark.index, node.end_mark.index
        first = start - min(node.start_mark.column, _WRAPPED_AT)
        around = (slice(first, start), slice(start, end), slice(end, end + 80))
        before, source, after = (self._text[part] for part in around)
        self._characters += len(source) - len(node.value)
        return Typed(node.value, node.style or "", in_brackets, before, source, after)

    def _unquoted(self, node: yaml.ScalarNode, typed: Typed) -> str | None:
        text = typed.text
        if (anchor := re.match(r"&([\w-]+)", typed.source)) and anchor[1] not in self._aliases:
            problem = f'YAML takes "{anchor[0]}" for an anchor, and no alias uses it'
            raise self._refusal(node, problem, f"Remove it, or if it is text: {QUOTE_IT.lower()}")
        if bullet := next(filter(None, map(_BULLET.match, typed.new_lines)), None):
            problem = f'YAML joins this line to the next, which starts with "{bullet[1]}"'
            hint = 'Start each item with "- " in the same column, or put a single text in quotes.'
            raise self._refusal(node, problem, hint)
        if lost := _TEXT_AS_COMMENT.match(self._text, node.end_mark.index):
            problem = f'YAML takes "{lost[1] or lost[2]}" for the start of a comment'
            raise self._refusal(node, problem, f'{QUOTE_IT} Start a comment with "# ".')
        if _CURLY.fullmatch(text):
            return text[1:-1]
        # In running text, a single one may be an apostrophe.
        opens = re.match(f"[{_DOUBLE}{_SINGLE * typed.in_brackets}]", text)
        if opens and not re.search(f"[{_DOUBLE}]", text[1:]):
            raise self._refusal(node, f"{text} is cut off: YAML knows no curly quotes", QUOTE_IT)
        return None if text in _NULLS else text

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._refusal(key, "a key must be a plain word", QUOTE_IT)
            name, end = key.value, key.end_mark.index
            follows = self._text[end : end + 80].lstrip()
            if node.flow_style and not follows.startswith(":"):
                problem = f'within braces, YAML takes "{name}" for a key, and it has no value'
                hint = "Put quotes around text that holds a comma or a {placeholder}."
                raise self._refusal(key, problem, hint)
            if name == "<<":
                hint = 'Share checks through "expect:" at the top, or a file through "extends:".'
                raise self._refusal(key, "the rig does not read YAML's merge key, <<", hint)
            if name in mapping:
                raise self._refusal(
                    key,
                    f'"{name}" is already set on line {self.lines[*place, name]}',
                    'Keep one of them. For several phrases use a list; start a new turn with "- ".',
                )
            self._characters += len(name)
            self.lines[*place, name] = key.start_mark.line + 1
            mapping[name] = self.plain(value, (*place, name), bool(node.flow_style))
        return mapping

    def _refusal(self, node: yaml.Node, problem: str, hint: str) -> RigError:
        return RigError(f"{self._path}:{node.start_mark.line + 1}: {problem}", hint)
