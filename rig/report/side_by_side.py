"""Two stored runs compared, with the page that shows them."""

import contextlib
from pathlib import Path

from rig.recording.folder import open_run
from rig.recording.seal import BrokenSealError, require_sealed
from rig.report.page import write_comparison, write_refusal
from rig.stats.comparison import Comparison, compare
from rig.system import progress
from rig.system.files import free_path


def compare_stored(
    base: Path, new: Path, tolerance_ms: float, out: Path | None, unsure: str | None
) -> Comparison:
    runs = open_run(base), open_run(new)
    page = free_path(out, out) if out else runs[1].folder / "compare.html"
    try:
        for run in runs:
            require_sealed(run)
    except BrokenSealError as error:
        # An older page in its place would still show the runs as genuine.
        with contextlib.suppress(OSError):
            write_refusal(error, page)
        raise
    result = compare(*runs, tolerance_ms).but(unsure=unsure)
    try:
        return result.but(page=write_comparison(result, *runs, page))
    except OSError as error:  # The runs may be read-only, and the verdict stands without it.
        progress.warn(f"Cannot write {page}: {error.strerror}. Choose another --out.")
        return result
