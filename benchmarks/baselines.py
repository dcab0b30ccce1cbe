"""What Ecphora is measured against: BM25, plain cosine, and SQLite FTS5."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import apsw
import bm25s
import numpy as np
import onnxruntime
import Stemmer
from tokenizers import Tokenizer

from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.models.files import find_model

STOP_WORDS = frozenset(bm25s.stopwords.STOPWORDS_EN_PLUS)

_MAX_TOKENS = 256  # the input length that the model's makers use


class Bm25:
    """BM25 by the bm25s library, on stemmed words without stop words."""

    def __init__(self, texts):
        self._stemmer = Stemmer.Stemmer("english")
        self._size = len(texts)
        self._index = bm25s.BM25()
        self._index.index(self._tokenize(texts), show_progress=False)

    def search(self, text, limit):
        """The positions of the best texts, best first."""
        words = self._tokenize([text], return_ids=False)[0]
        scores = self._index.get_scores(words) if words else np.zeros(self._size)
        return _best_positions(scores, limit)

    def _tokenize(self, texts, **options):
        return bm25s.tokenize(
            texts, stopwords="en_plus", stemmer=self._stemmer, show_progress=False, **options
        )


class Cosine:
    """A scan of float32 vectors from Ecphora's default model, with none of Ecphora's ranking."""

    def __init__(self, vectors):
        self._vectors = vectors

    def search(self, text, limit):
        """The positions of the best texts, best first."""
        return _best_positions(self._vectors @ embed(text), limit)


class Fts5:
    """SQLite's full-text search: the words of the question joined by OR, ranked by BM25."""

    def __init__(self, path):
        self._connection = apsw.Connection(str(path))
        self._connection.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(text, tokenize=porter)"
        )

    def __len__(self):
        return self._connection.execute("SELECT count(*) FROM texts").get

    def add(self, texts):
        with self._connection:
            self._connection.executemany(
                "INSERT INTO texts VALUES (?)", ((text,) for text in texts)
            )
            self._connection.execute("INSERT INTO texts(texts) VALUES ('optimize')")

    def search(self, text, limit, stop_words=frozenset()):
        words = [word for word in re.findall(r"\w+", text.lower()) if word not in stop_words]
        query = " OR ".join(f'"{word}"' for word in words or ["the"])  # an empty query is an error
        sql = "SELECT rowid, text FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return list(self._connection.execute(sql, (query, limit)))


def text_with_speaker(memory):
    """A memory's text as Ecphora embeds it: "Ana: see you on Friday"."""
    return f"{memory['who']}: {memory['text']}" if "who" in memory else memory["text"]


def embed(text):
    """The mean of the text's token vectors, at length 1, as the model's makers describe."""
    session, tokenizer = _load_model()
    *text_ids, end_id = tokenizer.encode(text).ids
    batch = np.array([[*text_ids[: _MAX_TOKENS - 1], end_id]], dtype=np.int64)
    inputs = {
        "input_ids": batch,
        "attention_mask": np.ones_like(batch),
        "token_type_ids": np.zeros_like(batch),
    }
    token_vectors = session.run(None, inputs)[0][0]
    vector = token_vectors.mean(axis=0)
    return vector / np.linalg.norm(vector)


def embed_all(texts):
    """Embed many texts, using all cores."""
    _load_model()  # first, so that the threads don't each load a copy
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(embed, texts)))


@cache
def _load_model():
    files = find_model(DEFAULT_MODEL)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    tokenizer = Tokenizer.from_file(files.tokenizer)
    tokenizer.padding = tokenizer.truncation = None
    return onnxruntime.InferenceSession(files.weights, options), tokenizer.compile()


def _best_positions(scores, limit):
    top = np.argpartition(-scores, min(limit, len(scores) - 1))[:limit]
    return top[np.argsort(-scores[top])]
