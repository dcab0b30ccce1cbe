"""Cues for the latest, the first, a period, and what is coming up."""

from datetime import UTC, datetime, timedelta

import pytest

from ecphora import Brain

NOW = datetime(2026, 3, 11, 10, tzinfo=UTC)  # a Wednesday


@pytest.fixture
def brain():
    with Brain(":memory:", clock=lambda: NOW, timezone="UTC") as brain:
        yield brain


def tell(brain, *dated_texts, **options):
    """Each text comes with how many days ago it was said."""
    brain.remember_many(
        [{"text": text, "at": NOW - timedelta(days=days), **options} for days, text in dated_texts]
    )


def texts(brain, cue, **options):
    return [hit.memory.text for hit in brain.recall(cue, **options).hits]


HAIRCUTS = [
    (90, "Had a haircut at Marlowe's, far too short"),
    (50, "Haircut at the station barber"),
    (10, "Got a haircut from Dina, very pleased with it"),
    (1, "The boiler is making a noise again"),
]


@pytest.mark.parametrize("embedder", ["default", None])
def test_the_latest_is_the_newest_on_the_topic_and_the_first_is_the_oldest(embedder):
    with Brain(":memory:", clock=lambda: NOW, embedder=embedder) as brain:
        tell(brain, *HAIRCUTS)
        oldest, middle, newest, _ = (text for _, text in HAIRCUTS)
        assert texts(brain, "my most recent haircut")[:3] == [newest, middle, oldest]
        assert texts(brain, "where was my first haircut?")[:3] == [oldest, middle, newest]


def test_the_votes_show_that_time_decided(brain):
    tell(brain, *HAIRCUTS)
    result = brain.recall("when was my last haircut?")
    assert result.verdict == "known"
    assert result.hits[0].votes["time"] > 0
    assert result.hits[0].score == pytest.approx(sum(result.hits[0].votes.values()))


def test_a_date_in_the_text_counts_before_the_time_of_telling(brain):
    tell(brain, *HAIRCUTS, (2, "Forgot to say, I had a haircut in June 2025"))
    assert "Dina" in texts(brain, "my latest haircut")[0]
    assert "June" in texts(brain, "my earliest haircut")[0]


def test_neither_a_plan_nor_the_question_itself_is_the_last_time(brain):
    asked = "when did I last have a haircut?"
    tell(brain, *HAIRCUTS, (2, "Haircut booked for 20 March"), (0, asked), episode="chat", who="Jo")
    assert "Dina" in texts(brain, asked)[0]


def test_the_assistants_reply_is_not_the_users_last_trip(brain):
    tell(brain, (20, "got back from a trip to Oslo, freezing"), episode="a", who="user")
    tell(brain, (1, "I'm flying to Lisbon on 2 May"), episode="b", who="user")
    tell(brain, (1, "Have a great trip!"), episode="b", who="assistant")
    assert "Oslo" in texts(brain, "where did I go on my last trip?")[0]
    assert "Lisbon" in texts(brain, "any trips coming up?")[0]


def test_the_newest_of_hundreds_is_found_though_it_matches_less_well(brain):
    tell(brain, *((400 - number, f"Release 1.{number}") for number in range(300)))
    tell(brain, (5, "Release version 2.0 today"), (1, "Tidy the imports"))
    assert "Release version 2.0 today" not in texts(brain, "release", limit=5)
    assert texts(brain, "what is the latest release?")[0] == "Release version 2.0 today"
    assert texts(brain, "what was the first release?")[0] == "Release 1.0"


def test_the_original_may_have_been_superseded_but_not_corrected(brain):
    typo = brain.remember("The staging port is 8014", at=NOW - timedelta(days=30))
    brain.correct(typo.id, "The staging port is 8041")
    tell(brain, (3, "The staging port is 8047"))
    original = brain.recall("what was the original staging port?").hits
    assert [hit.memory.text[-4:] for hit in original] == ["8041", "8047"]
    assert original[0].memory.status == "superseded"
    assert texts(brain, "what is the current staging port?") == ["The staging port is 8047"]


