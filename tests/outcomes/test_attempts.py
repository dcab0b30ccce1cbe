import pytest

from ecphora import Brain, InputError, NotFoundError

FULL = "No space left on device while writing /var/log/app/1.log"


def tried(brain, reward, situation=FULL, **ending):
    return brain.finish(brain.attempt(situation, "prune the logs").id, reward, **ending)


def test_an_attempt_carries_its_forecast_and_then_its_outcome(brain, clock):
    started = brain.attempt(FULL, "prune the logs", context={"project": "shop"})
    assert (started.forecast.success, started.forecast.evidence, started.reward) == (0.5, 0, None)
    clock.advance(minutes=5)
    ended = brain.finish(started.id, 1, steps=["du", "rm", "rm"], outcome="Freed 4 GB")
    assert (ended.steps, ended.surprise, ended.finished_at) == (("du", "rm", "rm"), 0.5, clock.now)
    assert brain.attempts() == [ended]
    assert brain.attempt(FULL, "prune the logs").forecast.success > 0.5


def test_an_unfinished_attempt_is_no_evidence(brain):
    brain.attempt(FULL, "prune the logs")
    assert brain.suggest(FULL) == []


def test_only_a_surprising_outcome_becomes_a_memory(brain):
    surprises = [tried(brain, 1).surprise for _ in range(6)]
    assert surprises == sorted(surprises, reverse=True)
    assert brain.health().memories == 0
    failure = tried(brain, 0, outcome="The volume is read-only")
    memory = brain.recall("read-only volume").hits[0].memory
    assert "prune the logs unexpectedly failed" in memory.text
    assert memory.salience_parts["surprise"] == failure.surprise > 0.8
    assert memory.salience > brain.remember("The logs are kept for a week").salience


def test_the_agents_own_expectation_sets_the_surprise(brain):
    started = brain.attempt(FULL, "prune the logs", expected=0.95)
    assert brain.finish(started.id, 0).surprise == 0.95


def test_finishing_again_is_harmless_but_cannot_change_the_outcome(brain):
    ended = tried(brain, 1)
    assert brain.finish(ended.id, 1) == ended
    with pytest.raises(InputError, match="already finished"):
        brain.finish(ended.id, 0)
    assert brain.predict(FULL).evidence == 1


def test_another_process_finishes_an_attempt_and_learns_from_it(store):
    with Brain(store, embedder=None) as first, Brain(store, embedder=None) as second:
        second.finish(first.attempt(FULL, "prune the logs").id, 1)
        assert first.suggest(FULL)[0].action == "prune the logs"
        assert first.sibling("other").suggest(FULL) == []


def test_erasing_an_attempt_leaves_no_trace_of_it(store):
    with Brain(store, embedder=None) as brain:
        started = brain.attempt("the zanzibar ledger is locked", "unlock it", expected=1)
        brain.finish(started.id, 0, outcome="zanzibar said no")
        brain.erase(started.id)
        assert (brain.attempts(), brain.health().memories) == ([], 0)
    files = [path for path in store.parent.rglob("*") if path.is_file()]
    assert not any(b"zanzibar" in path.read_bytes() for path in files)


def test_erasing_one_attempt_keeps_the_others_of_its_shape(brain):
    first, second = tried(brain, 1), tried(brain, 1)
    brain.erase(first.id)
    assert brain.suggest("the disk has no space left")[0].attempts == (second.id,)


def test_an_export_keeps_what_was_learned(brain):
    for reward in (1, 1, 1, 0, 0):
        tried(brain, reward)
    copy = brain.sibling("copy")
    copy.load(brain.export())
    cue = "the disk has no space left"
    assert copy.predict(cue) == brain.predict(cue)
    assert copy.predict(cue).evidence == 5


@pytest.mark.parametrize(
    "ending",
    [
        {"reward": 1.5},
        {"reward": float("nan")},
        {"reward": "1"},
        {"reward": 1, "steps": [None]},
        {"reward": 1, "steps": ["ls"] * 1001},
        {"reward": 1, "outcome": 7},
    ],
)
def test_a_bad_ending_is_refused_and_the_attempt_stays_open(brain, ending):
    started = brain.attempt(FULL, "prune the logs")
    with pytest.raises(InputError):
        brain.finish(started.id, **ending)
    assert brain.finish(started.id, True).reward == 1


def test_bad_arguments_are_named(brain):
    with pytest.raises(NotFoundError, match="no attempt"):
        brain.finish("nothing", 1)
    with pytest.raises(InputError, match="situation is empty"):
        brain.attempt(" ", "retry")
    with pytest.raises(InputError, match="expected reward"):
        brain.attempt(FULL, "retry", expected=2)
