import threading
from contextlib import closing

import pytest

from ecphora import Brain, InputError, StoreError


@pytest.fixture(params=["memory", "sqlite", "valkey", "cluster"])
def brain(request, store):
    local = {"memory": ":memory:", "sqlite": store}
    location = local.get(request.param) or request.getfixturevalue(f"{request.param}_url")
    with Brain(location, embedder=None) as brain:
        yield brain


def test_a_watcher_follows_a_memory_through_its_life(brain):
    brain.remember("Said before anyone was watching.")
    events = brain.watch(timeout=30)
    writer = brain.sibling(brain.name)

    def follows(kind, id):
        event = next(events)
        assert (event.kind, event.id) == (kind, id)
        return event

    old = writer.remember("The door code is 1111.", key="door")
    assert follows("remembered", old.id).memory.text == old.text
    writer.pin(old.id)
    assert follows("changed", old.id).memory.pinned
    writer.forget(old.id)
    follows("forgotten", old.id)
    writer.restore(old.id)
    follows("restored", old.id)
    new = writer.remember("The door code is 2222.", key="door")
    follows("remembered", new.id)
    assert follows("superseded", old.id).link.start == new.id
    writer.erase(old.id)
    assert follows("erased", old.id).memory is None
    writer.link("Ada", "Lisbon")
    assert follows("linked", None).link.end == "Lisbon"


def test_a_waiting_watcher_is_woken_and_hears_nothing_of_other_brains(brain):
    events = brain.watch(timeout=30)
    brain.sibling("other").remember("A secret of another brain.")
    threading.Timer(0.1, brain.remember, ["The build is green."]).start()
    assert next(events).memory.text == "The build is green."


def test_it_ends_after_the_timeout_with_nothing_missed(brain):
    events = brain.watch(timeout=0.05)
    memories = brain.remember_many(f"Parcel {number}" for number in range(50))
    assert [event.id for event in events if event.kind == "remembered"] == [
        memory.id for memory in memories
    ]
    assert list(brain.watch(timeout=0)) == []


def test_a_dropped_brain_is_reported_and_watched_afresh(brain):
    brain.remember("Before.")
    events = brain.watch(timeout=0)
    brain.drop(brain.name)
    after = brain.remember("After.")
    assert [(event.kind, event.id) for event in events] == [
        ("reset", None),
        ("remembered", after.id),
    ]


def test_bad_timeouts_and_closed_brains_are_refused():
    with closing(Brain(":memory:", embedder=None)) as brain:
        with pytest.raises(InputError, match="timeout"):
            brain.watch(timeout=-1)
        events = brain.watch()
    with pytest.raises(StoreError, match="closed"):
        next(events)
