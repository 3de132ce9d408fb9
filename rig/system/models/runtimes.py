"""Setting up what runs the models: the memory allocator, ONNX Runtime and CTranslate2."""

import contextlib
import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
Weights = dict[str, NDArray[np.float32]]


@contextlib.contextmanager
def loading_a_model() -> Iterator[None]:
    """Weights are read, made smaller and freed, so until then each block goes straight back.

    Afterwards the model frees and takes blocks all the time, so they are kept. Dask tells its
    workers not to keep any, which would cost them two thirds more CPU.
    """
    _keep_blocks_up_to(2**17)
    try:
        yield
    finally:
        _keep_blocks_up_to(2**25)


def give_back() -> None:
    """glibc holds on to what each thread once needed, which after a model's work is a lot."""
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def _keep_blocks_up_to(size: int) -> None:
    if _IS_GLIBC:
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, size)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 4 * size)


def onnx_session(path: Path, threads: int = 1) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.enable_mem_pattern = False  # It would keep a plan for each length of clip.
    options.enable_cpu_mem_arena = False  # It would keep the memory of the longest clip for ever.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def prepare_ctranslate2() -> None:
    """Before its first model."""
    vectors = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    if {"AVX512_SKX", "X86_V4"} & set(vectors):  # It leaves AVX-512 alone unless it is told.
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    # oneDNN would keep over a megabyte for each length of input, which saves it no time.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")


def stack_linear(spec: Any, weights: Weights, *names: str) -> None:
    """Stack several projections into one. Whisper's key projections have no bias."""
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    no_bias = np.zeros(len(spec.weight) // len(names), np.float32)
    spec.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def take_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
