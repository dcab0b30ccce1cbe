"""Run a model's ONNX graph, and turn text into its tokens."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ecphora.core.models.catalogue import CROSS_ENCODER, DEFAULT_MODEL, MULTILINGUAL_MODEL
from ecphora.core.models.files import ModelFiles
from ecphora.core.models.graphs import graph_for
from ecphora.core.models.unigram import UnigramTokenizer
from ecphora.errors import ModelError
from ecphora.forks import no_fork

# onnxruntime sends telemetry unless it is told not to. It reads this variable when it is imported.
# The call below also turns off event tracing on Windows, and works even after an earlier import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()


class _Tokenizer:
    """Any model's tokenizer, run by the `tokenizers` library."""

    def __init__(self, path: Path) -> None:
        tokenizer = Tokenizer.from_file(path)
        tokenizer.padding = tokenizer.truncation = None
        self._compiled = tokenizer.compile()
        self.special_ids: list[int] = self._compiled.encode("").ids  # such as [CLS] and [SEP]

    def token_ids(self, text: str) -> list[int]:
        return self._compiled.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def spellings(self, ids: Sequence[int]) -> list[str]:
        return self._compiled.decode_tokens(ids)


_shared_tokenizers: dict[bytes, _Tokenizer] = {}


def _load_tokenizer(name: str, path: Path) -> _Tokenizer | UnigramTokenizer:
    if name == MULTILINGUAL_MODEL:
        return UnigramTokenizer(path)
    if name not in (DEFAULT_MODEL, CROSS_ENCODER):
        return _Tokenizer(path)
    # A hook loads both of these, and a second tokenizer would take as long as its network. Their
    # files differ only in the padding and truncation, which come first and are not used.
    content = path.read_bytes().split(b'"added_tokens"', 1)[-1]
    if content not in _shared_tokenizers:
        _shared_tokenizers[content] = _Tokenizer(path)
    return _shared_tokenizers[content]


class Network:
    """A loaded model. It runs on one text at a time, never on a batch.

    A quantized model computes its scaling factors from the whole batch, so a text's result would
    depend on the other texts in the batch.
    """

    def __init__(self, name: str, files: ModelFiles, adapter: Path | None = None) -> None:
        self._name = name
        is_graph = files.weights.suffix == ".onnx"
        graph = files.weights if is_graph else graph_for(files.weights, adapter)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # cores are better spent on several texts at once
        options.log_severity_level = 4  # errors are raised, and need not be printed as well
        try:
            with no_fork:
                self._session = onnxruntime.InferenceSession(
                    graph, options, providers=["CPUExecutionProvider"]
                )
                self._input_names = [node.name for node in self._session.get_inputs()]
                self.tokenizer = _load_tokenizer(name, files.tokenizer)
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"The model {name} can't be loaded from {files.folder}: {error}"
            ) from error

    def token_ids(self, text: str) -> list[int]:
        """A text's tokens, with none added. A "[SEP]" or "</s>" in the text stays plain text."""
        with no_fork:
            return self.tokenizer.token_ids(text)

    def run(
        self, ids: Sequence[int], second_text_at: int | None = None
    ) -> list[NDArray[np.float32]]:
        """Each of the graph's outputs. BERT must be told where the second text of a pair starts."""
        input_ids = np.array([ids], dtype=np.int64)
        token_types = np.zeros_like(input_ids)
        if second_text_at is not None:
            token_types[0, second_text_at:] = 1
        inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": token_types,
        }
        try:
            with no_fork:
                outputs = self._session.run(None, {key: inputs[key] for key in self._input_names})
        except Exception as error:  # such as for a token that the model has no vector for
            raise ModelError(f"The model {self._name} can't be run: {error!r}.") from error
        return [output[0] for output in outputs]
