"""Holding a set of memories to a size."""

from ecphora import Brain


def test_the_faded_go_first_and_the_pinned_and_untagged_stay(clock):
    brain = Brain(":memory:", clock=clock, embedder=None)
    pinned = brain.remember("Pinned long ago", tags="log", pinned=True, importance=0)
    other = brain.remember("Not a log", importance=0)
    faded = brain.remember("Logged long ago", tags="log", importance=0.6)
    clock.advance(days=400)
    fresh = brain.remember("Logged today", tags="log", importance=0.5)
    assert brain.trim(3, tags="log") == []
    assert [(gone.id, gone.status) for gone in brain.trim(2, tags="log")] == [
        (faded.id, "forgotten")
    ]
    assert [gone.id for gone in brain.trim(0, tags="log")] == [fresh.id]
    assert [memory.id for memory in brain.memories()] == [pinned.id, other.id]
