"""The entailment model, DeBERTa v3: whether an English sentence follows from a text."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from rig.meaning.encoder import FILES, Vectors
from rig.system.models import hub
from rig.system.models.onnx_graph import Graph, ints
from rig.system.models.runtimes import loading_a_model, onnx_session
from rig.system.process import THREADS

REPO, NAME = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0", "deberta"
# It was trained on no more.
MOST_TOKENS = 512
# Distances up to half of this each have a place in its tables. Larger ones share.
BUCKETS = 256


class Deberta:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        folder = fetch_deberta()
        with loading_a_model():
            self._model = onnx_session(folder / "model.onnx", THREADS)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def state(self, text: str, sentence: str) -> Vectors | None:
        """What its own classifier would read. None if the two are too long."""
        tokens = np.array(self._tokenizer.encode(text, sentence).ids)
        if len(tokens) > MOST_TOKENS:
            return None
        apart, near = np.subtract.outer(*[np.arange(len(tokens))] * 2), BUCKETS // 2
        far = np.log(np.maximum(abs(apart), near) / near) / np.log((MOST_TOKENS - 1) / near)
        places = np.sign(apart) * np.minimum(abs(apart), near + np.ceil(far * (near - 1)))
        buckets, pairs = np.unique(places.astype(np.int64) + BUCKETS, return_inverse=True)
        given = {"tokens": tokens, "buckets": buckets, "pairs": pairs.reshape(apart.shape)}
        state: Vectors = self._model.run(None, given)[0]
        return state


def fetch_deberta() -> Path:
    return hub.converted(NAME, REPO, FILES, _convert)


def _convert(files: dict[str, Path], folder: Path) -> None:
    config = json.loads(files["config.json"].read_bytes())
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
    graph = Graph(
        [files["model.safetensors"]], folder / "model.onnx", tokens=int, buckets=int, pairs=int
    )
    x = graph.embedded("tokens", "deberta.embeddings.word_embeddings")
    x = graph.norm(x, "deberta.embeddings.LayerNorm", epsilon)
    pairs = graph("Expand", "pairs", ints(heads, 1, 1))
    for number in range(config["num_hidden_layers"]):
        at = f"deberta.encoder.layer.{number}"
        mixed = _attention(graph, x, f"{at}.attention.self", pairs, heads)
        x = graph("Add", x, graph.wide_linear(mixed, f"{at}.attention.output.dense"))
        x = graph.norm(x, f"{at}.attention.output.LayerNorm", epsilon)
        wide = graph.wide_linear(x, f"{at}.intermediate.dense")
        wide = graph("Gelu", wide, domain="com.microsoft")
        x = graph("Add", x, graph.wide_linear(wide, f"{at}.output.dense"))
        x = graph.norm(x, f"{at}.output.LayerNorm", epsilon)
    graph.save(state=graph("Gather", x, np.array(0)))


def _attention(graph: Graph, x: str, name: str, pairs: str, heads: int) -> str:
    """Content against content, and each side's content against the distance to the other."""
    distances = graph.weight("deberta.encoder.rel_embeddings.weight")
    distances = (distances - distances.mean(1, keepdims=True)) / distances.std(1, keepdims=True)
    scale, shift = (graph.weight(f"deberta.encoder.LayerNorm.{key}") for key in ("weight", "bias"))
    distances, size = distances * scale + shift, len(scale) // heads

    def by_head(part: str) -> Any:
        rows = graph("Reshape", graph.wide_linear(x, f"{name}.{part}_proj"), ints(0, heads, size))
        return graph("Transpose", rows, perm=[1, 0, 2])

    def by_distance(rows: str, part: str, places: str) -> Any:
        matrix, bias = (graph.weight(f"{name}.{part}_proj.{key}") for key in ("weight", "bias"))
        table = (distances @ matrix.T + bias).reshape(-1, heads, size)
        table = graph("Transpose", graph("Gather", table, "buckets"), perm=[1, 2, 0])
        return graph("GatherElements", graph("MatMul", rows, table), places, axis=2)

    def turned(rows: str) -> Any:
        return graph("Transpose", rows, perm=[0, 2, 1])

    queries, keys = by_head("query"), by_head("key")
    scores = graph(
        "Sum",
        graph("MatMul", queries, turned(keys)),
        by_distance(queries, "key", pairs),
        turned(by_distance(keys, "query", turned(pairs))),
    )
    shares = graph("Softmax", graph("Mul", scores, np.array((3 * size) ** -0.5, np.float32)))
    x = graph("Transpose", graph("MatMul", shares, by_head("value")), perm=[1, 0, 2])
    return str(graph("Reshape", x, ints(0, -1)))