@pytest.mark.parametrize(
    ("cue", "answer", "rival"),
    [
        ("what was her last name?", "Her last name is Okoye", "Her dog's name is Pip"),
        ("what's my last name?", "My last name is Okoye", "My dog's name is Pip"),
        ("do we use the latest tag?", "We never use the latest tag", "We use a tag for each build"),
        ("which current account?", "The current account is at Tell", "Opened a savings account"),
    ],
)
def test_a_phrase_that_a_memory_uses_is_a_name_and_not_an_order(brain, cue, answer, rival):
    tell(brain, (60, answer), (1, rival))
    assert texts(brain, cue)[0] == answer


DIARY = [
    (40, "Dentist appointment on 10 February"),
    (20, "The dentist wants to see me again on 2 April"),
    (9, "Went to the dentist and had a filling"),
    (5, "Lunch with Priya on 14 March"),
    (2, "The car goes in for its service on 24 March"),
    (1, "This year has been hard"),
]


def test_what_is_coming_up_is_soonest_first_and_never_past(brain):
    tell(brain, *DIARY)
    assert texts(brain, "what's coming up?") == [DIARY[3][1], DIARY[4][1], DIARY[1][1]]
    assert texts(brain, "anything on this weekend?") == [DIARY[3][1]]
    dentist = texts(brain, "when is my next dentist appointment?")
    assert dentist[0] == DIARY[1][1]
    assert DIARY[0][1] not in dentist and DIARY[2][1] not in dentist
    assert brain.knows("what's coming up?") > 0.6


def test_with_nothing_ahead_the_answer_is_unknown(brain):
    tell(brain, DIARY[0], DIARY[2])
    for cue in ("what's coming up?", "any dentist appointments coming up?", "am I busy tomorrow?"):
        assert brain.recall(cue).verdict == "unknown"
        assert not brain.context(cue).memories


def test_something_may_be_due_without_a_date_ahead(brain):
    tell(brain, *DIARY, (30, "The rent is due on the first of every month"))
    assert "rent" in texts(brain, "when is the rent due?")[0]


def test_a_busy_week_gives_something_of_substance_from_each_day(brain):
    parts = ("login", "search", "billing", "export", "upload", "email", "admin")
    monday = [f"Rewrote the {part} module and its tests" for part in parts]
    tell(brain, *((9, text) for text in monday), episode="chat", who="Jo")
    tell(brain, (7, "Moved the backups to cold storage"), (7, "thanks!"), episode="chat", who="Jo")
    tell(brain, (5, "hi there"), (5, "Hired a second designer today"), episode="chat", who="Jo")
    tell(brain, (20, "Last week we did a lot"))
    found = texts(brain, "what did we do last week?", limit=4)
    assert {"Moved the backups to cold storage", "Hired a second designer today"} < set(found)
    assert len(set(found) & set(monday)) == 2


def test_lately_is_the_last_two_weeks_or_else_the_last_that_was_said(brain):
    tell(brain, (90, "Started a pottery class"), (60, "Painted the spare room green"))
    stale = brain.recall("what have I been up to lately?")
    assert (stale.verdict, stale.hits[0].memory.text) == ("partial", "Painted the spare room green")
    tell(brain, (3, "Ran the river half marathon"))
    shown = brain.context("what have I been up to lately?").memories
    assert [memory.text for memory in shown] == ["Ran the river half marathon"]


def test_a_period_with_nothing_in_it_is_unknown(brain):
    tell(brain, *HAIRCUTS[:2])
    assert brain.recall("what did I do last week?").verdict == "unknown"
    assert brain.recall("did I get a haircut last week?").verdict == "unknown"
    assert brain.recall("did I get a haircut in January?").verdict == "known"


def test_filters_hold_for_a_cue_with_no_topic(brain):
    tell(brain, (3, "Planning meeting on 20 March"), tags=["work"])
    tell(brain, (2, "Birthday party on 15 March"))
    for cue in ("what's coming up?", "what's the latest?", "what happened recently?"):
        assert texts(brain, cue, tags=["work"]) == ["Planning meeting on 20 March"]


@pytest.mark.parametrize("cue", ["latest", "what's next?", "recently", "my first car", "now"])
def test_an_empty_brain_knows_nothing(brain, cue):
    assert brain.recall(cue).hits == []
    assert brain.knows(cue) == 0
