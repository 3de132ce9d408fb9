"""Which recordings of a folder are yet to be scored, by the runs that were made of it before."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rig.importers.platform_exports import export_beside
from rig.recording.seal import is_finished, require_sealed
from rig.results.folder import RUN_FILE, RUNS, hold, open_run
from rig.results.run import Run, Settings
from rig.system.errors import RigError
from rig.system.memo import fingerprint_of

# These change no verdict.
_FREE = {"label", "unsure", "device"}


def stamp_of(recording: Path, top: Path, asked: str) -> str:
    """It changes with the file, with its export, and with what is `asked` of it."""
    paths = [path for path in (recording, export_beside(recording)) if path and path.exists()]
    stats = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return fingerprint_of(recording.relative_to(top).as_posix(), stats, asked)


def earlier_runs(settings: Settings) -> list[Run]:
    """Those under runs/ that came to their end, the newest last."""
    runs = []
    for path in Path(RUNS).glob(f"*/{RUN_FILE}"):
        with contextlib.suppress(RigError):
            runs.append((path.stat().st_mtime_ns, open_run(path)))
    runs.sort(key=lambda pair: pair[0])
    return [run for _, run in runs if is_finished(run) and _is_alike(run.settings, settings)]


@contextlib.contextmanager
def to_add_to(out: Path | None, settings: Settings) -> Iterator[Run | None]:
    """The run in `out`, if it is of the same folder, for nobody else to write to."""
    if not (out and (out / RUN_FILE).exists() and _is_alike(open_run(out).settings, settings)):
        yield None
        return
    lock = hold(out)
    try:
        stored = open_run(out)
        require_sealed(stored)
        yield stored
    finally:
        lock.release()


def _is_alike(one: Settings, other: Settings) -> bool:
    return one.model_dump(exclude=_FREE) == other.model_dump(exclude=_FREE)
