"""Changing the embedder, and doing without one."""

import os
import shutil
import subprocess
import sys
import zlib

import numpy as np
import pytest

from ecphora import Brain, ModelError
from ecphora.core.models import load_model
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.models.files import find_model


def hashing(size, salt=0):
    def embed(texts):
        vectors = np.zeros((len(texts), size))
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().split():
                vector[zlib.crc32(word.encode(), salt) % size] += 1
        return vectors

    return embed


def first(brain, cue):
    return brain.recall(cue).hits[0]


@pytest.mark.parametrize("other", [hashing(100, salt=1), hashing(48), "default"])
def test_vectors_of_two_models_never_mix(store, caplog, other):
    with Brain(store, embedder=hashing(100)) as brain:
        brain.remember_many(["The cat sleeps", "The invoice is late"])
        assert "meaning" in first(brain, "cat").votes
    with Brain(store, embedder=other) as brain:
        brain.remember("The kettle leaks")
        hit = first(brain, "cat")
        assert (hit.memory.text, "meaning" in hit.votes) == ("The cat sleeps", False)
        assert [("ecphora reindex" in message) for message in caplog.messages] == [True]
        assert brain.reindex() == 3
        assert "meaning" in first(brain, "kettle").votes
        assert brain.health().advice == []


def test_with_no_network_it_works_by_words_says_so_once_and_catches_up(store, tmp_path):
    story = f"""
from ecphora import Brain
with Brain({str(store)!r}) as brain:
    brain.remember("My bicycle has a flat tyre")
    brain.remember("The invoice is late")
    print(brain.recall("bicycle").hits[0].memory.text)
"""
    offline = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(
        [sys.executable, "-c", story], env=os.environ | offline, capture_output=True, text=True
    )
    assert run.stdout == "My bicycle has a flat tyre\n"
    assert run.stderr.count("words alone") == 1
    with Brain(store) as brain:
        assert brain.health().unembedded == 2
        brain.remember("The kettle leaks")
        assert first(brain, "what is wrong with the bike?").memory.text.startswith("My bicycle")
        assert brain.health().unembedded == 0


def test_a_cached_model_is_loaded_without_the_hubs_client():
    load_model(DEFAULT_MODEL)
    story = "import sys, ecphora; ecphora.Brain(':memory:').remember('x'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", story], text=True).split()
    assert "onnxruntime" in modules
    assert "huggingface_hub" not in modules


def test_a_folder_with_the_same_model_needs_no_reindex(store, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for path in find_model(DEFAULT_MODEL):
        shutil.copy(path, folder / path.name)
    with Brain(store) as brain:
        brain.remember("My bicycle has a flat tyre")
    with Brain(store, embedder=folder) as brain:
        assert first(brain, "bike").votes["meaning"] > 0
        assert brain.reindex() == 0


def test_a_vector_does_not_depend_on_its_batch():
    model, texts = load_model(DEFAULT_MODEL), ["short", "a much longer text " * 20, "x", "y z"]
    alone, together = model.embed(texts[:1])[0], model.embed(texts)[0]
    assert (alone.vector.tolist(), alone.tokens) == (together.vector.tolist(), together.tokens)


@pytest.mark.parametrize(
    "broken", [lambda texts: 1 / 0, lambda texts: [[np.nan]], lambda texts: []]
)
def test_a_broken_embedder_loses_nothing_and_is_reported(broken):
    with Brain(":memory:", embedder=broken) as brain:
        brain.remember("The kettle leaks")
        assert first(brain, "kettle").memory.text == "The kettle leaks"
        assert "The embedder" in brain.health().advice[0]
        with pytest.raises(ModelError):
            brain.reindex()


def test_10050_notes_survive_a_stopped_reindex_and_an_export(store):
    def stop_halfway(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with Brain(store, embedder=None) as brain:
        brain.remember_many(f"note {n}" for n in range(1, 10_051))
    with Brain(store, embedder=hashing(64)) as brain, pytest.raises(KeyboardInterrupt):
        brain.reindex(progress=stop_halfway)
    with Brain(store, embedder=hashing(64)) as brain, Brain(":memory:", embedder=None) as other:
        assert first(brain, "note 1").memory.text == "note 1"
        assert 0 < brain.reindex() < 5_025
        assert other.load(brain.export()) == brain.health().memories == 10_050
        assert (
            first(brain, "note 10050").memory.text
            == first(other, "10050").memory.text
            == "note 10050"
        )


@pytest.mark.parametrize("size", [100, 48])
def test_a_reader_that_meets_old_vectors_and_a_new_model_at_once_mixes_nothing(store, size):
    def interrupted(texts):
        if len(texts) > 1:
            raise KeyboardInterrupt
        return hashing(size, salt=1)(texts)

    with Brain(store, embedder=hashing(100)) as writer, Brain(store, embedder=None) as reader:
        writer.remember("The cat sleeps")
        assert reader.health().unembedded == 0
        writer.remember("The invoice is late")
        with Brain(store, embedder=interrupted) as mover, pytest.raises(KeyboardInterrupt):
            mover.reindex()
        assert reader.health().unembedded == 2
