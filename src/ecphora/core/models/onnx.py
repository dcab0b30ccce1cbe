"""A sentence-transformer in ONNX, giving a vector for the text and bits for each token."""

import contextlib
import os
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ecphora.core.models.base import Embedding, quantize, sign_bits, unit
from ecphora.core.models.cores import on_all_cores
from ecphora.core.models.files import find_model
from ecphora.errors import ModelError
from ecphora.forks import no_fork
from ecphora.language.words import terms
from ecphora.settings import cache_folder

# onnxruntime reports to its maker unless told not to. It reads the variable as it loads; the
# call covers Windows' tracing, and a program that had loaded it already.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()

_MOST_TOKENS = 500
_SAMPLES = Path(__file__).with_name("samples.txt")


class OnnxEmbedder:
    """Runs each text alone: a quantized model scales by its batch, so batches change vectors."""

    loadable = True

    def __init__(self, name: str) -> None:
        self.name = name
        files = find_model(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # cores are better spent on several texts at once
        options.log_severity_level = 3
        self._pieces = lru_cache(maxsize=65536)(self._split_word)
        try:
            with no_fork:
                self._session = onnxruntime.InferenceSession(
                    files.graph, options, providers=["CPUExecutionProvider"]
                )
                self._inputs = [given.name for given in self._session.get_inputs()]
                tokenizer = Tokenizer.from_file(files.tokenizer)
                tokenizer.padding = tokenizer.truncation = None
                self._tokenizer = tokenizer.compile()
                self._frame = self._tokenizer.encode("").ids  # such as [CLS] and [SEP]
                self._centres = self._load_centres(files.graph)
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"The model {name} can't be loaded from {files.graph}: {error}"
            ) from error

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        return on_all_cores(self._embed, texts)

    def _embed(self, text: str) -> Embedding:
        with no_fork:
            vector, tokens, words = self._run(text)
        bits = sign_bits(tokens - self._centres[1]).tobytes()
        return Embedding(quantize(vector - self._centres[0]), bits, words)

    def _run(self, text: str) -> tuple[NDArray[np.float32], NDArray[np.float32], tuple[str, ...]]:
        """The text's vector, and the vectors and words of its meaningful tokens."""
        ids = self._frame[:-1]
        meaningful: dict[int, str] = {}
        for word in text.split():
            for piece, has_meaning in self._pieces(word)[: _MOST_TOKENS - len(ids)]:
                if has_meaning:
                    meaningful[len(ids)] = word
                ids.append(piece)
        row = np.array([ids + self._frame[-1:]], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": row * 0}
        (states,) = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return unit(states.mean(axis=0)), states[list(meaningful)], tuple(meaningful.values())

    def _split_word(self, word: str) -> tuple[tuple[int, bool], ...]:
        """A word's tokens, each with whether it is more than punctuation or a stop word."""
        ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        if not terms(word):
            return tuple((id, False) for id in ids)
        spellings = self._tokenizer.decode_tokens(ids)
        return tuple(
            (id, spelling not in ("s", "[UNK]", "<unk>") and any(map(str.isalnum, spelling)))
            for id, spelling in zip(ids, spellings, strict=True)
        )

    def _load_centres(self, graph: Path) -> NDArray[np.float32]:
        """The model's mean text vector and mean token vector, measured once and cached.

        All of a model's vectors lean one way. Without that lean, their signs say far more (Mu and
        Viswanath, 2018).
        """
        samples = _SAMPLES.read_text(encoding="utf-8")
        identity = f"{graph.resolve()} {graph.stat().st_mtime_ns} {samples}".encode()
        cached = cache_folder() / f"centres-{blake2b(identity, digest_size=8).hexdigest()}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(cached), dtype=np.float32)
        vectors, tokens, _ = zip(*map(self._run, samples.splitlines()), strict=True)
        centres = np.stack([np.mean(vectors, axis=0), np.concatenate(tokens).mean(axis=0)])
        with contextlib.suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            np.save(cached, centres)  # a half-written file fails to load, and is made again
        return centres
