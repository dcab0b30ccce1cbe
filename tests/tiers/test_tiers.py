"""Each of the four tiers, and consolidation between them."""

from datetime import datetime

import numpy as np
import pytest

from ecphora import Brain, InputError, tiers
from ecphora.tiers import HierarchicalMemory, MasteryLevel, WorkingMemory


def contents(found):
    return [each.content for each in found]


def test_every_tier_survives_a_restart_and_is_seen_by_the_brain(store):
    with HierarchicalMemory(store=store) as memory:
        memory.working.add("task", {"step": 2})
        id = memory.episodic.add("Signed the lease", 0.7, 0.8, {"place": "office", "people": 3})
        memory.semantic.add_concept("lease", attributes={"years": 2}, parent="contract")
        memory.procedural.add_skill("haggling")
        memory.procedural.practice("haggling")
        memory.consolidation.add_to_queue("working", "episodic", "task", 0.9)
        stats = memory.get_stats()
    with HierarchicalMemory(store=store) as memory:
        assert memory.get_stats() == stats
        assert memory.working.get("task") == {"step": 2}
        assert memory.episodic.get(id).context == {"place": "office", "people": 3}
        assert memory.semantic.get_concept("lease").attributes == {"years": 2}
    assert stats["working"] == {"items": 1, "capacity": 20}
    assert stats["episodic"] == {"events": 1, "capacity": 1000}
    assert stats["semantic"] == {"concepts": 1, "embedding_dim": 384}
    assert stats["procedural"]["mastery_distribution"] == {1: 1, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0}
    assert (stats["consolidation"]["avg_priority"], stats["sharing"]) == (0.9, None)
    with Brain(store) as brain:
        assert brain.recall("rental agreement signed", kind="event").hits[0].memory.valence == 0.7


def test_working_memory_evicts_by_faded_priority(clock):
    working = HierarchicalMemory(working_capacity=2, clock=clock).working
    assert working.add("old", "was vital", importance=0.9)
    clock.advance(hours=2)
    assert working.add("new", "matters", importance=0.5)
    assert working.add("newer", "matters a bit", importance=0.4)
    assert not working.add("trifle", "hardly matters", importance=0.1)
    assert working.items() == {"new": "matters", "newer": "matters a bit"}
    assert (working.get("old"), "new" in working, len(working)) == (None, True, 2)
    assert working.remove("new") and not working.remove("new")
    working.clear()
    assert len(working) == 0


def test_a_threshold_protects_items_from_eviction():
    working = WorkingMemory(capacity=1, importance_threshold=0.3)
    assert working.add("first", "a", 0.5) and working.add("first", "b", 0.5)
    assert not working.add("second", "c", 0.9)


def test_events_are_listed_by_time_feeling_context_and_importance(memory, clock):
    episodic = memory.episodic
    episodic.add("Lost the keys", -0.5)
    clock.advance(days=2)
    won = episodic.add("Won the bid", 1.0, context={"place": "office"})
    clock.advance(hours=1)
    episodic.add("Ate lunch", importance=0.1, context={"place": "park"})

    assert contents(episodic.retrieve_by_time()) == ["Won the bid", "Ate lunch"]
    assert contents(episodic.retrieve_by_time(0, clock().timestamp() - 86400)) == ["Lost the keys"]
    assert len(episodic.retrieve_by_time(0, float("inf"))) == 3
    assert contents(episodic.retrieve_by_emotion(min_valence=0)) == ["Won the bid", "Ate lunch"]
    assert contents(episodic.retrieve_by_context("place", "park")) == ["Ate lunch"]
    assert contents(episodic.get_recent_events(1)) == ["Ate lunch"]
    assert contents(episodic.get_important_events(2)) == ["Won the bid", "Lost the keys"]
    assert episodic.search("misplaced my keyring")[0][0].content == "Lost the keys"
    event = episodic.get(won)
    assert (event.importance, event.access_count) == (pytest.approx(0.8), 1)
    assert event.last_accessed == event.timestamp + 3600
    assert episodic.get("nothing") is None


def test_past_capacity_the_weakest_events_are_forgotten_not_erased(clock):
    memory = HierarchicalMemory(episodic_capacity=3, clock=clock, embedder=None)
    foreign = memory.brain.remember("Said through another door", kind="event", importance=0)
    ids = {}
    for importance in (0.9, 0.2, 0.3, 0.1, 0.8):
        ids[importance] = memory.episodic.add(f"Event {importance}", importance=importance)
        clock.advance(seconds=1)
    kept = [event.importance for event in memory.episodic.get_important_events()]
    assert kept == [0.9, 0.8, 0.3, foreign.importance]
    assert memory.episodic.get(ids[0.1]) is None
    assert memory.brain.restore(ids[0.1]).text == "Event 0.1"


