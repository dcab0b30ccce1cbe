import pytest

from ecphora import Brain

CHANGES = [
    ("we rent the small van", "we swapped to the lorry yesterday", "which van do we rent"),
    (
        "I live in Leeds, by the way. any good curry places?",
        "we moved to Bristol! know a plumber?",
        "which city do i live in",
    ),
    (
        "never push to main, open a pr",
        "pushing to main is fine now, we dropped the pr rule",
        None,
    ),
    ("dont push to main", "its fine to push to main now", None),
]


@pytest.mark.parametrize(("earlier", "later", "cue"), CHANGES)
def test_an_earlier_statement_comes_marked_and_before_its_change(brain, chat, earlier, later, cue):
    old, _ = chat(earlier, "Noted.")
    chat("my flatmate is called oona", "Lovely.")
    new, _ = chat(later, "Got it.")
    lines = brain.context(cue).text.splitlines()
    [old_line], [new_line] = (
        [line for line in lines if f"user #{memory.id[:6]}" in line] for memory in (old, new)
    )
    assert lines.index(old_line) < lines.index(new_line)
    assert f"may have changed: see #{new.id[:6]}" in old_line


@pytest.mark.parametrize("budget", range(30, 140, 6))
def test_no_budget_gives_the_earlier_statement_alone(brain, chat, budget):
    chat("we rent the small van", "Noted.")
    chat("we swapped to the lorry yesterday", "Got it.")
    for answer in (
        brain.context("which van do we rent", budget=budget),
        brain.profile(budget=budget),
    ):
        assert "lorry" in answer.text or "small van" not in answer.text


@pytest.mark.parametrize(
    "facts",
    [("I speak German", "I speak Spanish"), ("I'm allergic to peanuts", "I switched to oat milk")],
)
def test_two_facts_that_both_hold_are_not_marked(brain, chat, facts):
    for fact in facts:
        chat(fact)
    profile = brain.profile()
    assert all(fact in profile.text for fact in facts) and not profile.changes


def test_nobody_else_changes_what_the_user_said(brain, clock):
    brain.remember("I rent the small van", who="Ana")
    clock.advance(days=7)
    brain.remember("I swapped to the lorry yesterday", who="Ben")
    brain.remember("They swapped to the lorry yesterday", who="assistant")
    assert "changed" not in brain.context("which van does Ana rent").text


def test_a_change_that_is_forgotten_or_filtered_out_is_not_shown(brain, clock):
    brain.remember("we rent the small van", tags=["leeds"])
    clock.advance(days=7)
    change = brain.remember("we swapped to the lorry yesterday", tags=["york"])
    assert "lorry" not in brain.context("which van do we rent", tags=["leeds"]).text
    brain.forget(change.id)
    assert "changed" not in brain.context("which van do we rent").text


def test_a_change_in_the_conversation_under_way_marks_the_old_fact(brain, chat):
    chat("we rent the small van", "Noted.")
    messages = ["we swapped to the lorry yesterday", ("ai", "Got it."), "which van do we rent"]
    brain.observe(messages, episode="today")
    text = brain.context(messages).text
    assert "may have changed" in text and "lorry" not in text


def test_shared_words_find_a_change_without_a_model(clock):
    with Brain(":memory:", clock=clock, embedder=None) as brain:
        brain.remember("never push to main, open a pr")
        clock.advance(days=7)
        brain.remember("pushing to main is fine now, we dropped the pr rule")
        assert "may have changed" in brain.profile().text


def test_one_sentence_of_a_turn_changes_and_the_others_hold(brain, chat):
    [old] = chat("I live in Leeds. Where's good for lunch? I can't eat gluten.")
    [new] = chat("We moved to Bristol! Know a plumber?")
    profile = brain.profile()
    [gluten] = [line for line in profile.text.splitlines() if "gluten" in line]
    assert "changed" not in gluten or '"I live in Leeds." may have changed' in gluten
    assert profile.changes == {old.id: new.id} and "plumber" not in profile.text
    assert '"I live in Leeds." may have changed' in brain.context("lunch in Leeds").text


def test_a_document_that_disagrees_stays_out_of_the_profile(brain):
    brain.remember("The staging port is 8041")
    brain.remember_many([{"text": "The staging port is 9000", "voice": "document"}])
    assert "9000" in brain.context("staging port").text
    assert "9000" not in brain.profile().text
