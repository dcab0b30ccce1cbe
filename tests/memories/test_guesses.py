"""A guess never hides a fact, and never makes one up."""

from datetime import timedelta
from pathlib import Path

import pytest

from ecphora import Brain
from ecphora.language import claims


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My manager is Dan", "My manager is Irish"),
        ("Ana lives in Porto", "Ana moved to Payments"),
        ("i work at siemens", "i work at dawn"),
        ("i live in ghent", "i live in denial"),
        ("I use Python.", "I use Rust now and then."),
    ],
)
def test_what_might_both_hold_stays_current(brain, clock, first, second):
    brain.remember(first)
    clock.advance(days=3)
    brain.remember(second)
    brain.sleep()
    assert [memory.text for memory in brain.memories()] == [first, second]


def test_none_of_150_hard_pairs_that_both_hold_is_hidden(clock):
    _, *pairs = Path(__file__).with_name("both_hold.txt").read_text("utf-8").splitlines()
    hidden = []
    for pair in pairs:
        with Brain(":memory:", clock=clock, embedder=None) as brain:
            for text in pair.split(" | "):
                brain.remember(text)
                clock.advance(days=5)
            hidden += [pair] * brain.health().superseded
    assert (len(pairs), hidden) == (150, [])


def test_two_speakers_each_keep_their_own_address(brain, clock):
    brain.remember("Our address is 12 Oak Street.", who="Ana")
    clock.advance(days=3)
    brain.remember("Our address is now 8 Mill Lane.", who="Ben")
    shown = brain.context("What is Ana's address?").text.splitlines()
    assert any("Ana" in line and "Oak" in line for line in shown)
    assert any("Ben" in line and "Mill" in line for line in shown)


def test_both_sides_of_a_conflict_reach_the_prompt_oldest_first(brain, clock):
    sides = ["We deploy to Heroku", "We deploy to Fly now"]
    for side in sides:
        brain.remember(side)
        clock.advance(days=3)
    for cue in ("are we on Heroku?", "are we on Fly?"):
        assert [memory.text for memory in brain.context(cue).memories] == sides


def test_the_later_write_wins_when_the_clock_is_set_back(brain, clock):
    brain.remember("The port is 8041")
    clock.advance(seconds=-5)
    brain.remember("The port is now 8047")
    assert [memory.text for memory in brain.memories()] == ["The port is now 8047"]


def test_readings_cost_the_same_in_either_order(clock, monkeypatch):
    compared, compare = [], claims.compare
    monkeypatch.setattr(claims, "compare", lambda *pair: compared.append(1) or compare(*pair))
    rows = [
        {"text": f"The queue depth is {number}", "at": clock() + timedelta(minutes=number)}
        for number in range(200)
    ]
    costs = []
    for order in (rows, rows[::-1]):
        compared.clear()
        with Brain(":memory:", embedder=None) as brain:
            brain.remember_many(order)
            assert [memory.text for memory in brain.memories()] == ["The queue depth is 199"]
        costs.append(len(compared))
    assert 0 < costs[1] <= 3 * costs[0]


@pytest.mark.parametrize(
    ("memory", "question"),
    [
        ("My cousin sold his boat because he was broke.", "Why did I sell my boat?"),
        ("Piet is upset because of the merger.", "Why am I upset?"),
        ("I sold my boat because I was broke.", "Why did my cousin sell his boat?"),
        ("I fixed the tap, so anyway my neighbour is moving out.", "Why is my neighbour moving?"),
    ],
)
def test_no_cause_is_borrowed_from_someone_else_or_from_a_filler(brain, memory, question):
    brain.remember(memory)
    assert brain.why(question) == []
