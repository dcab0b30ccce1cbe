"""A better reader reaches old memories, and changes nothing else about them."""

import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ecphora import Brain, FormatError
from ecphora.core.indexes.index import Index
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.memories import Passage
from ecphora.core.stores.base import START
from ecphora.language import claims
from ecphora.language.codes import pack_codes
from ecphora.language.words import search_terms
from ecphora.memories import appraisal, embedding, reread
from ecphora.memories.analysis import analyse
from scripts.reader_samples import changed_samples, read_samples, recorded
from tests.conftest import Clock
from tests.memories.test_embedding import hashing

OUTAGE = "The outage on Monday happened because Alice rotated the signing key"
RULE = "Never deploy on Fridays"
REPORT = " ".join(f"Pump {n} in Bergen held {n * 7} bars all through the test." for n in range(40))
OLD_PORT, NEW_PORT = "The staging port is 8041", "The staging port is now 8047"
TEXTS = [
    *(OUTAGE, RULE, REPORT, OLD_PORT, NEW_PORT, "My manager is Dan", "My manager is Priya"),
    *("Is the shop open?", "no", "I met Alice in Bergen yesterday", "Checkout depends on Redis"),
    "The release was a disaster, because the tests were skipped",
]
SAME_PASSAGES = -1  # as `passage_chars`: the poor reader finds today's passages and terms
CUES = ["why was there an outage?", "staging port", "Alice yesterday", "pump 31", "misread"]


@contextmanager
def patched_everywhere(**values):
    """Replace a name in every module of Ecphora that has imported it."""
    # A module that was first imported while this is in force would keep the replacement for good.
    for name in ("admin.upgrade", "memories.capture", "memories.transfer"):
        import_module(f"ecphora.{name}")
    with pytest.MonkeyPatch.context() as patch:
        for module in [each for name, each in sys.modules.items() if name.startswith("ecphora.")]:
            for name in values.keys() & vars(module).keys():
                patch.setattr(module, name, values[name])
        yield patch


@contextmanager
def poor_reader(version=READER_VERSION - 1, passage_chars=300):
    """Another version, which sees things that are not there, and misses all that is."""

    def misread(text, who, said_at, *rest):
        ranges = [(at, at + passage_chars) for at in range(0, len(text), passage_chars)]
        terms = pack_codes(search_terms("misread misread pump"))
        passages = tuple(Passage(first, last, terms) for first, last in ranges)
        analysis = analyse(text, who, said_at, *rest)
        return replace(
            analysis,
            passages=analysis.passages if passage_chars == SAME_PASSAGES else passages,
            names=(f"Misread{version}",),
            subjects=("Misread",),
            when=((said_at + timedelta(days=9), said_at + timedelta(days=10)),),
            structure=None,
            labels=pack_codes([f"effect:misread{version}", "explains"]),
            asks="?" not in text,
            first_person=True,
        )

    def appraise(note, *rest):
        return appraisal.Appraisal(note.importance or 0.0, note.valence or 0.0)

    with patched_everywhere(READER_VERSION=version, analyse=misread, appraise=appraise) as patch:
        patch.setattr(claims, "read_claims", lambda text, who=None: [])
        yield


@contextmanager
def earlier_reader(**claims_functions):
    """The version before this one, which differs only in how it reads and compares claims."""
    with patched_everywhere(READER_VERSION=READER_VERSION - 1) as patch:
        for name, function in claims_functions.items():
            patch.setattr(claims, name, function)
        yield


def open_brain(location=":memory:", **options):
    return Brain(location, **{"clock": Clock(), "timezone": "UTC", "embedder": None} | options)


