"""Guesses that format 1 stored are judged again. Its own code made the two files in `1/`."""

import shutil
from pathlib import Path

import pytest

from ecphora import Brain

FOLDER = Path(__file__).parent / "1"


@pytest.fixture(params=["store", "store read again", "export"])
def upgraded(request, store):
    if request.param != "export":
        shutil.copy(FOLDER / "guesses.db", store)
    with Brain(store, embedder=None) as brain:
        if request.param == "export":
            brain.load((FOLDER / "guesses.jsonl").read_bytes().splitlines())
        if request.param == "store read again":
            brain.reindex()
        yield brain


def test_facts_hidden_in_error_come_back_and_the_rest_stay_superseded(upgraded):
    hidden = {each.text for each in upgraded.memories(history=True) if each.status != "current"}
    stated = {"I use Python.", "Quillon hid the kye"}
    assert hidden == {"The port is 8041", *stated}
    assert "Dan" in upgraded.context("who is my manager?").text


def test_a_correction_made_in_the_inspector_is_erased_in_both_wordings(upgraded):
    upgraded.erase(upgraded.recall("Quillon").hits[0].memory.id)
    assert "Quillon" not in "".join(upgraded.export())


def test_opening_it_again_writes_nothing(upgraded, store):
    before = list(upgraded.export())[1:]
    with Brain(store, embedder=None) as again:
        assert list(again.export())[1:] == before
