"""Tables for a spreadsheet: a run's turns, and rows to label."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from rig.results import Run

_OF_CALL = ("persona", "voice", "line", "codec", "connect_ms", "round_trip_ms")
_OF_TURN = ("kind", "status", "verdict", "latency_ms", "latency_error_ms", "longest_gap_ms")
# Last, since programs read the others by their place.
_OF_ANSWER = ("answer_latency_ms", "answer_latency_error_ms")


def write_csv(run: Run, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["call", "turn", "turn_id", *_OF_TURN, *_OF_CALL, *_OF_ANSWER])
        for call in run.calls:
            for turn in call.turns:
                cells = [call.id, turn.index, turn.id, *(getattr(turn, key) for key in _OF_TURN)]
                cells += [getattr(call, key) for key in _OF_CALL]
                writer.writerow(map(_inert, [*cells, *(getattr(turn, key) for key in _OF_ANSWER)]))


def rows_text(rows: Sequence[Mapping[str, str]], suffix: str) -> str:
    """CSV for a file of that kind, with the mark by which Excel knows UTF-8. Else JSON Lines."""
    if suffix.lower() != ".csv":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(map(_inert, row.values()) for row in rows)])
    return "\ufeff" + text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
