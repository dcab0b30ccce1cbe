"""Text survives any console on the way in, and does no harm on the way out."""

import json
import sys

import pytest

from ecphora.cli.app import run

TEXT = "naïve ✓ 東京"
HOSTILE = "alert \x1b]0;title\x07 \x1b[2J \x9b31m \u202e [bold red]x[/] [/nope] :smile: \r end"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_standard_input_is_one_memory_in_any_unicode_encoding(ecphora, encoding):
    piped = f"{TEXT}\n  second line\r\n".encode(encoding)
    assert ecphora("remember", "--json", input=piped).json["text"] == f"{TEXT}\n  second line"


def test_windows_text_is_read_too(ecphora):
    piped = "“naïve”".encode("cp1252")
    assert ecphora("remember", "-", "--json", input=piped).json["text"] == "“naïve”"


def test_endless_input_is_refused(ecphora):
    ran = ecphora("remember", input=b"x" * 9_000_000)
    assert ran.code == 1 and "ecphora import" in ran.err


def test_a_cp1252_console_loses_nothing(process):
    def output(*words):
        running = process(*words, env={"PYTHONIOENCODING": "cp1252"})
        printed, complaints = running.communicate(timeout=60)
        assert running.returncode == 0, complaints
        return printed

    assert "naïve" in output("remember", TEXT).decode("cp1252")
    assert "####" in output("recall", "東京", "--explain").decode("cp1252")
    assert json.loads(output("recall", "東京", "--json"))["hits"][0]["memory"]["text"] == TEXT
    assert TEXT.encode() in output("export")


@pytest.mark.parametrize("tty", [False, True])
def test_stored_text_is_neither_escapes_nor_markup(ecphora, tty):
    fields = [
        "--who",
        HOSTILE,
        "--source",
        HOSTILE,
        "--tags",
        HOSTILE,
        "--because",
        f"cause {HOSTILE}",
    ]
    id = ecphora("remember", HOSTILE, *fields, "--json").json["id"]
    attempt = ecphora("attempt", "alert", HOSTILE, "--json").json["id"]
    ecphora("finish", attempt, "1", "--outcome", HOSTILE)
    asked = [["recall", "alert", "--explain"], ["list"], ["show", id], ["why", id], ["graph", id]]
    asked += [["timeline"], ["context", "alert"], ["suggest", "alert"], ["export"], ["pin", id]]
    for words in (*asked, ["show", id, "--json"]):
        printed = ecphora(*words, tty=tty).out
        assert "[bold" in printed, words
        assert not set("\x1b\x07\x9b\u202e\r😄") & set(printed), words
    assert ecphora("show", id, "--json").json["text"] == HOSTILE


@pytest.mark.parametrize("name", ["stdin", "stdout", "stderr"])
def test_a_closed_stream_is_an_empty_one(surroundings, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(sys, name, None)
        assert run(["erase", "-"] if name == "stdin" else ["list"]) == 0
        getattr(sys, name).close()
