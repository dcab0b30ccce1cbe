import json

import pytest

from ecphora.importers import import_into
from tests.importers.chats.samples import MARCH, mem0


def lines(*values):
    return "\n".join(it if isinstance(it, str) else json.dumps(it) for it in values)


def test_the_mcp_memory_servers_file_becomes_concepts_facts_and_links(brain, write):
    graph = lines(
        {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Keeps bees"]},
        '{"type":"entity","na',
        {"type": "relation", "from": "Ana", "to": "Initech", "relationType": "works_at"},
    )
    assert import_into(brain, write("memory.json", graph)).skipped == 1
    assert brain.concepts.get("Ana").parent == "person"
    assert brain.recall("bees").hits[0].memory.text == "Ana: Keeps bees"
    assert brain.recall("Initech").hits[0].memory.text == "Ana works at Initech"
    assert brain.path("Ana", "Initech")
    assert import_into(brain, write("memory.json", graph)).added == 0


def test_a_graph_read_in_one_piece_keeps_its_names_and_further_fields(brain, write):
    ana = {"name": "Ana", "entityType": "person", "observations": ["Uses Anaconda"], "version": 2}
    relation = {"from": "Ana", "to": "Oslo", "relationType": "livesIn"}
    import_into(brain, write("graph.json", {"entities": [ana], "relations": [relation]}))
    assert brain.recall("Anaconda").hits[0].memory.text == "Ana: Uses Anaconda"
    assert brain.recall("Anaconda").hits[0].memory.data == {"version": 2}
    assert brain.path("Ana", "Oslo")


ALLERGY = mem0(0, "Is allergic to peanuts", categories=["health"], metadata={"app": "diary"})


@pytest.mark.parametrize(
    "export",
    [
        [ALLERGY],
        {"results": [ALLERGY]},
        {"count": 1, "next": None, "results": [{**ALLERGY, "structured_attributes": {"day": 25}}]},
    ],
)
def test_mem0s_memories_keep_their_user_categories_metadata_and_date(brain, write, export):
    assert import_into(brain, write("mem0.json", export)).formats == {"mem0": 1}
    (memory,) = brain.memories(who="ana", tags=["health"])
    assert (memory.text, memory.at, memory.voice) == ("Is allergic to peanuts", MARCH, "agent")
    assert memory.data.items() >= {"app": "diary", "user_id": "ana"}.items()
    assert import_into(brain, write("again.json", export)).added == 0


def test_two_users_memories_stay_apart(brain, write, said):
    facts = [("ana", "The deploy port is 8041"), ("bo", "The deploy port is now 8047")]
    facts += [("ana", "Likes tea"), ("bo", "Likes tea")]
    export = [mem0(number, text, user) for number, (user, text) in enumerate(facts)]
    import_into(brain, write("mem0.json", export))
    assert said() == facts
    assert brain.conflicts() == []


def test_mem0s_relations_become_facts_and_links(brain, write):
    relations = [
        {"source": "user_id:_ana", "relationship": "works_at", "target": "red_cross"},
        {"source": "red_cross", "relationship": "located_in", "destination": "geneva"},
    ]
    import_into(brain, write("mem0.json", {"results": [ALLERGY], "relations": relations}))
    assert brain.recall("works").hits[0].memory.text == "ana works at red cross"
    assert brain.path("ana", "geneva")
