"""Which files in a folder are recordings, and which of them are yet to be scored."""

import contextlib
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from rig.audio.files import is_audio
from rig.importers.platform_exports import export_beside
from rig.recording.evidence import SETUP
from rig.recording.folder import CALLS, MEDIA, RUN_FILE, RUNS, open_run
from rig.recording.seal import is_finished, reopened
from rig.results import Run, Settings
from rig.system.errors import RigError
from rig.system.memo import fingerprint_of

# What is kept beside recordings: notes, exports and pictures.
_DOCUMENT = re.compile(
    r"\.(txt|md|log|[ct]sv|jsonl?|xml|html?|ya?ml|ini|srt|vtt|rtf|pdf|docx?|xlsx?|pptx?|od[tsp]"
    r"|db|sqlite3?|parquet|png|jpe?g|gif|webp|bmp|tiff?|heic|avif|ico)"
)
# Text of any other name has none of these bytes, and audio with no header soon has one.
_NO_TEXT, _LOOKED_AT_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]"), 2**20
# These change no verdict.
_FREE = {"label", "unsure", "device"}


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


def to_add_to(out: Path | None, settings: Settings) -> AbstractContextManager[Run | None]:
    """The run in `out`, if it is of the same folder, for nobody else to write to."""
    if out and (out / RUN_FILE).exists() and _is_alike(open_run(out).settings, settings):
        return reopened(out)
    return contextlib.nullcontext()


def _is_alike(one: Settings, other: Settings) -> bool:
    return one.model_dump(exclude=_FREE) == other.model_dump(exclude=_FREE)
