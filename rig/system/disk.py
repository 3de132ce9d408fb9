"""Files that are whole: written in one step, and known by their hash."""

import contextlib
import hashlib
import os
import uuid
from pathlib import Path

from rig.system.errors import RigError


class DiskError(RigError):
    """The rig cannot store what it made. Nothing that comes after could be stored either."""

    @classmethod
    def of(cls, path: Path, error: OSError) -> "DiskError":
        message = f"cannot write {path}: {error.strerror}"
        return cls(message, "Check the free space and the permissions there.")


def write_whole(path: Path, data: bytes | memoryview | str, *, durable: bool = True) -> None:
    """A reader sees the old file or the new one, and so two runs can share a cache.

    What need not be `durable` is quicker, and may be damaged by a loss of power.
    """
    partial = path.with_name(f".{uuid.uuid4().hex}")
    try:
        with partial.open("xb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise DiskError.of(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def sha256_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def path_text(path: str | Path) -> str:
    """A name that can be stored and shown, even if its bytes are no UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
