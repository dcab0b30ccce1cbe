"""What a prompt says about its writer is found, and nothing of the project comes with it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.scope import about_the_person, split_clauses, without_joints


@pytest.mark.parametrize(
    "prompt",
    [
        "please stop apologising to me",
        "Always answer me in Finnish.",
        "i prefer really short answers",
        "im a beginner at elixir",
        "I use Neovim on a Mac.",
        "my name is Ottoline",
        "i know python, go and rust",
    ],
)
def test_a_statement_about_the_person_is_returned_as_written(prompt):
    assert about_the_person(prompt) == [prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "we use bun in the monorepo",
        "never push to the release branch here",
        "I prefer we keep weights in grams",
        "keep the answer short this time",
        "i'm so tired of this bug",
        "my client wants the invoices in french",
        "Bitte antworte immer kurz, ich bin kein Entwickler.",
    ],
)
def test_a_project_s_rule_a_request_or_a_mood_is_not(prompt):
    assert about_the_person(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "passage"),
    [
        ("i'm colourblind so make the Dunmore sales chart blue", "i'm colourblind"),
        ("fix the payroll export because i'm new to python", "i'm new to python"),
        ("write the setup steps for the kiosk (i'm on windows).", "i'm on windows"),
        (
            "The refund job is down. I prefer short answers. Find out why.",
            "I prefer short answers.",
        ),
        ("- rename the ledger table\n- never use emojis with me", "never use emojis with me"),
    ],
)
def test_only_the_personal_part_of_a_task_is_returned(prompt, passage):
    assert about_the_person(prompt) == [passage]


@pytest.mark.parametrize(
    "limited",
    ["in this repo, {}", "{}, just for today", "{}. Only for this task.", "Project rules:\n- {}"],
)
def test_a_wish_that_is_limited_to_a_project_or_a_moment_stays_there(limited):
    wish = "always keep your answers short"
    assert about_the_person(wish) == [wish]
    assert about_the_person(limited.format(wish)) == []


def test_a_bare_wish_beside_a_task_is_about_that_task():
    assert about_the_person("No emojis.") == ["No emojis."]
    assert about_the_person("Write the launch tweet. No emojis.") == []
    assert about_the_person("Write the launch tweet. I hate emojis.") == ["I hate emojis."]


@pytest.mark.parametrize("ending", ["here", "for Dunmore", "about Dunmore's", "on Project Titan"])
def test_a_wish_that_points_at_a_project_or_names_one_stays_there(ending):
    assert about_the_person(f"i always prefer short answers {ending}") == []


def test_a_limit_does_not_apply_to_what_the_person_is():
    prompt = "i'm colourblind, so in this project, avoid red"
    assert about_the_person(prompt) == ["i'm colourblind"]


@pytest.mark.parametrize(
    "quoting",
    [
        "what is wrong here?\n```\n{}\n```",
        "> {}\n\nhow should we reply?",
        "Here is the email:\n{}",
        "proofread this: Hello there. {}",
        'add a test for the input "hello, {}, bye"',
        "Bob says {}",
    ],
)
def test_quoted_words_are_not_the_person_s(quoting):
    statement = "I prefer short answers"
    assert about_the_person(statement) == [statement]
    assert about_the_person(quoting.format(statement)) == []


@pytest.mark.parametrize("detail", ["`rates`", "tax_rates", "src/tax/rates", "PAY-412"])
def test_a_passage_that_names_code_or_a_ticket_is_left_out(detail):
    assert about_the_person(f"i always prefer short answers about {detail}") == []


def test_a_condition_is_not_cut_from_its_clause():
    assert len(split_clauses("if the deploy fails, ask me first")) == 1
    assert len(split_clauses("ask me first, unless it is staging")) == 1


def test_both_ends_of_a_long_prompt_are_read():
    prompt = "I use a screen reader. " + "The build failed again. " * 5000 + "I hate emojis."
    assert about_the_person(prompt) == ["I use a screen reader.", "I hate emojis."]


PIECES = ["i'm colourblind", "no emojis", "fix it", " so ", " and ", " if ", "- ", "```", "İ"]
PROMPTS = st.lists(st.sampled_from([*PIECES, *" \n,.:;()\"'"]), max_size=12).map("".join)


@settings(derandomize=True, deadline=None)
@given(PROMPTS | st.text())
def test_no_text_is_lost_in_cutting_and_none_is_made_up(prompt):
    assert "".join(split_clauses(prompt)) == prompt
    assert without_joints(prompt) in prompt
    assert all(passage and passage in prompt for passage in about_the_person(prompt))
