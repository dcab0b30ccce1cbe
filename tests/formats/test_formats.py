"""What any release stored opens whole. The folders beside this file are never rewritten."""

import shutil
from pathlib import Path

import pytest

from ecphora import Brain
from ecphora.core.stores.base import FORMAT
from scripts.keep_format import NOW
from tests.servers import Server

OPTIONS = {"clock": lambda: NOW, "timezone": "Europe/Lisbon"}


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def folder(request):
    return Path(__file__).parent / str(request.param)


@pytest.fixture(params=["SQLite", "Redis"])
def kept_store(request, folder, tmp_path):
    if request.param == "SQLite":
        yield shutil.copy(folder / "brain.db", tmp_path)
    else:
        shutil.copy(folder / "dump.rdb", tmp_path)
        with Server("redis-server", dir=tmp_path, appendonly="no") as server:
            yield f"{server.url}?durable=false"


def assert_memories_are_whole(brain):
    outage = brain.recall("when did the service go down?").hits[0].memory
    assert (outage.who, outage.episode, outage.source) == ("Ines", "incident", "pager")
    assert (outage.tags, outage.context) == (("ops",), {"project": "shop"})
    assert (outage.data, outage.valence, outage.pinned) == ({"minutes": 42}, -0.7, True)
    assert outage.when[0].start.date().isoformat() == "2026-03-09"
    cause = brain.why("why did the outage happen?")[0].steps[-1]
    assert cause.text == "Alice rotated the signing key"
    assert cause.memory.confirmed_by == ("Bob",)
    offices = brain.memories(key="office", history=True)
    assert [(office.text, office.status) for office in offices] == [
        ("The office is in Porto", "superseded"),
        ("The office is in Madrid", "current"),
    ]
    assert brain.knows("東京の倉庫") > 0.5
    assert [memory.text for memory in brain.memories(forgotten=True)] == ["The kettle leaks"]
    assert "7391" not in [word for memory in brain.memories() for word in memory.text.split()]
    assert brain.path("checkout", "pg") is not None
    assert brain.health().unembedded == 0


def assert_learning_is_whole(brain):
    assert brain.suggest("database is locked in job 9")[0].action == "raise the busy timeout"
    assert brain.working.get("goal") == "ship the export"
    assert brain.concepts.get("fern").attributes == {"light": "shade"}
    assert brain.skills.get("deploying").practices == 1


def test_a_kept_store_opens_whole_and_takes_a_write(kept_store):
    with Brain(kept_store, "shop", **OPTIONS) as brain:
        assert_memories_are_whole(brain)
        assert_learning_is_whole(brain)
        packs = brain.sibling("support").packs
        assert packs.get("team").trust == {"shop": 0.8}
        assert [memory.text for memory in packs.received("team")] == ["The office is in Madrid"]

        before = brain.health()
        brain.remember("The kettle leaks")  # the same memory as before, so it comes back
        brain.remember("The office is in Lyon", key="office")
        after = brain.health()
        assert (after.memories, after.superseded) == (before.memories + 1, before.superseded + 1)


def test_a_kept_store_is_read_again_and_stays_whole(kept_store):
    def facts(brain):
        memories = [*brain.memories(history=True), *brain.memories(forgotten=True)]
        return [(each.id, each.status, each.tags, each.pinned, each.valence) for each in memories]

    with Brain(kept_store, "shop", **OPTIONS) as brain:
        before, count = facts(brain), brain.health().memories
        assert brain.health().outdated == brain.reindex() == count
        assert (brain.health().outdated, facts(brain)) == (0, before)
        assert_memories_are_whole(brain)
        assert_learning_is_whole(brain)
        support = brain.sibling("support")
        assert support.sleep().reread == 1
        assert [each.text for each in support.packs.received("team")] == ["The office is in Madrid"]


def test_a_kept_export_loads_whole(folder):
    with Brain(":memory:", **OPTIONS) as brain, (folder / "export.jsonl").open("rb") as lines:
        brain.load(lines)
        assert_memories_are_whole(brain)
        assert_learning_is_whole(brain)


def test_format_2_keeps_its_zone_turns_corrections_and_voices(tmp_path):
    store = shutil.copy(Path(__file__).parent / "2" / "brain.db", tmp_path)
    with Brain(store, "shop") as brain:
        assert brain.now.tzinfo.key == "Europe/Lisbon"
        turns = [turn.text for turn in brain.memories(episode="call")]
        assert turns == ["Is the shop open?", "no", "Is the depot open?", "no"]
        assert "from door.md" in brain.context("should I knock?").text