def index_of(brain):
    """Every array of a brain's index of memories, but for what only tells how it was reached."""
    with brain._engine.view() as view:
        memories, vectors = view.index.memories, view.index.vectors
        arrays = {name: np.concatenate(list(chunks)) for name, chunks in memories.arrays()}
        table = arrays.pop("/rows")
        arrays["/spans"] = np.sort(arrays["/spans"])
        # Salience and stability rest on novelty, and `kind` on the dates, as first read.
        kept = {"revision", "salience", "stability", "first_stability", "kind"}
        arrays |= {name: table[name] for name in set(table.dtype.names) - kept}
        arrays |= {"vectors": vectors.values.values, "filled": vectors.filled.values}
        return {name: each.tolist() for name, each in arrays.items() if "/reread" not in name}


def answers(brain):
    return {
        "hits": [[(hit.memory.id, hit.passage) for hit in brain.recall(cue).hits] for cue in CUES],
        "why": [[step.text for step in trail.steps] for trail in brain.why(CUES[0])],
        "memories": [
            (memory.id, memory.status, memory.when, memory.salience_parts["consequence"])
            for memory in brain.memories(history=True)
        ],
        "conflicts": [(each.newer.id, each.older.id) for each in brain.conflicts()],
    }


def statuses(brain):
    return {memory.text: memory.status for memory in brain.memories(history=True)}


def stored_bodies(brain):
    records = brain._engine.store.changes(brain.name, START, limit=10_000).records
    return {key: body for key, _, body in records if body}


def test_a_reader_that_changes_has_its_version_raised():
    advice = "Raise READER_VERSION, and run `python -m scripts.reader_samples`."
    digests = read_samples()
    assert changed_samples(digests) == [], advice
    assert recorded() == {"version": READER_VERSION, "digests": digests}, advice


@pytest.mark.parametrize("kind", ["memory", "sqlite", "redis"])
def test_old_memories_answer_as_if_written_today(kind, store, request):
    location = {"memory": ":memory:", "sqlite": store}.get(kind)
    location = location or request.getfixturevalue("redis_url")
    with open_brain(location, embedder="default") as brain, open_brain(embedder="default") as fresh:
        fresh.remember_many(TEXTS)
        with poor_reader():
            brain.remember_many(TEXTS)
        assert brain.health().outdated == len(TEXTS)
        assert "ecphora reindex" in " ".join(brain.health().advice)
        assert answers(brain) != answers(fresh)

        assert brain.reindex() == len(TEXTS)
        assert (brain.health().outdated, brain.health().unembedded, brain.reindex()) == (0, 0, 0)
        assert answers(brain) == answers(fresh)
        assert index_of(brain) == index_of(fresh)
        tokens, fresh_tokens = (
            {key: body for key, body in stored_bodies(each).items() if key.startswith("tokens/")}
            for each in (brain, fresh)
        )
        assert tokens == fresh_tokens


NOTES = st.fixed_dictionaries(
    {"text": st.sampled_from(TEXTS)},
    optional={"who": st.just("Ana"), "episode": st.sampled_from(["call", "chat"])},
)
READERS = st.sampled_from([None, 30, 5000, SAME_PASSAGES])  # None is today's reader


@settings(max_examples=25)
@given(
    st.lists(st.tuples(NOTES, READERS), max_size=10, unique_by=lambda step: step[0]["text"]),
    READERS,
    st.integers(1, 4),
)
def test_any_brain_that_is_read_again_equals_a_fresh_one(steps, middle_reader, batch_size):
    clock = Clock()
    options = {"embedder": hashing(32), "clock": clock}
    with open_brain(**options) as brain, open_brain(**options) as fresh:
        for note, passage_chars in steps:
            clock.advance(hours=1)
            fresh.remember(**note)
            with poor_reader(0, passage_chars) if passage_chars else patched_everywhere():
                brain.remember(**note)
        if middle_reader:
            with poor_reader(passage_chars=middle_reader):
                brain.reindex()
        with patched_everywhere() as patch:
            patch.setattr(reread, "_BATCH_SIZE", batch_size)
            brain.reindex()
        expected = index_of(fresh)
        assert index_of(brain) == expected
        for part in ("why", "memories", "conflicts"):
            assert answers(brain)[part] == answers(fresh)[part]

        # A new process builds the same index from the feed, wherever the feed's pages end.
        index, records = Index(), brain._engine.store.changes(brain.name, START).records
        for start in range(0, len(records), batch_size):
            index.apply(records[start : start + batch_size])
        index.cursor = brain._engine._follower.index.cursor
        brain._engine._follower.index = index
        assert index_of(brain) == expected


