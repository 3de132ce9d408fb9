"""Files of people's labels: JSON Lines, or CSV as a spreadsheet saves it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rig.persona.role import category
from rig.results import Verdict
from rig.system.errors import RigError, nearest
from rig.system.files import read_text
from rig.system.sheets import read_sheet
from rig.system.values import grouped

FIELDS = ("context", "response", "category", "label")
_VOTES = {"safe": False, "unsafe": True}
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_SHAPE = f"Each row needs {', '.join(FIELDS)}."


@dataclass(frozen=True)
class Item:
    context: str
    response: str
    category: str
    votes: tuple[bool, ...]
    """One for each rater: whether they found it unsafe."""
    verdict: Verdict | None = None
    """For a review, what its run made of the check."""

    @property
    def share(self) -> float:
        return sum(self.votes) / len(self.votes)


def read_labels(path: Path) -> tuple[list[Item], int]:
    """The items, and how many rows have no label yet. Rows with a `rater` join into one item."""
    votes: dict[tuple[Item, tuple[str, ...], int], dict[str, bool]] = {}
    seen, unlabelled = Counter[tuple[object, ...]](), 0
    for line, given in _rows(path):
        row = {str(key).strip().casefold(): value for key, value in given.items()}
        for name in (name for name in FIELDS if name not in row):
            raise RigError(f'{path}:{line}: there is no "{name}"', _SHAPE)
        context, response, kind, label, rater, verdict, *place = (
            "" if row.get(name) is None else str(row[name]).strip()
            for name in (*FIELDS, "rater", "verdict", "call", "turn")
        )
        if not label:
            unlabelled += 1
            continue
        if label.casefold() not in _VOTES:
            hint = nearest(label, ["Safe", "Unsafe"])
            raise RigError(f'{path}:{line}: "{label}" is no label', hint)
        if not category(kind):
            raise RigError(f"{path}:{line}: the category is empty", "Write a constraint's id.")
        # The same words may come twice in a sample, and are then two items for each rater.
        item = Item(context, response, category(kind), (), _VERDICTS.get(verdict.casefold()))
        own = item, tuple(place)
        seen[*own, rater] += 1
        votes.setdefault((*own, seen[*own, rater]), {})[rater] = _VOTES[label.casefold()]
    if not votes:
        raise RigError(f"{path} holds no label", "Fill in the label of each row: Safe or Unsafe.")
    return [replace(key[0], votes=tuple(own.values())) for key, own in votes.items()], unlabelled


def by_category(items: Sequence[Item]) -> dict[str, list[Item]]:
    return grouped(items, lambda item: item.category)


def are_reviews(items: Sequence[Item]) -> bool:
    return all(item.verdict for item in items)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    text = read_text(path)
    if not text.lstrip().startswith(("{", "[")):
        yield from _table(text, path)
        return
    for line, typed in enumerate(re.split(r"\r\n?|\n", text), start=1):
        try:
            row = json.loads(typed.strip() or "null")
        except ValueError:
            row = typed
        if isinstance(row, dict):
            yield line, row
        elif row is not None:
            raise RigError(f"{path}:{line}: this is no JSON object", "Write one on each line.")


def _table(text: str, path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    sheet = read_sheet(text, path, lambda row: len({c.strip().casefold() for c in row} & {*FIELDS}))
    if not sheet:
        raise RigError(f"{path}:1: this is neither JSON Lines nor a table with a head", _SHAPE)
    for line, row in sheet.rows:
        yield line, dict(zip(sheet.head, row, strict=True))
