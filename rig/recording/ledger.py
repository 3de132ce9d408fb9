"""What became of the agent's ledger during a call: differences and hashes, never whole tables."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from rig.recording.evidence import read_record, write_record
from rig.results import Record

LEDGER = "ledger.json"
# In a view, or over HTTP, this field serves as the key.
ID = "id"

Row = dict[str, JsonValue]


class Difference(Record):
    table: str
    kind: Literal["added", "changed", "removed"]
    key: str
    """Tells this row from the others in its table."""
    row: Row
    """As it now is, or as it last was. A field that was not kept holds "[hidden]"."""
    before: Row = {}
    """Of a row that changed, the old value of each field that did."""


class Snapshot(Record):
    after_turn: int | None
    """None for the last, which is taken when the call is over."""
    differences: list[Difference] = []
    """From the snapshot before."""
    sha256: dict[str, str] = {}
    problem: str | None = None


class Link(Record):
    receipt: Row
    before: Row | None


class History(Record):
    sha256: dict[str, str] = {}
    """Of each table before the call. A salt that is not kept makes it useless for guessing."""
    kept: dict[str, list[str]] | None = None
    """By table, the fields whose values are stored. None in a run that has them all."""
    keyless: list[str] = []
    """Tables with no primary key."""
    snapshots: list[Snapshot] = []
    links: list[Link] = []
    """Those of this call, in order."""
    chain_fault: str | None = None
    """The first broken link of the whole chain, most of whose receipts are other people's."""
    chain_length: int = 0
    chain_problem: str | None = None


def is_kept(path: str, kept: Collection[str]) -> bool:
    return any(text in ("*", path) or path.startswith(f"{text}.") for text in kept)


def read_history(folder: Path) -> History | None:
    return read_record(folder / LEDGER, History) if (folder / LEDGER).exists() else None


def write_history(folder: Path, history: History) -> None:
    write_record(folder / LEDGER, history)
