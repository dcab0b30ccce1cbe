"""A program that follows a release's user docs keeps working, so what they show is pinned."""

import pytest

from scripts.surface import is_shown, pinned, surface


@pytest.fixture(scope="module")
def offered():
    return surface()


def test_all_that_was_promised_is_still_offered_and_shown(offered):
    assert sorted(pinned() - offered) == []


def test_nothing_is_promised_by_accident(offered):
    assert sorted(offered - pinned()) == [], "if it is meant, run python -m scripts.surface"


def test_a_name_that_no_page_shows_is_no_promise():
    assert is_shown("ecphora.Brain.remember(text) at 1")
    assert not is_shown("ecphora.tiers.create_semantic_memory")
