"""What `why` promises, both with the reader and by rules alone."""

import json
import random
from itertools import product
from pathlib import Path

import pytest

from ecphora import Brain, InputError

CASES = json.loads(Path(__file__).with_name("why.json").read_text())


def unrelated(count):
    people = ["Ines", "Kofi", "Mei", "Ravi", "Sven"]
    deeds = ["painted", "sold", "bought", "repaired", "borrowed"]
    things = ["kayak", "violin", "tent", "bicycle", "sofa"]
    endings = ["in spring", "because the weather turned", "to save money", "with a cousin"]
    notes = ["{} {} a {} {}.".format(*parts) for parts in product(people, deeds, things, endings)]
    return notes[:count]


@pytest.fixture(scope="module", params=["default", None], ids=["reader", "rules"])
def reader(request):
    return request.param


@pytest.fixture
def brain(clock, reader):
    with Brain(":memory:", clock=clock, timezone="UTC", reader=reader) as brain:
        yield brain


@pytest.fixture(scope="module", params=[0, 500], ids=["alone", "among 500"])
def told(request, reader):
    notes = [note for case in CASES["chains"] + CASES["no_cause"] for note in case["memories"]]
    notes += unrelated(request.param)
    random.Random(request.param).shuffle(notes)
    with Brain(":memory:", reader=reader) as brain:
        brain.remember_many(notes)
        yield brain


def trails(brain, cue, **options):
    return [[step.text for step in chain.steps] for chain in brain.why(cue, **options)]


def assert_holds_the_trail(brain, case):
    steps = trails(brain, case["ask"])[0]
    assert len(steps) <= len(case["trail"]) + 3
    rest = " | ".join(steps).lower()
    for word in case["trail"]:
        assert word in rest
        rest = rest.partition(word)[2]


@pytest.mark.parametrize("case", CASES["chains"], ids=lambda case: case["ask"])
def test_the_first_chain_holds_the_trail(told, case):
    assert_holds_the_trail(told, case)


@pytest.mark.parametrize("case", CASES["no_cause"], ids=lambda case: case["ask"])
def test_with_no_known_cause_there_is_no_trail(told, case):
    assert told.why(case["ask"]) == []


def test_recall_and_context_bring_the_whole_trail(told):
    hits = told.recall("why was the release delayed?", limit=5).hits
    assert any("NTP" in hit.memory.text for hit in hits)
    assert "NTP" in told.context("why was the release delayed?", preview=True).text


def test_each_step_names_its_evidence(brain):
    second = brain.remember("The disk filled up because logs were never rotated.")
    first = brain.remember("The backup failed because the disk was full.")
    [chain] = brain.why("why did the backup fail?")
    assert [(step.link, step.memory.id) for step in chain.steps[1:]] == [
        ("caused_by", first.id),
        ("caused_by", second.id),
    ]
    assert str(chain).startswith("The backup failed <- caused_by <- the disk was full <- ")
    assert trails(brain, first.id) == trails(brain, "The backup failed. Why?")


@pytest.mark.parametrize("hide", ["forget", "erase"])
def test_a_hidden_memory_leaves_the_trail(brain, hide):
    brain.remember("The backup failed because the disk was full.")
    second = brain.remember("The disk filled up because logs were never rotated.")
    getattr(brain, hide)(second.id)
    assert trails(brain, "why did the backup fail?") == [["The backup failed", "the disk was full"]]


def test_the_reason_that_speaks_of_the_rival_comes_first(brain, clock):
    brain.remember("We chose PostgreSQL over MongoDB because we need transactions.")
    clock.advance(hours=1)
    brain.remember("We chose PostgreSQL over MySQL because of partial indexes.")
    assert trails(brain, "why PostgreSQL rather than MongoDB?")[0][1] == "we need transactions"


@pytest.mark.parametrize(
    ("report", "at", "is_step"),
    [
        ("Alice changed the JWT config", "2026-03-09T09:00", True),
        ("The JWT config was edited by Alice", "2026-03-09T09:00", True),
        ("Alice pushed a change to the JWT config", "2026-03-09T09:00", True),
        ("alice edited the jwt config", "2026-03-11T09:01", True),
        ("On Monday, Alice updated our JWT config without a review", "2026-03-12T09:00", True),
        ("Alice changed the JWT config", "2026-03-12T09:00", False),
        ("Alice changed the JWT config", "2025-03-09T09:00", False),
        ("Alice changed the JWT config today", "2026-03-11T09:01", False),
        ("Alice changed the JWT config to fix the outage", "2026-03-11T09:01", False),
        ("Alice changed the nginx config", "2026-03-09T09:00", False),
        ("Alice changed the JWT config docs", "2026-03-09T09:00", False),
        ("Alice reviewed the JWT config", "2026-03-09T09:00", False),
        ("Alice hasn't changed the JWT config", "2026-03-09T09:00", False),
        ("Alice should have changed the JWT config", "2026-03-09T09:00", False),
    ],
)
def test_a_trail_ends_with_who_had_changed_the_thing_to_blame(brain, report, at, is_step):
    brain.remember(
        "The outage on Tuesday was caused by a broken JWT config.", at="2026-03-11T09:00"
    )
    brain.remember(report, at=at)
    [chain] = brain.why("why did the outage happen?")
    assert str(chain).endswith(f"JWT config <- involves <- {report}" if is_step else "JWT config")


