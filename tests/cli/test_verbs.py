"""The commands that are made from operations, as a person would use them."""

import os
import sys

import pytest

from ecphora import Brain


def remember(ecphora, text, *options):
    return ecphora("remember", text, "--json", *options).json["id"]


def texts(ecphora, *options):
    return [memory["text"] for memory in ecphora("list", "--json", *options).json]


def test_remember_and_recall_need_no_quotes(ecphora):
    ecphora("remember", "Backups", "run", "at", "02:00", "--who", "Alice", "--at", "2026-03-02")
    id = remember(ecphora, "The cat likes tuna.")
    verdict, best, other = ecphora("recall", "when", "do", "backups", "run").out.splitlines()
    assert verdict.startswith("Known")
    assert best.startswith("[2026-03-02, Alice, id ") and best.endswith("] Backups run at 02:00")
    assert id in other


def test_every_field_of_a_memory_can_be_given_and_shown(ecphora):
    filing = ["--tags", "ops", "--tags", "db", "--context", "url=a?b=1", "--data", '{"n": [1]}']
    remember(ecphora, "Backups run at 02:00", *filing, "--key", "backups", "--pinned")
    shown = ecphora("show", "--key", "backups", "--json").json
    assert shown["tags"] == ["ops", "db"] and shown["pinned"]
    assert (shown["context"], shown["data"]) == ({"url": "a?b=1"}, {"n": [1]})
    assert "tags: ops, db\n" in ecphora("show", shown["id"]).out


def test_an_empty_pipe_erases_nothing(ecphora):
    assert ecphora("erase").out == "Erased 0 records.\n"


def test_forget_restore_and_erase(ecphora):
    id = remember(ecphora, "The door code is 4711.")
    ecphora("forget", id)
    assert (texts(ecphora), texts(ecphora, "--forgotten")) == ([], ["The door code is 4711."])
    ecphora("restore", id)
    assert texts(ecphora) == ["The door code is 4711."]
    assert ecphora("erase", input=f"{id}\n".encode()).out == "Erased 1 record.\n"
    assert ecphora("health", "--json").json["memories"] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
@pytest.mark.parametrize(("answer", "left"), [(b"n\n", 1), (b"y\n", 0)])
def test_erase_asks_a_person_first(process, store, answer, left):
    with Brain(store, embedder=None) as brain:
        id = brain.remember("The door code is 4711.").id
        keyboard, terminal = os.openpty()
        os.write(keyboard, answer)
        _, asked = process("erase", id, stdin=terminal).communicate(timeout=60)
        os.close(keyboard)
        os.close(terminal)
        assert b"door code" in asked and b"can't be undone" in asked
        assert brain.health().memories == left


def test_dropping_one_brain_leaves_the_other(ecphora):
    for name in ("work", "home"):
        remember(ecphora, f"A note for {name}.", "--brain", name)
    assert ecphora("drop", "work").code == 0
    assert ecphora("brains").out == "home\n"
    assert texts(ecphora, "--brain", "home") == ["A note for home."]


def test_context_is_empty_when_nothing_is_relevant(ecphora):
    remember(ecphora, "Backups run at 02:00.")
    assert "Backups run at 02:00." in ecphora("context", "when do backups run?").out
    assert ecphora("context", "a recipe for lemon tart").out == ""
    assert "Nothing is relevant" in ecphora("context", "a recipe for lemon tart", tty=True).err


def test_a_conflict_is_listed_and_settled(ecphora):
    older = remember(ecphora, "The rate limit is 100 requests per minute.", "--who", "Tomas")
    newer = remember(ecphora, "The rate limit is 250 requests per minute.", "--who", "Mei")
    assert older in ecphora("conflicts").out
    ecphora("settle", older, newer, "--keep", newer)
    assert ecphora("conflicts").out == "No conflicts.\n"
    assert ecphora("show", older, "--json").json["status"] == "superseded"


def test_a_lesson_is_learned_step_by_step(ecphora):
    id = ecphora("attempt", "ship release 4", "deploy", "--json").json["id"]
    ecphora("finish", id, "1", "--steps", "build", "--steps", "test")
    assert ecphora("suggest", "ship release 5").out.startswith("deploy: ")
    assert ecphora("suggest", "ship release 5", "--done", "").out.startswith("build: ")
    assert ecphora("suggest", "ship release 5", "--done", "build").out.startswith("test: ")


@pytest.mark.parametrize(
    ("word", "value"),
    [("4", 4), ("true", True), ('{"a":1}', {"a": 1}), ("3.10", "3.10"), ("NaN", "NaN"), ("x", "x")],
)
def test_a_value_is_data_only_when_nothing_is_lost(ecphora, word, value):
    ecphora("working", "put", "it", word)
    assert ecphora("working", "get", "it", "--json").json == value


def test_a_practice_can_go_badly(ecphora):
    ecphora("skills", "practice", "deploying")
    assert "1 of 2" in ecphora("skills", "practice", "deploying", "--no-success").out


def test_a_stray_word_is_not_added_to_a_quoted_text(ecphora):
    assert ecphora("remember", "Lunch is at one", "--tags", "food", "team").code == 1
    assert texts(ecphora) == []


def test_a_repository_that_knows_nothing_points_to_the_personal_brain(ecphora, tmp_path):
    ecphora("remember", "I take my coffee black.")
    assert "--brain" not in ecphora("recall", "what is the wifi password?").err
    (tmp_path / ".git").mkdir()
    assert "add --brain default" in ecphora("recall", "coffee").err
    assert "black" in ecphora("recall", "coffee", "--brain", "default").out


def test_correct_gives_new_words_and_forget_says_what_holds_again(ecphora):
    porto = ecphora("remember", "The office is in Porto", "--key", "office", "--json").json
    typo = ecphora("remember", "The office is in Mdarid", "--key", "office", "--json").json
    madrid = ecphora("correct", typo["id"], "The office is in Madrid", "--json").json
    reply = ecphora("forget", madrid["id"]).out
    assert "Current again" in reply and porto["id"] in reply and "Mdarid" not in reply
