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

from ecphora.core.models import DEFAULT_MODEL
from ecphora.core.models.files import find_model


class Bm25:
    """Stemmed and without stop words, by the bm25s library."""

    def __init__(self, texts):
        self._stemmer = Stemmer.Stemmer("english")
        self._size = len(texts)
        self._index = bm25s.BM25()
        self._index.index(self._tokenize(texts), show_progress=False)

    def search(self, text, limit):
        words = self._tokenize([text], return_ids=False)[0]
        return _best(self._index.get_scores(words) if words else np.zeros(self._size), limit)

    def _tokenize(self, texts, **options):
        return bm25s.tokenize(
            texts, stopwords="en_plus", stemmer=self._stemmer, show_progress=False, **options
        )


class Cosine:
    """A float32 scan over vectors from the same model, used as its makers describe."""

    def __init__(self, vectors):
        self._vectors = vectors

    def search(self, text, limit):
        return _best(self._vectors @ embed(text), limit)


class Fts5:
    """The words of the question joined by OR, ranked by SQLite's BM25."""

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

    def search(self, text, limit, without=frozenset()):
        words = [word for word in re.findall(r"\w+", text.lower()) if word not in without]
        query = " OR ".join(f'"{word}"' for word in words or ["the"])
        found = "SELECT rowid, text FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return list(self._connection.execute(found, (query, limit)))


STOP_WORDS = frozenset(bm25s.stopwords.STOPWORDS_EN_PLUS)


def embed(text):
    session, tokenizer = _model()
    ids = tokenizer.encode(text).ids
    row = np.array([ids[:-1][:255] + ids[-1:]], dtype=np.int64)
    feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": row * 0}
    vector = session.run(None, feed)[0][0].mean(axis=0)
    return vector / np.linalg.norm(vector)


def embed_all(texts):
    """On all cores."""
    _model()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(embed, texts)))


@cache
def _model():
    files = find_model(DEFAULT_MODEL)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    tokenizer = Tokenizer.from_file(files.tokenizer)
    tokenizer.padding = tokenizer.truncation = None
    return onnxruntime.InferenceSession(files.graph, options), tokenizer.compile()


def _best(scores, limit):
    top = np.argpartition(-scores, min(limit, len(scores) - 1))[:limit]
    return top[np.argsort(-scores[top])]
