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
from rig.system import hub, progress

Rows = NDArray[np.float32]

REPO = "facebook/wav2vec2-base-960h"
LANGUAGE = "en"
FRAME_MS = 20
BLANK, SPACE = "<pad>", "|"
_STRIDES = (5, 2, 2, 2, 2, 2, 2)
_LAYERS, _HEADS, _POSITION_GROUPS = 12, 12, 16


class Wav2Vec:
    def __init__(self) -> None:
        from safetensors.numpy import load_file

        letters, weights = fetch_wav2vec()
        progress.status("Loading wav2vec 2.0")
        self.columns: dict[str, int] = {
            letter.lower(): column for letter, column in json.loads(letters.read_bytes()).items()
        }
        self._weights: dict[str, Rows] = {
            name.removeprefix("wav2vec2."): values for name, values in load_file(weights).items()
        }
        direction = self._weights.pop("encoder.pos_conv_embed.conv.weight_v")
        length = self._weights["encoder.pos_conv_embed.conv.weight_g"]
        self._positions = direction * (length / np.linalg.norm(direction, axis=(0, 1)))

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
        rows = _standard(clip, axis=0)[:, None]
        for number, stride in enumerate(_STRIDES):
            at = f"feature_extractor.conv_layers.{number}"
            rows = _convolved(rows, self._weights[f"{at}.conv.weight"], stride)
            rows = _gelu(rows if number else self._norm(rows, f"{at}.layer_norm", axis=0))
        return rows

    def _surroundings(self, rows: Rows) -> Rows:
        reach = self._positions.shape[2] // 2
        inputs = np.split(np.pad(rows, ((reach, reach - 1), (0, 0))), _POSITION_GROUPS, axis=1)
        groups = zip(inputs, np.split(self._positions, _POSITION_GROUPS), strict=True)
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
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, rows: Rows, name: str, axis: int = 1) -> Rows:
        return (
            _standard(rows, axis) * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        )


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
    windows = sliding_window_view(rows, kernel.shape[2], axis=0)[::stride]
    return windows.reshape(len(windows), -1) @ kernel.reshape(len(kernel), -1).T


def _standard(rows: Rows, axis: int) -> Rows:
    centred = rows - rows.mean(axis=axis, keepdims=True)
    return np.asarray(centred / np.sqrt(np.square(centred).mean(axis=axis, keepdims=True) + 1e-5))


def _gelu(rows: Rows) -> Rows:
    return np.asarray(0.5 * rows * (1 + np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows))))
