import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, EcphoraError
from ecphora.sleep import cycle
from tests.conftest import Clock

NOTES = [
    "Mira repairs the Kestrel pump with a brass valve.",
    "The Kestrel pump needs a new brass valve.",
    "Mira trained Otto last winter.",
    "Otto drives for Halden Freight.",
    "Halden Freight lost a crate, a terrible blow.",
    "The shed door sticks",
    "The shed door sticks.",
]


def links(brain, origin):
    records = map(json.loads, brain.export())
    return [record for record in records if record.get("origin") == origin]


def test_a_dry_run_changes_nothing_and_foretells_the_sleep(brain):
    brain.remember_many(NOTES)
    brain.working.put("plan", "Order two brass valves", importance=0.9)
    before = list(brain.export())
    foretold = brain.sleep(dry_run=True)
    assert list(brain.export()) == before and brain.last_sleep() is None
    assert (foretold.promoted, foretold.merged) == (1, 1)
    brain.working.clear()
    foretold, done = brain.sleep(dry_run=True), brain.sleep()
    assert replace(foretold, dry_run=False) == done == brain.last_sleep()
    assert done.linked and done.dreamed and done.replayed


def test_a_second_sleep_has_nothing_to_do(brain):
    brain.remember_many(NOTES)
    first, before = brain.sleep(), list(brain.export())
    assert (first.reviewed, brain.sleep().reviewed) == (len(NOTES), 0)
    assert list(brain.export()) == before
    assert brain.last_sleep() == first


def test_replay_makes_the_salient_last(brain, clock):
    dull, vivid = brain.remember_many(
        ["Lunch was soup.", {"text": "The cellar flooded.", "importance": 0.9}]
    )
    clock.advance(days=60)
    dull, vivid = brain.get(dull.id), brain.get(vivid.id)
    brain.sleep()
    assert brain.get(vivid.id).strength > vivid.strength
    assert brain.get(dull.id).strength == dull.strength


def test_important_working_items_are_promoted_once(brain, clock):
    brain.working.put("staging port", 5433, importance=0.8)
    brain.working.put("jotting", "try the other cable", importance=0.3)
    clock.advance(hours=12)
    assert brain.health().sleep_due
    assert [brain.sleep().promoted for _ in range(2)] == [1, 0]
    (memory,) = brain.memories()
    assert memory.text == "staging port: 5433"
    brain.erase(memory.id)
    assert "staging port" not in brain.working


def test_faded_guesses_are_pruned_and_stated_links_never(brain, clock):
    first, *_, last = brain.remember_many(NOTES)
    brain.link(first.id, last.id, "related_to", weight=0.01)
    report = brain.sleep()
    assert all(link["weight"] <= 0.05 for link in links(brain, "dream"))
    clock.advance(days=3650)
    assert brain.sleep().pruned == report.linked + report.dreamed > 0
    assert links(brain, "sleep") == links(brain, "dream") == []
    assert len(links(brain, "stated")) == len(links(brain, "merge")) == 1


def test_sleep_falls_due_with_time_or_with_much_news(clock):
    brain = Brain(":memory:", clock=clock, embedder=None)
    brain.remember("The gate is green.")
    assert not brain.health().sleep_due
    clock.advance(days=1)
    assert brain.health().sleep_due
    brain.sleep()
    clock.advance(days=30)
    assert not brain.health().sleep_due
    brain.remember_many(f"note {number}" for number in range(200))
    assert brain.health().sleep_due


def test_an_interrupted_sleep_goes_on_where_it_stopped(store, monkeypatch):
    def fail_late(stage):
        if stage.entries[-1].text == "note 299":
            raise KeyboardInterrupt

    with Brain(store, embedder=None) as brain, monkeypatch.context() as patch:
        notes = brain.remember_many(f"note {number}" for number in range(300))
        patch.setattr(cycle, "STEPS", (*cycle.STEPS, fail_late))
        with pytest.raises(KeyboardInterrupt):
            brain.sleep()
        brain.erase(notes[255].id)  # the one that marks the place
    with Brain(store, embedder=None) as brain:
        assert brain.sleep().reviewed == 300 - 256


def test_sleepers_beside_a_writer_review_each_memory_once(store):
    def write():
        with Brain(store, embedder=None) as brain:
            for number in range(60):
                brain.remember_many([f"Crate {number} is full", f"Crate {number} is full."])

    def sleep():
        with Brain(store, embedder=None) as brain:
            reports = []
            while not writer.done():
                reports.append(brain.sleep())
            return [*reports, brain.sleep()]

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        sleepers = [pool.submit(sleep) for _ in range(2)]
        reports = [report for sleeper in sleepers for report in sleeper.result()]
        writer.result()
    assert sum(report.reviewed for report in reports) == 120
    assert sum(report.merged for report in reports) == 60


def test_sleep_embeds_what_was_written_without_a_model(store):
    with Brain(store, embedder=None) as brain:
        brain.remember_many(NOTES)
    with Brain(store) as brain:
        assert brain.sleep().embedded == len(NOTES)


TEXTS = [
    "Backups run at 02:00",
    "Backups run at 02:00.",
    "Backups run at 03:00.",
    "The build failed on birch",
    "The build failed on cedar",
    "I prefer tea now.",
]
VERBS = ["remember", "key", "dated", "replace", "capture", "forget", "restore", "settle"]
VERBS += ["used", "wrong", "context", "wait", "sleep", "sleep"]


def act(brain, clock, verb, text, id, other):
    arguments = {"key": {"key": "k"}, "dated": {"at": clock.now}, "replace": {"replaces": id}}
    if verb in ("remember", *arguments):
        return brain.remember(text, **arguments.get(verb, {}))
    actions = {
        "capture": lambda: brain.capture(text, episode=id),
        "forget": lambda: brain.forget(id),
        "restore": lambda: brain.restore(id),
        "settle": lambda: brain.settle(id, other, keep=id),
        "used": lambda: brain.feedback(id, "used"),
        "wrong": lambda: brain.feedback(id, "wrong"),
        "context": lambda: brain.context(text) and None,
        "wait": lambda: clock.advance(days=900),
        "sleep": lambda: brain.sleep() and None,
    }
    return actions[verb]()


@given(
    st.lists(
        st.tuples(st.sampled_from(VERBS), st.sampled_from(TEXTS), st.integers(0, 50)),
        min_size=15,
        max_size=40,
    )
)
def test_nothing_but_erase_makes_a_text_unreachable(operations):
    clock = Clock()
    brain = Brain(":memory:", clock=clock, embedder=None)
    texts = {memory.id: memory.text for memory in brain.remember_many(TEXTS[:2])}
    for verb, text, place in operations:
        ids = list(texts)
        try:
            memory = act(brain, clock, verb, text, ids[place % len(ids)], ids[-1])
        except EcphoraError:
            assert verb in ("replace", "settle")  # such as a memory replacing itself
            continue
        if memory:
            texts.setdefault(memory.id, memory.text)
    for id, text in texts.items():
        assert brain.get(id).text == text
        brain.restore(id)
    for id, text in texts.items():
        assert id in [hit.memory.id for hit in brain.recall(text, history=True, limit=100).hits]
    assert list(brain.memories()), "versions must not supersede one another in a ring"
