"""The files that were asked for beside the run folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rig.options import Options
from rig.recording.evidence import SETUP
from rig.recording.folder import RUN_FILE
from rig.recording.reviews import REVIEWS
from rig.recording.seal import SEAL
from rig.report.ci import write_junit, write_summary
from rig.report.spreadsheet import write_csv
from rig.results import Run
from rig.system.errors import RigError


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
