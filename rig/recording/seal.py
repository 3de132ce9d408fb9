"""A list of files with their SHA-256, by which any later change to them shows."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from rig.recording.evidence import reading
from rig.results.record import Record
from rig.system.disk import sha256_of_file, write_whole
from rig.system.errors import RigError

SEAL = "seal.json"
# Some disks keep time in steps of two seconds, so a younger file can change and keep its times.
SETTLED_NS = 2 * 10**9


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


def read_seal(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file, by its path from the folder."""
    with reading(folder / SEAL) as data:
        return _Seal.model_validate_json(data).sha256


def changes_in(folder: Path, files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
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
        elif present_sha256(present[name]) != sealed[name]:
            yield folder / name, "has changed"


def present_sha256(path: Path) -> str:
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
