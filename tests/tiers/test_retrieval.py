"""Search across the tiers."""

from itertools import pairwise

import pytest

from ecphora.tiers import RetrievalMode


@pytest.fixture
def office(memory, clock):
    memory.episodic.add("The project kicked off in Berlin", context={"location": "hotel"})
    clock.advance(days=3)
    memory.episodic.add("Planned the project budget", 0.7, 0.8, {"location": "office"})
    clock.advance(hours=1)
    memory.episodic.add("Fed the goldfish", importance=0.2, context={"location": "office"})
    memory.working.add("task", "Finish the project report")
    memory.working.add("errand", "Buy milk")
    memory.semantic.add_concept("project", attributes={"type": "work"})
    memory.procedural.add_skill("project planning")
    memory.procedural.add_skill("swimming")
    return memory


def contents(results):
    scores = [result.score for result in results]
    assert scores == sorted(scores, reverse=True) and all(0 <= score <= 1 for score in scores)
    return [result.content for result in results]


@pytest.mark.parametrize("mode", ["semantic", "hybrid", RetrievalMode.ASSOCIATIVE])
def test_a_search_spans_the_tiers_and_leaves_out_the_unrelated(office, mode):
    assert sorted(contents(office.search("project", mode=mode))) == [
        "Finish the project report",
        "Planned the project budget",
        "The project kicked off in Berlin",
        "project",
        "project planning",
    ]
    assert len(office.search("project", mode=mode, top_k=2)) == 2


def test_each_tier_has_its_metadata(office, clock):
    def best(tier):
        return office.search("project budget", tier=tier)[0]

    assert best("working").metadata == {"key": "task"}
    assert best("episodic").metadata == {
        "emotional_valence": 0.7,
        "context": {"location": "office"},
    }
    assert best("episodic").timestamp == clock().timestamp() - 3600
    assert best("semantic").metadata == {"attributes": {"type": "work"}, "associations": []}
    assert best("procedural").metadata == {
        "mastery_level": 1,
        "practice_count": 0,
        "success_rate": 0,
    }


def test_a_search_goes_by_meaning(office):
    office.brain.remember("Invoices are paid within thirty days.")
    assert contents(office.search("dairy shopping"))[0] == "Buy milk"
    assert contents(office.search("pet fish"))[0] == "Fed the goldfish"
    assert office.search("when do we settle bills?")[0].tier == "semantic"
    assert office.search("quantum chromodynamics") == []
    assert office.search("dairy shopping", threshold=0.95) == []


def test_a_long_fact_is_found_in_the_semantic_tier(memory):
    handbook = "Invoices are paid within thirty days. " * 100
    memory.brain.remember(handbook, kind="fact")
    assert contents(memory.search("invoices")) == [handbook]
    assert handbook not in memory.semantic and handbook not in memory.procedural
    assert handbook not in memory.working


def test_temporal_search(office, clock):
    now = clock().timestamp()
    day = {"start_time": now - 86400, "end_time": now}
    recent = ["Fed the goldfish", "Planned the project budget"]
    assert contents(office.search("", mode="temporal", **day)) == recent
    assert contents(office.search("project", mode="temporal")) == recent[::-1]
    assert contents(office.search("project", **day)) == recent[1:]
    assert len(office.search("", mode="temporal", start_time=0)) == 3


def test_contextual_search(office):
    found = office.search("", mode="contextual", context_key="location", context_value="office")
    assert contents(found) == ["Planned the project budget", "Fed the goldfish"]
    for mode in ("spatial", "contextual"):
        assert contents(office.search("hotel", mode=mode)) == ["The project kicked off in Berlin"]


def test_associative_search_follows_links_and_counts_the_steps(memory):
    chain = ["coffee", "Brazil", "samba", "drum"]
    for name in chain:
        memory.semantic.add_concept(name)
    for pair in pairwise(chain):
        memory.semantic.associate(*pair)
    found = memory.retrieval.associative_search("coffee", "semantic")
    assert [(result.content, result.score) for result in found] == [("Brazil", 0.8), ("samba", 0.6)]
    assert "samba" in contents(memory.search("coffee", mode="associative"))
    assert "samba" not in contents(memory.search("coffee"))


def test_a_concept_that_was_updated_is_found_once(memory):
    memory.semantic.add_concept("kiln", attributes={"fuel": "wood"})
    memory.semantic.add_concept("glaze")
    memory.semantic.associate("kiln", "glaze")
    memory.semantic.update_concept("kiln", {"fuel": "gas"})

    for mode in ("associative", "hybrid"):
        assert [result.content for result in memory.search("kiln", mode)] == ["kiln", "glaze"]
    [neighbour] = memory.retrieval.associative_search("kiln", "semantic")
    assert neighbour.content == "glaze"


def test_the_weights_of_a_hybrid_search_count(office):
    def events(query, **weights):
        found = office.retrieval.hybrid_search(query, weights)
        return contents([result for result in found if result.tier == "episodic"])

    assert events("project Berlin", semantic=1)[0] == "The project kicked off in Berlin"
    assert events("project Berlin", temporal=1)[0] == "Planned the project budget"
    assert events("project hotel", contextual=1)[0] == "The project kicked off in Berlin"


@pytest.mark.parametrize("mode", ["semantic", "hybrid", "associative"])
def test_an_empty_query_lists_what_there_is(office, mode):
    assert len(office.search("", mode)) == 8
    assert sorted(contents(office.search("", mode, "procedural"))) == [
        "project planning",
        "swimming",
    ]
