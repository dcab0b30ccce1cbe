import json

import apsw
import pytest

from ecphora import Brain, EcphoraError
from ecphora.core.stores.sqlite import SqliteStore
from ecphora.errors import StoreError


def links_from_use(brain):
    records = map(json.loads, brain.export())
    return [record for record in records if record.get("origin") == "use"]


def test_four_uses_over_a_month_outlast_four_in_a_minute(brain, clock):
    spaced = brain.remember("The gate code is 4471.")
    for _ in range(4):
        clock.advance(days=7)
        brain.feedback(spaced.id, "used")
    massed = brain.remember("The locker is number 12.")
    for _ in range(4):
        clock.advance(seconds=15)
        brain.feedback(massed.id, "used")
    clock.advance(days=60)
    assert brain.get(spaced.id).strength > 1.5 * brain.get(massed.id).strength


def test_delivery_strengthens_less_than_use_and_a_preview_not_at_all(brain, clock):
    texts = ["The kiln needs nine hours.", "The ferry leaves at six.", "The piano is in room 4."]
    used, shown, previewed = brain.remember_many(texts)
    clock.advance(days=30)
    before = brain.get(previewed.id).strength
    brain.feedback(used.id, "used")
    brain.context("when does the ferry leave?")
    brain.context("which room is the piano in?", preview=True)
    strengths = [brain.get(memory.id).strength for memory in (used, shown, previewed)]
    assert strengths[0] > strengths[1] > strengths[2] == before


def test_a_close_rival_loses_a_little_and_a_stranger_nothing(brain, clock):
    winner, rival, stranger = brain.remember_many(
        [
            "Restart the queue worker with the supervisor script.",
            "Restart the queue worker with the old shell script.",
            "The office plants are watered on Fridays.",
        ]
    )
    clock.advance(days=10)
    rival, stranger = brain.get(rival.id), brain.get(stranger.id)
    brain.feedback(winner.id, "used")
    assert 0.9 * rival.strength < brain.get(rival.id).strength < rival.strength
    assert brain.get(stranger.id).strength == stranger.strength


def test_memories_used_together_are_linked_within_bounds(clock):
    brain = Brain(":memory:", clock=clock, embedder=None)
    hub, friend, *others = brain.remember_many(f"note {number}" for number in range(30))
    for partner in [friend] * 30 + others:
        clock.advance(hours=1)
        brain.feedback(hub.id, "used")
        brain.feedback(partner.id, "used")
    links = sorted(links_from_use(brain), key=lambda link: link["weight"])
    assert len(links) == 12
    assert {links[-1]["start"], links[-1]["end"]} == {hub.id, friend.id}
    assert 0.9 < links[-1]["weight"] < 1


def test_each_source_has_one_voice(brain):
    memory = brain.remember("The API allows 100 calls a minute.", source="wiki")
    assert brain.feedback(memory.id, "confirmed", source="wiki").confidence == memory.confidence
    once = brain.feedback(memory.id, "confirmed", source="ana").confidence
    assert brain.feedback(memory.id, "confirmed", source="ana").confidence == once
    assert brain.feedback(memory.id, "confirmed", source="ben").confidence > once > 0.75
    assert brain.feedback(memory.id, "wrong", source="ben").confidence < memory.confidence
    assert "confidence 62%" in brain.context("how many API calls a minute?").text


def test_a_memory_called_wrong_ranks_below_its_twin(brain):
    brain.remember_many([{"text": "The meeting room is Oak.", "source": name} for name in "ab"])
    first = brain.recall("which meeting room?").hits[0].memory
    brain.feedback(first.id, "wrong")
    assert brain.recall("which meeting room?").hits[0].memory.id != first.id


def test_context_still_answers_when_the_store_refuses_writes(store, monkeypatch):
    def refuse(*_):
        raise StoreError("The store is read-only.")

    with Brain(store, embedder=None) as brain:
        brain.remember("The ferry leaves at six.")
        monkeypatch.setattr(SqliteStore, "write", refuse)
        assert "six" in brain.context("ferry leaves").text


def test_context_still_answers_when_the_store_is_locked(store):
    with Brain(store, embedder=None) as brain:
        brain.remember("The ferry leaves at six.")
        other = apsw.Connection(str(store))
        other.execute("BEGIN IMMEDIATE")
        assert "six" in brain.context("ferry leaves").text
        other.close()


def test_bad_feedback_is_refused(brain):
    memory = brain.remember("The ferry leaves at six.")
    for id, signal in ((memory.id, "liked"), (memory.id, ["used"]), ("nothing", "used")):
        with pytest.raises(EcphoraError):
            brain.feedback(id, signal)
