"""What became of the agent's ledger during a call: differences and hashes, never whole tables."""

from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from rig.disk import write_whole
from rig.recording.evidence import Record, reading

LEDGER = "ledger.json"

Row = dict[str, JsonValue]


class Difference(Record):
    table: str
    kind: Literal["added", "changed", "removed"]
    key: str
    """Tells this row from the others in its table."""
    row: Row
    """As it now is, or as it last was."""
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
    """Of each table before the call."""
    snapshots: list[Snapshot] = []
    links: list[Link] = []
    """In order: the chain's first broken one, those of this call, and its last."""
    chain_length: int = 0
    chain_problem: str | None = None


def read_history(folder: Path) -> History | None:
    if not (folder / LEDGER).exists():
        return None
    with reading(folder / LEDGER) as data:
        return History.model_validate_json(data)


def write_history(folder: Path, history: History) -> None:
    write_whole(folder / LEDGER, history.model_dump_json(indent=2) + "\n")
