"""Building an ONNX graph from a model's weights, with the matrix products in 8 bits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

# Larger weights would overflow the sums of a CPU that has AVX2 and no VNNI.
LARGEST_WEIGHT = 63

Array = NDArray[Any]


class Graph:
    """Its weights go straight to a file of their own, so that few are in memory at once."""

    def __init__(self, weights: Sequence[Path], path: Path, **inputs: type) -> None:
        import onnx  # Only a conversion waits for it. It also teaches NumPy bfloat16.

        self._onnx: Any = onnx
        files: list[Any] = [safe_open(file, "np") for file in weights]
        self._files = {name: file for file in files for name in list(file.keys())}
        self.has = self._files.__contains__
        self._path, self._data = path, path.with_suffix(".data")
        self._inputs = [self._end(*pair) for pair in inputs.items()]
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, kind: str, *inputs: str | Array, outputs: int = 1, **settings: Any) -> Any:
        """Add an operator. It gives the name of its output, or of each."""
        names = [f"v{len(self._nodes)}.{at}" for at in range(outputs)]
        given = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        self._nodes.append(self._onnx.helper.make_node(kind, given, names, **settings))
        return names[0] if outputs == 1 else names

    def weight(self, name: str) -> Array:
        return np.asarray(self._files[name].get_tensor(name), np.float32)

    def linear(self, x: str, name: str, scale: float = 1) -> str:
        matrix = self.weight(f"{name}.weight") * scale
        bias = self.weight(f"{name}.bias") * scale if self.has(f"{name}.bias") else None
        return self.product(x, matrix.reshape(len(matrix), -1), bias)

    def wide_linear(self, x: str, name: str) -> str:
        """Each row is scaled by itself, for a model in which a few would drown the rest."""
        peaks = self("ReduceMax", self("Abs", x), ints(1))
        product = self.product(self("Div", x, peaks), self.weight(f"{name}.weight"), None)
        x = self("Mul", product, peaks)
        return str(self("Add", x, self.weight(f"{name}.bias"))) if self.has(f"{name}.bias") else x

    def embedded(self, tokens: str, name: str) -> str:
        table = self._files[f"{name}.weight"].get_tensor(f"{name}.weight").astype(np.float16)
        return str(self("CastLike", self("Gather", table, tokens), np.zeros(1, np.float32)))

    def product(self, x: str, matrix: Array, bias: Array | None) -> str:
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / LARGEST_WEIGHT
        whole = np.rint(matrix / steps[:, None]).astype(np.int8).T
        given = [whole, steps] if bias is None else [whole, steps, "", bias]
        return str(self("DynamicQuantizeMatMul", x, *given, domain="com.microsoft"))

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return str(self("LayerNormalization", x, scale, bias, epsilon=epsilon))

    def silu(self, x: str) -> str:
        return str(self("QuickGelu", x, alpha=1.0, domain="com.microsoft"))

    def save(self, **outputs: str) -> None:
        helper = self._onnx.helper
        self._nodes += [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        ends = [self._end(name, float) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, ends, self._constants)
        sets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=8)
        self._path.write_bytes(model.SerializeToString())

    def _constant(self, values: Array) -> str:
        tensor = self._onnx.numpy_helper.from_array(values, f"c{len(self._constants)}")
        if values.nbytes > 2**16:
            with self._data.open("ab") as file:
                offset = file.tell()
                length = file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
            tensor.data_location = self._onnx.TensorProto.EXTERNAL
            place = {"location": self._data.name, "offset": offset, "length": length}
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
        self._constants.append(self._onnx.TensorProto.FromString(tensor.SerializeToString()))
        return str(tensor.name)

    def _end(self, name: str, kind: type) -> Any:
        element = self._onnx.TensorProto.INT64 if kind is int else self._onnx.TensorProto.FLOAT
        return self._onnx.helper.make_tensor_value_info(name, element, None)


def ints(*values: int) -> Array:
    return np.array(values, np.int64)
