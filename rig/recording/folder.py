"""The run folder: claiming one, saving to it, and opening it again."""

import itertools
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import ValidationError

from rig.results import FORMAT, Run
from rig.system.errors import RigError
from rig.system.files import write_whole

RUN_FILE = "run.json"
REPORT = "report.html"
CALLS = "calls"
RUNS = "runs"
# All in it can be made again from the recordings.
MEDIA = "report-audio"
_LOCK = ".lock"
# The dashboard takes the lock for a moment, to see whether it is free.
LOOKED_AT_S = 0.5


def slug(name: str) -> str:
    """A name that is safe as one part of a path, on any system."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w-]+", "-", plain)[:80].strip("-") or "persona"


class CallIds:
    """Gives out `name-1`, `name-2` and so on, distinct even on a disk that ignores case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._counts: Counter[str] = Counter()
        for stem, _, number in (id.lower().rpartition("-") for id in taken):
            self._counts[stem] = max(self._counts[stem], int(number))

    def next(self, name: str) -> str:
        stem = slug(name)
        self._counts[stem.lower()] += 1
        return f"{stem}-{self._counts[stem.lower()]}"


def claim_folder(out: Path | None, label: str) -> Path:
    """A folder that holds no run, and that no other run can now take."""
    if out and any((out / name).exists() for name in (RUN_FILE, REPORT)):
        raise _taken(out)
    stem = f"{RUNS}/{datetime.now():%Y%m%d-%H%M%S}-{slug(label)}"
    for attempt in itertools.count(1):
        folder = out or Path(stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            (folder / CALLS).mkdir(parents=True)
            break
        except OSError as error:
            if not (folder / CALLS).is_dir():
                raise RigError(
                    f"cannot make the run folder {folder}: {error.strerror}",
                    "Choose another --out.",
                ) from error
            if out:
                raise _taken(out) from error
    return folder


def hold(folder: Path) -> BaseFileLock:
    """While a run is written into it. The lock ends with the process, however that ends."""
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        lock.acquire(LOOKED_AT_S)
    except Timeout as error:
        raise RigError(f"{folder} is still being written", "Wait for that run to end.") from error
    return lock


def is_held(folder: Path) -> bool:
    """Whether a process is at work on its run."""
    try:
        with FileLock(folder / _LOCK, timeout=0) if (folder / _LOCK).exists() else nullcontext():
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def _taken(out: Path) -> RigError:
    return RigError(
        f"{out} already holds a run",
        "Choose another --out. `rig run` and `rig bench` can --resume one.",
    )


def save_run(run: Run) -> None:
    write_whole(run.folder / RUN_FILE, run.model_dump_json(indent=2) + "\n")


def open_run(folder: str | os.PathLike[str]) -> Run:
    """Read a run folder's verdicts."""
    path = Path(folder) if Path(folder).name == RUN_FILE else Path(folder, RUN_FILE)
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise RigError(
                f"{path} has format {data['format']}, and this rig reads up to {FORMAT}",
                "Upgrade voicerig.",
            )
        run = Run.model_validate({**data, "folder": path.parent})
    except OSError as error:
        problem = f"is not a run folder: cannot read {RUN_FILE} ({error.strerror})"
        raise RigError(
            f"{folder} {problem if Path(folder).exists() else 'does not exist'}",
            "Give a folder that `rig run` wrote. `rig score` also takes recordings.",
        ) from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        place = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        where = f" at {'.'.join(map(str, place))}" if place else ""
        raise RigError(f"{path} is damaged{where}", "Restore it from a copy.") from error
    for call in run.calls:
        if not re.fullmatch(r"[\w-]+", call.id):
            message = f'{path} is damaged: "{call.id}" is no call id'
            raise RigError(message, "Restore it from a copy.")
    return run
