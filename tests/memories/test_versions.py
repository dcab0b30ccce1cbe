import contextlib
import random

import pytest

from ecphora import Brain, InputError

TEXTS = ["Backups run at 02:00", "Backups run at 02:00.", "The port is 5433", "The port is 6000"]


def statuses(brain):
    return {memory.id: memory.status for memory in brain.memories(history=True, forgotten=True)}


def test_a_replaced_value_does_not_come_back_beside_the_keys_next():
    with Brain(":memory:", embedder=None) as brain:
        first = brain.remember("Red", key="colour")
        correction = brain.remember("Crimson", replaces=first.id)
        brain.remember("Blue", key="colour")
        brain.forget(correction.id)
        assert [memory.text for memory in brain.memories()] == ["Blue"]


@pytest.mark.parametrize("key", ["port", None])
@pytest.mark.parametrize("undo", [Brain.forget, Brain.erase])
def test_undoing_a_return_to_an_old_value_brings_back_the_last_one_alone(clock, key, undo):
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        for port in (5001, 5002, 5003, 5002):
            clock.advance(days=1)
            latest = brain.remember(f"The staging port is {port}", key=key)
        undo(brain, latest.id)
        assert [memory.text for memory in brain.memories()] == ["The staging port is 5003"]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_a_key_has_one_value_and_what_was_just_said_holds(seed, clock):
    chance = random.Random(seed)
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        for _ in range(12):
            clock.advance(hours=chance.choice([0, 30]))
            text, id = chance.choice(TEXTS), chance.choice([*statuses(brain)] or [None])
            with contextlib.suppress(InputError):  # a memory can't replace itself
                brain.remember(text, **chance.choice([{}, {"key": "it"}, {"replaces": id}]))
                assert text.rstrip(".") in {memory.text.rstrip(".") for memory in brain.memories()}
            if id and chance.random() < 0.5:
                chance.choice([brain.forget, brain.restore, brain.erase])(id)
            elif chance.random() < 0.4:
                brain.sleep()
            assert len(list(brain.memories(key="it"))) <= 1
        assert statuses(brain.sibling("default")) == statuses(brain)


def test_a_value_that_keeps_changing_back_reads_no_more_with_time(clock, monkeypatch):
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        get, read = brain._engine.store.get, []

        def counting(name, keys):
            read[-1] += len(keys)
            return get(name, keys)

        monkeypatch.setattr(brain._engine.store, "get", counting)
        for state in ["Open", "Shut"] * 20:
            clock.advance(minutes=1)
            read.append(0)
            brain.remember(state, key="door")
        assert read[-1] == read[5]
        assert [memory.text for memory in brain.memories()] == ["Shut"]
