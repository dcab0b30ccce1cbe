import json
from pathlib import Path

import pytest

from ecphora import Brain, EcphoraError

CASES = json.loads(Path(__file__).with_name("changes.json").read_text("utf-8"))
UNRELATED = [
    template.format(thing=thing, number=number)
    for number in range(10)
    for thing in "kiln loom canoe ferry easel piano quilt tandem orchard lantern".split()  # noqa: SIM905
    for template in (
        "We use {thing}{number} for chore {number}{thing}",
        "I like {thing} number {number}",
        "The weight of {thing} {number} is {number}0 kg",
        "Omar repaired the {thing} in bay {number}",
        "The {thing} in shed {number} needs paint",
    )
]


@pytest.fixture
def brain(clock):
    with Brain(":memory:", clock=clock, timezone="UTC", embedder=None) as brain:
        yield brain


def statuses(brain, *memories):
    return [brain.get(memory.id).status for memory in memories]


def found(brain, cue, **options):
    return [hit.memory.text for hit in brain.recall(cue, **options).hits]


def tell(brain, clock, *texts, **options):
    memories = []
    for text in texts:
        memories.append(brain.remember(text, **options))
        clock.advance(days=7)
    return memories


@pytest.mark.parametrize("crowd", [[], UNRELATED], ids=["alone", "among 500"])
@pytest.mark.parametrize("case", CASES["changed"], ids=lambda case: case["second"])
def test_a_changed_fact_gives_way_and_stays_in_history(clock, case, crowd):
    embedder = None if crowd else "default"
    with Brain(":memory:", clock=clock, timezone="UTC", embedder=embedder) as brain:
        first = brain.remember(case["first"])
        brain.remember_many(crowd)
        clock.advance(days=7)
        second = brain.remember(case["second"])

        assert statuses(brain, first, second) == ["superseded", "current"]
        assert brain.health().superseded == 1
        assert found(brain, case["ask"])[0] == case["second"]
        assert case["first"] in found(brain, case["ask"], history=True)


@pytest.mark.parametrize("crowd", [[], UNRELATED], ids=["alone", "among 500"])
def test_facts_that_can_both_hold_stay_current(clock, crowd):
    for texts in CASES["both_hold"]:
        with Brain(":memory:", clock=clock, embedder=None) as brain:
            brain.remember_many(crowd)
            assert statuses(brain, *tell(brain, clock, *texts)) == ["current", "current"]
            assert brain.conflicts() == []


def test_one_batch_can_hold_a_fact_and_its_changes(brain):
    memories = brain.remember_many(f"The staging port is {port}" for port in range(8040, 8060))
    assert [memory.status for memory in memories] == ["superseded"] * 19 + ["current"]


def test_a_fact_written_late_takes_its_place_in_history(brain):
    brain.remember("Ines lives in Porto", at="2020-01-01")
    brain.remember("Ines moved to Madrid", at="2026-01-01")
    late = brain.remember("Ines moved to Lyon", at="2023-01-01")

    assert late.status == "superseded"
    for year, city in (("2021", "in Porto"), ("2024", "to Lyon"), ("2026", "to Madrid")):
        [text] = found(brain, "Ines", as_of=f"{year}-02-01")
        assert text.endswith(city)


@pytest.mark.parametrize("remove", [Brain.forget, Brain.erase])
def test_removing_the_newer_fact_brings_the_older_back(brain, clock, remove):
    old, new = tell(brain, clock, "Standup is at 9:30", "Standup is now at 10:00")
    remove(brain, new.id)
    assert found(brain, "standup") == [old.text]


def test_each_speaker_has_a_home(brain):
    ines = brain.remember("I live in Porto", who="Ines")
    bob = brain.remember("I live in Leeds", who="Bob")
    brain.remember("Ines moved to Madrid", who="Bob")
    assert statuses(brain, ines, bob) == ["superseded", "current"]


def test_each_project_has_its_own_port(brain):
    shop = brain.remember("The staging port is 8041", context={"project": "shop"})
    blog = brain.remember("The staging port is 9000", context={"project": "blog"})
    brain.remember("The staging port is 9001", context={"project": "blog"})
    assert statuses(brain, shop, blog) == ["current", "superseded"]
    assert brain.conflicts() == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"pinned": True}, {}),
        ({"key": "port"}, {}),
        ({"who": "Ana"}, {"who": "Bob"}),
        ({"context": {"project": "shop"}}, {}),
        ({"tags": ["shop"]}, {"tags": ["blog"]}),
    ],
)
def test_doubt_makes_a_conflict_and_keeps_both(brain, older, newer):
    old = brain.remember("The staging port is 8041", **older)
    new = brain.remember("The staging port is 8047", **newer)
    [conflict] = brain.conflicts()
    assert (conflict.newer.id, conflict.older.id) == (new.id, old.id)
    assert statuses(brain, old, new) == ["current", "current"]


def test_health_counts_the_conflicts(brain, clock):
    tell(brain, clock, "The API supports XML", "The API does not support XML")
    assert brain.health().conflicts == 1


def test_a_memory_that_says_more_is_not_hidden(brain, clock):
    old, _ = tell(brain, clock, "Ines lives in Porto and keeps bees", "Ines moved to Madrid")
    assert statuses(brain, old) == ["current"]
    assert len(brain.conflicts()) == 1


def test_the_newer_side_of_a_conflict_is_recalled_first(brain, clock):
    _, new = tell(brain, clock, "I like rye bread", "Honestly, I don't like rye bread")
    assert found(brain, "do I like rye bread?")[0] == new.text


@pytest.mark.parametrize(
    ("keep", "expected"),
    [(0, ["current", "superseded"]), (1, ["superseded", "current"]), (None, ["current"] * 2)],
)
@pytest.mark.parametrize("second", ["Backups run at 14:00", "Backups now run at 14:00"])
def test_a_user_has_the_last_word(brain, clock, second, keep, expected):
    pair = tell(brain, clock, "Backups run at 02:00", second)
    for _ in range(2):
        brain.settle(pair[0].id, pair[1].id, keep="both" if keep is None else pair[keep].id)
        assert statuses(brain, *pair) == expected
        assert brain.conflicts() == []


def test_an_undone_guess_leaves_no_gap_in_history(brain, clock):
    old, new = tell(brain, clock, "The port is 80", "The port is 443")
    brain.settle(new.id, old.id)
    assert len(found(brain, "port", as_of=new.at)) == 2


def test_a_conflict_closes_when_one_side_goes(brain, clock):
    _, new = tell(brain, clock, "The API supports XML", "The API does not support XML")
    brain.forget(new.id)
    assert brain.conflicts() == []
    brain.restore(new.id)
    assert len(brain.conflicts()) == 1


def test_settling_wrongly_says_what_to_do(brain, clock):
    first, second, third = tell(brain, clock, *(f"The port is {port}" for port in (1, 2, 3)))
    keyed = tell(brain, clock, "red", "blue", key="colour")
    for ids, keep, message in [
        ((first.id, first.id), "both", "two different"),
        ((first.id, "nothing"), "both", "no memory"),
        ((first.id, second.id), "newer", "one of the ids"),
        ((first.id, third.id), "both", f"It is {second.id}"),
        ((keyed[0].id, keyed[1].id), "both", "share a key"),
    ]:
        with pytest.raises(EcphoraError, match=message):
            brain.settle(*ids, keep=keep)
