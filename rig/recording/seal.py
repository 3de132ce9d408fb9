"""Lists of files with their SHA-256, by which any later change to them shows.

Each call's seal covers its evidence, and the run's covers `run.json` and those seals.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from rig.recording.evidence import AUDIO, read_record, write_record
from rig.recording.folder import CALLS, RUN_FILE, hold, open_run
from rig.results import Record, Run, Verdict
from rig.system.errors import RigError
from rig.system.files import sha256_of_file

SEAL = "seal.json"
# Some disks keep time in steps of two seconds, so a younger file can change and keep its times.
SETTLED_NS = 2 * 10**9
# `rig verify` names them all.
MOST_NAMED = 10


class _Seal(Record):
    sha256: dict[str, str]


class Change(Record):
    file: str
    how: str

    def __str__(self) -> str:
        return f"{self.file} {self.how}"


class BrokenSealError(RigError):
    """Nothing that the run holds may be shown or used as the rig's word."""

    @classmethod
    def of(cls, folder: Path, changes: Sequence[Change]) -> "BrokenSealError":
        named = [change.but(file=str(folder / change.file)) for change in changes]
        return cls(
            f"the seal is broken: {changes_text(named)} since the run was sealed",
            "Restore the run from a copy, or place its calls again.",
        )


class Verification(Record):
    changes: list[Change]
    sha256: str | None
    """Of the run's seal, and so of all that is sealed."""


def seal_call(folder: Path) -> None:
    _write_seal(folder, _files_in(folder))


def seal_run(folder: Path) -> None:
    _write_seal(folder, _run_files(folder))


def verify_run(folder: Path) -> Verification:
    if not any((folder / name).exists() for name in (RUN_FILE, SEAL, CALLS)):
        raise RigError(f"{folder} is not a run folder", "Give a folder that `rig run` wrote.")
    # A call's seal that is gone or damaged is named once, in the call's own words.
    changes = dict(_changes_in(folder, _run_files(folder)))
    for call in (path for path in sorted(folder.glob(f"{CALLS}/*")) if path.is_dir()):
        changes |= _changes_in(call, _files_in(call))
    sha256 = sha256_of_file(folder / SEAL) if (folder / SEAL).is_file() else None
    return Verification(changes=_listed(folder, changes), sha256=sha256)


def is_finished(run: Run) -> bool:
    """Until then a run has no summary of its latencies, and is an error or a failure."""
    return run.latency is not None or run.verdict in (Verdict.PASS, Verdict.UNSURE)


def seal_breaks(run: Run) -> list[Change]:
    """A run in progress, or one that was killed, has only the seals of the calls that it scored."""
    if is_finished(run) or (run.folder / SEAL).exists():
        return verify_run(run.folder).changes
    sealed = {path.parent.name for path in run.folder.glob(f"{CALLS}/*/{SEAL}")}
    listed, changes = {call.id for call in run.calls}, dict[Path, str]()
    for name in sealed | {call.id for call in run.calls if call.ended}:
        folder = run.folder / CALLS / name
        changes |= _changes_in(folder, _files_in(folder))
        if name.partition(".")[0] not in listed:  # An earlier attempt has a suffix.
            changes[run.folder / RUN_FILE] = f"has lost the call {name}"
    return _listed(run.folder, changes)


def require_sealed(run: Run) -> None:
    if changes := seal_breaks(run):
        raise BrokenSealError.of(run.folder, changes)


def changes_text(changes: Sequence[Change]) -> str:
    more = f" and {len(changes) - MOST_NAMED} more" if len(changes) > MOST_NAMED else ""
    return ", ".join(map(str, changes[:MOST_NAMED])) + more


def recording_sha256(folder: Path, call_id: str) -> str:
    """Of the recording that is now in the run folder. Empty if there is none."""
    path = folder / CALLS / call_id / AUDIO
    return _present_sha256(path) if path.is_file() else ""


def _listed(folder: Path, changes: dict[Path, str]) -> list[Change]:
    named = ((path.relative_to(folder).as_posix(), changes[path]) for path in sorted(changes))
    return [Change(file=file, how=how) for file, how in named]


def _run_files(folder: Path) -> list[Path]:
    found = [folder / RUN_FILE, *sorted(folder.glob(f"{CALLS}/*/{SEAL}"))]
    return [path for path in found if path.is_file()]


def _files_in(folder: Path) -> list[Path]:
    """Less its own seal, and the hidden files that file managers leave."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in found if path != folder / SEAL and not path.name.startswith(".")]


def _write_seal(folder: Path, files: Iterable[Path]) -> None:
    hashes = {path.relative_to(folder).as_posix(): sha256_of_file(path) for path in files}
    write_record(folder / SEAL, _Seal(sha256=hashes))


def read_seal(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file, by its path from the folder."""
    return read_record(folder / SEAL, _Seal).sha256


def _changes_in(folder: Path, files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Each file that is not as it was sealed, and how. `files` are those that a seal would take."""
    try:
        sealed = read_seal(folder)
    except RigError:
        yield folder / SEAL, "is damaged" if (folder / SEAL).exists() else "is missing"
        return
    present = {"/".join(path.parts[len(folder.parts) :]): path for path in files}
    for name in sorted(sealed.keys() | present.keys()):
        if name not in present:
            yield folder / name, "is missing"
        elif name not in sealed:
            yield folder / name, "was added"
        elif _present_sha256(present[name]) != sealed[name]:
            yield folder / name, "has changed"


def _present_sha256(path: Path) -> str:
    """A page needs a recording's hash several times, so it is read again only once it changes."""
    stat = path.stat()
    if time.time_ns() - stat.st_ctime_ns < SETTLED_NS:
        return sha256_of_file(path)
    return _remembered_sha256(path, stamp_of(stat))


def stamp_of(stat: os.stat_result) -> tuple[int, ...]:
    """It changes with the file. A copy can keep the time of writing, but not that of change."""
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@lru_cache(maxsize=16_384)
def _remembered_sha256(path: Path, stamp: tuple[int, ...]) -> str:
    return sha256_of_file(path)


@contextlib.contextmanager
def reopened(folder: Path) -> Iterator[Run]:
    """A run as it was sealed, for nobody else to write to."""
    lock = hold(folder)
    try:
        stored = open_run(folder)
        require_sealed(stored)
        yield stored
    finally:
        lock.release()
