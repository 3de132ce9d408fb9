"""The files that are asked for beside the run folder, and tables for a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Self

from rig.options import Options
from rig.recording.evidence import SETUP
from rig.recording.folder import RUN_FILE
from rig.recording.reviews import REVIEWS
from rig.recording.seal import SEAL
from rig.report.ci import write_junit, write_summary
from rig.results import Run
from rig.system.errors import RigError
from rig.system.files import write_text

_OF_CALL = ("persona", "voice", "line", "codec", "connect_ms", "round_trip_ms")
_OF_TURN = ("kind", "status", "verdict", "latency_ms", "latency_error_ms", "longest_gap_ms")
# Last, since programs read the others by their place.
_OF_ANSWER = ("answer_latency_ms", "answer_latency_error_ms")


@dataclass(frozen=True)
class Outputs:
    csv: Path | None = None
    junit: Path | None = None
    summary: Path | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(options.csv, options.junit, options.summary)

    def clear(self) -> None:
        """Refuse a bad path before any call, and leave no old verdict for CI to find."""
        for path in filter(None, (self.csv, self.junit, self.summary)):
            is_evidence = path.name in (RUN_FILE, SEAL, REVIEWS) or (path.parent / SETUP).exists()
            if path.is_dir() or is_evidence:
                raise RigError(f"{path} is a folder, or part of a run", "Name another file.")
        for path in filter(None, (self.junit, self.summary)):
            if path.is_file() and not path.is_symlink():
                path.unlink()

    def write(self, run: Run) -> None:
        if self.csv:
            write_csv(run, self.csv)
        if self.junit:
            write_junit(run, self.junit)
        if self.summary:
            write_summary(run, self.summary)


def write_csv(run: Run, path: Path) -> None:
    rows: list[list[object]] = [["call", "turn", "turn_id", *_OF_TURN, *_OF_CALL, *_OF_ANSWER]]
    of_turn, of_call, of_answer = (attrgetter(*keys) for keys in (_OF_TURN, _OF_CALL, _OF_ANSWER))
    for call in run.calls:
        for turn in call.turns:
            cells = *of_turn(turn), *of_call(call), *of_answer(turn)
            rows.append([call.id, turn.index, turn.id, *cells])
    write_text(path, _as_csv(rows))


def rows_text(rows: Sequence[Mapping[str, str]], suffix: str) -> str:
    """CSV for a file of that kind, with the mark by which Excel knows UTF-8. Else JSON Lines."""
    if suffix.lower() != ".csv":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return "\ufeff" + _as_csv([rows[0], *(row.values() for row in rows)])


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
