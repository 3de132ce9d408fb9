"""A list of files with their SHA-256, by which any later change to them shows."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rig.disk import sha256_of_file, write_whole
from rig.errors import RigError
from rig.recording.evidence import Record, reading

SEAL = "seal.json"


class _Seal(Record):
    sha256: dict[str, str]


def files_in(folder: Path) -> list[Path]:
    """Less its own seal, and the hidden files that file managers leave."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in found if path != folder / SEAL and not path.name.startswith(".")]


def write_seal(folder: Path, files: Iterable[Path]) -> None:
    seal = _Seal(
        sha256={path.relative_to(folder).as_posix(): sha256_of_file(path) for path in files}
    )
    write_whole(folder / SEAL, seal.model_dump_json(indent=2) + "\n")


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
        elif sha256_of_file(present[name]) != sealed[name]:
            yield folder / name, "has changed"