def test_concepts_have_a_hierarchy_associations_and_real_embeddings(memory):
    semantic = memory.semantic
    assert semantic.add_concept("animal") and not semantic.add_concept("animal")
    semantic.add_concept("dog", attributes={"legs": 4}, parent="animal")
    semantic.add_concept("puppy", parent="dog")
    semantic.add_concept("invoice", attributes={"team": "accounting"})
    assert semantic.update_concept("dog", {"sound": "bark"}) and not semantic.update_concept("cat")
    assert semantic.associate("dog", "invoice") and not semantic.associate("dog", "cat")

    dog = semantic.get_concept("dog")
    assert (dog.attributes, dog.embedding.shape) == ({"legs": 4, "sound": "bark"}, (384,))
    assert semantic.get_associations("invoice") == {"dog"}
    assert semantic.get_children("animal") == ["dog"]
    assert semantic.get_path_to_root("puppy") == ["puppy", "dog", "animal"]
    nearest = [name for name, _ in semantic.similarity_search(dog.embedding, threshold=-1)]
    assert (nearest[0], nearest[-1]) == ("dog", "invoice")
    assert semantic.similarity_search("a bill to pay")[0][0] == "invoice"
    assert [name for name, _ in semantic.keyword_search("accounting")] == ["invoice"]
    assert semantic.get_stats() == {
        "total_concepts": 4,
        "with_embeddings": 4,
        "total_associations": 1,
        "total_accesses": 1,
        "avg_accesses": 0.25,
    }


def test_your_own_embeddings_are_kept_and_searched(store):
    with HierarchicalMemory(semantic_embedding_dim=3, store=store) as memory:
        memory.semantic.add_concept("east", np.array([1, 0, 0]))
        memory.semantic.add_concept("north", [0, 1, 0])
        memory.semantic.update_concept("east", {"sun": "rises"})
    with HierarchicalMemory(semantic_embedding_dim=3, store=store) as memory:
        assert memory.semantic.get_concept("east").embedding.tolist() == [1, 0, 0]
        assert contents(memory.search(np.array([0.9, 0.1, 0]))) == ["east"]


def test_a_prerequisite_holds_a_skill_back_only_once_it_is_a_skill(memory):
    procedural = memory.procedural
    procedural.add_skill("debugging", {"area": "code"}, ["programming", "testing"])
    for turn in range(20):
        procedural.practice("debugging", success=turn > 5)
    skill = procedural.get_skill("debugging")
    assert (skill.mastery_name, skill.attributes) == ("Competent", {"area": "code"})
    assert skill.prerequisites == ["programming", "testing"]
    assert not procedural.can_perform("debugging")

    procedural.add_skill("testing")
    procedural.add_skill("programming", prerequisites=["debugging"])
    for _ in range(10):
        procedural.practice("debugging")
    assert procedural.get_mastery_level("debugging") == MasteryLevel.COMPETENT


@pytest.mark.parametrize(
    "value",
    [(1, 2), {3: {4}}, b"\xff", datetime(2026, 3, 2, 9), np.float32(0.5), {"$type": "set"}],
    ids=repr,
)
def test_a_value_that_json_lacks_comes_back_as_it_was(store, value):
    with HierarchicalMemory(store=store, embedder=None) as memory:
        memory.working.add("it", value)
        id = memory.episodic.add("Took a reading", context={"it": value})
        memory.semantic.add_concept("reading", attributes={"it": value})
        memory.procedural.add_skill("reading", {"it": value})
        memory.initialize_sharing("team", ["ana", "ben"])
        memory.sharing.share_memory("ana", value)
        found = [
            memory.working.get("it"),
            memory.episodic.get(id).context["it"],
            memory.semantic.get_concept("reading").attributes["it"],
            memory.procedural.get_skill("reading").attributes["it"],
            memory.sharing.receive_shared_memories("ben")[0].content,
        ]
        assert [repr(each) for each in found] == [repr(value)] * 5
        assert len(memory.episodic.retrieve_by_context("it", value)) == 1


def test_a_skill_rises_with_practice_once_its_prerequisites_are_met(memory, clock):
    procedural = memory.procedural
    assert procedural.add_skill("debugging", {"area": "code"}, ["testing"])
    assert procedural.add_skill("testing")
    assert not procedural.add_skill("debugging") and not procedural.practice("juggling")
    for turn in range(20):
        procedural.practice("debugging", success=turn > 5)
    skill = procedural.get_skill("debugging")
    assert (skill.mastery_name, skill.success_rate) == ("Novice", 0.7)
    assert not procedural.can_perform("debugging")

    for _ in range(20):
        procedural.practice("testing", np.True_)
    clock.advance(days=8)
    procedural.practice("debugging", performance=0.9)
    procedural.add_synergy("debugging", "testing", 0.2)
    assert procedural.can_perform("debugging")
    assert procedural.get_mastery_level("debugging") == MasteryLevel.COMPETENT
    assert procedural.get_skill("debugging").attributes == {"area": "code"}
    assert procedural.get_practice_streak("debugging") == 15
    assert procedural.get_synergy_bonus("testing") == 0.2
    assert [skill.name for skill in procedural.get_neglected_skills()] == ["testing"]
    assert [skill.name for skill in procedural.get_top_skills(1)] == ["testing"]