def test_several_causes_give_several_trails(brain):
    brain.remember("The outage was caused by a full disk and an expired key.")
    brain.remember("A power cut contributed to the outage.")
    causes = {trail[1] for trail in trails(brain, "what caused the outage?")}
    assert causes == {"a full disk", "an expired key", "A power cut"}
    assert len(brain.why("what caused the outage?", limit=1)) == 1


def test_a_cause_that_was_ruled_out_is_dropped(brain, clock):
    brain.remember("The outage was caused by DNS.")
    clock.advance(hours=1)
    brain.remember("The outage was not caused by DNS but by a bad cable.")
    assert trails(brain, "why the outage?") == [["The outage", "a bad cable"]]


@pytest.mark.parametrize(
    "turns",
    [
        ["Why did you move to Lisbon?", "Because the rent doubled."],
        ["Why did you move to Lisbon?", "The rent doubled, sadly."],
        ["Hello!", "I moved to Lisbon.", "Oh, why?", "because the rent doubled"],
        ["Hello!", "The rent doubled.", "Ouch.", "The rent doubled. That's why I moved to Lisbon."],
    ],
)
def test_the_cause_may_be_in_another_turn(brain, turns):
    for place, turn in enumerate(turns):
        brain.remember(turn, who=["Omar", "Priya"][place % 2], episode="chat")
    assert "rent doubled" in trails(brain, "why did Priya move to Lisbon?")[0][1]
    assert brain.why("why did Omar move to Lisbon?") == []


def test_a_trail_runs_from_one_conversation_into_another(brain):
    brain.remember("Logins failed because the cache was empty.", who="Omar", episode="monday")
    brain.remember("The cache was empty because Priya flushed it.", who="Omar", episode="friday")
    assert trails(brain, "why did logins fail?")[0][1:] == [
        "the cache was empty",
        "Priya flushed it",
    ]


def test_i_is_the_speaker(brain):
    brain.remember("i sold the car cuz i lost my job", who="Omar")
    brain.remember("I lost my job because the shop closed.", who="Priya")
    brain.remember("Omar lost his job because the factory moved.", who="Priya")
    [trail] = trails(brain, "why did omar sell the car")
    assert trail[1:] == ["i lost my job", "the factory moved"]


def test_the_day_tells_two_outages_apart(brain):
    brain.remember("The outage was caused by a bad cable.", at="2026-03-09T10:00")
    brain.remember("The outage was caused by a full disk.", at="2026-03-10T10:00")
    assert trails(brain, "what caused Monday's outage?") == [["The outage", "a bad cable"]]


def test_stated_links_and_aliases_join_the_trail(brain):
    brain.remember("The Falcon launch slipped because of the security review.")
    brain.link("new export rules", "security review", "leads_to")
    brain.alias("Falcon", "Project X")
    [trail] = trails(brain, "why was Project X delayed?")
    assert trail[1:] == ["the security review", "new export rules"]


def test_a_link_between_memories_is_a_cause(brain):
    decision = brain.remember("We will keep Postgres on the same host.")
    reason = brain.remember("A managed database would need a month of Terraform work.")
    brain.link(decision.id, reason.id, "caused_by")
    assert trails(brain, "why do we keep Postgres on the host?") == [[decision.text, reason.text]]


def test_a_long_trail_is_followed_by_words_alone():
    with Brain(":memory:", embedder=None) as brain:
        brain.remember_many(f"Job {job} failed because job {job + 1} failed." for job in range(20))
        [trail] = trails(brain, "why did job 0 fail?")
    assert trail[1:] == [f"job {job} failed" for job in range(1, 21)]


def test_a_cause_is_found_deep_in_a_long_text(brain):
    filler = " ".join(unrelated(300))
    brain.remember(f"{filler} The boiler failed because a valve stuck. {filler}")
    assert trails(brain, "why did the boiler fail?") == [["The boiler failed", "a valve stuck"]]


@pytest.mark.parametrize(
    "cue", ["why", "?", "why 東京", "why " * 9000, "why yesterday?", "*"], ids=len
)
def test_odd_questions_have_no_answer(told, cue):
    assert told.why(cue) == []


@pytest.mark.parametrize(
    "options", [{"cue": " "}, {"cue": "x", "limit": 0}, {"cue": "x", "now": "?"}]
)
def test_bad_arguments_are_refused(brain, options):
    with pytest.raises(InputError):
        brain.why(**options)
