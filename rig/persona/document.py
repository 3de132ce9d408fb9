"""YAML as plain data, with the line of every value.

Every scalar stays the text that was typed. The schema decides what is a number, so
`says: 10:30` and `language: no` mean what they look like.
"""

from dataclasses import dataclass
from pathlib import Path

import yaml

from rig.errors import RigError

Place = tuple[str | int, ...]

_NULLS = ("", "~", "null", "Null", "NULL")
# Far above any persona, and low enough that aliases cannot be made to fill the memory.
MOST_VALUES = 100_000
DEEPEST = 30


@dataclass(frozen=True)
class Document:
    path: Path
    data: object
    lines: dict[Place, tuple[Path, int]]

    def where(self, place: Place) -> str:
        """`file:line` of a value, or of the nearest thing around it that was written."""
        while place and place not in self.lines:
            place = place[:-1]
        path, line = self.lines.get(place, (self.path, 1))
        return f"{path}:{line}"


def read_document(path: Path) -> Document:
    try:
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, error) from error
    except yaml.reader.ReaderError as error:
        line = path.read_bytes()[: error.position].count(b"\n") + 1
        raise RigError(
            f"{path}:{line}: this is not UTF-8 text ({error.reason})", "Save the file as UTF-8."
        ) from error
    except RecursionError as error:
        raise RigError(f"{path}:1: the file nests too deeply", "Flatten it.") from error
    lines: dict[Place, int] = {}
    data = _plain(root, (), lines, path) if root else None
    return Document(path, data, {place: (path, line) for place, line in lines.items()})


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> RigError:
    problem, context = error.problem or "", error.context or ""
    # An unclosed quote or bracket is noticed far from where it was opened.
    opened = "quoted" in context or "flow" in context or "simple key" in context
    mark = (error.context_mark if opened else None) or error.problem_mark
    if "'\\t'" in problem:
        hint = "Indent with spaces, not tabs."
    elif opened:
        hint = "Look for a missing colon, quote or bracket on this line."
    else:
        hint = 'Check the indentation, and put quotes around text that holds ": " or a symbol.'
    line = mark.line + 1 if mark else 1
    return RigError(f"{path}:{line}: this is not valid YAML: {problem}", hint)


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int], path: Path) -> object:
    line = lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > MOST_VALUES or len(place) > DEEPEST:
        raise RigError(
            f"{path}:{line}: the file is too large or nests too deeply",
            "Look for an alias that repeats itself, or split the persona.",
        )
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, n), lines, path) for n, item in enumerate(node.value)]
    mapping: dict[str, object] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise RigError(f"{path}:{line}: a key must be a plain word", "Put the text in quotes.")
        if key.value in mapping:
            raise RigError(
                f'{path}:{line}: "{key.value}" is already set on line {lines[*place, key.value]}',
                'Keep one of them. For several phrases use a list; start a new turn with "- ".',
            )
        lines[*place, key.value] = line
        mapping[key.value] = _plain(value, (*place, key.value), lines, path)
    return mapping
