"""The second witness: wav2vec 2.0, which spells English by ear and knows no words.

CTranslate2 runs only the larger layout of this model, and short clips cost little in NumPy.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rig.audio.samples import Samples
from rig.audio.tape import blocks
from rig.system import hub, progress

Rows = NDArray[np.float32]

REPO = "facebook/wav2vec2-base-960h"
LANGUAGE = "en"
FRAME_MS = 20
BLANK, SPACE = "<pad>", "|"
_STRIDES = (5, 2, 2, 2, 2, 2, 2)
_AT_ONCE = 1024
_LAYERS, _HEADS, _POSITION_GROUPS = 12, 12, 16


class Wav2Vec:
    def __init__(self) -> None:
        from safetensors.numpy import load_file

        letters, weights = fetch_wav2vec()
        progress.status("Loading wav2vec 2.0")
        self.columns: dict[str, int] = {
            letter.lower(): column for letter, column in json.loads(letters.read_bytes()).items()
        }
        read = load_file(weights, backend="pread")  # A mapped file would count twice.
        self._weights: dict[str, Rows] = {
            name.removeprefix("wav2vec2."): values for name, values in read.items()
        }
        direction = self._weights.pop("encoder.pos_conv_embed.conv.weight_v")
        length = self._weights["encoder.pos_conv_embed.conv.weight_g"]
        positions = direction * (length / np.linalg.norm(direction, axis=(0, 1)))
        self._positions = [part.T.copy() for part in np.split(positions, _POSITION_GROUPS)]
        self._kernels = [
            self._weights.pop(f"feature_extractor.conv_layers.{number}.conv.weight").T.copy()
            for number in range(len(_STRIDES))
        ]

    def letters(self, clip: Samples) -> Rows:
        """For each frame, how much less likely each letter is than the best, as a logarithm."""
        rows = self._norm(self._features(clip), "feature_projection.layer_norm")
        rows = self._linear(rows, "feature_projection.projection")
        rows = self._norm(rows + self._surroundings(rows), "encoder.layer_norm")
        for at in (f"encoder.layers.{number}" for number in range(_LAYERS)):
            rows = self._norm(rows + self._attended(rows, f"{at}.attention"), f"{at}.layer_norm")
            wide = _gelu(self._linear(rows, f"{at}.feed_forward.intermediate_dense"))
            rows += self._linear(wide, f"{at}.feed_forward.output_dense")
            rows = self._norm(rows, f"{at}.final_layer_norm")
        scores = self._linear(rows, "lm_head")
        return np.asarray(scores.max(axis=1, keepdims=True) - scores)

    def _features(self, clip: Samples) -> Rows:
        rows = _standard(clip[:, None], axis=0)
        for number, stride in enumerate(_STRIDES):
            at = f"feature_extractor.conv_layers.{number}"
            rows = _convolved(rows, self._kernels[number], stride)
            rows = _gelu(rows if number else self._norm(rows, f"{at}.layer_norm", axis=0))
        return rows

    def _surroundings(self, rows: Rows) -> Rows:
        reach = len(self._positions[0]) // 2
        inputs = np.split(np.pad(rows, ((reach, reach - 1), (0, 0))), _POSITION_GROUPS, axis=1)
        groups = zip(inputs, self._positions, strict=True)
        mixed = np.hstack([_convolved(part, kernel, 1) for part, kernel in groups])
        return _gelu(mixed + self._weights["encoder.pos_conv_embed.conv.bias"])

    def _attended(self, rows: Rows, at: str) -> Rows:
        query, key, value = (
            self._linear(rows, f"{at}.{part}_proj").reshape(len(rows), _HEADS, -1).swapaxes(0, 1)
            for part in "qkv"
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[2] ** 0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed = shares / shares.sum(axis=2, keepdims=True) @ value
        return self._linear(mixed.swapaxes(0, 1).reshape(rows.shape), f"{at}.out_proj")

    def _linear(self, rows: Rows, name: str) -> Rows:
        product = rows @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _norm(self, rows: Rows, name: str, axis: int = 1) -> Rows:
        rows = _standard(rows, axis)
        rows *= self._weights[f"{name}.weight"]
        rows += self._weights[f"{name}.bias"]
        return rows


def fetch_wav2vec() -> tuple[Path, Path]:
    """Its letters and its weights."""
    return hub.fetch(REPO, "vocab.json"), hub.fetch(REPO, "model.safetensors")


@cache
def has_wav2vec() -> bool:
    """Whether it can be had."""
    try:
        return bool(hub.in_cache(REPO, "model.safetensors") or fetch_wav2vec())
    except hub.UnavailableError:
        progress.note(f"{REPO} cannot be downloaded, so Whisper alone hears rare words")
        return False


@cache
def load_wav2vec() -> Wav2Vec:
    return Wav2Vec()


def _convolved(rows: Rows, kernel: Rows, stride: int) -> Rows:
    """`kernel` goes by tap, then input, then output, so that a window's rows lie in one piece."""
    taps, width, _ = kernel.shape
    windows = sliding_window_view(np.ravel(rows), taps * width)[:: stride * width]
    flat = kernel.reshape(taps * width, -1)
    return np.concatenate([np.ascontiguousarray(one) @ flat for one in blocks(windows, _AT_ONCE)])


def _standard(rows: Rows, axis: int) -> Rows:
    centred = rows - rows.mean(axis=axis, keepdims=True)
    power = np.einsum("ij,ij->" + "ji"[axis], centred, centred) / rows.shape[axis]
    centred /= np.expand_dims(np.sqrt(power + 1e-5), axis)
    return np.asarray(centred)


def _gelu(rows: Rows) -> Rows:
    """In place, and in blocks that stay in the processor's cache."""
    for block in blocks(rows, 2**15 // rows.shape[1]):
        block *= 0.5 + 0.5 * np.tanh(block * (0.7978846 + 0.0356774 * block * block))
    return rows
