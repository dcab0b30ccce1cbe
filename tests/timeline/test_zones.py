"""Whose day it is."""

import pytest

from ecphora import Brain


def days(memory):
    return [(span.start.date().isoformat(), span.end.date().isoformat()) for span in memory.when]


def test_tomorrow_is_the_speakers_tomorrow(brain):
    memory = brain.remember("dentist tomorrow", at="2026-03-12T19:00-08:00")
    assert days(memory) == [("2026-03-13", "2026-03-14")]
    assert days(brain.correct(memory.id, "doctor tomorrow")) == days(memory)


@pytest.mark.parametrize("host", ["UTC", "America/Los_Angeles"])
def test_a_brain_keeps_its_zone_whichever_process_opens_it(store, clock, monkeypatch, host):
    with Brain(store, timezone="Asia/Tokyo", embedder=None) as brain:
        brain.remember("The kettle leaks")
    monkeypatch.setenv("TZ", host)
    clock.advance(hours=6)  # it is 13 March in Tokyo
    with Brain(store, clock=clock, embedder=None) as brain:
        assert brain.now.tzinfo.key == "Asia/Tokyo"
        assert days(brain.remember("dentist tomorrow")) == [("2026-03-14", "2026-03-15")]


def test_two_days_with_a_slash_are_both_days(brain):
    assert days(brain.remember("The outage ran 2026-03-14/15")) == [("2026-03-14", "2026-03-16")]


@pytest.mark.parametrize("day", ["2026-03-14", "14 March", "March 14, 2026"])
def test_the_day_that_is_asked_for_comes_first(brain, clock, day):
    clock.advance(days=10)
    events = ["Painted the fence", "Met the auditor", "Baked bread", "Lost my keys", "Ran 5 km"]
    for number, event in enumerate(events, 12):
        brain.remember(event, at=f"2026-03-{number}T10:00Z")
    assert brain.recall(f"What happened on {day}?").hits[0].memory.text == "Baked bread"
    assert brain.context(f"What happened on {day}?").memories[0].text == "Baked bread"
