"""The regions, on their own and on one brain."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ecphora import Brain, FormatError, InputError
from ecphora.regions import Amygdala, AssociationCortex, Cerebellum, Hippocampus, PrefrontalCache

KEYS = ["a", "A", " a", "", " ", "a\nb", "k" * 5000, "emotion:a", "concept:a", b"a"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def plain(clock):
    return Brain(":memory:", embedder=None, clock=clock)


def test_facts_and_feelings_last_in_their_default_files():
    with Hippocampus() as facts, Amygdala() as feelings:
        assert facts.retrieve("capital") == "No memory found"
        assert facts.store("capital", "Lyon") == "Stored in hippocampus: capital -> Lyon"
        facts.store("capital", "Paris")
        assert feelings.retrieve("outage") == "No emotional memory found"
        told = feelings.store("outage", "The site fell over", -0.9)
        assert told == "Stored emotional memory: outage -> The site fell over (Sentiment: -0.9)"
    with Hippocampus("data/hippocampus.db") as facts, Amygdala(db_file="data/amygdala.db") as felt:
        assert facts.retrieve("capital") == "Paris"
        assert felt.retrieve("outage") == ("The site fell over", -0.9)


def test_all_five_share_a_brain_and_recall_finds_what_they_hold(brain):
    Hippocampus(brain).store("launch", "The launch is in Lisbon")
    Amygdala(brain=brain).store("launch", "The demo crashed in front of investors", -0.8)
    Cerebellum(brain).store_procedure("deploy", {"steps": ["build", "ship"]})
    PrefrontalCache(brain).store("task", "write the report")
    AssociationCortex(brain).add_association("coffee", "morning")

    felt = brain.recall("embarrassing failure at the pitch").hits[0].memory
    assert ("demo crashed" in felt.text, felt.valence) == (True, -0.8)
    assert Hippocampus(brain).retrieve("launch") == "The launch is in Lisbon"
    assert brain.recall("how to deploy").hits[0].memory.kind == "procedure"
    assert brain.working.get("task") == "write the report"
    assert brain.path("coffee", "morning")


def test_what_the_brain_was_told_is_seen_through_the_regions(plain):
    plain.remember("Use tabs.", key="style")
    plain.link("tea", "biscuit")
    assert Hippocampus(plain).retrieve("style") == "Use tabs."
    assert AssociationCortex(plain).get_associations("tea") == ["biscuit"]
    Hippocampus(plain).close()
    assert plain.get(key="style")


def test_lookups_are_exact_and_never_fade(plain, clock):
    facts, feelings, cache = Hippocampus(plain), Amygdala(plain), PrefrontalCache(plain)
    for number, key in enumerate(KEYS * 3):
        facts.store(key, f"fact {number % 20}")
        feelings.store(key, "", number / 30)
        cache.store(key, number)
        cache.store(number, (key, b"\0"))
    clock.advance(days=4000)
    plain.sleep()
    assert [facts.retrieve(key) for key in KEYS] == [f"fact {number}" for number in range(10)]
    assert [feelings.retrieve(key) for key in KEYS] == [("", n / 30) for n in range(20, 30)]
    assert [cache.retrieve(key) for key in KEYS] == list(range(20, 30))
    assert (cache.retrieve(0), cache.retrieve("0")) == (("a", b"\0"), "No cache found")


@pytest.mark.parametrize(
    ("given", "kept"), [(42, "42"), (True, "1"), (None, None), (b"\xff", b"\xff"), ([1], [1])]
)
def test_values_come_back_as_from_a_column_of_text(plain, given, kept):
    Hippocampus(plain).store(7, given)
    assert Hippocampus(plain).retrieve("7") == kept


@pytest.mark.parametrize("sentiment", [1.5, "sad", None, float("nan")])
def test_a_sentiment_out_of_range_is_refused(plain, sentiment):
    with pytest.raises(InputError, match="from -1 to 1"):
        Amygdala(plain).store("day", "A day", sentiment)


def old_database(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)


def test_an_old_database_opens_with_its_rows_and_is_left_as_it_was(tmp_path):
    path = tmp_path / "old.db"
    old_database(
        path,
        "CREATE TABLE declarative_memory (key TEXT PRIMARY KEY, value TEXT)",
        "CREATE TABLE emotional_memory (key TEXT PRIMARY KEY, value TEXT, sentiment REAL)",
        "INSERT INTO declarative_memory VALUES ('city', 'Lyon'), ('', NULL), ('pin', 1234)",
        "INSERT INTO emotional_memory VALUES ('win', 'We won', 7), ('meh', 'Rain', NULL)",
    )
    before = path.read_bytes()
    with Hippocampus(path) as facts, Amygdala(path) as feelings:
        assert [facts.retrieve(key) for key in ("city", "", "pin")] == ["Lyon", None, "1234"]
        assert [feelings.retrieve(key) for key in ("win", "meh")] == [("We won", 7), ("Rain", None)]
        facts.store("city", "Paris")
        facts.brain.erase(facts.brain.get(key="pin").id)
    assert path.read_bytes() == before

    old_database(path, "INSERT INTO declarative_memory VALUES ('river', 'Seine')")
    with Hippocampus(path) as facts:
        found = [facts.retrieve(key) for key in ("city", "pin", "river")]
        assert found == ["Paris", "No memory found", "Seine"]


def test_an_old_database_can_move_into_a_brain(tmp_path, plain):
    old_database(
        "old.db",
        "CREATE TABLE declarative_memory (key TEXT PRIMARY KEY, value TEXT)",
        "INSERT INTO declarative_memory VALUES ('city', 'Lyon')",
    )
    Hippocampus("old.db", brain=plain)
    assert plain.recall("city").hits[0].memory.text == "city: Lyon"


def test_clearing_working_memory_brings_no_erased_row_back(plain):
    old_database(
        "old.db",
        "CREATE TABLE declarative_memory (key TEXT PRIMARY KEY, value TEXT)",
        "INSERT INTO declarative_memory VALUES ('pin', '1234')",
    )
    Hippocampus("old.db", brain=plain)
    plain.erase(plain.get(key="pin").id)
    assert (plain.working.items(), plain.working.clear()) == ([], 0)
    assert Hippocampus("old.db", brain=plain).retrieve("pin") == "No memory found"


def test_another_programs_file_is_refused(tmp_path):
    old_database("shop.db", "CREATE TABLE orders (id)")
    (tmp_path / "notes.db").write_text("not a database at all, but long enough to have a header")
    for name in ("shop.db", "notes.db"):
        with pytest.raises(FormatError, match="not an Ecphora store"):
            Hippocampus(name)


@pytest.mark.parametrize("has_brain", [False, True])
def test_the_cache(plain, has_brain):
    cache = PrefrontalCache(plain if has_brain else None)
    plain.working.put("goal", "Ship it", kind="goal")
    assert cache.store("task", {"step": 1}) == "Cached: task -> {'step': 1}"
    cache.store("nothing", None)
    assert (cache.retrieve("task"), cache.retrieve("nothing")) == ({"step": 1}, None)
    assert cache.clear() == "Cache cleared"
    assert cache.retrieve("task") == "No cache found"
    assert "goal" in plain.working


@pytest.mark.parametrize("where", ["store", "valkey_url"])
def test_the_cache_is_shared_between_processes(where, request):
    store = request.getfixturevalue(where)
    writer = (
        "import sys; from ecphora import Brain; from ecphora.regions import PrefrontalCache; "
        "PrefrontalCache(Brain(sys.argv[1])).store('task', [1, 2])"
    )
    with Brain(store) as brain:
        cache = PrefrontalCache(brain)
        assert cache.retrieve("task") == "No cache found"
        subprocess.run([sys.executable, "-c", writer, str(store)], check=True)
        assert cache.retrieve("task") == [1, 2]


def test_associations_are_directed_ordered_and_exact(store):
    with Brain(store, embedder=None) as brain:
        cortex = AssociationCortex(brain)
        assert cortex.add_association("apple", "pie") == "Linked apple to pie"
        for other in ("Fruit", "apple", "pie", 3):
            cortex.add_association("apple", other)
        cortex.add_association("Apple", "phone")
        brain.sleep()
    with Brain(store, embedder=None) as brain:
        cortex = AssociationCortex(brain)
        assert cortex.get_associations("apple") == ["pie", "Fruit", "apple", "pie", 3]
        assert cortex.get_associations("Apple") == ["phone"]
        assert cortex.get_associations("pie") == cortex.get_associations("") == []
    assert AssociationCortex().get_associations("apple") == []


@pytest.mark.parametrize(("concept", "lookalike"), [("tea", "tea "), ("a b", "a  b"), ("7", 7)])
def test_a_lookalike_concept_keeps_its_associations_to_itself(concept, lookalike):
    cortex = AssociationCortex()
    cortex.add_association(concept, "mine")
    cortex.add_association(lookalike, "theirs")
    assert cortex.get_associations(concept) == ["mine"]
    assert cortex.get_associations(lookalike) == ["theirs"]
