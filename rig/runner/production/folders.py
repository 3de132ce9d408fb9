"""Which files in a folder are recordings. One that may be is never passed over."""

import re
from collections.abc import Iterator
from pathlib import Path

from rig.audio.files import is_audio
from rig.recording.evidence import SETUP
from rig.results.folder import CALLS, MEDIA
from rig.system.errors import RigError

# What is kept beside recordings: notes, exports and pictures.
_DOCUMENT = re.compile(
    r"\.(txt|md|log|[ct]sv|jsonl?|xml|html?|ya?ml|ini|srt|vtt|rtf|pdf|docx?|xlsx?|pptx?|od[tsp]"
    r"|db|sqlite3?|parquet|png|jpe?g|gif|webp|bmp|tiff?|heic|avif|ico)"
)
# Text of any other name has none of these bytes, and audio with no header soon has one.
_NO_TEXT, _LOOKED_AT_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]"), 2**20


def recordings_in(source: Path) -> list[Path]:
    """The file itself, or those of a folder at any depth, less hidden ones and the rig's own."""
    if not source.is_dir():
        return [source] if source.is_file() else []
    return [path for path in _files_in(source, set()) if _may_be_recording(path)]


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, to each folder once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        hint = "Check its permissions, or move it out."
        raise RigError(f"cannot read {folder}: {error.strerror}", hint) from error
    for path in paths:
        if path.is_dir() and not _is_of_a_run(path):
            yield from _files_in(path, seen)
        elif path.is_file() or not path.exists():  # A link may have lost its recording.
            yield path


def _is_of_a_run(folder: Path) -> bool:
    if folder.name == MEDIA:
        return (folder.parent / CALLS).is_dir()
    return folder.parent.name == CALLS and (folder / SETUP).exists()


def _may_be_recording(path: Path) -> bool:
    if is_audio(path):
        return True
    if _DOCUMENT.fullmatch(path.suffix.lower()):
        return False
    try:
        with path.open("rb") as file:
            return bool(_NO_TEXT.search(file.read(_LOOKED_AT_BYTES)))
    except OSError:
        return True
