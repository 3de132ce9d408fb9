"""A list of files with their SHA-256, by which any later change to them shows."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from rig.errors import RigError
from rig.recording.evidence import Record, reading

SEAL = "seal.json"


class _Seal(Record):
    sha256: dict[str, str]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[Path]:
    """Less its own seal, and the hidden files that file managers leave."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in found if path != folder / SEAL and not path.name.startswith(".")]


def write_seal(folder: Path, files: Iterable[Path]) -> None:
    seal = _Seal(sha256={path.relative_to(folder).as_posix(): sha256_of(path) for path in files})
    (folder / SEAL).write_bytes(seal.model_dump_json(indent=2).encode() + b"\n")


def changes_in(folder: Path, files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Each file that is not as it was sealed, and how. `files` are those that a seal would take."""
    try:
        with reading(folder / SEAL) as data:
            sealed = _Seal.model_validate_json(data).sha256
    except RigError:
        yield folder / SEAL, "is damaged" if (folder / SEAL).exists() else "is missing"
        return
    present = {path.relative_to(folder).as_posix(): path for path in files}
    for name in sorted(sealed.keys() | present.keys()):
        if name not in present:
            yield folder / name, "is missing"
        elif name not in sealed:
            yield folder / name, "was added"
        elif sha256_of(present[name]) != sealed[name]:
            yield folder / name, "has changed"
