"""A program written against a release keeps working, so the public surface is pinned."""

import pytest

from scripts.surface import pinned, surface


@pytest.fixture(scope="module")
def offered():
    return surface()


def test_all_that_was_released_is_still_offered(offered):
    assert sorted(pinned() - offered) == []


def test_nothing_becomes_public_by_accident(offered):
    assert sorted(offered - pinned()) == [], "if it is meant, run python -m scripts.surface"
