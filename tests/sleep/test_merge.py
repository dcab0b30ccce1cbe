import pytest

from ecphora import Brain


@pytest.fixture
def plain(clock):
    with Brain(":memory:", clock=clock, timezone="UTC", embedder=None) as brain:
        yield brain


def test_a_fact_said_twice_is_recalled_once_however_often_it_sleeps(brain):
    brain.remember_many(["Backups run at 02:00", "Backups run at 02:00."])
    assert [brain.sleep().merged for _ in range(3)] == [1, 0, 0]
    assert [hit.memory.text for hit in brain.recall("backups").hits] == ["Backups run at 02:00."]
    assert len(brain.recall("backups", history=True).hits) == 2


def test_merging_keeps_every_date_source_and_tag(plain):
    text = "The boiler was serviced."
    new = plain.remember(text, at="2026-03-02", source="diary")
    old = plain.remember(text, at="2026-01-05", source="invoice", tags=["home"], pinned=True)
    plain.sleep()
    kept = plain.get(new.id)
    assert (kept.status, kept.tags, kept.pinned) == ("current", ("home",), True)
    assert kept.confidence == new.confidence
    assert {memory.source for memory in plain.memories(history=True)} == {"diary", "invoice"}
    assert plain.get(old.id).status == "superseded"
    for day in ("2026-01-05", "2026-03-02"):
        assert [memory.text for memory in plain.timeline(day)] == [text]
    assert plain.recall("boiler", until="2026-02-01").hits


def test_a_merge_can_be_undone(plain):
    first, second = plain.remember_many(["The gate is green", "The gate is green."])
    plain.sleep()
    plain.settle(first.id, second.id, keep="both")
    plain.sleep()
    assert len(list(plain.memories())) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": "Invoice 17 was paid"}, {"text": "Invoice 71 was paid"}),
        ({"text": "We saw -5 degrees"}, {"text": "We saw 5 degrees"}),
        ({"text": "Ana signed the lease"}, {"text": "Ana never signed the lease"}),
        ({"text": "Ana paid Ben"}, {"text": "Ben paid Ana"}),
        ({"text": "We sent 5 Mb"}, {"text": "We sent 5 MB"}),
        ({"text": "Ana came back"}, {"text": "Ana came back?"}),
        ({"who": "Ana"}, {"who": "Ben"}),
        ({"key": "one"}, {"key": "two"}),
        ({"episode": 1}, {"episode": 2}),
        ({"source": "a", "data": 1}, {"source": "b", "data": 2}),
        ({"source": "a", "context": {"app": "x"}}, {"source": "b", "context": {"app": "y"}}),
        ({"at": "2026-03-02"}, {"at": "2026-03-09"}),
    ],
)
def test_what_only_looks_alike_is_kept_apart(plain, first, second):
    plain.remember_many([{"text": "I fed the bees yesterday"} | item for item in (first, second)])
    assert plain.sleep().merged == 0


def test_a_preference_captured_in_many_sessions_becomes_one_memory(plain):
    for session in range(4):
        plain.capture("I prefer tabs to spaces.", episode=session)
    assert plain.sleep().merged == 3


def test_a_copy_that_a_stated_link_points_to_stays(plain):
    old, _, cause = plain.remember_many(["The pump broke", "The pump broke.", "A frost came."])
    plain.link(old.id, cause.id, "caused_by")
    assert plain.sleep().merged == 0


@pytest.fixture
def merged(plain, clock):
    """The copy that sleep folded away, and the one that it kept, five days later."""
    folded = plain.remember("Backups run at 02:00")
    clock.advance(days=1)
    kept = plain.remember("Backups run at 02:00.")
    assert plain.sleep().merged == 1
    clock.advance(days=5)
    return folded, kept


def test_saying_a_merged_copy_again_rehearses_the_one_that_was_kept(plain, merged):
    folded, kept = merged
    plain.forget(kept.id)
    assert plain.remember(folded.text, tags=["ops"]).id == folded.id
    assert [hit.memory.id for hit in plain.recall("backups", tags=["ops"]).hits] == [kept.id]
    assert [memory.id for memory in plain.timeline("today")] == [kept.id]


def test_feedback_on_an_id_from_before_a_merge_reaches_the_copy_that_was_kept(plain, merged):
    folded, kept = merged
    assert plain.feedback(folded.id, "wrong").confidence == plain.get(kept.id).confidence < 0.75
    assert plain.feedback(folded.id, "used").strength == plain.get(kept.id).strength == 1