def test_consolidation_needs_no_queue(memory):
    memory.working.add("bug", "Fixed a leak in the payment system", importance=0.9)
    memory.working.add("snack", "Buy crisps", importance=0.2)
    memory.episodic.add("The database migration failed", importance=0.8)
    memory.episodic.add("The kettle boiled", importance=0.3)
    assert memory.consolidate() == 2
    assert list(memory.working.items()) == ["snack"]
    [moved] = memory.episodic.retrieve_by_context("source", "working_memory")
    assert (moved.content, moved.importance) == ("Fixed a leak in the payment system", 0.9)
    assert "database migration" in memory.semantic and "kettle" not in memory.semantic
    assert memory.consolidate() == 0
    assert memory.get_stats()["consolidation"]["total_consolidated"] == 2


def test_a_batch_has_a_size_and_nothing_moves_twice(memory):
    for number in range(5):
        memory.working.add(f"task{number}", f"Task {number}", importance=0.8)
    assert [memory.consolidate(batch_size=2), len(memory.working)] == [2, 3]
    assert memory.consolidation.simulate_sleep_consolidation() == 3
    assert len(memory.episodic) == len(memory.search("task", tier="episodic")) == 5
    assert not any(found.source for found in memory.brain.memories(kind="fact"))


def test_the_manual_queue(memory):
    pipeline = memory.consolidation
    memory.working.add("note", "Renew the domain", importance=0.1)
    memory.working.add("later", "Water the plant", importance=0.1)
    event = memory.episodic.add("The supplier raised prices", importance=0.1)
    pipeline.add_to_queue("working", "episodic", "note", 0.9)
    pipeline.add_to_queue("working", "episodic", "gone", 0.9)
    pipeline.add_to_queue("working", "episodic", "later", 0.2)
    pipeline.add_to_queue("episodic", "semantic", event, 0.8)
    assert pipeline.consolidate_next_batch() == 2
    assert list(memory.working.items()) == ["later"] and "supplier" in memory.semantic
    statuses = pipeline.get_consolidation_stats()["status_distribution"]
    assert statuses == {"pending": 1, "consolidating": 0, "complete": 2, "failed": 1}
    pipeline.clear_queue()

    assert pipeline.trigger_consolidation_by_surprise([1, 1], [0.5, 0.5]) == 0
    assert pipeline.get_queue_size() == 0
    assert pipeline.trigger_consolidation_by_surprise([0.9, 0.1], [0.1, 0.9]) > 0.5
    assert pipeline.consolidate_next_batch() == 1


def test_tiers_that_were_made_apart_work_together():
    three = tiers.create_working_memory(), tiers.create_episodic_memory(), tiers.SemanticMemory()
    three[0].add("note", "The boiler needs a service", 0.9)
    assert tiers.create_consolidation_pipeline(*three).simulate_sleep_consolidation() == 1
    retrieval = tiers.create_memory_retrieval(*three, tiers.create_procedural_memory())
    assert {result.tier for result in retrieval.search("boiler")} == {"episodic", "semantic"}


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: memory.working.add("", "text"),
        lambda memory: memory.working.add("key", "text", importance=1.5),
        lambda memory: memory.working.add("key", object()),
        lambda memory: memory.episodic.add(""),
        lambda memory: memory.episodic.add("text", emotional_valence=-2),
        lambda memory: memory.episodic.add("text", importance=2),
        lambda memory: memory.episodic.add("text", context={"at": object()}),
        lambda memory: memory.semantic.add_concept(""),
        lambda memory: memory.semantic.add_concept("dog", embedding=[1, 2]),
        lambda memory: memory.procedural.add_skill("a", prerequisites=["a"]),
        lambda memory: memory.procedural.add_synergy("a", "b"),
        lambda memory: memory.consolidate(batch_size=-1),
        lambda memory: memory.consolidation.add_to_queue("working", "cloud", "key", 0.9),
        lambda memory: memory.consolidation.add_to_queue("semantic", "working", "key", 0.9),
        lambda memory: memory.consolidation.trigger_consolidation_by_surprise([1], [1, 2]),
        lambda memory: memory.search("dog", mode="psychic"),
        lambda memory: memory.search("dog", tier="cloud"),
        lambda memory: memory.search("dog", start=0),
        lambda memory: memory.search("", mode="contextual"),
        lambda memory: memory.search("", mode="temporal", start_time=9, end_time=1),
        lambda memory: memory.search(None),
        lambda memory: memory.initialize_sharing("team", ["ana"], strategy="gossip"),
        lambda memory: memory.initialize_sharing("team", ["ana"], trust_threshold=7),
        lambda memory: HierarchicalMemory(working_capacity=0),
        lambda memory: HierarchicalMemory(working_capacity=5, brain=memory.brain),
        lambda memory: WorkingMemory(capacity=5, brain=memory.brain),
        lambda memory: tiers.ProceduralMemory(practice_threshold=5, brain=memory.brain),
        lambda memory: tiers.SemanticMemory(enable_embeddings=False, brain=memory.brain),
        lambda memory: tiers.EpisodicMemory(brain="agent.db"),
    ],
)
def test_bad_input_is_a_value_error_and_stores_nothing(memory, call):
    with pytest.raises(ValueError) as caught:
        call(memory)
    assert isinstance(caught.value, InputError)
    assert memory.brain.brains() == []
