"""Large brains of realistic text, made by recombining sentences of the public data sets."""

import random
import shutil
import tempfile
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from rich.progress import track

from benchmarks.corpora import NOW, beam, locomo, musique, two_wiki
from ecphora import Brain
from ecphora.core.models.onnx import OnnxEmbedder
from ecphora.language.sentences import sentences

DISTINCT = 100_000  # a larger brain says the same texts again, at other times
_EPISODE = 25
_STEP = 2000


def memories(data, count, seed=0):
    """Pairs of sentences from nearby in a chat or an encyclopedia: about 30 words each."""
    chat = _sentences(beam(data))
    prose = _sentences([*two_wiki(data), *musique(data)])
    for number in range(count):
        if number % DISTINCT == 0:
            chance = random.Random(seed)
        is_chat = number // _EPISODE % 4 > 0
        pool = chat if is_chat else prose
        if number % _EPISODE == 0:
            topic = chance.randrange(len(pool) - 400)
        text = " ".join(pool[topic + chance.randrange(400)] for _ in range(2))
        memory = {"text": text, "at": NOW - timedelta(days=1200) + timedelta(seconds=100 * number)}
        if is_chat:
            memory |= {
                "who": ("user", "assistant")[number % 2],
                "episode": f"chat {number // _EPISODE}",
            }
        yield memory | {"tags": [f"team-{number // _EPISODE % 10}"]}


def cues(data, count):
    """Real questions, half of them from the sets that the text is made of."""
    chance = random.Random(0)
    near = [
        asked.text
        for read in (beam, two_wiki, musique)
        for one in read(data)
        for asked in one.questions
    ]
    far = [asked.text for corpus in locomo(data) for asked in corpus.questions]
    chosen = chance.sample(near, count // 2) + chance.sample(far, count - count // 2)
    chance.shuffle(chosen)
    return chosen


def open_brain(store):
    return Brain(store, clock=lambda: NOW, timezone="UTC")


def fill(store, data, count):
    """Bring the brain in a store up to `count` memories."""
    with open_brain(store) as brain, _embedding_once():
        held = brain.health().memories
        waiting = islice(memories(data, count), held, None)
        for _ in track(range(held, count, _STEP), f"Filling a brain with {count:,} memories"):
            brain.remember_many(islice(waiting, _STEP))


@contextmanager
def scratch_copy(folder, data, count):
    """A store to write to, copied from the one of that size that is kept in `folder`."""
    fill(store := folder / f"{count}.db", data, count)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copy(store, scratch))
        shutil.copytree(f"{store}.index", f"{copy}.index")
        yield copy


@contextmanager
def _embedding_once():
    with patch.object(OnnxEmbedder, "_embed", cache(OnnxEmbedder._embed)):
        yield


def _sentences(corpora):
    texts = (memory["text"] for corpus in corpora for memory in corpus.memories)
    found = (text[first:last].strip("-*# ") for text in texts for first, last in sentences(text))
    return [sentence for sentence in found if 6 <= len(sentence.split()) <= 28]
