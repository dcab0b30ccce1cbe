"""The options that commands share, and how a run starts and ends."""

import re
import subprocess
import sys

import pytest

from ecphora import Brain
from ecphora.cli.catalog import topics


def test_shared_options_stand_before_or_after_the_command(ecphora, tmp_path):
    other = tmp_path / "other.db"
    ecphora("--store", other, "--brain", "work", "remember", "The office closes at six.")
    after = ecphora("list", "--json", "--store", other, "--brain", "work").json
    around = ecphora("--brain", "home", "--json", "list", "--store", other, "--brain", "work").json
    assert [memory["text"] for memory in after] == ["The office closes at six."]
    assert [memory["id"] for memory in around] == [after[0]["id"]]
    assert ecphora("list", "--json").json == []


def test_shared_options_can_stand_inside_a_group(ecphora):
    ecphora("working", "--brain", "work", "put", "goal", "ship it")
    assert ecphora("working", "get", "goal", "--brain", "work").out == "ship it\n"


def test_the_brain_follows_the_option_then_the_variable_then_the_project(
    ecphora, tmp_path, monkeypatch
):
    assert ecphora("list").err == "brain: default\n"
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    assert re.fullmatch(r"brain: shop-[0-9a-f]{6}\n", ecphora("list").err)
    monkeypatch.setenv("ECPHORA_BRAIN", "work")
    assert ecphora("list").err == "brain: work\n"
    assert ecphora("list", "--brain", "home").err == "brain: home\n"


def test_a_brain_written_by_words_alone_is_reindexed(ecphora):
    ecphora("remember", "The office closes at six.", "--embedder", "none")
    assert "ecphora reindex" in ecphora("health").out
    assert ecphora("reindex", "--json").json["count"] == 1
    assert ecphora("health", "--json").json["unembedded"] == 0


def test_a_missing_model_is_mentioned_once_and_words_still_work(ecphora, tmp_path):
    ran = ecphora("remember", "The office closes at six.", "--embedder", tmp_path / "no-model")
    assert ran.code == 0
    assert ran.err.count("words alone") == 1
    assert "closes at six" in ecphora("recall", "office").out


@pytest.mark.parametrize(
    ("words", "code", "saying"),
    [
        (["remember", " "], 1, "empty"),
        (["remember"], 1, "empty"),
        (["remember", "x", "--at", "soon"], 1, "ISO"),
        (["remember", "x", "--importance", "nan"], 1, "from 0 to 1"),
        (["remember", "x", "--data", "{"], 1, "not valid JSON"),
        (["remember", "x", "--context", "shop"], 1, "NAME=VALUE"),
        (["remember", "x\udcff"], 1, "surrogate"),
        (["recall", "x", "--limit", "0"], 1, "whole number"),
        (["recall", "x", "--limit", "many"], 2, "--limit"),
        (["show", "0123456789abcdef"], 1, "no memory"),
        (["show"], 1, "id or its key"),
        (["forget", "nonsense"], 1, "nonsense"),
        (["feedback", "x", "lovely"], 2, "confirmed"),
        (["list", "--brain", ""], 1, "empty"),
        (["list", "--store", "ftp://x"], 1, "redis://"),
        (["drop", ""], 1, "empty"),
        (["recal"], 2, "Did you mean 'recall', 'recap'?"),
        (["skills", "--json"], 2, "Missing command"),
        (["concepts", "show", "unicorn"], 1, "no concept"),
        (["working", "get", "goal"], 1, "holds nothing"),
    ],
)
def test_a_mistake_gets_one_line(ecphora, words, code, saying):
    ran = ecphora(*words)
    assert (ran.code, ran.out) == (code, "")
    assert ran.err.startswith("Error: ") and ran.err.count("\n") == 1
    assert saying in ran.err


def test_a_file_that_is_no_store_is_left_alone(ecphora, store):
    store.write_text("shopping list\n" * 100)
    ran = ecphora("remember", "milk")
    assert ran.code == 1 and str(store) in ran.err
    assert store.read_text() == "shopping list\n" * 100


def test_the_help_lists_every_command_and_each_has_its_own(ecphora):
    overview = ecphora().out
    for command in topics():
        assert f" {command.split()[0]} " in overview
        assert f"Usage: ecphora {command} " in ecphora(*command.split(), "--help").out


def test_the_help_says_what_to_type_and_groups_commands_by_topic(ecphora):
    own = ecphora("recall", "--help").out
    assert re.search(r"--explain +Draw", own) and "-n, --limit LIMIT" in own
    assert "<" not in own
    assert re.search(r"Share between agents:\n +packs ", ecphora().out)
    assert re.search(r"Commands:\n +create ", ecphora("packs").out)


def test_the_version(ecphora):
    assert re.fullmatch(r"ecphora \d+\.\d+\S*\n", ecphora("--version").out)


def test_the_help_loads_neither_the_engine_nor_a_server():
    program = "import sys; from ecphora.cli.app import run; run(['--help']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert not {b"numpy", b"onnxruntime", b"mcp", b"fastapi"} & set(
        ran.stdout.splitlines()[-1].split()
    )


def test_a_reader_that_stops_early_causes_no_complaint(process, store):
    with Brain(store, embedder=None) as brain:
        brain.remember_many(f"Note {number}: {'x' * 500}" for number in range(400))
    for words in (["export"], ["list", "--limit", "400"]):
        with process(*words) as running:
            running.stdout.readline()
            running.stdout.close()
            assert running.stderr.read().splitlines() == [b"brain: default"]


@pytest.mark.parametrize("words", [["hook", "--brain", "work"], ["--brain", "work", "hook"]])
def test_a_hook_starts_without_typer_or_rich(words):
    program = """if True:
        import sys, types
        from ecphora.cli import main
        def hook(): print(*sys.argv[1:], *{"typer", "rich"} & set(sys.modules))
        sys.modules["ecphora.hooks"] = types.SimpleNamespace(main=hook)
        main()
    """
    ran = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, check=True)
    assert ran.stdout.split() == [b"hook", b"--brain", b"work"]
