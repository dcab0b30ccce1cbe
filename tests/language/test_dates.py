from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.dates import find_dates
from ecphora.language.dates.vocabulary import DATE_WORDS

THURSDAY = datetime(2026, 3, 12, 15, 30, tzinfo=UTC)


def spans(text, anchor=THURSDAY, **options):
    def short(moment):
        return f"{moment:%F %R}".removesuffix(" 00:00")

    return [f"{short(m.start)}/{short(m.end)}" for m in find_dates(text, anchor, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 2025 I spoke at a beekeeping fair", "2025-01-01/2026-01-01"),
        ("We shipped on 3 February 2024.", "2024-02-03/2024-02-04"),
        ("released 2025-11-30", "2025-11-30/2025-12-01"),
        ("born 14.07.1989 in Graz", "1989-07-14/1989-07-15"),
        ("Sept. 9th, 2001", "2001-09-09/2001-09-10"),
        ("joined in May 2021", "2021-05-01/2021-06-01"),
        ("we met in may", "2025-05-01/2025-06-01"),
        ("the launch will be in May", "2026-05-01/2026-06-01"),
        ("back in March '19", "2019-03-01/2019-04-01"),
        ("The outage was on Tuesday", "2026-03-10/2026-03-11"),
        ("I'll fly on Tuesday", "2026-03-17/2026-03-18"),
        ("The review is on Tuesday", "2026-03-17/2026-03-18"),
        ("The review was moved to Monday", "2026-03-16/2026-03-17"),
        ("On Monday we rolled back", "2026-03-09/2026-03-10"),
        ("last Tuesday", "2026-03-10/2026-03-11"),
        ("last Thursday", "2026-03-05/2026-03-06"),
        ("next Friday", "2026-03-20/2026-03-21"),
        ("Tuesday last week", "2026-03-03/2026-03-04"),
        ("2 weeks ago on Tuesday", "2026-02-24/2026-02-25"),
        ("planned for June", "2026-06-01/2026-07-01"),
        ("two Fridays ago", "2026-02-27/2026-02-28"),
        ("yesterday's deploy", "2026-03-11/2026-03-12"),
        ("the day before yesterday", "2026-03-10/2026-03-11"),
        ("it crashed last night", "2026-03-11 18:00/2026-03-12 05:00"),
        ("this morning", "2026-03-12 05:00/2026-03-12 12:00"),
        ("tomorrow at 3pm", "2026-03-13 15:00/2026-03-13 16:00"),
        ("at 09:15 on Monday it failed", "2026-03-09 09:15/2026-03-09 09:16"),
        ("2 hours ago", "2026-03-12 13:00/2026-03-12 14:00"),
        ("three days ago", "2026-03-09/2026-03-10"),
        ("a couple of weeks ago", "2026-02-23/2026-03-02"),
        ("two years ago", "2024-01-01/2025-01-01"),
        ("a few days ago", "2026-03-07/2026-03-11"),
        ("last week", "2026-03-02/2026-03-09"),
        ("over the past week", "2026-03-05/2026-03-13"),
        ("we hiked over the weekend", "2026-03-07/2026-03-09"),
        ("last month", "2026-02-01/2026-03-01"),
        ("last year", "2025-01-01/2026-01-01"),
        ("earlier this year", "2026-01-01/2026-03-13"),
        ("last summer", "2025-06-01/2025-09-01"),
        ("this winter", "2025-12-01/2026-03-01"),
        ("Q3 2025", "2025-07-01/2025-10-01"),
        ("in the 1990s", "1990-01-01/2000-01-01"),
        ("in late 2019", "2019-09-01/2020-01-01"),
        ("mid-April", "2026-04-08/2026-04-24"),
        ("the last Friday of March", "2026-03-27/2026-03-28"),
        ("rent is due on the 1st", "2026-04-01/2026-04-02"),
        ("away from 4 to 9 June", "2026-06-04/2026-06-10"),
        ("I was away from Dec 28 to Jan 3", "2025-12-28/2026-01-04"),
        ("from June to August 2019", "2019-06-01/2019-09-01"),
        ("I'm off Monday to Wednesday", "2026-03-16/2026-03-19"),
        ("Ada Lovelace (1815–1852)", "1815-01-01/1853-01-01"),
    ],
)
def test_a_date_is_resolved_at_its_true_precision(text, expected):
    assert spans(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "We upgraded to Python 3.13, and then to 3.13.1",
        "we run on 3.11",
        "pinned to version 2024.1.15",
        "The staging port is 2019",
        "listening on 8080 and on 10.1.2.3",
        "timed out in 2000 ms",
        "raised the limit from 1024 to 2048",
        "it finished in 2000 batches",
        "This may break, and version 5 may fail",
        "You may first want to check",
        "May I come in?",
        "April and June are on my team",
        "a gift for June",
        "we march on",
        "I last sat in the sun",
        "We use Spring Boot in Spring Boot apps",
        "3/4 of the tests pass, 24/7",
        "the timeout is 30s",
        "CVE-2021-4 and JIRA-2016-11",
        "call 555-12-2020",
        "It costs $2019",
        "we meet every Monday, and on Fridays",
        "Standup is at 9:30",
        "I built it in 3 days",
        "Two days later she left",
        "on the 15th floor",
        "a last minute change on my last day",
        "31 February",
        "February 29, 2023",
        "2026-13-45",
        "99999999999 years ago",
    ],
)
def test_other_things_are_not_dates(text):
    assert spans(text) == []


