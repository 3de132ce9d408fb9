"""The local language model, SmolLM3, whole or up to its middle layers.

It has decided by those, so a question is read there. The rest only word an answer.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from rig.meaning.encoder import Vectors
from rig.system import progress
from rig.system.models import hub
from rig.system.models.onnx_graph import Array, Graph, ints
from rig.system.models.runtimes import loading_a_model, onnx_session
from rig.system.process import THREADS

REPO, NAME, WHOLE = "HuggingFaceTB/SmolLM3-3B", "smollm", "smollm-whole"
# So many of its layers are run for a state, and the last few read. They all lie in its first file.
LAYERS, LAYERS_READ, ALL_LAYERS = 20, 3, 36
WEIGHTS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
KEY_HEADS, QUERIES_A_KEY, HEAD_SIZE, ROTARY_BASE = 4, 4, 128, 5e6
# A longer text would take over half a minute.
MOST_TOKENS = 2000
# A step costs little more for this many texts than for one.
WRITTEN_AT_ONCE = 24


class SmolLm:
    def __init__(self, *, is_whole: bool = False) -> None:
        from tokenizers import Tokenizer

        folder = fetch_smollm(is_whole=is_whole)
        with loading_a_model():
            self._model = onnx_session(folder / "model.onnx", THREADS)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        layers = ALL_LAYERS if is_whole else LAYERS
        self._opening = np.zeros((2 * layers, KEY_HEADS, 0, HEAD_SIZE), np.float32)

    def open_with(self, opening: str) -> Self:
        """Every later text follows this one, which is read only once."""
        tokens = self._tokenizer.encode(opening).ids
        self._opening = self._run(tokens, np.zeros(len(tokens), int), self._opening[:, :, :0])[1]
        return self

    def state(self, text: str) -> Vectors | None:
        """At its last token. None if it is too long."""
        tokens = self._tokenizer.encode(text).ids
        if len(tokens) > MOST_TOKENS:
            return None
        owners = np.zeros(self._opening.shape[2] + len(tokens), int)
        return self._run(tokens, owners, self._opening)[0].ravel()

    def continuations(self, texts: Sequence[str], most_tokens: int) -> list[str]:
        """The likeliest end of each, by the whole model. One that runs on is left empty."""
        ends: list[str] = []
        for first in range(0, len(texts), WRITTEN_AT_ONCE):
            progress.status(f"Reading sentences: {first} of {len(texts)}")
            ends += self._write(texts[first : first + WRITTEN_AT_ONCE], most_tokens)
        return ends

    def _write(self, texts: Sequence[str], most_tokens: int) -> list[str]:
        unread = {at: self._tokenizer.encode(text).ids for at, text in enumerate(texts, start=1)}
        written: dict[int, list[int]] = {at: [] for at in unread}
        memory, owners = self._opening, [0] * self._opening.shape[2]
        stop = self._tokenizer.token_to_id("<|im_end|>")
        for _ in range(most_tokens):
            owners += [at for at, own in unread.items() for _ in own]
            last = np.cumsum([len(own) for own in unread.values()]) - 1
            tokens = [token for own in unread.values() for token in own]
            odds, new = self._run(tokens, np.array(owners), memory, last)
            chosen = zip(unread, odds.argmax(axis=1).tolist(), strict=True)
            unread = {at: [token] for at, token in chosen if token != stop}
            if not unread:
                break
            for at, own in unread.items():
                written[at] += own
            memory = np.concatenate([memory, new], axis=2)
        return ["" if at in unread else self._tokenizer.decode(own) for at, own in written.items()]

    def _run(
        self, tokens: list[int], owners: Array, memory: Vectors, last: Array | None = None
    ) -> list[Vectors]:
        """`owners` numbers the text of each token, old and new. Every text sees those of 0."""
        every, own = np.arange(len(owners)), slice(len(owners) - len(tokens), None)
        sees = (every <= every[own, None]) & ((owners == 0) | (owners == owners[own, None]))
        steps = ROTARY_BASE ** -np.linspace(0, 1, HEAD_SIZE // 2, endpoint=False)
        angles = (sees.sum(axis=1, keepdims=True) - 1) * steps
        floats = {
            "cos": np.hstack([np.cos(angles), np.cos(angles)]),
            "sin": np.hstack([-np.sin(angles), np.sin(angles)]),
            "mask": np.tile(np.where(sees, 0, -1e9), (QUERIES_A_KEY, 1)),
        }
        given = {name: values.astype(np.float32) for name, values in floats.items()}
        given |= {"tokens": np.array(tokens), "memory": memory}
        if len(memory) == 2 * ALL_LAYERS:
            given["last"] = ints(0) if last is None else last
        found: list[Vectors] = self._model.run(None, given)
        return found


def fetch_smollm(*, is_whole: bool = False) -> Path:
    files = ("config.json", "tokenizer.json", *WEIGHTS[: 1 + is_whole])
    convert = partial(_convert, is_whole=is_whole)
    return hub.converted(WHOLE if is_whole else NAME, REPO, files, convert)


def _convert(files: dict[str, Path], folder: Path, *, is_whole: bool) -> None:
    config = json.loads(files["config.json"].read_bytes())
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
    inputs: dict[str, type] = dict.fromkeys(("cos", "sin", "mask", "memory"), float)
    inputs |= dict.fromkeys(("tokens", "last")[: 1 + is_whole], int)
    weights = [files[name] for name in WEIGHTS if name in files]
    graph = Graph(weights, folder / "model.onnx", **inputs)

    def norm(x: str, scale: Vectors) -> Any:
        return graph("SimplifiedLayerNormalization", x, scale, epsilon=config["rms_norm_eps"])

    x, memories, states = graph.embedded("tokens", "model.embed_tokens"), [], []
    for layer in range(ALL_LAYERS if is_whole else LAYERS):
        at, is_rotary = f"model.layers.{layer}", config["no_rope_layers"][layer]
        normed = norm(x, graph.weight(f"{at}.input_layernorm.weight"))
        mixed, *memory = _attention(graph, normed, layer, is_rotary=is_rotary)
        x = graph("Add", x, graph.wide_linear(mixed, f"{at}.self_attn.o_proj"))
        normed = norm(x, graph.weight(f"{at}.post_attention_layernorm.weight"))
        gate, wide = (graph.wide_linear(normed, f"{at}.mlp.{key}_proj") for key in ("gate", "up"))
        wide = graph("Mul", graph.silu(gate), wide)
        x = graph("Add", x, graph.wide_linear(wide, f"{at}.mlp.down_proj"))
        memories += [graph("Unsqueeze", node, ints(0)) for node in memory]
        states.append(graph("Gather", x, ints(-1)))
    if is_whole:
        x = norm(graph("Gather", x, "last"), graph.weight("model.norm.weight"))
        state = graph.wide_linear(x, "model.embed_tokens")
    else:
        x = graph("Concat", *states[-LAYERS_READ:], axis=0)
        state = norm(x, np.ones(config["hidden_size"], np.float32))
    graph.save(state=state, new_memory=graph("Concat", *memories, axis=0))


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
