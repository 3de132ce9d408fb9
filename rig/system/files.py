"""Files: read however a user saved them, written whole, and known by their hash."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import unicodedata
import uuid
from pathlib import Path

from rig.system.errors import RigError

# Far above a file of labels, which is the largest text that the rig is given.
MOST_BYTES = 100_000_000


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


def decoded(data: bytes) -> str:
    """UTF-8, -16 or -32, or else Windows-1252, in which Excel and Notepad have long saved.

    Nothing is guessed from the letters: a persona is so short that a guess misreads some.
    """
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    if len(data) > most_bytes:
        message = f"{path}:1: the file is over the limit of {most_bytes / 1e6:g} MB"
        raise RigError(message, "Check that it is the right file, or split it.")
    text = decoded(data)
    at = text.find("\0")
    if at >= 0:
        line = text[:at].count("\n") + 1
        hint = "Save it as plain text, YAML or CSV, in UTF-8."
        raise RigError(f"{path}:{line}: this is not text", hint)
    # Text that is pasted from a page has no-break spaces, which look like plain ones.
    return re.sub("[\u00a0\u2007\u202f]", " ", unicodedata.normalize("NFC", text))


def write_new(path: Path, data: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
    except FileExistsError as error:
        raise _taken(path) from error


def free_path(given: Path | None, usual: Path) -> Path:
    """The one that was given, if it is free. With none, the usual one, numbered if need be."""
    if given and given.exists():
        raise _taken(given)
    numbered = (usual.with_stem(f"{usual.stem}-{n}") for n in itertools.count(2))
    return given or next(path for path in itertools.chain([usual], numbered) if not path.exists())


def _taken(path: Path) -> RigError:
    return RigError(f"{path} exists already", "Move it, or choose another --out.")


def write_text(path: Path, text: str) -> Path:
    """In place, since the path may be a link or a device. Its folder is made if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path
