"""NVIDIA's Parakeet weights to ONNX graphs, with no torch."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from rig.system.models.onnx_graph import Graph, ints

# The encoder takes clips of up to so many frames, which is 16 s.
MOST_FRAMES = 200


def convert(files: dict[str, Path], folder: Path) -> None:
    config = json.loads(files["config.json"].read_bytes())
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
    weights = files["model.safetensors"]
    _encoder(Graph([weights], folder / "encoder.onnx", mels=float), config["encoder_config"])
    _predictor(Graph([weights], folder / "predictor.onnx", tokens=int, state=float))
    _joint(Graph([weights], folder / "joint.onnx", frames=float, guess=float, bans=float), config)


def _encoder(graph: Graph, config: dict[str, Any]) -> None:
    """A FastConformer, from mel bands by time to one row for each 80 ms."""
    x = graph("Unsqueeze", "mels", ints(0, 1))
    for layer in (0, 2, 3, 5, 6):
        name = f"encoder.subsampling.layers.{layer}"
        kernel, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        is_pointwise, group = kernel.shape[-1] == 1, len(kernel) if layer else 1
        halving: dict[str, Any] = {"strides": [2, 2], "pads": [1] * 4, "group": group}
        x = graph("Conv", x, kernel, bias, **({} if is_pointwise else halving))
        x = graph("Relu", x) if is_pointwise or not layer else x
    x = graph("Reshape", graph("Transpose", x, perm=[2, 0, 1, 3]), ints(0, -1))
    matrix, bias = (graph.weight(f"encoder.subsampling.linear.{own}") for own in ("weight", "bias"))
    x = graph("Gemm", x, matrix, bias, transB=1)

    count = graph("Shape", x, end=1)
    places = graph("Range", np.array(0), graph("Squeeze", count), np.array(1))
    last = graph("Sub", count, ints(1))
    # For each pair of frames, the place of their distance among those that this clip can have.
    pairs = graph("Add", graph("Sub", places, graph("Unsqueeze", places, ints(1))), last)
    pairs = graph("Expand", pairs, ints(config["num_attention_heads"], 1, 1))
    reach = graph("Sub", ints(MOST_FRAMES), count), graph("Add", ints(MOST_FRAMES), last)
    for layer in range(config["num_hidden_layers"]):
        name = f"encoder.layers.{layer}"
        x = graph("Add", x, _feed_forward(graph, x, name, 1))
        normed = graph.norm(x, f"{name}.norm_self_att")
        x = graph("Add", x, _attention(graph, normed, f"{name}.self_attn", pairs, reach))
        x = graph("Add", x, _convolution(graph, graph.norm(x, f"{name}.norm_conv"), f"{name}.conv"))
        x = graph("Add", x, _feed_forward(graph, x, name, 2))
        x = graph.norm(x, f"{name}.norm_out")
    graph.save(frames=graph.linear(x, "encoder_projector"))


def _feed_forward(graph: Graph, x: str, layer: str, number: int) -> str:
    name, x = f"{layer}.feed_forward{number}", graph.norm(x, f"{layer}.norm_feed_forward{number}")
    return graph.linear(graph.silu(graph.linear(x, f"{name}.linear1")), f"{name}.linear2", 0.5)


def _attention(graph: Graph, x: str, name: str, pairs: str, reach: tuple[str, str]) -> str:
    """By content and by distance. The keys of the distances are worked out here, once."""
    by_content, by_distance = (graph.weight(f"{name}.bias_{kind}")[:, None] for kind in "uv")
    heads, _, size = by_content.shape
    distances = np.arange(MOST_FRAMES - 1, -MOST_FRAMES, -1)[:, None]
    angles = distances * 10_000 ** -(np.arange(0, heads * size, 2) / (heads * size))
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(angles), -1)
    table = graph.weight(f"{name}.relative_k_proj.weight") @ waves.T.astype(np.float32)
    distance_keys = graph("Slice", table.reshape(heads, size, -1), *reach, ints(2))

    def by_head(part: str, order: list[int]) -> Any:
        rows = graph("Reshape", graph.linear(x, f"{name}.{part}_proj"), ints(0, heads, size))
        return graph("Transpose", rows, perm=order)

    queries = by_head("q", [1, 0, 2])
    content = graph("MatMul", graph("Add", queries, by_content), by_head("k", [1, 2, 0]))
    distance = graph("MatMul", graph("Add", queries, by_distance), distance_keys)
    scores = graph("Add", content, graph("GatherElements", distance, pairs, axis=2))
    shares = graph("Softmax", graph("Mul", scores, np.array(size**-0.5, np.float32)))
    x = graph("Transpose", graph("MatMul", shares, by_head("v", [1, 0, 2])), perm=[1, 0, 2])
    return graph.linear(graph("Reshape", x, ints(0, -1)), f"{name}.o_proj")


def _convolution(graph: Graph, x: str, name: str) -> str:
    """Its batch norm is folded into the depthwise kernel."""
    both = graph.linear(x, f"{name}.pointwise_conv1")
    x, gate = graph("Split", both, axis=1, num_outputs=2, outputs=2)
    x = graph("Mul", x, graph("Sigmoid", gate))
    parts = ("weight", "bias", "running_mean", "running_var")
    scale, shift, mean, variance = (graph.weight(f"{name}.norm.{part}") for part in parts)
    scale = scale / np.sqrt(variance + 1e-5)
    kernel = (graph.weight(f"{name}.depthwise_conv.weight") * scale[:, None, None])[..., None]
    half = kernel.shape[2] // 2
    x = graph("Unsqueeze", graph("Transpose", x), ints(0, 3))
    x = graph("Conv", x, kernel, shift - mean * scale, group=len(kernel), pads=[half, 0, half, 0])
    x = graph("Transpose", graph("Squeeze", x, ints(0, 3)))
    return graph.linear(graph.silu(x), f"{name}.pointwise_conv2")


def _predictor(graph: Graph) -> None:
    """One step of the transducer's two LSTMs, which guess at what follows a text."""
    x = graph("Gather", graph.weight("decoder.embedding.weight"), "tokens")
    old, new = graph("Split", "state", axis=1, num_outputs=4, outputs=4), []
    for layer, (hidden, cell) in enumerate((old[:2], old[2:])):
        parts = product(("ih", "hh"), ("weight", "bias"))
        own = [graph.weight(f"decoder.lstm.{kind}_{side}_l{layer}") for side, kind in parts]
        gates = graph("Add", graph.product(x, *own[:2]), graph.product(hidden, *own[2:]))
        enter, keep, fresh, leave = graph("Split", gates, axis=1, num_outputs=4, outputs=4)
        added = graph("Mul", graph("Sigmoid", enter), graph("Tanh", fresh))
        cell = graph("Add", graph("Mul", graph("Sigmoid", keep), cell), added)
        x = graph("Mul", graph("Sigmoid", leave), graph("Tanh", cell))
        new += [x, cell]
    guess = graph.linear(x, "decoder.decoder_projector")
    graph.save(guess=guess, next_state=graph("Concat", *new, axis=1))


def _joint(graph: Graph, config: dict[str, Any]) -> None:
    """For each frame: the chance of no token, of each token if there is one, and of each step."""
    x = graph.linear(graph("Relu", graph("Add", "frames", "guess")), "joint.head")
    blank, durations = config["blank_token_id"], len(config["durations"])
    all_tokens, steps = graph("Split", x, ints(blank + 1, durations), axis=1, outputs=2)
    tokens = graph("Slice", all_tokens, ints(0), ints(blank), ints(1))
    graph.save(
        blanks=graph("Gather", graph("Softmax", all_tokens), np.array(blank), axis=1),
        chances=graph("Softmax", graph("Sub", tokens, "bans")),
        steps=graph("Softmax", steps),
    )
