"""Whether one English sentence follows from another, or goes against it, by a small model."""

from collections.abc import Sequence

import numpy as np

from rig.meaning.encoder import Vectors, load_encoder

ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
CONTRADICTS, ENTAILS = 0, 1


def relations(pairs: Sequence[tuple[str, str]]) -> Vectors:
    """For each pair, the chances that its first contradicts its second, entails it, or neither."""
    encoder = load_encoder(ENTAILMENT)

    def layer(name: str, given: Vectors) -> Vectors:
        weight, bias = (encoder.head[f"classifier.{name}.{part}"] for part in ("weight", "bias"))
        return given @ weight.T + bias

    starts = np.stack([states[0] for states in encoder.states(pairs)])
    odds = np.exp(layer("out_proj", np.tanh(layer("dense", starts))))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
