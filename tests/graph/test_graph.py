"""Paths, neighbourhoods, stated links, and the files that a graph is written to."""

import csv
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from ecphora import Brain, InputError, NotFoundError
from ecphora.exporters import write_graphml, write_neo4j
from ecphora.memories.link_kinds import LINK_KINDS, spreading_weight


@pytest.fixture
def brain(clock):
    with Brain(":memory:", clock=clock, timezone="UTC", embedder=None) as brain:
        brain.remember_many(
            [
                "Dana maintains the auth service.",
                "The auth service depends on Redis.",
                "Redis runs in Frankfurt.",
                "omar had lunch with dana on Tuesday",
                "The outage was caused by a broken JWT config.",
                "The JWT config broke because Alice rotated the key.",
            ]
        )
        yield brain


def walked(chain):
    return [(step.link, step.text) for step in chain.steps]


def triples(graph):
    return {(link.start, link.kind, link.end) for link in graph.links}


def test_a_path_is_typed_and_shows_its_evidence(brain):
    chain = brain.path("dana", "FRANKFURT")
    assert str(chain) == (
        "Dana -> involves -> auth service -> requires -> Redis -> at_location -> Frankfurt"
    )
    assert chain.steps[2].memory.text == "The auth service depends on Redis."
    assert all(step.reverse for step in brain.path("Frankfurt", "Dana").steps[1:])


def test_a_path_follows_causes(brain):
    links = [link for link, _ in walked(brain.path("outage", "Alice"))]
    assert links == [None, "caused_by", "caused_by", "involves"]


def test_a_path_crosses_lower_case_chat(brain):
    assert walked(brain.path("Omar", "auth service"))[1][0] == "co_occurs"


def test_things_that_share_only_a_day_have_no_path(brain):
    assert brain.path("Dana", "Alice") is None
    assert brain.path("Dana", "a volcano") is None


def test_a_forgotten_memory_breaks_the_path(brain):
    brain.forget(brain.path("Dana", "Frankfurt").steps[2].memory.id)
    assert brain.path("Dana", "Frankfurt") is None


def test_a_stated_link_beats_a_shared_mention(brain):
    brain.link("Omar", "Dana", "Related To")
    assert walked(brain.path("Omar", "Dana"))[1:] == [("related_to", "Dana")]
    assert brain.unlink("dana", "omar") == 1
    assert walked(brain.path("Omar", "Dana"))[1][0] == "co_occurs"


def test_a_long_way_of_stated_links_is_found_among_many(brain):
    tables = ["Customer", "Invoice", "Line", "Track", "Album", "Artist"]
    for table, next_table in pairwise(tables):
        brain.link(table, next_table, "requires")
        for column in range(30):
            brain.link(table, f"{table}.column{column}", "contains")
    assert [text for _, text in walked(brain.path("Customer", "Artist"))] == tables


def test_a_path_goes_through_an_alias_and_past_a_hub(brain):
    brain.remember_many(f"Redis served batch {batch} quickly." for batch in range(200))
    brain.alias("Redis", "the blob")
    assert [text for _, text in walked(brain.path("blob", "Dana"))][1:] == [
        "Redis",
        "auth service",
        "Dana",
    ]


@pytest.mark.parametrize("kind", LINK_KINDS)
def test_every_kind_can_be_stated_and_walked(brain, kind):
    assert brain.link("Falcon", "Kafka", kind, weight=0.5).weight == 0.5
    assert walked(brain.path("Falcon", "Kafka"))[1:] == [(kind, "Kafka")]
    assert 0 < spreading_weight(kind, True) <= 1


def test_a_question_opens_the_links_that_answer_it():
    assert spreading_weight("at_location", True, "where") > spreading_weight("at_location", True)


def test_bad_links_are_refused(brain):
    with pytest.raises(InputError, match="caused_by"):
        brain.link("Dana", "Omar", "likes")
    with pytest.raises(InputError, match="different"):
        brain.link("Dana", "dana")
    with pytest.raises(InputError, match="weight"):
        brain.link("Dana", "Omar", weight=float("nan"))
    with pytest.raises(NotFoundError):
        brain.link("0123456789abcdef", "Omar")


def test_a_neighbourhood_grows_with_depth(brain):
    near, far = (triples(brain.graph("Redis", depth=depth)) for depth in (1, 2))
    assert ("Redis", "at_location", "Frankfurt") in near
    assert ("Dana", "involves", "auth service") in far - near


def test_a_neighbourhood_is_bounded_and_says_so(brain):
    brain.remember_many(f"Redis holds Shard{shard} for Team{shard % 7}." for shard in range(400))
    graph = brain.graph("Redis", depth=6)
    ids = {node.id for node in graph.nodes}
    assert len(ids) == len(graph.nodes) <= 150 and graph.truncated
    assert all(link.start in ids and link.end in ids for link in graph.links)


def test_days_weeks_months_and_years_are_nodes(brain):
    found = triples(brain.graph("last Tuesday"))
    assert {("2026-W11", "contains", "2026-03-10"), ("2026", "contains", "2026-03")} <= found
    assert any("lunch" in node.text for node in brain.graph("last Tuesday", depth=1).nodes)


def test_one_thing_is_one_node(brain):
    brain.remember("We chose PostgreSQL on Tuesday. The launch is in March.")
    brain.remember("postgresql needs tuning")
    for graph in (brain.graph("postgresql"), brain.whole_graph()):
        named = [node for node in graph.nodes if node.text.lower() in ("postgresql", "tuesday")]
        assert [(node.kind, node.text) for node in named] == [("name", "PostgreSQL")]
        assert ("PostgreSQL", "requires", "tuning") in triples(graph)
        assert not any(node.text.lower() == "march" for node in graph.nodes)


def test_the_graph_of_a_memory_has_its_versions(brain):
    old, new = (brain.remember(text, key="port") for text in ("Port 80.", "Port 81."))
    for id in (old.id, new.id):
        assert (new.id, "supersedes", old.id) in triples(brain.graph(id, depth=1))


def test_exports_keep_text_as_text(brain, tmp_path):
    brain.remember('=SUM(A1) <b>"x" & y</b>\nnext\x07 line')
    graph = brain.whole_graph()
    write_graphml(graph, tmp_path / "brain.graphml")
    write_neo4j(graph, tmp_path / "neo4j")

    tree = ElementTree.parse(tmp_path / "brain.graphml")
    ids = {node.get("id") for node in tree.findall(".//{*}node")}
    edges = tree.findall(".//{*}edge")
    assert (len(ids), len(edges)) == (len(graph.nodes), len(graph.links))
    assert all({edge.get("source"), edge.get("target")} <= ids for edge in edges)
    assert any('<b>"x" & y</b>' in (data.text or "") for data in tree.findall(".//{*}data"))

    nodes, links = (
        list(csv.DictReader((tmp_path / "neo4j" / name).read_text("utf-8").splitlines()))
        for name in ("nodes.csv", "links.csv")
    )
    assert {node["id:ID"] for node in nodes} == ids
    assert not any(node["text"].startswith("=") for node in nodes)
    assert {"CAUSED_BY", "REQUIRES", "HAPPENED_AT"} <= {link[":TYPE"] for link in links}


def test_an_export_to_a_bad_place_says_so(brain, tmp_path):
    with pytest.raises(InputError, match="can't be written"):
        write_graphml(brain.whole_graph(), tmp_path)
