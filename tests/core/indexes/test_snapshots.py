import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, NotFoundError
from ecphora.core.indexes import snapshots
from ecphora.core.indexes.memories import Memories


@pytest.fixture
def snapshot(store):
    with Brain(store, embedder=None) as brain:
        brain.remember_many(f"Parcel {n} was delivered" for n in range(500))
    (path,) = store.parent.rglob("*.snapshot")
    return path


def finds_parcel(store, number):
    with Brain(store, embedder=None) as brain:
        return (
            brain.recall(f"parcel {number}").hits[0].memory.text == f"Parcel {number} was delivered"
        )


def test_a_new_process_indexes_only_what_came_after_the_snapshot(store, snapshot, monkeypatch):
    with Brain(store, embedder=None) as brain:
        brain.remember_many(f"Parcel {n} was delivered" for n in range(500, 600))
    added, add = [], Memories.add
    monkeypatch.setattr(Memories, "add", lambda *given: added.append(add(*given)))
    assert finds_parcel(store, 7)
    assert len(added) == 100
    assert finds_parcel(store, 599)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: bytes(len(content)),
        lambda content: content[:100] + b"\xff" * 5000 + content[5100:],
        lambda content: content[:-50] + b"\xff" + content[-49:],
    ],
)
def test_a_damaged_snapshot_is_rebuilt(store, snapshot, damage):
    snapshot.write_bytes(damage(snapshot.read_bytes()))
    assert finds_parcel(store, 7)
    assert not snapshot.exists()


def test_a_snapshot_of_another_store_is_not_trusted(store, snapshot, tmp_path):
    with Brain(tmp_path / "other.db", embedder=None) as other:
        other.remember_many(f"Letter {n} was lost" for n in range(700))
    shutil.copy(tmp_path / "other.db", store)
    with Brain(store, embedder=None) as brain:
        assert (brain.health().memories, brain.recall("parcel").hits) == (700, [])


def test_it_works_where_no_snapshot_can_be_written(store, snapshot):
    shutil.rmtree(snapshot.parent)
    snapshot.parent.write_text("in the way")
    assert finds_parcel(store, 7)


@pytest.fixture
def windows(monkeypatch):
    """As on Windows, a file can't be deleted while it is mapped."""
    unlink = Path.unlink

    def unlink_unless_mapped(path, missing_ok=False):
        if sys.platform == "linux" and str(path) in Path("/proc/self/maps").read_text():
            raise PermissionError(path)
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink_unless_mapped)
    monkeypatch.setattr(snapshots, "sys", SimpleNamespace(platform="win32"))


def test_on_windows_a_snapshot_in_use_gives_way_to_a_newer_one(windows, store, snapshot):
    with Brain(store, embedder=None) as brain:
        brain.remember_many(f"Parcel {n} was delivered" for n in range(500, 1000))
    (newer,) = snapshot.parent.iterdir()
    assert newer != snapshot
    assert finds_parcel(store, 7)
    assert newer.exists()


def test_on_windows_erase_and_drop_remove_a_snapshot_in_use(windows, store, snapshot):
    with Brain(store, embedder=None) as reader, Brain(store, embedder=None) as brain:
        brain.erase(reader.recall("parcel 7").hits[0].memory.id)
        assert not snapshot.exists()
        brain.drop("default")
        assert not any(snapshot.parent.iterdir())


VERBS = st.sampled_from(["remember", "key", "replace", "forget", "restore", "erase"])


@given(st.lists(st.tuples(VERBS, st.integers(0, 4), st.integers(0, 9)), max_size=25))
def test_an_index_that_followed_along_equals_one_built_afresh(steps):
    with Brain(":memory:", embedder=None) as brain:
        ids = [brain.remember("thing zero").id]
        for verb, number, place in steps:
            id, text = ids[place % len(ids)], f"thing {verb} {number}"
            try:
                if verb in ("forget", "restore", "erase"):
                    getattr(brain, verb)(id)
                else:
                    older = id if verb == "replace" and number != place else None
                    key = "k" if verb == "key" else None
                    ids.append(brain.remember(text, key=key, replaces=older, source=str(place)).id)
            except (NotFoundError, ValueError):
                continue  # it had been erased, or would replace itself
        followed, fresh = (
            [(memory.id, memory.status) for memory in one.memories(history=True, forgotten=True)]
            for one in (brain, brain.sibling("default"))
        )
        assert followed == fresh
        assert len(list(brain.memories(key="k"))) <= 1
        current = {id for id, status in followed if status == "current"}
        assert {hit.memory.id for hit in brain.recall("thing", limit=50).hits} == current


def test_saving_lets_go_of_the_last_snapshot_and_loses_nothing(store, monkeypatch):
    monkeypatch.setattr("ecphora.core.indexes.arrays._VALUES_PER_RELEASE", 1500)
    with Brain(store, embedder=None) as brain:
        for batch in range(3):
            texts = [f"Crate {batch}x{n} holds red pears and plums" for n in range(500)]
            brain.pin(brain.remember_many(texts)[0].id)
            old_index = brain._engine._follower.index
            postings = old_index.memories.words.postings
            before = [list(map(bytes, chunks)) for _, chunks in postings.arrays()]
            brain._engine.save_snapshot()
            assert brain._engine._follower.index is not old_index
            assert [list(map(bytes, chunks)) for _, chunks in postings.arrays()] == before
        assert brain.recall("crate 0x7").hits[0].memory.text.startswith("Crate 0x7 ")
