"""Recall from a project's brain and the personal one at once."""

import pytest

from ecphora.server.multi_brain import context_across, recall_across, recalls_text


@pytest.fixture
def brains(brain):
    project = brain.sibling("shop")
    project.remember("Deploys go out on Tuesdays.")
    brain.remember("I am allergic to peanuts.")
    return [project, brain]


def test_an_answer_names_the_brain_that_it_came_from(brains):
    personal = recalls_text(recall_across(brains, cue="what am I allergic to?"))
    assert personal.startswith("From the personal brain (default): Known")
    assert "peanuts" in personal and "Tuesdays" not in personal
    assert recalls_text(recall_across(brains, cue="deploys")).startswith("From brain shop: Known")


def test_nothing_relevant_gives_no_context(brains):
    assert context_across(brains, "the history of Lisbon").text == ""


@pytest.mark.parametrize("budget", [0, 30, 120, 300])
def test_both_contexts_share_one_budget(brains, budget):
    for brain in brains:
        brain.remember_many(
            f"Deploy {n} of {brain.name} needs a second pair of eyes." for n in range(9)
        )
    given = context_across(brains, "what does a deploy need?", budget=budget)
    assert given.tokens <= budget
    if budget == 300:
        assert 0 < given.text.index("of shop") < given.text.index("of default")
