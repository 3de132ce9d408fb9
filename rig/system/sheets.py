"""A table as a spreadsheet saves it: with any usual separator, and perhaps a title above."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.system.errors import RigError

SEPARATORS = ",;\t|"
# A title takes a row or two. Far further down, what looks like a head is a row of data.
LAST_HEAD_ROW = 50


@dataclass(frozen=True)
class Sheet:
    head_line: int
    head: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its first line, and as long as the head. Empty ones are left out."""


def read_sheet(text: str, path: Path, known_in: Callable[[list[str]], int]) -> Sheet | None:
    """`known_in` counts the columns that a row names. The head is the row that names most."""
    heads = [
        (known_in(row), -line, len(row), separator)
        for separator in SEPARATORS
        for _, (line, row) in zip(range(LAST_HEAD_ROW), _rows(text, separator), strict=False)
    ]
    count, line, _, separator = max(heads, key=lambda head: head[:3], default=(0, 0, 0, ""))
    if not count:
        return None
    line, lines = -line, io.StringIO(text, newline="").readlines()
    (_, head), *rows = _rows("\n" * (line - 1) + "".join(lines[line - 1 :]), separator, path)
    for at, row in rows:
        if any(map(str.strip, row[len(head) :])):
            hint = f'Put quotes around a cell that holds "{separator}", or name the column.'
            raise RigError(f"{path}:{at}: this row has more cells than the head", hint)
    filled = [(at, (row + [""] * len(head))[: len(head)]) for at, row in rows if row != head]
    return Sheet(line, head, filled)


def _rows(text: str, separator: str, path: Path | None = None) -> Iterator[tuple[int, list[str]]]:
    """Strict with a `path` to blame, and else lenient, since the separator may be the wrong one."""
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=bool(path))
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if path:
            raise RigError(f"{path}:{line}: {error}", "Look for a stray quote.") from None
