"""Finding a Whisper model: a folder, the cache, or the hub."""

import contextlib
from pathlib import Path

from rig.languages.pack import pack_for
from rig.system.errors import RigError, nearest
from rig.system.models import hub
from rig.system.models.hub import PINS

_CONVERTED = ("config.json", "tokenizer.json", "model.bin")
_ORIGINAL = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def default_model(language: str) -> str:
    return pack_for(language).speech.whisper_model


def cached_model(name: str) -> Path | None:
    """The model's folder, if it is whole on this machine."""
    if Path(name, "model.bin").is_file():
        for file in hub.damaged_in(Path(name)):
            hint = "Restore the folder from a copy, or give --model a name, such as base."
            raise RigError(f"{Path(name, file)} is damaged: it differs from its SHA-256", hint)
        return Path(name)
    if hub.is_converted(_own_folder(name)):
        return _own_folder(name)
    repo = _repo(name)
    files = [hub.cached(repo, file) for file in _CONVERTED]
    vocabulary = hub.cached(repo, "vocabulary.json") or hub.cached(repo, "vocabulary.txt")
    return vocabulary.parent if vocabulary and all(files) else None


def is_downloaded(name: str) -> bool:
    """Quick, since it does not look for damage."""
    return (_own_folder(name) / hub.SUMS).exists() or bool(hub.in_cache(_repo(name), "model.bin"))


def fingerprint_of_model(name: str) -> str:
    """A name stands for the same weights everywhere, but a folder's may be replaced."""
    weights = Path(name, "model.bin")
    return hub.sha256_of_model(weights) if weights.is_file() else name


def is_damaged_model(name: str) -> bool:
    """Whether it is on this machine, and would have to be made or downloaded again."""
    is_converted = (_own_folder(name) / hub.SUMS).exists()
    is_there = is_converted or any(hub.is_damaged(_repo(name), file) for file in _CONVERTED)
    return is_there and not cached_model(name)


def fetch_model(name: str) -> Path:
    """The model's folder. OpenAI's own weights are converted, where the rig has pinned them."""
    if found := cached_model(name):
        return found
    return _convert(name) if _original(name) in PINS else _download(_repo(name))


def _repo(name: str) -> str:
    from faster_whisper.utils import _MODELS

    if name in _MODELS:
        return str(_MODELS[name])
    if Path(name).is_dir():
        raise RigError(
            f"{name} holds no model.bin", "Give --model a folder in faster-whisper's format."
        )
    if name.count("/") == 1 and name[0].isalnum():
        return name
    raise RigError(f'no Whisper model or folder is called "{name}"', nearest(name, _MODELS))


def _download(repo: str) -> Path:
    for file in _CONVERTED[:-1]:
        hub.fetch(repo, file)
    for file in ("preprocessor_config.json", "vocabulary.json", "vocabulary.txt"):
        with contextlib.suppress(hub.UnavailableError):  # Each model has some of these.
            hub.fetch(repo, file)
    hub.fetch(repo, "model.bin")
    if found := cached_model(repo):
        return found
    raise hub.UnavailableError(f"{repo} has no vocabulary", "Name a faster-whisper model.")


def _convert(name: str) -> Path:
    from rig.hearing.conversion import convert

    return hub.converted(_own_folder(name).name, _original(name), _ORIGINAL, convert)


def _original(name: str) -> str:
    return f"openai/whisper-{'large-v3-turbo' if name == 'turbo' else name}"


def _own_folder(name: str) -> Path:
    return hub.cache_folder("models") / f"whisper-{name}"
