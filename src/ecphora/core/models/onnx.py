"""Run a sentence-transformer with ONNX Runtime, to embed a text and each of its tokens."""

import contextlib
import math
from collections.abc import Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecphora.core.models.base import Embedding, quantize, sign_bits, unit
from ecphora.core.models.files import find_model
from ecphora.core.models.kind_heads import kind_head, mean_by_word
from ecphora.core.models.network import Network
from ecphora.core.models.parallel import on_all_cores
from ecphora.core.models.usage import read_usage
from ecphora.errors import ModelError
from ecphora.forks import no_fork
from ecphora.language.words import terms
from ecphora.settings import cache_folder

_MAX_TOKENS = 499  # the rest of a longer text is ignored
_SAMPLE_TEXTS = Path(__file__).with_name("samples.txt")  # varied sentences: see `_load_centres`

_POOL = {
    "mean": lambda vectors: vectors.mean(axis=0),
    "max": lambda vectors: vectors.max(axis=0),
    "cls": lambda vectors: vectors[0],
    "lasttoken": lambda vectors: vectors[-1],
}


class _ModelOutput(NamedTuple):
    text_vector: NDArray[np.float32]
    token_vectors: NDArray[np.float32]  # a row for each token, except stop words and punctuation
    words: tuple[str, ...]  # for each row of `token_vectors`, the word that the token is part of
    all_token_vectors: NDArray[np.float32]


class OnnxEmbedder:
    loadable = True

    def __init__(self, name: str) -> None:
        self.name = name
        files = find_model(name)
        self._usage = read_usage(name, files.folder)
        self._network = Network(name, files)
        self._kind_head = kind_head(name)
        self.has_kind_head = self._kind_head is not None
        self._cached_split_word = lru_cache(maxsize=65536)(self._split_word)
        try:
            with no_fork:
                self._special_ids = self._network.tokenizer.special_ids  # [CLS] and [SEP]
                self._text_centre, self._token_centre = self._load_centres(files.weights)
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"The model {name} gives no embeddings: {error}") from error

    def embed(self, texts: Sequence[str], *, is_query: bool = False) -> list[Embedding]:
        prefix = self._usage.query_prefix if is_query else self._usage.passage_prefix
        return on_all_cores(partial(self._embed, prefix, is_query), texts)

    def word_vectors(self, text: str) -> NDArray[np.float32]:
        """A vector for each word of `text.split()`. The head in kind_heads.py is fitted on them."""
        with no_fork:
            output = self._run(self._usage.passage_prefix, text)
        return mean_by_word(output.all_token_vectors, self._token_counts(text))

    def knows_word(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary, and need not be cut into pieces."""
        with no_fork:
            return len(self._cached_split_word(word)) == 1

    def _embed(self, prefix: str, is_query: bool, text: str) -> Embedding:
        with no_fork:
            output = self._run(prefix, text)
        token_bits = sign_bits(output.token_vectors - self._token_centre).tobytes()
        kind_votes = None
        if self._kind_head and not is_query:
            kind_votes = self._kind_head.vote(output.all_token_vectors, self._token_counts(text))
        vector = quantize(output.text_vector - self._text_centre)
        return Embedding(vector, token_bits, output.words, kind_votes)

    def _token_counts(self, text: str) -> list[int]:
        return [len(self._cached_split_word(word)) for word in text.split()]

    def _run(self, prefix: str, text: str) -> _ModelOutput:
        """A text that is too long for the model is run in equal parts, which are averaged."""
        ids, word_by_position = self._tokenize(text)
        opening, closing = (
            self._special_ids[:-1] + self._tokenize(prefix)[0],
            self._special_ids[-1:],
        )
        room = self._usage.max_tokens - len(opening) - len(closing)
        pooled, token_vectors = [], []
        for part in [ids] if len(ids) <= room else np.array_split(ids, math.ceil(len(ids) / room)):
            vectors = self._network.run([*opening, *part, *closing])[0]
            pooled.append(_POOL[self._usage.pooling](vectors))
            token_vectors.append(vectors[len(opening) :][: len(part)])
        all_token_vectors = np.concatenate(token_vectors)
        return _ModelOutput(
            text_vector=unit(sum(pooled[1:], pooled[0])),
            token_vectors=all_token_vectors[list(word_by_position)],
            words=tuple(word_by_position.values()),
            all_token_vectors=all_token_vectors,
        )

    def _tokenize(self, text: str) -> tuple[list[int], dict[int, str]]:
        """A text's tokens, and by its position the word of each token that carries meaning."""
        ids: list[int] = []
        word_by_position: dict[int, str] = {}
        for word in text.split():
            for token_id, has_meaning in self._cached_split_word(word)[: _MAX_TOKENS - len(ids)]:
                if has_meaning:
                    word_by_position[len(ids)] = word
                ids.append(token_id)
        return ids, word_by_position

    def _split_word(self, word: str) -> tuple[tuple[int, bool], ...]:
        """(token id, whether it carries meaning) for each token of a word.

        Stop words, punctuation and unknown tokens carry none.
        """
        ids = self._network.token_ids(f" {word.lower() if self._usage.is_lower_case else word}")
        if not terms(word):
            return tuple((id, False) for id in ids)
        # "s" is what remains of a possessive, as in "Alice's".
        spellings = self._network.tokenizer.spellings(ids)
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
        identity = f"{graph.resolve()} {graph.stat().st_mtime_ns} {self._usage} {samples}".encode()
        cached = cache_folder() / f"centres-{blake2b(identity, digest_size=8).hexdigest()}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(cached), dtype=np.float32)
        outputs = [self._run(self._usage.passage_prefix, sample) for sample in samples.splitlines()]
        text_centre = np.mean([output.text_vector for output in outputs], axis=0)
        token_centre = np.concatenate([output.token_vectors for output in outputs]).mean(axis=0)
        centres = np.stack([text_centre, token_centre])
        with contextlib.suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            np.save(cached, centres)  # a half-written file fails to load, and is made again
        return centres
