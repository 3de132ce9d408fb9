"""Where the models run, and on how many threads. The choices hold for the whole process."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rig.hearing.models import fetch_model
from rig.system import progress
from rig.system.errors import RigError
from rig.system.models.runtimes import loading_a_model, prepare_ctranslate2
from rig.system.process import THREADS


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
        raise RigError(
            f"cannot load the Whisper model in {folder}: {error}",
            "Delete that folder to have it downloaded again, or give another --model.",
        ) from error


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
