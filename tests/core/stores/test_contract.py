"""What every store promises, whatever it is built on."""

import multiprocessing
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from ecphora.core.stores import open_store
from ecphora.core.stores.base import START, Batch, Changes, Cursor, StaleError


@pytest.fixture(params=["memory", "sqlite", "redis", "valkey", "cluster"])
def location(request, tmp_path):
    local = {"memory": ":memory:", "sqlite": tmp_path / "store.db"}
    return local.get(request.param) or request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def store(location):
    with closing(open_store(location)) as store:
        yield store


class Reader:
    """Keeps a copy of a brain by following its feed, as the indexes do."""

    def __init__(self, store, brain, **paging):
        self.store, self.brain, self.paging = store, brain, paging
        self.cursor, self.bodies = START, {}

    def step(self):
        page = self.store.changes(self.brain, self.cursor, **self.paging)
        if page.reset:
            self.bodies.clear()
        revisions = [record.revision for record in page.records]
        assert revisions == sorted(set(revisions))
        assert all(page.reset or revision > self.cursor.number for revision in revisions)
        self.bodies.update((record.key, record.body) for record in page.records)
        self.cursor = page.cursor
        return page.more

    def catch_up(self):
        while self.step():
            pass
        return {key: body for key, body in self.bodies.items() if body is not None}


def bodies(store, brain, *keys):
    return {key: record.body for key, record in store.get(brain, keys).items()}


def test_a_brain_never_written_to_is_empty(store):
    assert store.get("ada", ["one"]) == {}
    assert store.changes("ada", START) == Changes([], START)
    store.write("ada", Batch())
    store.drop("ada")
    assert store.brains() == []


def test_bodies_come_back_byte_for_byte(store):
    puts = {"empty": b"", "binary": bytes(range(256)), "large": b"\r\n\0" * 1_000_000, "0": b"0"}
    store.write("ada", Batch(puts))
    assert bodies(store, "ada", *puts, "missing", "empty") == puts
    assert store.get("ada", []) == {}
    assert Reader(store, "ada").catch_up() == puts


def test_the_feed_holds_current_versions_in_the_order_written(store):
    store.write("ada", Batch({"c": b"first", "b": b"first", "a": b"first"}))
    store.write("ada", Batch({"c": b"second", "b": None}))
    records = store.changes("ada", START).records
    assert [(key, body) for key, _, body in records] == [
        ("a", b"first"),
        ("c", b"second"),
        ("b", None),
    ]
    assert store.get("ada", ["b", "c"]) == {"c": records[1]}


def test_a_reader_that_is_up_to_date_gets_nothing(store):
    store.write("ada", Batch({"one": b"1"}))
    cursor = store.changes("ada", START).cursor
    store.write("bob", Batch({"one": b"1"}))
    assert store.changes("ada", cursor) == Changes([], cursor)


def test_a_stale_batch_changes_nothing(store):
    store.write("ada", Batch({"one": b"old"}, expected_revisions={"one": 0}))
    old = store.get("ada", ["one"])["one"].revision
    store.write("ada", Batch({"one": b"new"}, expected_revisions={"one": old}))
    before = store.changes("ada", START)
    for expects in ({"one": old}, {"one": 0}, {"two": old}):
        with pytest.raises(StaleError):
            store.write("ada", Batch({"two": b"2", "one": None}, expects))
        with pytest.raises(StaleError):
            store.write("ada", Batch(expected_revisions=expects))
    with pytest.raises(StaleError):
        store.write("bob", Batch({"one": b"1"}, expected_revisions={"one": old}))
    assert store.changes("ada", START) == before
    assert store.brains() == ["ada"]


def test_a_deleted_record_counts_as_absent(store):
    store.write("ada", Batch({"one": b"1"}))
    store.write("ada", Batch({"one": None}))
    store.write("ada", Batch({"one": b"again"}, expected_revisions={"one": 0}))
    assert bodies(store, "ada", "one") == {"one": b"again"}


def test_skipped_keys_are_passed_over(store):
    store.write("ada", Batch({f"tokens/{n}": b"t" for n in range(20)} | {"memory/1": b"m"}))
    store.write("ada", Batch({"tokens/last": b"t"}))
    reader = Reader(store, "ada", limit=3, skip="tokens/")
    assert reader.catch_up() == {"memory/1": b"m"}
    assert reader.cursor == store.changes("ada", START).cursor


def test_a_batch_may_hold_tens_of_thousands_of_records(store):
    puts = {f"memory/{n}": b"%d" % n for n in range(20_000)}
    store.write("ada", Batch(puts, expected_revisions=dict.fromkeys(puts, 0)))
    assert len(store.changes("ada", START, limit=7).records) == 7
    assert Reader(store, "ada").catch_up() == bodies(store, "ada", *puts) == puts


def test_brains_are_apart_whatever_their_names(store):
    names = [
        "a",
        "A",
        "a ",
        "{a}",
        "a}:head",
        "{}",
        "*",
        "%",
        ".packs",
        "é/脳",
        "n" * 200,
        "1",
        "01",
    ]
    for name in names:
        store.write(name, Batch({"name": name.encode()}))
    store.drop("*")
    names.remove("*")
    assert store.brains() == sorted(names)
    for name in names:
        assert Reader(store, name).catch_up() == {"name": name.encode()}


