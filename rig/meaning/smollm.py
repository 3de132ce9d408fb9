"""The local language model, SmolLM3: what it makes of a text, read from its middle layers.

It has decided by then, so the layers that would only word the answer are left out.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from rig.meaning.encoder import Vectors
from rig.system import hub
from rig.system.memory import loading_a_model
from rig.system.onnx import onnx_session
from rig.system.onnx_graph import Graph, ints
from rig.system.process import THREADS

REPO, NAME = "HuggingFaceTB/SmolLM3-3B", "smollm"
# So many of its 36 layers are run, and the last few read. They all lie in its first file.
LAYERS, LAYERS_READ, WEIGHTS = 20, 3, "model-00001-of-00002.safetensors"
KEY_HEADS, QUERIES_A_KEY, HEAD_SIZE, ROTARY_BASE = 4, 4, 128, 5e6
# A longer text would take over half a minute.
MOST_TOKENS = 2000


class SmolLm:
    def __init__(self, opening: str) -> None:
        """Every text follows the opening, which is read only once."""
        from tokenizers import Tokenizer

        folder = fetch_smollm()
        with loading_a_model():
            self._model = onnx_session(folder / "model.onnx", THREADS)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._memory = np.zeros((2 * LAYERS, KEY_HEADS, 0, HEAD_SIZE), np.float32)
        self._memory = self._run(self._tokenizer.encode(opening).ids, "new_memory")

    def state(self, text: str) -> Vectors | None:
        """At its last token. None if it is too long."""
        tokens = self._tokenizer.encode(text).ids
        return self._run(tokens, "state").ravel() if len(tokens) <= MOST_TOKENS else None

    def _run(self, tokens: list[int], output: str) -> Vectors:
        every = np.arange(self._memory.shape[2] + len(tokens))
        own = every[-len(tokens) :, None]
        angles = own * ROTARY_BASE ** -np.linspace(0, 1, HEAD_SIZE // 2, endpoint=False)
        floats = {
            "cos": np.hstack([np.cos(angles), np.cos(angles)]),
            "sin": np.hstack([-np.sin(angles), np.sin(angles)]),
            "mask": np.tile(np.where(every <= own, 0, -1e9), (QUERIES_A_KEY, 1)),
        }
        given = {name: values.astype(np.float32) for name, values in floats.items()}
        given |= {"tokens": np.array(tokens), "memory": self._memory}
        found: Vectors = self._model.run([output], given)[0]
        return found


def fetch_smollm() -> Path:
    return hub.converted(NAME, REPO, ("config.json", "tokenizer.json", WEIGHTS), _convert)


def _convert(files: dict[str, Path], folder: Path) -> None:
    config = json.loads(files["config.json"].read_bytes())
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
    floats = dict.fromkeys(("cos", "sin", "mask", "memory"), float)
    graph = Graph(files[WEIGHTS], folder / "model.onnx", tokens=int, **floats)

    def norm(x: str, scale: Vectors) -> Any:
        return graph("SimplifiedLayerNormalization", x, scale, epsilon=config["rms_norm_eps"])

    x, memories, states = graph.embedded("tokens", "model.embed_tokens"), [], []
    for layer in range(LAYERS):
        at, is_rotary = f"model.layers.{layer}", config["no_rope_layers"][layer]
        normed = norm(x, graph.weight(f"{at}.input_layernorm.weight"))
        mixed, *memory = _attention(graph, normed, layer, is_rotary=is_rotary)
        x = graph("Add", x, graph.wide_linear(mixed, f"{at}.self_attn.o_proj"))
        normed = norm(x, graph.weight(f"{at}.post_attention_layernorm.weight"))
        gate, wide = (graph.wide_linear(normed, f"{at}.mlp.{one}_proj") for one in ("gate", "up"))
        wide = graph("Mul", graph.silu(gate), wide)
        x = graph("Add", x, graph.wide_linear(wide, f"{at}.mlp.down_proj"))
        memories += [graph("Unsqueeze", one, ints(0)) for one in memory]
        states.append(graph("Gather", x, ints(-1)))
    last = graph("Concat", *states[-LAYERS_READ:], axis=0)
    graph.save(
        state=norm(last, np.ones(config["hidden_size"], np.float32)),
        new_memory=graph("Concat", *memories, axis=0),
    )


def _attention(graph: Graph, x: str, layer: int, *, is_rotary: bool) -> tuple[str, str, str]:
    """With the keys and the values of the new tokens."""

    def by_head(part: str) -> Any:
        rows = graph.wide_linear(x, f"model.layers.{layer}.self_attn.{part}_proj")
        rows = graph("Transpose", graph("Reshape", rows, ints(0, -1, HEAD_SIZE)), perm=[1, 0, 2])
        if part == "v" or not is_rotary:
            return rows
        halves = graph("Split", rows, axis=2, num_outputs=2, outputs=2)
        swapped = graph("Concat", *reversed(halves), axis=2)
        return graph("Add", graph("Mul", rows, "cos"), graph("Mul", swapped, "sin"))

    new = by_head("k"), by_head("v")
    keys, values = (
        graph("Concat", graph("Gather", "memory", np.array(2 * layer + at)), rows, axis=1)
        for at, rows in enumerate(new)
    )
    queries = graph("Reshape", by_head("q"), ints(KEY_HEADS, -1, HEAD_SIZE))
    scores = graph("MatMul", queries, graph("Transpose", keys, perm=[0, 2, 1]))
    scores = graph("Add", graph("Mul", scores, np.array(HEAD_SIZE**-0.5, np.float32)), "mask")
    mixed = graph("MatMul", graph("Softmax", scores), values)
    mixed = graph("Reshape", mixed, ints(KEY_HEADS * QUERIES_A_KEY, -1, HEAD_SIZE))
    return graph("Reshape", graph("Transpose", mixed, perm=[1, 0, 2]), ints(0, -1)), *new
