import threading

import pytest

from ecphora import Brain, EcphoraError


@pytest.fixture
def working(clock):
    with Brain(":memory:", clock=clock, embedder=None, settings={"working_capacity": 3}) as brain:
        yield brain.working


def keys(working):
    return [item.key for item in working.items()]


def test_a_full_scratchpad_lets_the_least_important_item_go(working):
    for key, importance in (("a", 0.9), ("b", 0.2), ("c", 0.8), ("d", 0.5)):
        assert working.put(key, "x", importance=importance)
    assert keys(working) == ["a", "c", "d"]
    assert working.put("e", "x", importance=0.1) is None
    assert working.put("d", "y", importance=0.1).value == "y"
    assert len(working) == 3 and "d" in working and "b" not in working


def test_priority_halves_in_half_an_hour_and_access_renews_it(working, clock):
    working.put("plan", "x", importance=0.8)
    clock.advance(minutes=30)
    assert working.items()[0].priority == pytest.approx(0.4)
    assert working.get("plan") == "x"
    assert working.items()[0].priority == pytest.approx(0.85)


def test_pinned_items_neither_fade_nor_take_room(working, clock):
    for number in range(10):
        working.put(f"cached {number}", {"n": [number]}, kind="cache", pinned=True)
    for key in "abcd":
        working.put(key, None)
    assert len(working) == 13
    assert working.get("d", "missing") is None
    clock.advance(days=400)
    assert working.get("cached 0") == {"n": [0]}
    assert working.get("d", "missing") == "missing"
    working.put("note", 1)
    assert working.clear("cache") == 10
    assert working.remove("note") and not working.remove("note")


def test_goals_lead_the_context_until_they_are_given_up(brain, clock):
    brain.remember("The invoice export runs every night at two.")
    brain.working.put("goal", "Fix the invoice export", kind="goal")
    brain.working.put("scratch", "some private jotting")
    lines = brain.context("when does the invoice export run?").text.splitlines()
    assert lines[1] == "- goal: Fix the invoice export"
    assert not any("jotting" in line for line in lines)
    clock.advance(days=1)
    assert "goal:" not in brain.context("when does the invoice export run?").text


def test_writers_that_share_a_store_never_overfill_it(store):
    def fill(name):
        with Brain(store, embedder=None) as brain:
            for number in range(15):
                brain.working.put(f"{name} {number}", number)

    threads = [threading.Thread(target=fill, args=(name,)) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with Brain(store, embedder=None) as brain:
        assert len(brain.working) == 20


def test_a_server_is_told_when_it_may_let_items_go(valkey_server, valkey_url):
    import redis

    client = redis.Redis.from_url(valkey_server.url)
    with Brain(valkey_url, embedder=None) as brain:
        brain.working.put("kept", 1, pinned=True)
        brain.working.put("scratch", 2)
        own = client.scan_iter(f"{valkey_url.partition('prefix=')[2]}*")
        (expiring,) = [key for key in own if client.ttl(key) > 86_400]
        client.delete(expiring)
        assert keys(brain.working) == ["kept"]
        assert brain.working.put("scratch", 3).value == 3


@pytest.mark.parametrize(
    "arguments", [{"key": ""}, {"value": object()}, {"importance": 2}, {"pinned": "yes"}]
)
def test_bad_arguments_are_refused(working, arguments):
    with pytest.raises(EcphoraError):
        working.put(**{"key": "a", "value": 1} | arguments)
    assert len(working) == 0