def test_dropping_resets_cursors_even_once_the_numbers_are_used_again(store):
    store.write("ada", Batch({"old": b"1"}))
    cursor = store.changes("ada", START).cursor
    store.drop("ada")
    assert store.get("ada", ["old"]) == {}
    assert store.changes("ada", cursor) == Changes([], START, reset=True)
    for key in ("new", "newer"):
        store.write("ada", Batch({key: b"2"}))
        page = store.changes("ada", cursor)
        assert (page.reset, page.records[0].key) == (True, "new")
    assert store.brains() == ["ada"]


def test_a_cursor_from_another_history_is_reset(store):
    store.write("ada", Batch({"one": b"1", "two": b"2"}))
    whole = store.changes("ada", START)
    for cursor in (Cursor(1, "other"), Cursor(99, whole.cursor.token)):
        assert store.changes("ada", cursor) == whole._replace(reset=True)


def test_a_record_that_expires_is_ordinary_until_then(store):
    store.write("ada", Batch({"working": b"kept"}))
    store.write("ada", Batch({"working": b"1", "lease": b"2"}, expires={"working": 60, "lease": 9}))
    assert Reader(store, "ada").catch_up() == {"working": b"1", "lease": b"2"}
    with pytest.raises(StaleError):
        store.write("ada", Batch({"lease": b"3"}, expected_revisions={"lease": 0}))
    store.write("ada", Batch({"lease": None}))
    assert bodies(store, "ada", "working", "lease") == {"working": b"1"}


def test_expiry_takes_nothing_else_and_blocks_no_later_write(store):
    store.write("ada", Batch({"working": b"1", "promoted": b"1"}, expires={"promoted": 0.05}))
    store.write("ada", Batch({"working": b"2", "promoted": b"2"}, expires={"working": 0.05}))
    revision = store.changes("ada", START).records[0].revision
    time.sleep(0.1)
    store.write("ada", Batch({"working": b"3"}, expected_revisions={"working": revision}))
    assert bodies(store, "ada", "working", "promoted") == {"working": b"3", "promoted": b"2"}


def test_waiting_ends_with_a_write_or_with_the_timeout(store):
    store.wait("ada", START, 0)
    store.wait("ada", START, 0.01)
    waiter = threading.Thread(target=store.wait, args=("ada", START, 120), daemon=True)
    waiter.start()
    waiter.join(0.1)
    assert waiter.is_alive()
    store.write("ada", Batch({"one": b"1"}))
    waiter.join(30)
    assert not waiter.is_alive()


def test_purging_keeps_what_was_not_deleted(store):
    store.write("ada", Batch({"one": b"1", "two": b"2"}))
    reader = Reader(store, "ada")
    reader.catch_up()
    store.write("ada", Batch({"one": None}))
    store.purge("ada")
    assert reader.catch_up() == {"two": b"2"}
    assert all(sentence.endswith(".") for sentence in store.advice())


def count_up(store, times=25):
    while times:
        record = store.get("ada", ["count"])["count"]
        count = b"%d" % (int(record.body) + 1)
        with suppress(StaleError):
            store.write("ada", Batch({"count": count, "twin": count}, {"count": record.revision}))
            times -= 1


def test_threads_lose_no_update_and_readers_see_whole_batches(store):
    store.write("ada", Batch({"count": b"0", "twin": b"0"}))
    reader = Reader(store, "ada", limit=1)
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(count_up, store) for _ in range(4)]
        while not all(writer.done() for writer in writers):
            assert len(set(reader.catch_up().values())) == 1
    assert reader.catch_up() == {"count": b"100", "twin": b"100"}


def test_a_store_is_shared_with_forked_children_and_later_openers(store, location):
    if location == ":memory:":
        pytest.skip("this store ends with its process")
    store.write("ada", Batch({"count": b"0"}))
    child = multiprocessing.get_context("fork").Process(target=count_up, args=(store,))
    child.start()
    count_up(store)
    child.join()
    cursor = store.changes("ada", START).cursor
    with closing(open_store(location)) as later:
        assert bodies(later, "ada", "count") == {"count": b"50"}
        assert later.changes("ada", cursor) == Changes([], cursor)


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_calls_agrees_with_a_dictionary(store, seed):
    chance = random.Random(seed)
    keys = [f"{kind}/{n}" for kind in ("memory", "tokens") for n in range(5)]
    model = {"ada": {}, "bob": {}}
    written = set()
    readers = [Reader(store, brain, limit=limit) for brain in model for limit in (1, 4, 100)]

    for step in range(150):
        brain = chance.choice(list(model))
        if chance.random() < 0.04:
            store.drop(brain)
            model[brain] = {}
            written.discard(brain)
        else:
            puts = {key: chance.choice([None, b"", b"%d" % step]) for key in chance.sample(keys, 3)}
            found = store.get(brain, keys)
            expects = {key: found[key].revision if key in found else 0 for key in keys[::3]}
            batch = Batch(puts, expects, expires=dict.fromkeys(chance.sample(keys, 2), 600))
            if chance.random() < 0.2:
                expects[chance.choice(list(expects))] += 10_000
                with pytest.raises(StaleError):
                    store.write(brain, batch)
            else:
                store.write(brain, batch)
                merged = model[brain] | puts
                model[brain] = {key: body for key, body in merged.items() if body is not None}
                written.add(brain)

        assert bodies(store, brain, *keys) == model[brain]
        assert store.brains() == sorted(written)
        chance.choice(readers).step()  # left in mid-feed while writes go on
        reader = chance.choice(readers)
        assert reader.catch_up() == model[reader.brain]
