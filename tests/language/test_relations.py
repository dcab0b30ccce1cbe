"""Relations, concepts and actions in plain sentences. Model-written."""

import pytest

from ecphora.language.relations import concepts_and_actions, find_relations


def read(text):
    return [
        f"{text[slice(*found.start)]} {found.kind} {text[slice(*found.end)]}"
        for found in find_relations(text)
    ]


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("Postgres is a relational database.", ["Postgres is_a relational database"]),
        ("a beagle is a kind of dog", ["beagle is_a dog"]),
        ("We like fruit such as apples and pears.", ["apples is_a fruit", "pears is_a fruit"]),
        ("The kit contains a tent and a stove.", ["kit contains tent", "kit contains stove"]),
        ("Billing is part of the platform.", ["platform contains Billing"]),
        (
            "The gateway depends on Redis and the cache is cold.",
            ["gateway requires Redis", "cache has_property cold"],
        ),
        ("Priya lives in Lisbon.", ["Priya at_location Lisbon"]),
        ("I live in Oslo", ["I at_location Oslo"]),
        ("Redis is fast and simple.", ["Redis has_property fast", "Redis has_property simple"]),
        ("The backup runs before the migration.", ["backup before migration"]),
        ("The party happened after the launch.", ["party after launch"]),
        ("Alice maintains the auth service.", ["Alice involves auth service"]),
        ("Valkey is similar to Redis.", ["Valkey similar_to Redis"]),
        ("Is Redis a database?", []),
        ("Redis is not a queue.", []),
        ("The app doesn't need Redis.", []),
        ("That is a great idea!", []),
        ("We need to talk.", []),
        ("If the disk is full, stop.", []),
    ],
)
def test_relations(text, relations):
    assert read(text) == relations


def test_concepts_and_actions():
    concepts, actions = concepts_and_actions("Alice rotated the signing key and broke the gateway.")
    assert concepts == ["alice", "signing key", "gateway"]
    assert actions == ["rotate", "break"]
