"""Notice that a brain is not in English, and advise the multilingual model.

The test is whether the default model has a text's plain words in its vocabulary. That needs no list
of languages, and works for those in Latin letters too. Code and logs are not judged.
"""

import re
import shlex
from collections.abc import Callable

import numpy as np

from ecphora.core import Engine
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.models import can_embed
from ecphora.core.models.catalogue import DEFAULT_MODEL, MULTILINGUAL_MEGABYTES
from ecphora.language.words import STOP_WORDS
from ecphora.settings import default_store

# These are hand-set. benchmarks/languages.py shows which corpora get the advice.
_SAMPLED_MEMORIES = 60
_SAMPLED_CHARS = 400  # from the start of each
_MIN_PLAIN_WORDS = 5  # fewer may be a command: "npm run lint"
_MIN_PLAIN_WORDS_WITH_ACCENTS = 2
_MAX_CODE_SHARE = 0.1  # a text in which more of the words have a `_CODE_SYMBOL` is code or data
_MAX_STOP_WORD_SHARE = 0.1  # of a foreign text's plain words
_MIN_KNOWN_SHARE = 0.7  # of an English text's plain words, the model knows at least this share
_MIN_FOREIGN_SHARE = 0.3  # of the sampled memories
_PUNCTUATION = ".,;:!?¿¡«»“”„"
_CODE_SYMBOL = re.compile(r"[=_{}<>|/\\$#\[\]]|^-+\w|\w\(")


def language_advice(engine: Engine) -> list[str]:
    """One piece of advice if the brain has the default model and much of it is not English."""
    embedder = engine.embedder.for_model(engine.model())
    if embedder is None or embedder.name != DEFAULT_MODEL:
        return []
    from ecphora.core.models.onnx import OnnxEmbedder  # slow, but imported by now

    assert isinstance(embedder, OnnxEmbedder)
    texts = _sample_texts(engine)
    foreign_count = sum(_is_foreign(text, embedder.knows_word) for text in texts)
    if foreign_count <= _MIN_FOREIGN_SHARE * len(texts):
        return []
    return [
        "Much of this brain is not in English, the only language that its model knows. "
        f"For a model of 50 languages ({MULTILINGUAL_MEGABYTES} MB to download), "
        f"{_how_to_move(engine)}."
    ]


def _sample_texts(engine: Engine) -> list[str]:
    """The beginnings of some current memories, evenly spread from the oldest to the newest."""
    with engine.view() as view:
        rows = np.flatnonzero(view.index.memories.status.values == CURRENT)
        step = len(rows) // _SAMPLED_MEMORIES + 1
        return [entry.text[:_SAMPLED_CHARS] for entry in view.entries(rows[::step].tolist())]


def _is_foreign(text: str, knows_word: Callable[[str], bool]) -> bool:
    if not can_embed(DEFAULT_MODEL, text):
        return True
    words = [word.strip(_PUNCTUATION) for word in text.split()]
    if sum(map(bool, map(_CODE_SYMBOL.search, words))) > _MAX_CODE_SHARE * len(words):
        return False
    # A word with a capital may be a name, which says nothing about the language around it.
    plain_words = [word for word in words if word.isalpha() and word.islower()]
    if len(plain_words) < (_MIN_PLAIN_WORDS if text.isascii() else _MIN_PLAIN_WORDS_WITH_ACCENTS):
        return False
    # Jargon is unknown to the model too, but stands among words such as "the" and "with". The
    # shortest of those, such as "a" and "in", are words in many languages.
    english_count = sum(len(word) > 2 and word in STOP_WORDS for word in plain_words)
    if english_count > _MAX_STOP_WORD_SHARE * len(plain_words):
        return False
    # The model drops accents, and would take the Vietnamese "bạn" for "ban".
    known_count = sum(word.isascii() and knows_word(word) for word in plain_words)
    return known_count < _MIN_KNOWN_SHARE * len(plain_words)


def _how_to_move(engine: Engine) -> str:
    if engine.store.location == ":memory:":
        return 'open it with `embedder="multilingual"`'
    command = ["ecphora", "reindex", "--embedder", "multilingual", "--brain", engine.name]
    if engine.store.location != default_store():
        command += ["--store", engine.store.location]
    return f"run `{shlex.join(command)}`"
