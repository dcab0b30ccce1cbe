import pytest

from ecphora import Brain, InputError, NotFoundError, StoreError
from ecphora.core.stores.base import Batch
from ecphora.core.stores.sqlite import SqliteStore
from tests.faults.actors import open_brain


@pytest.fixture
def source():
    with open_brain(":memory:") as brain:
        brain.remember("The door code is 1111.", key="door")
        brain.remember("The door code is 2222.", key="door")
        brain.erase(brain.remember("Soon gone.").id)
        brain.sibling("bob").remember("Bob keeps bees.")
        yield brain


def meddle(monkeypatch, action):
    """Do something just after the first page has been written to the target."""
    write = SqliteStore.write

    def write_then_act(*arguments):
        monkeypatch.undo()
        write(*arguments)
        action(*arguments)

    monkeypatch.setattr(SqliteStore, "write", write_then_act)


def test_brains_go_to_a_server_and_back_unchanged(source, server_url, store):
    there = source.copy(server_url)
    assert [(each.brain, each.memories) for each in there] == [("bob", 1), ("default", 2)]
    with open_brain(server_url) as remote:
        assert remote.backup(store) == there
    with open_brain(store) as restored:
        assert list(restored.export()) == list(source.export())
        assert restored.recall("door code").hits[0].memory.text == "The door code is 2222."
        assert restored.health().unembedded == 0


def test_a_copy_can_be_run_again_but_never_overwrites(source, store):
    assert [each.brain for each in source.copy(store, ["default"])] == ["default"]
    source.remember("Something new.")
    with pytest.raises(InputError, match="different brain named 'default'"):
        source.copy(store)
    with open_brain(store) as target:
        assert target.brains() == ["default"]
    assert source.copy(store, "bob") == source.copy(store, "bob")


def test_writes_and_erasures_during_a_backup_reach_it(source, store, monkeypatch):
    secret = source.remember("The zorblat is under the mat.")
    source.remember_many(f"Filler {number}" for number in range(1100))
    source.drop("bob")
    meddle(monkeypatch, lambda *_: (source.erase(secret.id), source.remember("Latecomer.")))
    (copied,) = source.backup(store)
    assert b"zorblat" not in store.read_bytes()
    with open_brain(store) as restored:
        assert list(restored.export()) == list(source.export())
        assert copied.memories == restored.health().memories == 1103


def test_a_copy_that_arrives_altered_is_reported_and_makes_no_backup(source, store, monkeypatch):
    def alter(target, name, batch):
        target.write(name, Batch({next(iter(batch.puts)): b"altered"}))

    meddle(monkeypatch, alter)
    with pytest.raises(StoreError, match="differs from what was sent"):
        source.backup(store)
    assert list(store.parent.iterdir()) == []


def test_a_copy_that_fails_leaves_no_half_brain(source, store, monkeypatch):
    source.remember_many(f"Filler {number}" for number in range(1100))
    meddle(monkeypatch, lambda *_: source.drop("default"))
    with pytest.raises(StoreError, match="dropped or restored"):
        source.copy(store, ["default"])
    with open_brain(store) as target:
        assert target.brains() == []


def test_mistakes_are_refused(source, store):
    with pytest.raises(NotFoundError, match="no brain named 'eve'"):
        source.copy(store, ["eve"])
    with pytest.raises(NotFoundError, match="no brains"):
        Brain(":memory:").backup(store)
    with pytest.raises(InputError, match="is a file"):
        source.backup("redis://db.example")
    source.backup(store)
    with pytest.raises(InputError, match="never overwrites"):
        source.backup(store)
    with pytest.raises(StoreError, match="can't be written"):
        source.backup(store / "inside.db")
    with open_brain(store) as brain, pytest.raises(InputError, match="the store being copied"):
        brain.copy(store)
