"""Files from the model hub, and the rig's own cache folder."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from rig import progress
from rig.disk import sha256_of_file
from rig.errors import RigError

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


class UnavailableError(RigError):
    """A file is not cached, and the hub did not give it."""


def cache_folder(kind: str) -> Path:
    folder = Path(os.environ.get("RIG_CACHE") or user_cache_path("voicerig")) / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RigError(
            f"cannot make the cache folder {folder}: {error.strerror}",
            "Set RIG_CACHE to a folder that you can write to.",
        ) from error
    return folder


def cached(repo: str, name: str) -> Path | None:
    """The file, if it is already on this machine, and whole. Never asks the hub."""
    path = _in_cache(repo, name)
    return path if path and _is_whole(path) else None


def fetch(repo: str, name: str) -> Path:
    """The file, downloaded if need be. The hub's client draws the progress bar."""
    if found := cached(repo, name):
        return found
    from huggingface_hub import hf_hub_download

    if broken := _in_cache(repo, name):
        progress.note(f"{broken} is damaged, and is downloaded again")
    elif not name.endswith(".json"):  # The small files that come with a model are not news.
        progress.note(f"Downloading {Path(name).name} from {repo} (first use only)")
    try:
        path = Path(hf_hub_download(repo, name, force_download=bool(broken)))
    except Exception as error:  # Its HTTP library, and so its errors, differ between releases.
        raise UnavailableError(
            f"cannot download {name} from {repo} ({type(error.__cause__ or error).__name__})",
            "Check the name, and that this machine reaches huggingface.co.",
        ) from error
    if not _is_whole(path):
        hint = "Try again. If it stays so, look for a proxy that changes downloads."
        raise UnavailableError(f"{name} from {repo} arrived damaged", hint)
    return path


def _in_cache(repo: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, name)
    return Path(found) if isinstance(found, str) else None


def _is_whole(path: Path) -> bool:
    """The hub's client names a large file by its SHA-256, but only checks its length."""
    # One link only: a second may lead to a store that names files by another hash.
    stat, name = path.stat(), (path.readlink() if path.is_symlink() else path).name
    if re.fullmatch(r"[0-9a-f]{64}", name):
        checked = cache_folder("checked") / f"{name}-{stat.st_size}-{stat.st_mtime_ns}"
        if not checked.exists() and sha256_of_file(path) == name:
            checked.touch()
        return checked.exists()
    try:
        return bool(stat.st_size) and (
            path.suffix != ".json" or bool(json.loads(path.read_bytes()))
        )
    except ValueError:
        return False


def converted(
    name: str, repo: str, files: Iterable[str], convert: Callable[[dict[str, Path], Path], None]
) -> Path:
    """The folder of a model in CTranslate2's format. It appears whole, or not at all."""
    folder = cache_folder("models") / name
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            originals = {file: fetch(repo, file) for file in files}
            progress.note(f"Converting {name} (first use only)")
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            convert(originals, partial)
            partial.rename(folder)
    return folder
