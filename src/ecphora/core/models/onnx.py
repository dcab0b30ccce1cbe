"""Run a sentence-transformer with ONNX Runtime, to embed a text and each of its tokens."""

import contextlib
import os
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ecphora.core.models.base import Embedding, quantize, sign_bits, unit
from ecphora.core.models.files import find_model
from ecphora.core.models.parallel import on_all_cores
from ecphora.errors import ModelError
from ecphora.forks import no_fork
from ecphora.language.words import terms
from ecphora.settings import cache_folder

# onnxruntime sends telemetry unless it is told not to. It reads this variable when it is imported.
# The call below also turns off event tracing on Windows, and works even after an earlier import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()

_MAX_TOKENS = 500  # the rest of a longer text is ignored
_SAMPLE_TEXTS = Path(__file__).with_name("samples.txt")  # varied sentences: see `_load_centres`


class _ModelOutput(NamedTuple):
    text_vector: NDArray[np.float32]
    token_vectors: NDArray[np.float32]  # a row for each token, except stop words and punctuation
    words: tuple[str, ...]  # for each row of `token_vectors`, the word that the token is part of


class OnnxEmbedder:
    """An embedder that runs the model on one text at a time, never on a batch.

    A quantized model computes its scaling factors from the whole batch, so a text's vector would
    depend on the other texts in the batch.
    """

    loadable = True

    def __init__(self, name: str) -> None:
        self.name = name
        files = find_model(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # cores are better spent on several texts at once
        options.log_severity_level = 3  # errors only
        self._cached_split_word = lru_cache(maxsize=65536)(self._split_word)
        try:
            with no_fork:
                self._session = onnxruntime.InferenceSession(
                    files.graph, options, providers=["CPUExecutionProvider"]
                )
                self._input_names = [node.name for node in self._session.get_inputs()]
                tokenizer = Tokenizer.from_file(files.tokenizer)
                tokenizer.padding = tokenizer.truncation = None
                self._tokenizer = tokenizer.compile()
                self._special_ids = self._tokenizer.encode("").ids  # such as [CLS] and [SEP]
                self._text_centre, self._token_centre = self._load_centres(files.graph)
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"The model {name} can't be loaded from {files.graph}: {error}"
            ) from error

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        return on_all_cores(self._embed, texts)

    def _embed(self, text: str) -> Embedding:
        with no_fork:
            output = self._run(text)
        token_bits = sign_bits(output.token_vectors - self._token_centre).tobytes()
        return Embedding(quantize(output.text_vector - self._text_centre), token_bits, output.words)

    def _run(self, text: str) -> _ModelOutput:
        ids = self._special_ids[:-1]
        word_by_position: dict[int, str] = {}  # only for the tokens that carry meaning
        for word in text.split():
            for token_id, has_meaning in self._cached_split_word(word)[: _MAX_TOKENS - len(ids)]:
                if has_meaning:
                    word_by_position[len(ids)] = word
                ids.append(token_id)
        input_ids = np.array([ids + self._special_ids[-1:]], dtype=np.int64)
        inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": np.zeros_like(input_ids),
        }
        outputs = self._session.run(None, {name: inputs[name] for name in self._input_names})
        (token_vectors,) = outputs[0]
        return _ModelOutput(
            text_vector=unit(token_vectors.mean(axis=0)),
            token_vectors=token_vectors[list(word_by_position)],
            words=tuple(word_by_position.values()),
        )

    def _split_word(self, word: str) -> tuple[tuple[int, bool], ...]:
        """(token id, whether it carries meaning) for each token of a word.

        Stop words, punctuation and unknown tokens carry none.
        """
        ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        if not terms(word):
            return tuple((id, False) for id in ids)
        # "s" is what remains of a possessive, as in "Alice's".
        spellings = self._tokenizer.decode_tokens(ids)
        return tuple(
            (id, spelling not in ("s", "[UNK]", "<unk>") and any(map(str.isalnum, spelling)))
            for id, spelling in zip(ids, spellings, strict=True)
        )

    def _load_centres(self, graph: Path) -> NDArray[np.float32]:
        """The model's mean text vector and mean token vector, measured on samples and cached.

        All of a model's vectors share a common offset. Subtracting the mean removes it, which makes
        their sign bits far more informative (Mu and Viswanath, 2018).
        """
        samples = _SAMPLE_TEXTS.read_text(encoding="utf-8")
        identity = f"{graph.resolve()} {graph.stat().st_mtime_ns} {samples}".encode()
        cached = cache_folder() / f"centres-{blake2b(identity, digest_size=8).hexdigest()}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(cached), dtype=np.float32)
        outputs = [self._run(sample) for sample in samples.splitlines()]
        text_centre = np.mean([output.text_vector for output in outputs], axis=0)
        token_centre = np.concatenate([output.token_vectors for output in outputs]).mean(axis=0)
        centres = np.stack([text_centre, token_centre])
        with contextlib.suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            np.save(cached, centres)  # a half-written file fails to load, and is made again
        return centres
