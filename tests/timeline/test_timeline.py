from datetime import date

import pytest

from ecphora import Brain, EcphoraError

WEEK = {
    "2026-03-09T10:00": "Kicked off the billing rewrite",
    "2026-03-10T09:00": "The certificate expired",
    "2026-03-10T16:00": "Lunch with Omar ran long",
    "2026-03-11T11:00": "In 2026 we want fewer meetings",
    "2026-03-12T08:00": "On Tuesday the billing queue backed up",
}
TUESDAY = [text for at, text in WEEK.items() if "-10T" in at or "Tuesday" in text]


@pytest.fixture
def week(brain):
    brain.remember_many({"text": text, "at": at} for at, text in reversed(WEEK.items()))
    return brain


def texts(memories):
    return [memory.text for memory in memories]


@pytest.mark.parametrize(
    "period", ["last Tuesday", "tuesday", "2026-03-10", "the 10th", date(2026, 3, 10)]
)
def test_a_day_holds_what_was_said_on_it_and_about_it(week, period):
    assert texts(week.timeline(period)) == TUESDAY


def test_asking_what_happened_finds_the_same(week):
    hits = week.recall("What happened last Tuesday?", limit=3).hits
    assert {hit.memory.text for hit in hits} == set(TUESDAY)


@pytest.mark.parametrize("period", [None, "this week", "March", "since Monday", "2026", "Q1"])
def test_a_long_period_is_oldest_first(week, period):
    assert texts(week.timeline(period)) == list(WEEK.values())


def test_a_period_can_be_open_at_one_end(week):
    assert texts(week.timeline("before Tuesday"))[-1] == "Kicked off the billing rewrite"
    assert "The certificate expired" not in texts(week.timeline("after Tuesday"))


def test_the_limit_keeps_the_start_of_a_period_or_else_the_latest(week):
    assert texts(week.timeline("this week", limit=2)) == list(WEEK.values())[:2]
    assert texts(week.timeline(limit=2)) == list(WEEK.values())[-2:]


def test_a_cue_narrows_it_by_words_or_by_meaning(week):
    assert texts(week.timeline(cue="billing")) == [t for t in WEEK.values() if "billing" in t]
    assert texts(week.timeline("Tuesday", cue="billing")) == TUESDAY[-1:]
    assert texts(week.timeline(cue="TLS cert no longer valid")) == ["The certificate expired"]
    assert week.timeline(cue="penguins") == []


def test_now_moves_the_period(week):
    assert texts(week.timeline("yesterday", now="2026-03-11")) == TUESDAY


def test_it_shows_superseded_memories_but_not_forgotten_ones(brain):
    old, new, gone = brain.remember_many(["The port is 80", "The port is 443", "Noise"])
    brain.forget(gone.id)
    assert [memory.id for memory in brain.timeline("today")] == [old.id, new.id]


def test_a_repeat_is_on_each_day_that_it_was_said(brain, clock):
    brain.remember("Watered the ferns")
    clock.advance(days=2)
    brain.remember("Watered the ferns")
    counts = [len(brain.timeline(day)) for day in ("2 days ago", "yesterday", "today")]
    assert counts == [1, 0, 1]


@pytest.mark.parametrize(("zone", "day"), [("Asia/Tokyo", "2 March"), ("UTC", "1 March")])
def test_days_are_those_of_the_brains_zone(clock, zone, day):
    with Brain(":memory:", clock=clock, timezone=zone, embedder=None) as brain:
        brain.remember("The pager went off", at="2026-03-02T00:30+09:00")
        assert [other for other in ("1 March", "2 March") if brain.timeline(other)] == [day]


def test_a_year_in_a_text_is_the_whole_year(brain):
    [when] = brain.remember("In 2025 I spoke at a beekeeping fair").when
    assert (when.start.date(), when.end.date()) == (date(2025, 1, 1), date(2026, 1, 1))
    assert len(brain.timeline("last year")) == 1
    assert brain.timeline("1 January 2025") == []


def test_a_week_goes_by_the_name_that_the_graph_gives_it(brain):
    inside = brain.remember("We shipped search.", at="2026-03-15T12:00")
    brain.remember("We shipped billing.", at="2026-03-16T12:00")
    assert brain.timeline("2026-W11") == [inside]
    assert inside.id in [node.id for node in brain.graph("2026-W11").nodes]


def test_an_empty_brain_has_an_empty_timeline(brain):
    assert brain.timeline() == brain.timeline("today", cue="anything") == []


@pytest.mark.parametrize("period", ["whenever", "31 February", "", 3.5, ["today"]])
def test_a_period_that_cannot_be_read_is_refused(brain, period):
    with pytest.raises(EcphoraError, match="period"):
        brain.timeline(period)
