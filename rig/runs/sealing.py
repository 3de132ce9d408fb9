"""Each call's seal covers its evidence, and the run's covers `run.json` and those seals."""

from pathlib import Path

from rig.disk import sha256_of_file
from rig.errors import RigError
from rig.recording.evidence import Record
from rig.recording.seal import SEAL, changes_in, files_in, write_seal
from rig.runs.folder import CALLS, RUN_FILE


class Change(Record):
    file: str
    how: str


class Verification(Record):
    changes: list[Change]
    sha256: str | None
    """Of the run's seal, and so of all that is sealed."""


def seal_call(folder: Path) -> None:
    write_seal(folder, files_in(folder))


def seal_run(folder: Path) -> None:
    write_seal(folder, _run_files(folder))


def verify_run(folder: Path) -> Verification:
    if not any((folder / name).exists() for name in (RUN_FILE, SEAL, CALLS)):
        raise RigError(f"{folder} is not a run folder", "Give a folder that `rig run` wrote.")
    # A call's seal that is gone or damaged is named once, in the call's own words.
    changes = dict(changes_in(folder, _run_files(folder)))
    for call in (path for path in sorted(folder.glob(f"{CALLS}/*")) if path.is_dir()):
        changes |= changes_in(call, files_in(call))
    return Verification(
        changes=[
            Change(file=path.relative_to(folder).as_posix(), how=how)
            for path, how in sorted(changes.items())
        ],
        sha256=sha256_of_file(folder / SEAL) if (folder / SEAL).is_file() else None,
    )


def require_unchanged(call: Path) -> None:
    """A call with no seal is one that a killed run left, and may still be scored."""
    if (call / SEAL).exists() and (change := next(changes_in(call, files_in(call)), None)):
        raise RigError(
            f"{change[0]} {change[1]} since the call was sealed",
            f"Restore it from a copy. To score the call as it now is, delete {call / SEAL}.",
        )


def require_sealed_verdicts(folder: Path) -> None:
    """A run with no seal is one that was killed, and reads as an error."""
    changes = dict(changes_in(folder, [folder / RUN_FILE])) if (folder / SEAL).exists() else {}
    if how := changes.get(folder / RUN_FILE):
        message = f"{folder / RUN_FILE} {how} since the run was sealed"
        raise RigError(message, "Restore it from a copy, or make it anew with `rig score`.")


def _run_files(folder: Path) -> list[Path]:
    found = [folder / RUN_FILE, *sorted(folder.glob(f"{CALLS}/*/{SEAL}"))]
    return [path for path in found if path.is_file()]