def test_another_process_a_snapshot_a_backup_and_an_export_follow(store, tmp_path):
    texts = [*TEXTS, *(f"note {n}" for n in range(450))]
    options = {"embedder": hashing(32)}
    with open_brain(**options) as fresh:
        fresh.remember_many(texts)
        expected = index_of(fresh)
    with poor_reader(), open_brain(store, **options) as old:
        old.remember_many(texts)
    with open_brain(store, **options) as brain, open_brain(store, **options) as other:
        assert other.recall("misread").hits
        events = other.watch(timeout=0)
        brain.reindex()
        assert {event.kind for event in events} == {"changed", "superseded"}
        assert index_of(other) == expected
        brain.backup(tmp_path / "backup.db")
        with open_brain(**options) as loaded:
            loaded.load(brain.export())
            assert index_of(loaded) == expected
            assert not any(key.startswith("reading/") for key in stored_bodies(loaded))
    assert list(Path(f"{store}.index").rglob("*.snapshot"))
    for path in (store, tmp_path / "backup.db"):
        with open_brain(path, **options) as later:
            assert index_of(later) == expected
            assert later.why("why was there an outage?")


def test_a_stopped_reindex_goes_on_and_two_share_the_work(store):
    def stop(done, total):
        assert (done, total) == (256, 600)
        raise KeyboardInterrupt

    with open_brain(store) as brain, open_brain(store) as other:
        with poor_reader():
            brain.remember_many(f"note {n}" for n in range(600))
        with pytest.raises(KeyboardInterrupt):
            brain.reindex(progress=stop)
        assert other.health().outdated == 344
        counts = []
        counts.append(brain.reindex(progress=lambda *_: counts or counts.append(other.reindex())))
        assert (counts, brain.health().outdated) == ([88, 256], 0)


def test_each_sleep_reads_a_share_and_says_so(monkeypatch):
    monkeypatch.setattr("ecphora.sleep.cycle._MAX_REREAD", 8)
    with open_brain() as brain:
        with poor_reader():
            brain.remember_many(TEXTS)
            brain.sleep()
        assert brain.health().sleep_due
        assert (brain.sleep(dry_run=True).reread, brain.health().outdated) == (8, 12)
        assert [brain.sleep().reread for _ in range(3)] == [8, 4, 0]
        assert (brain.last_sleep().reread, brain.health().sleep_due) == (4, False)


def test_what_a_newer_version_read_is_left_alone():
    with open_brain() as brain:
        brain.remember(OUTAGE)
        with poor_reader(READER_VERSION + 1):
            brain.reindex()
            brain.remember(RULE)
        assert (brain.health().outdated, brain.sleep().reread) == (0, 0)
        assert reread.reread(brain._engine, [memory.id for memory in brain.memories()]) == 0
        assert len(brain.recall("misread").hits) == 2


def test_only_estimates_are_renewed():
    sad = "The release was a disaster"
    with open_brain() as brain, open_brain() as fresh:
        with poor_reader():
            rule = brain.remember(RULE, tags=["ops"], pinned=True)
            rated = brain.remember(f"{sad}: {RULE}", importance=0.1, valence=0.0)
            repeated, estimated = brain.remember(f"{sad}!"), brain.remember(sad)
            brain.remember(f"{sad}!", valence=0.5)
            gone = brain.remember(OUTAGE)
            brain.forget(gone.id)
            brain.feedback(rule.id, "confirmed")
        brain.reindex()
        renewed = brain.get(rule.id)
        assert renewed.salience == fresh.remember(RULE).salience > rule.salience
        assert (renewed.tags, renewed.pinned, renewed.confidence > 0.5) == (("ops",), True, True)
        assert brain.get(rated.id).salience_parts == rated.salience_parts
        assert brain.get(repeated.id).valence == 0.5
        assert brain.get(estimated.id).valence == fresh.remember(sad).valence < 0
        assert brain.get(gone.id).status == "forgotten"


