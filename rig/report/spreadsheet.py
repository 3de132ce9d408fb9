"""A run's turns as CSV, one to a row."""

import csv
from pathlib import Path

from rig.runs.results import Run

_OF_CALL = ("persona", "voice", "line", "codec", "connect_ms", "round_trip_ms")
_OF_TURN = ("kind", "status", "verdict", "latency_ms", "latency_error_ms", "longest_gap_ms")


def write_csv(run: Run, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["call", "turn", "turn_id", *_OF_TURN, *_OF_CALL])
        for call in run.calls:
            for turn in call.turns:
                cells = [call.id, turn.index, turn.id, *(getattr(turn, key) for key in _OF_TURN)]
                writer.writerow(map(_inert, [*cells, *(getattr(call, key) for key in _OF_CALL)]))


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
