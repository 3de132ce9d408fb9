"""What all models that run on CTranslate2 share: its settings, and the parts of a conversion."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]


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