def test_stability_follows_a_higher_salience_and_never_drops():
    clock = Clock()
    with open_brain(clock=clock) as brain, open_brain(clock=clock) as fresh:
        with poor_reader():
            rule = brain.remember(RULE)
        fresh.remember(RULE)
        brain.reindex()
        clock.advance(days=30)
        for each in (brain, fresh):
            each.feedback(rule.id, "used")
        clock.advance(days=30)
        assert brain.recall(RULE).hits[0].votes == fresh.recall(RULE).hits[0].votes
        with poor_reader(READER_VERSION + 1):
            brain.reindex()
        assert brain.get(rule.id).salience < fresh.get(rule.id).salience
        assert brain.get(rule.id).strength == fresh.get(rule.id).strength


def test_a_date_is_resolved_where_and_when_it_was_said(store):
    late = Clock(datetime(2026, 3, 12, 20, tzinfo=UTC))  # in Tokyo it is the 13th
    with poor_reader(), open_brain(store, timezone="Asia/Tokyo", clock=late) as brain:
        id = brain.remember("The dentist is tomorrow").id
    late.advance(days=100)
    with open_brain(store, timezone="America/Lima", clock=late) as brain:
        brain.reindex()
        assert [span.start for span in brain.get(id).when] == [
            datetime(2026, 3, 13, 15, tzinfo=UTC)
        ]


def test_a_wrong_guess_is_withdrawn_and_a_stated_link_stays():
    likes = ["I like rye", "I like figs"]
    with open_brain() as brain:
        with earlier_reader(claim_keys=lambda *_: ["any"], compare=lambda *_: "supersedes"):
            brain.remember_many(likes)
        assert statuses(brain)[likes[0]] == "superseded"
        with earlier_reader():
            brain.remember("I like plums", replaces=brain.remember("I like pears").id)
        brain.reindex()
        hidden = [text for text, status in statuses(brain).items() if status != "current"]
        assert (hidden, brain.conflicts()) == (["I like pears"], [])


def test_a_change_is_found_when_the_topic_was_known_but_its_wording_was_not():
    read_claims = claims.read_claims

    def unsure(text, who=None):
        return [claim._replace(is_uncertain=True) for claim in read_claims(text, who)]

    with open_brain() as brain:
        with earlier_reader(read_claims=unsure):
            brain.remember_many(["My manager is Dan", "My manager is now Priya"])
        assert len(brain.conflicts()) == 1
        brain.reindex()
        assert (statuses(brain)["My manager is Dan"], brain.conflicts()) == ("superseded", [])


def test_a_settled_conflict_stays_settled_also_in_an_export():
    with open_brain() as brain, open_brain() as loaded:
        with earlier_reader():
            old, new = brain.remember_many([OLD_PORT, NEW_PORT])
            brain.settle(old.id, new.id, keep="both")
        loaded.load(brain.export())
        with poor_reader(READER_VERSION + 1):
            loaded.reindex()
        with patched_everywhere(READER_VERSION=READER_VERSION + 2):
            loaded.reindex()
        assert (set(statuses(loaded).values()), loaded.conflicts()) == ({"current"}, [])


def test_a_fact_that_was_said_again_since_is_not_hidden():
    clock = Clock()
    with open_brain(clock=clock) as brain:
        with poor_reader():
            for text in (OLD_PORT, NEW_PORT, OLD_PORT):
                clock.advance(days=2)
                brain.remember(text)
        brain.reindex()
        assert (set(statuses(brain).values()), len(brain.conflicts())) == ({"current"}, 1)


