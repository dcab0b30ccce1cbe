"""Build an int8 ONNX graph from the safetensors of a BERT, RoBERTa or XLM-R model.

The graph takes the `input_ids` and `token_type_ids` of one text, with no padding. It gives
`last_hidden_state`, and also `logits` if the model scores texts or extracts answers.

Each tensor is quantized as it is read, so the float weights are never all in memory.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from ecphora.core.models.config import Architecture
from ecphora.errors import ModelError

_RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators, which fuse several steps
_OPSET, _IR_VERSION = 17, 8
_ROWS_AT_ONCE = 8192  # of a table of token vectors, which can be hundreds of megabytes
# Weights use 7 bits, because on x86 processors without VNNI the sums of 8-bit products overflow.
_MAX_WEIGHT = 63
_MAX_TABLE_VALUE = 127


def build_graph(weights: Path, architecture: Architecture, adapter: Path | None = None) -> bytes:
    """The content of an ONNX file.

    An `adapter` holds tensors that replace those of the same name, and pairs NAME.up and NAME.down,
    whose product is added to the matrix NAME.
    """
    try:
        changes = load_file(adapter) if adapter else {}
        content: bytes = _Builder(weights, architecture, changes).build().SerializeToString()
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise ModelError(
            f"No graph could be built from {weights} ({error}): replace or delete that file."
        ) from error
    return content


class _Builder:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(
        self, weights: Path, architecture: Architecture, adapter: dict[str, NDArray[Any]]
    ) -> None:
        self._adapter = {name: values.astype(np.float32) for name, values in adapter.items()}
        # The file is opened anew for each read: its pages stay in memory while it is open.
        self._open_weights = partial(safe_open, weights, framework="numpy")
        self._architecture = architecture
        with self._open_weights() as tensors:
            stored_names = tensors.keys()
        # The encoder's tensors have a prefix only in a model with a head. Old models call a layer
        # norm's weight and bias "gamma" and "beta".
        self._stored_names: dict[str, str] = {
            name.removeprefix("bert.")
            .removeprefix("roberta.")
            .replace(".gamma", ".weight")
            .replace(".beta", ".bias"): name
            for name in stored_names
        }
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self._model = ModelProto(ir_version=_IR_VERSION, opset_import=opsets)
        self._graph = self._model.graph

    def build(self) -> ModelProto:
        self._graph.name = "encoder"
        for name in ("input_ids", "token_type_ids"):
            self._graph.input.append(
                helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            )
        states = self._embeddings()
        for number in range(self._architecture.num_hidden_layers):
            states = self._layer(states, f"encoder.layer.{number}")
        self._output("last_hidden_state", states)
        if logits := self._head(states):
            self._output("logits", logits)
        return self._model

    def _embeddings(self) -> str:
        # RoBERTa numbers its positions from just after the id of its padding token.
        padding_id = self._architecture.pad_token_id
        first_position = 2 if padding_id is None else padding_id + 1
        if self._architecture.model_type == "bert":
            first_position = 0
        positions = self._read("embeddings.position_embeddings.weight")[first_position:]
        length = self._node("Shape", "input_ids", start=1)
        by_position = self._node("Slice", positions, np.array([0]), length)
        types = self._read("embeddings.token_type_embeddings.weight")
        by_type = self._node("Gather", types, "token_type_ids")
        by_token = self._look_up("embeddings.word_embeddings.weight", "input_ids")
        by_place = self._node("Add", by_type, by_position)
        return self._add_and_normalize(by_token, by_place, "embeddings.LayerNorm")

    def _layer(self, states: str, layer: str) -> str:
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self._node(
            "MultiHeadAttention",
            *(self._linear(states, part) for part in parts),
            domain=_RUNTIME_DOMAIN,
            num_heads=self._architecture.num_attention_heads,
        )
        attended = self._linear(attended, f"{layer}.attention.output.dense")
        states = self._add_and_normalize(attended, states, f"{layer}.attention.output.LayerNorm")
        expanded = self._linear(states, f"{layer}.intermediate.dense")
        expanded = self._node("Gelu", expanded, domain=_RUNTIME_DOMAIN)
        reduced = self._linear(expanded, f"{layer}.output.dense")
        return self._add_and_normalize(reduced, states, f"{layer}.output.LayerNorm")

    def _head(self, states: str) -> str | None:
        """Scores for each token as an answer's start and end, or scores for the whole text."""
        if "qa_outputs.weight" in self._stored_names:
            return self._float_linear(states, "qa_outputs")
        bert_layers = ("pooler.dense", "classifier")
        roberta_layers = ("classifier.dense", "classifier.out_proj")
        for hidden_layer, last_layer in (bert_layers, roberta_layers):
            if {f"{hidden_layer}.weight", f"{last_layer}.weight"} <= self._stored_names.keys():
                first_token = self._node("Gather", states, np.array(0), axis=1)
                pooled = self._node("Tanh", self._float_linear(first_token, hidden_layer))
                return self._float_linear(pooled, last_layer)
        return None

    def _linear(self, states: str, layer: str) -> str:
        values, scales = _quantize_rows(self._read(f"{layer}.weight"), _MAX_WEIGHT)
        no_zero_point = ""
        inputs = (states, values.T, scales, no_zero_point, self._read(f"{layer}.bias"))
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME_DOMAIN)

    def _float_linear(self, states: str, layer: str) -> str:
        product = self._node("MatMul", states, self._read(f"{layer}.weight").T)
        return self._node("Add", product, self._read(f"{layer}.bias"))

    def _add_and_normalize(self, states: str, skipped: str, layer: str) -> str:
        total = self._node("Add", states, skipped)
        weight, bias = self._read(f"{layer}.weight"), self._read(f"{layer}.bias")
        epsilon = self._architecture.layer_norm_eps
        return self._node("LayerNormalization", total, weight, bias, epsilon=epsilon)

    def _look_up(self, table: str, ids: str) -> str:
        """Rows of a table that is kept in int8, with a scale for each row."""
        with self._open_weights() as tensors:
            row_count, _ = shape = tensors.get_slice(self._stored_name(table)).get_shape()
        values, scales = np.empty(shape, np.int8), np.empty((row_count, 1), np.float32)
        for start in range(0, row_count, _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, row_count))
            values[rows], scales[rows, 0] = _quantize_rows(
                self._read(table, rows), _MAX_TABLE_VALUE
            )
        floats = self._node("Cast", self._node("Gather", values, ids), to=TensorProto.FLOAT)
        return self._node("Mul", floats, self._node("Gather", scales, ids))

    def _read(self, name: str, rows: slice = slice(None)) -> NDArray[np.float32]:
        with self._open_weights() as tensors:
            stored = tensors.get_slice(self._stored_name(name))
            # numpy knows bfloat16 through ml_dtypes, which onnx imports.
            if stored.get_dtype() not in ("F64", "F32", "F16", "BF16"):
                raise ValueError(f"{name} holds {stored.get_dtype()}, and not floats")
            values = np.asarray(stored[rows], dtype=np.float32)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds values that are not finite")
        if f"{name}.up" in self._adapter:
            values = values + self._adapter[f"{name}.up"] @ self._adapter[f"{name}.down"]
        return self._adapter.get(name, values)

    def _stored_name(self, name: str) -> str:
        if name not in self._stored_names:
            raise ValueError(f"it lacks {name}, which config.json calls for")
        return self._stored_names[name]

    def _node(self, operator: str, *inputs: str | NDArray[Any], **rest: Any) -> str:
        """Add a node. An input is a name or a constant."""
        node = f"{operator}{len(self._graph.node)}"
        names = []
        for position, value in enumerate(inputs):
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"{node}.input{position}")
                self._graph.initializer.append(numpy_helper.from_array(value, names[-1]))
        self._graph.node.append(helper.make_node(operator, names, [node], **rest))
        return node

    def _output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))


def _quantize_rows(
    matrix: NDArray[np.float32], largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `largest`, and for each row the scale that turns them back."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(largest)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
