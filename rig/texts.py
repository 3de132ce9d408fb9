"""Reading a user's text file however it was saved, and writing one without losing another."""

import itertools
import json
import unicodedata
from pathlib import Path

from rig.errors import RigError


def read_text(path: Path) -> str:
    """UTF-8, -16 or -32, or else Windows-1252, in which Excel and Notepad have long saved."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if (at := text.find("\0")) >= 0:
        line = text[:at].count("\n") + 1
        raise RigError(
            f"{path}:{line}: this is not text", "Save it as plain text or CSV, in UTF-8."
        )
    return unicodedata.normalize("NFC", text)


def write_new(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text.encode())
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
