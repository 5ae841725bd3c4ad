"""Turns the published weights of a BERT model into an ONNX network with 8-bit weights.

Most embedding models are published for PyTorch. This makes them usable without it. The network
takes one text at a time, so it needs no attention mask.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

ROWS_AT_ONCE = 10_000
# Seven bits: with eight, processors without VNNI overflow as they add pairs of products.
LARGEST_WEIGHT = 63


def is_supported(config: Path) -> bool:
    found = json.loads(config.read_bytes())
    kind = found.get("model_type"), found.get("hidden_act")
    return kind == ("bert", "gelu") and found.get("position_embedding_type") in (None, "absolute")


def convert(config: Path, weights: Path) -> bytes:
    """Return the network, which gives a vector for each token of `input_ids`."""
    with safe_open(weights, "numpy") as tensors:
        return _Network(json.loads(config.read_bytes()), tensors).build()


class _Network:
    def __init__(self, config: dict[str, Any], tensors: Any) -> None:
        self.config, self.tensors = config, tensors
        names = tensors.keys()
        self.prefix = "bert." if any(name.startswith("bert.") for name in names) else ""
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def build(self) -> bytes:
        tokens = self.embeddings()
        for number in range(self.config["num_hidden_layers"]):
            tokens = self.layer(tokens, number)
        shape: list[int | str] = [1, "length", self.config["hidden_size"]]
        graph = helper.make_graph(
            self.nodes,
            "bert",
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, shape[:2])],
            [helper.make_tensor_value_info(tokens, TensorProto.FLOAT, shape)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 20)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def embeddings(self) -> str:
        table = self.tensors.get_slice(f"{self.prefix}embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        pieces = [
            _rounded(table[start : min(start + ROWS_AT_ONCE, size)].astype(np.float32), 127)
            for start in range(0, size, ROWS_AT_ONCE)
        ]
        rows, scales = (
            self.add("Gather", np.concatenate(part), "input_ids")
            for part in zip(*pieces, strict=True)
        )
        words = self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), scales)
        places = self.tensor("embeddings.position_embeddings.weight")
        places += self.tensor("embeddings.token_type_embeddings.weight")[0]
        length = self.add("Shape", "input_ids", start=1)
        first = self.add("Slice", places, np.zeros(1, np.int64), length)
        return self.normalised(words, first, "embeddings.LayerNorm")

    def layer(self, tokens: str, number: int) -> str:
        name, heads = f"encoder.layer.{number}", self.config["num_attention_heads"]
        width = self.config["hidden_size"]

        def by_head(part: str, order: list[int]) -> str:
            found = self.linear(tokens, f"{name}.attention.self.{part}")
            found = self.add("Reshape", found, np.array([-1, heads, width // heads], np.int64))
            return self.add("Transpose", found, perm=order)

        likeness = self.add("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        likeness = self.add("Mul", likeness, np.array((width // heads) ** -0.5, np.float32))
        mixed = self.add("MatMul", self.add("Softmax", likeness), by_head("value", [1, 0, 2]))
        mixed = self.add("Transpose", mixed, perm=[1, 0, 2])
        mixed = self.add("Reshape", mixed, np.array([1, -1, width], np.int64))
        mixed = self.linear(mixed, f"{name}.attention.output.dense")
        tokens = self.normalised(tokens, mixed, f"{name}.attention.output.LayerNorm")
        inner = self.add("Gelu", self.linear(tokens, f"{name}.intermediate.dense"))
        # Named as PyTorch's exporter would, by which `embeddings` finds the layers.
        output = f"/layer.{number}/output/LayerNorm/LayerNormalization_output_0"
        change = self.linear(inner, f"{name}.output.dense")
        return self.normalised(tokens, change, f"{name}.output.LayerNorm", output)

    def linear(self, tokens: str, name: str) -> str:
        weights, scales = _rounded(self.tensor(f"{name}.weight"), LARGEST_WEIGHT)
        rounded, scale, zero = (f"{name}.{part}" for part in ("input", "scale", "zero"))
        self.nodes.append(
            helper.make_node("DynamicQuantizeLinear", [tokens], [rounded, scale, zero])
        )
        product = self.add(
            "MatMulInteger", rounded, weights.T, zero, np.zeros(len(weights), np.int8)
        )
        product = self.add("Cast", product, to=TensorProto.FLOAT)
        product = self.add("Mul", product, self.add("Mul", scale, scales.ravel()))
        return self.add("Add", product, self.tensor(f"{name}.bias"))

    def normalised(self, first: str, second: str, name: str, output: str = "") -> str:
        return self.add(
            "LayerNormalization",
            self.add("Add", first, second),
            self.tensor(f"{name}.weight"),
            self.tensor(f"{name}.bias"),
            output=output,
            epsilon=self.config["layer_norm_eps"],
        )

    def tensor(self, name: str) -> np.ndarray:
        return self.tensors.get_tensor(self.prefix + name).astype(np.float32)

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Add a step, whose inputs are arrays or earlier outputs, and return its output's name."""
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = output or f"step {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant {len(self.constants)}"))
        return self.constants[-1].name


def _rounded(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows as small whole numbers, and the factor that restores each."""
    scales = np.maximum(abs(rows).max(axis=1, keepdims=True), 1e-9) / largest
    return np.rint(rows / scales).astype(np.int8), scales
