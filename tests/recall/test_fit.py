"""How well texts that are not memories fit a cue."""

import pytest

from ecphora import Brain, InputError


def test_meaning_and_words_both_count_and_nothing_is_stored(brain):
    texts = ["The car broke down", "The van would not start", "Anna is learning Spanish"]
    same_word, same_meaning, unrelated = brain.fit("car trouble", texts)
    assert 1 >= same_word > same_meaning > 0.2 > unrelated >= 0
    assert brain.fit("violin", ["mortgage"])[0] < 0.2
    assert brain.brains() == []


def test_with_no_model_it_is_the_share_of_the_cues_words():
    brain = Brain(":memory:", embedder=None)
    assert brain.fit("red cars", ["A red car", "A red bus", "A bike"]) == [1, 0.5, 0]
    with pytest.raises(InputError, match="list of strings"):
        brain.fit("red", "A red car")
