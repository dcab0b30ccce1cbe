"""Which cues ask for an order in time."""

from datetime import UTC, datetime

import pytest

from ecphora.language.dates.order import Order, find_order, is_bare_question

NOW = datetime(2026, 3, 11, 10, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("cue", "order"),
    [
        ("what is the latest release?", Order.LATEST),
        ("when did we last rotate the keys", Order.LATEST),
        ("what did I order last time", Order.LATEST),
        ("which gym do I go to now?", Order.LATEST),
        ("what have I been reading lately?", Order.RECENT),
        ("what was the original deadline", Order.FIRST),
        ("when did I first see the leak?", Order.FIRST),
        ("what's coming up", Order.UPCOMING),
        ("when is my next haircut?", Order.UPCOMING),
        ("anything on this weekend?", Order.UPCOMING),
        ("am I busy on Friday", Order.UPCOMING),
    ],
)
def test_a_cue_asks_for_an_order(cue, order):
    assert find_order(cue, NOW).order is order


@pytest.mark.parametrize(
    "cue",
    [
        "what is my first name?",
        "did I like the job at first?",
        "what was the last step of the recipe?",
        'who wrote "The latest news from nowhere"?',
        "who did I watch The Last of Us with?",
        "what is next to the bakery?",
        "how long did the outage last?",
        "what's the latest I can check out?",
        "does the build pull node:latest?",
        "what did we do last week?",
        "what have I read this year?",
        "plan next week's dinners",
        "what should I knit next?",
        "was the delay due to customs?",
        "which opened first, the bridge or the tunnel?",
        "",
    ],
)
def test_the_same_words_have_other_uses(cue):
    assert find_order(cue, NOW) is None


def test_the_topic_is_what_is_left():
    cue = "what is the most recent invoice?"
    assert find_order(cue, NOW).topic(cue) == "what is the invoice?"


def test_a_question_that_also_tells_something_is_not_bare():
    assert is_bare_question("what was my last order")
    assert not is_bare_question("we moved to Bristol! know a plumber?")
    assert not is_bare_question("when I went it rained")
