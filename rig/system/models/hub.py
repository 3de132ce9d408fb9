"""Each model at the commit that was measured: its download, and its place in the rig's cache."""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import sha256_of_file, write_whole

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# In the folder of a model that the rig converted.
SUMS = "SHA256SUMS"
# A larger download is announced even in pytest and Python, which show no other news.
LARGE_MB = 100


class Pin(NamedTuple):
    revision: str | None
    needed_for: str


_TRANSCRIPTS, _MEANING = "transcripts", "goals, criteria and other checks on meaning"
_WHISPERS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "medium": "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    "medium.en": "2e98eb6279edf5095af0c8dedb36bdec0acd172b",
    "large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
PINS = {
    **{f"openai/whisper-{name}": Pin(commit, _TRANSCRIPTS) for name, commit in _WHISPERS.items()},
    "openai/whisper-small": Pin(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "languages other than English, and a reply's language in doubt",
    ),
    "nvidia/parakeet-tdt-0.6b-v3": Pin(
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b", "checks on words and numbers"
    ),
    "onnx-community/pyannote-segmentation-3.0": Pin(
        "733a93b6473d019a773298e08cefa686894b1854", "recordings in mono"
    ),
    "rhasspy/piper-voices": Pin("787e2bde51f316fdd6727dbe37b765f37c766413", "a voice"),
    "onnx-community/Kokoro-82M-v1.0-ONNX": Pin(
        "1939ad2a8e416c0acfeecc08a694d14ef25f2231", "Kokoro's voices"
    ),
    "intfloat/e5-small-v2": Pin(
        "ffb93f3bd4047442299a41ebb6fa998a38507c52", "telling what a sentence does"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "telling what a sentence does, outside English"
    ),
    "cross-encoder/ms-marco-MiniLM-L12-v2": Pin(
        "7b0235231ca2674cb8ca8f022859a6eba2b1c968", "telling which fact a question asks for"
    ),
    "HuggingFaceTB/SmolLM3-3B": Pin("fcdab600285a1a9288ed2b08a38e2499bb9cca79", _MEANING),
    "MoritzLaurer/deberta-v3-large-zeroshot-v2.0": Pin(
        "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2", _MEANING
    ),
}


def pin_of(repo: str) -> Pin:
    """Any other is one that the user named with --model, and is taken at its latest commit."""
    return PINS.get(repo, Pin(None, _TRANSCRIPTS))


class UnavailableError(RigError):
    """A file is not cached, and the hub did not give it."""


def cache_folder(kind: str) -> Path:
    """Made where it can be. A run needs to write there only to convert a model."""
    folder = Path(os.environ.get("RIG_CACHE") or user_cache_path("voicerig")) / kind
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(repo: str, name: str) -> Path | None:
    """The file, if it is already on this machine, and whole. Never asks the hub."""
    path = in_cache(repo, name)
    return path if path and _is_whole(path) else None


def fetch(repo: str, name: str) -> Path:
    """The file, downloaded if need be. The hub's client draws the progress bar."""
    if found := cached(repo, name):
        return found
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    revision, needed_for = pin_of(repo)
    if broken := in_cache(repo, name):
        progress.warn(f"{broken} is damaged, and is downloaded again")
    try:
        if not name.endswith(".json"):  # The small files that come with a model are not news.
            url = hf_hub_url(repo, name, revision=revision)
            size_mb = (get_hf_file_metadata(url).size or 0) / 1e6
            tell = progress.warn if size_mb > LARGE_MB else progress.note
            what = f"{Path(name).name} from {repo}"
            tell(f"Downloading {size_mb:,.0f} MB for {needed_for}, once only: {what}")
        path = Path(hf_hub_download(repo, name, revision=revision, force_download=bool(broken)))
    except Exception as error:  # Its HTTP library, and so its errors, differ between releases.
        raise UnavailableError(
            f"cannot download {name} from {repo} ({type(error.__cause__ or error).__name__})",
            "Check the name, and that this machine reaches huggingface.co.",
        ) from error
    if not _is_whole(path):
        hint = "Try again. If it stays so, look for a proxy that changes downloads."
        raise UnavailableError(f"{name} from {repo} arrived damaged", hint)
    return path


def in_cache(repo: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, name, revision=pin_of(repo).revision)
    return Path(found) if isinstance(found, str) else None


def _is_whole(path: Path) -> bool:
    """The hub's client names a file by its hash, but only checks its length."""
    # One link only: a second may lead to a store that names files by another hash.
    name = (path.readlink() if path.is_symlink() else path).name
    if re.fullmatch(r"[0-9a-f]{64}", name):
        return sha256_of_model(path) == name
    data = path.read_bytes()
    if re.fullmatch(r"[0-9a-f]{40}", name):  # A small file goes by its name in git.
        return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() == name
    try:
        return bool(data) and (path.suffix != ".json" or bool(json.loads(data)))
    except ValueError:
        return False


def sha256_of_model(path: Path) -> str:
    """Read once in each process, since a disk can damage a file and leave its times alone."""
    stat = path.stat()
    return _sha256_while(path.resolve(), (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@cache
def _sha256_while(path: Path, unchanged: tuple[int, ...]) -> str:
    return sha256_of_file(path)


def is_damaged(repo: str, name: str) -> bool:
    return bool(in_cache(repo, name)) and not cached(repo, name)


def damaged_in(folder: Path) -> list[str]:
    """The files of a model that differ from their hashes, as far as the rig or the hub left any."""
    if not (folder / SUMS).exists():
        links = (path for path in folder.iterdir() if path.is_symlink() and path.is_file())
        return [path.name for path in links if not _is_whole(path)]
    listed = set((folder / SUMS).read_bytes().splitlines())
    return sorted({line[66:].decode(errors="replace") for line in listed ^ _sums(folder)})


def is_converted(folder: Path) -> bool:
    return (folder / SUMS).exists() and not damaged_in(folder)


def converted(
    name: str, repo: str, files: Iterable[str], convert: Callable[[dict[str, Path], Path], None]
) -> Path:
    """The folder of a model in the format that runs it. It appears whole, or not at all."""
    folder = cache_folder("models") / name
    if is_converted(folder):
        return folder
    if not os.access(folder.parent, os.W_OK):
        hint = "Set RIG_CACHE to a folder that you can write to."
        raise RigError(f"cannot write the model {name} to {folder.parent}", hint)
    with FileLock(f"{folder}.lock"):
        if not is_converted(folder):
            if (folder / SUMS).exists():
                progress.warn(f"{folder} is damaged, and is made again")
            originals = {file: fetch(repo, file) for file in files}
            progress.note(f"Converting {name} (first use only)")
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            convert(originals, partial)
            write_whole(partial / SUMS, b"".join(line + b"\n" for line in sorted(_sums(partial))))
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
    return folder


def _sums(folder: Path) -> set[bytes]:
    """The lines that `sha256sum` would print."""
    files = (path for path in folder.glob("[!.]*") if path.is_file() and path.name != SUMS)
    return {f"{sha256_of_model(path)}  {path.name}".encode() for path in files}
