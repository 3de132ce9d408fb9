"""Finding a Whisper model, and where and on how many threads the models of this process run."""

import contextlib
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.languages.pack import pack_for
from rig.system import progress
from rig.system.errors import RigError, nearest
from rig.system.models import hub
from rig.system.models.hub import PINS
from rig.system.models.runtimes import loading_a_model, prepare_ctranslate2
from rig.system.process import THREADS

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
        hint = "Give --model a folder in faster-whisper's format."
        raise RigError(f"{name} holds no model.bin", hint)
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


@dataclass
class _Choices:
    device: str = "auto"
    is_hurried: bool = False


_CHOSEN, _LOADING = _Choices(), threading.Lock()


def use_device(device: str | None) -> None:
    _CHOSEN.device = device or "auto"


def hurry() -> None:
    """Give each clip all the threads, since a live call waits for it.

    Otherwise each has one, and several are heard at once, which costs a fifth less.
    """
    _CHOSEN.is_hurried = True


def threads_for_a_clip() -> int:
    return THREADS if _CHOSEN.is_hurried else 1


def whisper_model(name: str) -> Any:
    """faster-whisper's object, loaded once."""
    with _LOADING:  # Turns that are heard at once may all find that they need it.
        return _loaded(name, _CHOSEN.device, threads_for_a_clip())


@cache
def _loaded(name: str, device: str, threads: int) -> Any:
    folder = str(fetch_model(name))
    progress.status(f"Loading the Whisper model {name}")
    prepare_ctranslate2()
    if device != "cpu" and (model := _on_gpu(folder, is_needed=device == "cuda")):
        return model
    try:
        with loading_a_model():
            return _load(folder, "cpu", "int8", threads, THREADS // threads)
    except (RuntimeError, ValueError) as error:
        hint = "Delete that folder to have it downloaded again, or give another --model."
        raise RigError(f"cannot load the Whisper model in {folder}: {error}", hint) from error


def _on_gpu(folder: str, *, is_needed: bool) -> Any:
    import ctranslate2

    if not (is_needed or ctranslate2.get_cuda_device_count()):
        return None
    try:
        model = _load(folder, "cuda", "auto", THREADS, 1)
        # Missing CUDA libraries show only at the first use.
        model.encode(model.feature_extractor(np.zeros(16_000, np.float32)))
    except (RuntimeError, ValueError) as error:
        if is_needed:
            hint = "Install the CUDA libraries that CTranslate2 needs, or leave --device out."
            raise RigError(f"the GPU cannot be used: {error}", hint) from error
        progress.note(f"The GPU cannot be used ({error}), so the CPU will hear")
        return None
    return model


def _load(folder: str, device: str, compute_type: str, threads: int, workers: int) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(  # Its workers share the weights.
        folder, device=device, compute_type=compute_type, cpu_threads=threads, num_workers=workers
    )
