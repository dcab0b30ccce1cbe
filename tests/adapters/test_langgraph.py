import asyncio
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.store.memory import InMemoryStore

from ecphora import Brain, InputError
from ecphora.adapters.langgraph import EcphoraStore


def test_an_item_comes_back_exactly_and_is_recalled_by_meaning(brain, clock):
    store = EcphoraStore(brain)
    value = {"text": "Ana is allergic to peanuts", "seen": [1, 2.0, True, None], "more": {}}
    store.put(("users", "ana"), "food", value)
    store.put(("users", "ana"), "job", {"text": "Ana repairs bicycles"})
    store.put(("users", "anabel"), "food", value)
    clock.advance(days=900)
    brain.sleep()

    for user in ("ana", "anabel"):
        assert repr(store.get(("users", user), "food").value) == repr(value)
    best, other = store.search(("users", "ana"), query="what can't she eat?")
    assert (best.key, other.key) == ("food", "job")
    assert best.score > (other.score or 0)
    assert brain.recall("bicycles").hits[0].memory.text == "Ana repairs bicycles"


def test_an_update_keeps_the_time_of_creation_and_a_delete_hides_every_version(brain, clock):
    store, start = EcphoraStore(brain), clock.now
    for city in ("Oslo", "Lisbon", "Oslo"):
        store.put(("ana",), "home", {"city": city})
        clock.advance(days=1)
    item = asyncio.run(store.aget(("ana",), "home"))
    assert (item.value["city"], item.created_at, (item.updated_at - start).days) == (
        "Oslo",
        start,
        2,
    )
    store.delete(("ana",), "home")
    assert store.get(("ana",), "home") is None
    assert brain.recall("Oslo Lisbon").hits == []


def test_only_the_indexed_fields_are_searched(brain):
    store = EcphoraStore(brain)
    store.put(("docs",), "a", {"title": "Bees", "body": "Wasps"}, index=["title"])
    store.put(("docs",), "b", {"title": "Bees"}, index=False)
    assert [memory.text for memory in brain.memories()] == ["Bees", "docs/b"]
    assert [item.score is None for item in store.search((), query="bees")] == [False, True]


def test_a_value_that_cannot_be_stored_is_refused(brain):
    with pytest.raises(InputError, match="plain JSON"):
        EcphoraStore(brain).put(("docs",), "a", {"ids": object()})


_namespaces = st.lists(st.sampled_from(["a", "A", "b c"]), min_size=1, max_size=3).map(tuple)
_values = st.fixed_dictionaries({"n": st.integers(0, 3), "text": st.text(max_size=8)})
_puts = st.tuples(_namespaces, st.sampled_from(["", "k", "K", "k" * 3000]), st.none() | _values)


@given(st.lists(_puts, max_size=12), _namespaces)
def test_it_agrees_with_langgraphs_own_store(puts, prefix):
    def contents(store, **options):
        items = store.search(options.pop("prefix", ()), limit=100, **options)
        return sorted((item.namespace, item.key, repr(item.value)) for item in items)

    with Brain(":memory:", embedder=None) as brain:
        ours, theirs = EcphoraStore(brain), InMemoryStore()
        for namespace, key, value in puts:
            for store in (ours, theirs):
                store.put(namespace, key, value) if value else store.delete(namespace, key)
        for options in ({}, {"prefix": prefix}, {"filter": {"n": {"$gte": 2}}}, {"query": "text"}):
            assert contents(ours, **options) == contents(theirs, **options)

        # LangGraph's store goes on listing a namespace that has been emptied, so start afresh.
        fresh = InMemoryStore()
        for item in theirs.search((), limit=100):
            fresh.put(item.namespace, item.key, item.value)
        for options in (
            {"max_depth": 2},
            {"prefix": ("*", "a")},
            {"suffix": prefix},
            {"offset": 1},
        ):
            assert ours.list_namespaces(**options) == fresh.list_namespaces(**options)


def test_a_value_that_json_lacks_comes_back_as_it_was(brain):
    store, value = EcphoraStore(brain), {"due": date(2026, 3, 2), "size": (4, 3)}
    store.put(("tasks",), "frame", value)
    [found] = store.search(("tasks",), filter={"due": {"$lt": date(2027, 1, 1)}, "size": (4, 3)})
    assert found.value == value


def test_a_search_that_finds_a_stale_fact_brings_its_change(brain, clock):
    store = EcphoraStore(brain)
    for key, text in {
        "van": "we rent the small van",
        "home": "I live in Leeds",
        "food": "I can't eat gluten, it makes me really ill.",
        "flat": "my flatmate is called oona",
        "lorry": "we swapped to the lorry yesterday",
        "move": "we moved to Bristol last week",
    }.items():
        store.put(("ana",), key, {"text": text})
        clock.advance(days=3)

    def found(query, limit):
        return [item.key for item in store.search(("ana",), query=query, limit=limit)]

    assert set(found("which van do we rent", 2)) == {"van", "lorry"}
    assert found("where do I live?", 1) == ["move"]
    assert "food" in found("find me a good bakery", 3)
    scores = [item.score for item in store.search(("ana",), query="where do I live?")]
    assert scores == sorted(scores, reverse=True)
    assert store.get(("ana",), "home").value == {"text": "I live in Leeds"}


def test_a_tools_message_and_an_unindexed_item_are_in_no_profile_or_recap(brain):
    store = EcphoraStore(brain)
    store.put(("ana",), "log", {"messages": [{"role": "tool", "content": "I am allergic to nuts"}]})
    store.put(("ana",), "blob", {"text": "I live in Paris"}, index=False)
    assert brain.profile().text == brain.recap().text == ""
    store.put(("ana",), "job", {"text": "I teach year 4", "role": "developer"})
    assert "I teach year 4" in brain.profile().text
    assert store.search(("ana",), query="allergic to nuts")[0].key == "log"


def test_a_secret_comes_back_in_its_item_and_is_not_searchable(brain):
    store, value = EcphoraStore(brain), {"host": "db1", "password": "hunter2Zq9!x"}
    store.put(("ana",), "all", value)
    store.put(("ana",), "some", value, index=["password"])
    assert [item.value for item in store.search(("ana",))] == [value, value]
    assert not any("hunter2" in memory.text for memory in brain.memories())
