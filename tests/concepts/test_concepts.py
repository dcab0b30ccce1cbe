"""Concepts, their attributes and their hierarchy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ecphora import Brain, InputError, NotFoundError


@pytest.fixture
def concepts(brain):
    brain.concepts.add("animal", attributes={"alive": True, "legs": 4})
    brain.concepts.add("bird", parent="animal", attributes={"legs": 2, "flies": True})
    brain.concepts.add("Penguin", parent="bird", attributes={"flies": False})
    return brain.concepts


def test_the_nearest_attribute_wins(concepts):
    assert concepts.attributes("penguin") == {"alive": True, "legs": 2, "flies": False}
    assert concepts.get("PENGUIN").inherited == {"alive": True, "legs": 2}
    assert concepts.ancestors("penguin") == ["bird", "animal"]
    assert concepts.children("bird") == ["Penguin"]


def test_adding_again_merges(concepts):
    bird = concepts.add("Bird", attributes={"feathers": True, "flies": None})
    assert (bird.parent, bird.attributes) == ("animal", {"legs": 2, "feathers": True})
    assert concepts.add("bird").id == bird.id
    assert len(concepts) == len(list(concepts)) == 3


def test_a_new_parent_replaces_the_old(concepts):
    concepts.add("penguin", parent="animal")
    assert concepts.parents("penguin") == ["animal"]
    assert concepts.children("bird") == []


def test_memories_and_links_give_parents_too(brain, concepts):
    brain.remember("Pingu is a penguin.")
    brain.link("robin", "bird", "is_a")
    assert concepts.attributes("Pingu")["flies"] is False
    assert concepts.children("bird") == ["Penguin", "robin"]
    assert [step.text for step in brain.path("Pingu", "animal").steps][-2:] == ["bird", "animal"]


def test_a_concept_cannot_descend_from_itself(concepts):
    with pytest.raises(InputError, match="can't be the parent"):
        concepts.add("animal", parent="penguin")
    assert concepts.get("animal").parent is None


def test_a_removed_concept_takes_its_versions_along(concepts):
    concepts.add("bird", description="It has wings.")
    concepts.remove("bird")
    assert "bird" not in concepts
    assert concepts.add("bird").attributes == {}
    with pytest.raises(NotFoundError):
        concepts.remove("fish")


@pytest.mark.parametrize("embedder", ["default", None])
def test_similar_concepts(embedder):
    with Brain(":memory:", embedder=embedder) as brain:
        for name, parent in [("dog", "pet"), ("lorry", "vehicle"), ("cat", "pet")]:
            brain.concepts.add(name, parent=parent)
        assert brain.concepts.similar("dog")[0][0].name == "cat"


def test_a_new_case_is_placed_by_its_features(concepts):
    fits = concepts.place({"legs": 2, "flies": False})
    assert [(concept.name, round(fit, 2)) for concept, fit in fits] == [("Penguin", 0.67)]


def test_writers_at_once_lose_no_attribute(concepts):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda size: concepts.add("egg", attributes={f"s{size}": size}), range(8)))
    assert len(concepts.get("egg").attributes) == 8


def test_concepts_survive_an_export(brain, concepts):
    with Brain(":memory:", embedder=None) as other:
        other.load(brain.export())
        assert other.concepts.attributes("penguin") == concepts.attributes("penguin")


def test_a_given_vector_outlasts_a_change_but_not_a_removal():
    concepts = Brain(":memory:", embedder=None).concepts
    concepts.add("east", vector=[1, 0])
    concepts.add("west", vector=[-1, 0])
    concepts.add("East", attributes={"sun": "rises"})
    nearest = concepts.similar([2, 0])
    assert [(concept.name, cosine) for concept, cosine in nearest] == [("east", 1), ("west", -1)]
    concepts.remove("east")
    concepts.add("east", description="Where the sun rises")
    assert concepts.vector("east") is None


def test_a_bad_vector_leaves_no_concept_behind(concepts):
    with pytest.raises(InputError, match="finite numbers"):
        concepts.add("north", vector=[0, float("nan")])
    assert "north" not in concepts