def test_a_move_names_two_days():
    assert len(spans("The demo moved from Monday to Friday")) == 2


def test_mentions_come_in_order_with_their_places():
    text = "Filed on Jan 5, 2026; fixed yesterday."
    assert [text[m.first : m.last] for m in find_dates(text, THURSDAY)] == [
        "Jan 5, 2026",
        "yesterday",
    ]


def test_a_question_leans_to_the_past_unless_its_tense_is_future():
    assert spans("Friday deploy", is_question=True) == ["2026-03-06/2026-03-07"]
    assert spans("what will we ship on Friday?", is_question=True) == ["2026-03-13/2026-03-14"]
    assert spans("what changed since January?", is_question=True) == ["2026-01-01/2026-03-13"]


def test_a_timestamp_is_read_in_the_anchors_zone():
    tokyo = THURSDAY.astimezone(ZoneInfo("Asia/Tokyo"))
    text = "paged at 2026-03-02T00:30+09:00"
    assert find_dates(text, tokyo)[0].start.day == 2
    assert find_dates(text, THURSDAY)[0].start.day == 1


def test_a_day_on_which_the_clocks_change_has_its_real_length():
    anchor = datetime(2026, 3, 30, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    [day] = find_dates("yesterday", anchor)
    assert day.end.timestamp() - day.start.timestamp() == timedelta(hours=23).total_seconds()


NUMBERS = ["0", "1", "29", "31", "99", "2024", "1000", "9" * 30, "0th", "31st", "'99", "1970s"]
PIECES = st.sampled_from(
    [*DATE_WORDS, *NUMBERS, "2:30", "2026-03-29", "was", "will", ".", "²", "İ"]
)
ZONES = st.sampled_from([UTC, ZoneInfo("America/Santiago"), ZoneInfo("Pacific/Apia")])


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=8), st.sampled_from(" -/"), st.datetimes(timezones=ZONES))
def test_any_text_gives_ordered_real_spans(pieces, glue, anchor):
    text = glue.join(pieces)
    mentions = find_dates(text, anchor)
    assert [m.first for m in mentions] == sorted(m.first for m in mentions)
    for mention in mentions:
        assert 0 <= mention.first < mention.last <= len(text)
        assert mention.start.timestamp() < mention.end.timestamp()
