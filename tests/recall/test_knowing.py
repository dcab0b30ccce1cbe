"""Knowing is low for a question about the wrong person, and for a chance match in a crowd."""

import pytest

from ecphora import Brain
from ecphora.recall.ranking import load_weights

SMALL_TALK = [
    {"text": "The boiler was serviced on Monday."},
    {"text": "Our flight lands at noon."},
]
WAYS_TO_LEARN_OF_BEN = {
    "a note": {"text": "Ben is allergic to peanuts."},
    "a note in his voice": {"text": "I'm allergic to peanuts.", "who": "Ben"},
    "his turn": {"text": "I'm allergic to peanuts.", "who": "Ben", "episode": "lunch"},
    "a turn about him": {"text": "Ben is allergic to peanuts.", "who": "user", "episode": "lunch"},
}
WAYS_TO_KNOW_ANA = {
    "not at all": [],
    "from a note": [{"text": "Ana plays the cello."}],
    "as a speaker": [{"text": "I play the cello.", "who": "Ana", "episode": "lunch"}],
    "from a turn": [{"text": "Ana plays the cello.", "who": "user", "episode": "lunch"}],
}


@pytest.mark.parametrize("embedder", ["default", None])
@pytest.mark.parametrize("ana", WAYS_TO_KNOW_ANA)
@pytest.mark.parametrize("ben", WAYS_TO_LEARN_OF_BEN)
def test_one_persons_allergy_is_not_anothers(ben, ana, embedder):
    brain = Brain(":memory:", embedder=embedder)
    brain.remember_many([*SMALL_TALK, *WAYS_TO_KNOW_ANA[ana], WAYS_TO_LEARN_OF_BEN[ben]])
    assert brain.recall("what is Ben allergic to?").verdict == "known"
    assert brain.knows("what is Ben allergic to?") >= 0.6
    assert brain.recall("what is Ana allergic to?").verdict != "known"
    assert brain.knows("what is Ana allergic to?") < 0.3


def test_a_name_that_the_brain_knows_needs_no_capital(brain):
    brain.remember_many([{"text": "Ana plays the cello."}, {"text": "Ben is allergic to peanuts."}])
    assert brain.recall("what is ana allergic to").verdict == "unknown"
    assert brain.recall("what is ben allergic to").verdict == "known"


def test_she_is_whoever_was_just_named(brain):
    brain.remember("Ana is coming to dinner.", who="user", episode="plans")
    brain.remember("She is allergic to peanuts.", who="user", episode="plans")
    assert brain.recall("what is Ana allergic to?").verdict == "known"


def test_an_answer_is_about_whom_its_question_named(brain):
    brain.remember("Does Ana have any allergies?", who="assistant", episode="plans")
    brain.remember("Yes, a bad peanut allergy.", who="user", episode="plans")
    assert brain.recall("what is Ana allergic to?").verdict == "known"


def test_a_name_that_is_only_the_setting_need_not_be_in_the_answer(brain):
    brain.remember_many([*SMALL_TALK, {"text": "I always book an aisle seat on flights."}])
    assert brain.recall("which seat should I book on the flight to Lisbon?").verdict == "known"


def test_cheering_someone_on_does_not_make_it_your_race(brain):
    for who, text in (
        ("Ben", "I ran a charity marathon in Leeds and finished in four hours."),
        ("Ana", "A marathon, well done! Was it hard?"),
        ("Ben", "My legs still hurt."),
        ("Ana", "I spent the weekend repainting my kitchen."),
    ):
        brain.remember(text, who=who, episode="catching up")
    assert brain.recall("Where did Ben run a marathon?").verdict == "known"
    assert brain.recall("Where did Ana run a marathon?").verdict == "unknown"


def test_two_people_may_both_have_an_answer(brain):
    brain.remember("I'm allergic to peanuts.", who="Ben", episode="lunch")
    brain.remember(
        "Shellfish gives me a rash, any tips on where to eat?", who="Ana", episode="lunch"
    )
    brain.remember("I have a dust allergy too.", who="Ana", episode="lunch")
    assert brain.recall("what is Ana allergic to?").verdict == "known"


def test_in_a_large_brain_only_rare_words_in_common_are_proof(brain, monkeypatch):
    # With the fitted chance held at nothing, what remains is the rule for having every word.
    monkeypatch.setitem(load_weights()["knowing"], "tokens", {"bias": [-10.0] * 3})
    brain.remember("The choir hit the high notes, and the doves' release ended the wedding.")
    brain.remember("The choir's van failed with fault ZX-4417 on the way to the wedding.")
    assert brain.recall("release notes").verdict == "known"
    brain.remember_many({"text": f"Parcel {number} left the depot."} for number in range(1100))
    assert brain.recall("release notes").verdict == "partial"
    assert brain.recall("ZX-4417").verdict == "known"
