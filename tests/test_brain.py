"""Remembering, finding again, hiding and replacing, as a user meets them."""

import asyncio
import inspect
import math
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from ecphora import AsyncBrain, Brain, InputError, NotFoundError, StoreError


def texts(result):
    return [hit.memory.text for hit in result.hits]


def test_a_memory_comes_back_whole_after_a_restart(store):
    given = {
        "text": "  Naïve\0 text ✓ 東京\r\n",
        "who": "Ines",
        "episode": "standup",
        "source": "chat:7",
        "key": "odd",
        "kind": "fact",
        "tags": ("a", "b"),
        "context": {"project": "shop"},
        "data": {"big": 2**80, "list": [1.5, None]},
        "importance": 0.9,
        "valence": -0.5,
        "pinned": True,
        "at": datetime(2020, 1, 2, 3, 4, 5, 678, tzinfo=UTC),
    }
    with Brain(store) as brain:
        id = brain.remember(**given).id
    with Brain(store) as brain:
        assert {name: getattr(brain.get(id), name) for name in given} == given


def test_one_sentence_five_times_is_one_memory(brain):
    ids = {brain.remember("Backups run at 02:00").id for _ in range(5)}
    assert len(ids) == brain.health().memories == 1


def test_the_same_words_from_someone_else_are_another_memory(brain):
    assert brain.remember("I agree", who="Ines").id != brain.remember("I agree", who="Bob").id


def test_a_repeat_adds_its_tags_and_brings_back_what_was_forgotten(brain):
    first = brain.remember("Use pnpm here", tags=["tools"])
    brain.forget(first.id)
    again = brain.remember("Use pnpm here", tags=["rules"])
    assert (again.tags, again.status) == (("tools", "rules"), "current")
    assert texts(brain.recall("pnpm", tags=["rules"])) == ["Use pnpm here"]


def test_a_key_holds_its_latest_value_even_one_it_had_before(brain):
    for value in ("red", "green", "red", "green", "red"):
        brain.remember(value, key="light")
        assert brain.get(key="light").text == value
        assert [memory.text for memory in brain.memories()] == [value]


def test_keys_supersede_within_one_batch(brain):
    brain.remember_many({"text": f"version {n}", "key": "v"} for n in (1, 2, 1, 3))
    assert [memory.text for memory in brain.memories()] == ["version 3"]


def test_forgetting_or_erasing_the_newer_fact_brings_back_the_older(brain):
    old = brain.remember("We meet in room one")
    new = brain.remember("The meeting is upstairs", replaces=old.id)
    assert brain.get(old.id).status == "superseded"
    brain.forget(new.id)
    assert brain.get(old.id).status == "current"
    brain.restore(new.id)
    assert brain.get(old.id).status == "superseded"
    brain.erase(new.id)
    assert brain.get(old.id).status == "current"


@pytest.mark.parametrize("verb", ["forget", "erase"])
def test_removing_a_middle_version_leaves_only_the_newest(brain, verb):
    _, middle, _ = (brain.remember(f"plan {letter}", key="plan") for letter in "xyz")
    getattr(brain, verb)(middle.id)
    assert [memory.text for memory in brain.memories()] == ["plan z"]


def test_as_of_shows_what_held_then(brain, clock):
    brain.remember("The office is in Porto", key="office")
    clock.advance(days=30)
    brain.remember("The office is in Madrid", key="office")
    assert texts(brain.recall("office", as_of="2026-03-20")) == ["The office is in Porto"]
    assert texts(brain.recall("office")) == ["The office is in Madrid"]
    assert len(brain.recall("office", history=True).hits) == 2


def test_brains_in_one_store_keep_apart_and_are_dropped_alone(store):
    with Brain(store, "work") as work, Brain(store, "home") as home:
        secret = work.remember("The merger closes in June")
        home.remember("Water the fern")
        assert home.get(secret.id) is None
        assert texts(home.recall("merger")) == ["Water the fern"]
        with pytest.raises(InputError, match="empty"):
            home.drop("")
        home.drop("work")
        assert (home.brains(), work.health().memories, home.health().memories) == (["home"], 0, 1)


def test_a_day_belongs_to_the_brains_zone():
    for zone, day in (("Asia/Tokyo", 2), ("UTC", 1)):
        with Brain(":memory:", timezone=zone, embedder=None) as brain:
            assert brain.remember("Launch", at="2026-03-02T00:30+09:00").at.day == day


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": 5}, "must be a string"),
        ({"text": "bad \ud800"}, "surrogate"),
        ({"text": "x" * 2_000_001}, "limit is 2,000,000"),
        ({"at": "the other day"}, "can't be read"),
        ({"at": "0001-01-01T00:00+14:00"}, "can't be read"),
        ({"importance": math.nan}, "from 0 to 1"),
        ({"importance": 10**400}, "from 0 to 1"),
        ({"valence": 2}, "from -1 to 1"),
        ({"tags": [None]}, "must be a string"),
        ({"context": ["a"]}, "map of strings"),
        ({"data": {"x": math.inf}}, "plain JSON"),
        ({"data": {1: 2}}, "keys must be strings"),
        ({"data": object()}, "plain JSON"),
        ({"pinned": "yes"}, "true or false"),
        ({"colour": "red"}, "no field 'colour'"),
    ],
)
def test_one_bad_item_is_named_and_nothing_is_stored(brain, arguments, complaint):
    with pytest.raises(InputError, match=f"Item 1: .*{complaint}"):
        brain.remember_many(["fine", {"text": "also fine"} | arguments])
    assert brain.health().memories == 0


def test_replacing_a_missing_memory_stores_nothing(brain):
    with pytest.raises(NotFoundError):
        brain.remember_many(["fine", {"text": "new", "replaces": "0123456789abcdef"}])
    assert brain.health().memories == 0


@pytest.mark.parametrize("verb", ["forget", "restore", "erase", "pin"])
@pytest.mark.parametrize("id", ["0123456789abcdef", "", "é\ud800", "current"])
def test_an_unknown_id_is_an_error(brain, verb, id):
    brain.remember("Something")
    assert brain.get(id) is None
    with pytest.raises(NotFoundError):
        getattr(brain, verb)(id)


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": ""},
        {"timezone": "Mars/Olympus"},
        {"clock": 5},
        {"embedder": 5},
        {"settings": {"x": 1}},
    ],
)
def test_bad_arguments_open_no_store(store, arguments):
    with pytest.raises(InputError):
        Brain(store, **arguments)
    assert not store.exists()


def test_a_closed_brain_says_so(brain):
    brain.close()
    with pytest.raises(StoreError, match="closed"):
        brain.recall("anything")


def test_importing_loads_no_model_and_no_numpy():
    code = "import sys, ecphora; print({'numpy', 'onnxruntime', 'socket'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_async_brain_works_like_brain():
    async def story():
        async with AsyncBrain(":memory:") as brain:
            await asyncio.gather(*(brain.remember(f"Shelf {n} holds tea") for n in range(5)))
            await brain.working.put("goal", "Find the tea")
            listed = [memory async for memory in brain.memories()]
            return len(listed), await brain.recall("shelf 3"), await brain.working.get("goal")

    count, result, goal = asyncio.run(story())
    assert (count, texts(result)[0], goal) == (5, "Shelf 3 holds tea", "Find the tea")


def test_async_brain_has_every_verb_with_the_same_signature():
    for name, verb in vars(Brain).items():
        if not name.startswith("_") and name != "sibling":
            twin = getattr(AsyncBrain, name)
            assert not callable(verb) or inspect.signature(twin) == inspect.signature(verb)