def test_a_reader_that_agrees_changes_nothing():
    clock = Clock()
    with open_brain(clock=clock, embedder=hashing(32)) as brain:
        with earlier_reader():
            for text in (*TEXTS, OLD_PORT, "I live in Porto", "I moved to Lisbon"):
                clock.advance(days=1)
                brain.remember(text)
            brain.pin(brain.remember("I live in Porto", at=clock.now - timedelta(days=400)).id)
            brain.correct(brain.remember("We use nmp").id, "We use npm")
            _, middle = brain.remember_many(["The standup is at 9", "The standup is now at 10"])
            brain.remember("Updates are written down", replaces=middle.id)
            brain.erase(middle.id)
        before, events = stored_bodies(brain), brain.watch(timeout=0)
        brain.reindex()
        assert list(events) == []
        after = stored_bodies(brain)
        assert {key: after[key] for key in after if not key.startswith("reading/")} == before


def test_load_renews_an_export_of_an_earlier_version():
    with open_brain() as brain, open_brain() as loaded:
        with poor_reader():
            rule = brain.remember(RULE)
        lines = list(brain.export())
        with pytest.raises(FormatError):
            loaded.load(line.replace('"reader":', '"reader":-') for line in lines)
        loaded.load(lines)
        assert loaded.get(rule.id).salience > rule.salience
        assert loaded.health().outdated == 0


def test_erasing_leaves_no_reading_and_no_tokens(store):
    with open_brain(store, embedder="default") as brain:
        with poor_reader(passage_chars=5000):
            id = brain.remember(REPORT).id
        brain.reindex()
        brain.erase(id)
        assert [key for key in stored_bodies(brain) if id in key] == []
        files = b"".join(path.read_bytes() for path in store.parent.rglob("*") if path.is_file())
        assert b"Bergen" not in files
        assert pack_codes(search_terms("Bergen")) not in files
        brain.remember(REPORT)
        assert brain.recall("pump 31").hits


def before_next_write(brain, monkeypatch, interruption):
    store = brain._engine.store

    def write(*arguments):
        monkeypatch.undo()
        interruption()
        store.write(*arguments)

    monkeypatch.setattr(store, "write", write)


@pytest.mark.parametrize("is_erasure_first", [True, False])
def test_an_erasure_that_races_with_a_reading_leaves_nothing(store, monkeypatch, is_erasure_first):
    with open_brain(store, embedder="default") as one, open_brain(store, embedder="default") as two:
        with poor_reader(passage_chars=5000):
            id = one.remember(REPORT).id
        steps = [one.reindex, lambda: two.erase(id)]
        before_next_write(one if is_erasure_first else two, monkeypatch, steps[is_erasure_first])
        steps[not is_erasure_first]()
        assert [key for key in stored_bodies(one) if id in key] == []


def test_vectors_of_passages_that_were_cut_again_meanwhile_are_not_stored(store, monkeypatch):
    with open_brain(store) as reader, open_brain(store, embedder=hashing(32)) as brain:
        brain.remember(RULE)
        with poor_reader():
            reader.remember(REPORT)
        before_next_write(brain, monkeypatch, reader.reindex)
        embedding.embed_backlog(brain._engine)
        assert (brain.health().unembedded, brain.reindex(), brain.health().unembedded) == (1, 1, 0)


def test_a_view_survives_a_reading_with_fewer_passages(store):
    with open_brain(store) as brain, open_brain(store) as other:
        with poor_reader(0):
            id = brain.remember(REPORT).id
        with poor_reader(passage_chars=30):
            brain.reindex()
        with brain._engine.view() as view:
            other.reindex()
            assert len(view.entry(id).analysis.passages) == len(view.index.memories.owner)
