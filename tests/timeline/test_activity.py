"""Counting by day and by episode."""

from collections import Counter
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError


def test_days_are_those_of_the_brains_zone_and_leave_out_the_forgotten():
    with Brain(":memory:", timezone="Europe/Berlin", embedder=None) as brain:
        brain.remember("Before the clocks changed.", at="2026-03-28T23:30Z")
        brain.remember("The end of a short day.", at="2026-03-29T21:59Z")
        brain.remember("Just after midnight.", at="2026-03-29T22:00Z")
        brain.forget(brain.remember("A mistake.", at="2026-04-02").id)
        counts = [(each.day, each.memories) for each in brain.activity()]
        assert counts == [(date(2026, 3, 29), 2), (date(2026, 3, 30), 1)]
        assert [each.memories for each in brain.activity(until="2026-03-29")] == [2]
        assert brain.activity(since="2027-01-01") == brain.episodes(since="2027-01-01") == []
        with pytest.raises(InputError):
            brain.activity(since="soon")


def test_episodes_come_latest_first_and_loose_memories_go_by_day(brain):
    brain.remember("We start the migration.", at="2026-03-02T09:00", episode="migration")
    brain.remember("The kettle broke.", at="2026-03-02T10:00")
    brain.remember("It rains.", at="2026-03-03T10:00")
    brain.remember("The migration is done.", at="2026-03-04T09:00", episode="migration")
    assert [(each.name, each.first.text, each.memories) for each in brain.episodes()] == [
        ("migration", "We start the migration.", 2),
        (None, "It rains.", 1),
        (None, "The kettle broke.", 1),
    ]
    assert brain.episodes(limit=1)[0].ended_at == datetime(2026, 3, 4, 9, tzinfo=UTC)
    assert brain.episodes(offset=1, limit=1)[0].first.text == "It rains."
    assert [each.memories for each in brain.episodes(until="2026-03-02")] == [1, 1]


_TIMES = st.datetimes(datetime(2026, 10, 30), datetime(2026, 11, 4), timezones=st.just(UTC))


@given(st.lists(st.tuples(_TIMES, st.sampled_from([None, "a", "b"])), max_size=8))
def test_each_memory_is_counted_once(notes):
    with Brain(":memory:", timezone="America/Havana", embedder=None) as brain:
        kept = brain.remember_many(
            {"text": f"note {number}", "at": at, "episode": episode}
            for number, (at, episode) in enumerate(notes)
        )
        days = {each.day: each.memories for each in brain.activity()}
        assert days == Counter(memory.at.date() for memory in kept)
        groups = {each.name or each.first.at.date(): each.memories for each in brain.episodes()}
        assert groups == Counter(memory.episode or memory.at.date() for memory in kept)
