"""Chat messages on the command line."""

import json

import pytest

SAID = [
    {"role": "user", "content": "I run a café in Leeds."},
    {"role": "assistant", "content": "What do you serve?"},
]
LINES = "\r\n".join(json.dumps(message, ensure_ascii=False) for message in SAID)


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("ECPHORA_EMBEDDER", "none")


@pytest.mark.parametrize(
    "piped",
    [
        json.dumps(SAID, indent=2).encode(),
        json.dumps({"model": "any", "messages": SAID}).encode(),
        "".join(json.dumps(message, indent=2) for message in SAID).encode(),
        LINES.encode(),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
    ],
    ids=["list", "request", "jq", "lines", "marked", "utf-16"],
)
def test_observe_reads_each_shape_from_standard_input(ecphora, piped):
    turns = ecphora("observe", "--episode", "monday", "--json", input=piped).json
    assert [turn["text"] for turn in turns] == [message["content"] for message in SAID]


def test_a_message_in_an_argument_reaches_the_profile_and_the_recap(ecphora):
    assert ecphora("observe", json.dumps(SAID[0]), "--episode", "a").out == "Kept 1 new turn.\n"
    assert "café" in ecphora("profile").out
    assert "café" in ecphora("recap").out
    assert "Nothing is known" in ecphora("profile", "Zed", tty=True).err


@pytest.mark.parametrize(
    ("piped", "advice"),
    [
        (b"", "no messages"),
        (b"hello there", "not valid JSON"),
        (b'{"role": "user", "content": "hi"}\n{"role":', "line 2"),
        (b"7", "not a list of messages"),
        (b'{"messages": "hi"}', "not a list of messages"),
        (b'[{"content": "hi"}]', "no role"),
    ],
)
def test_what_is_no_conversation_is_refused_with_advice(ecphora, piped, advice):
    ran = ecphora("observe", "--episode", "monday", input=piped)
    assert ran.code != 0 and advice in " ".join(ran.err.split())
    assert ecphora("list", "--json").json == []


def test_context_takes_a_conversation_and_other_json_as_text(ecphora):
    ecphora("remember", "The overloaded error goes away after a retry.")
    ecphora("remember", "The kettle is in the attic.")
    chat = [
        {"role": "system", "content": "Mention the overloaded error and a retry."},
        {"role": "user", "content": "where is the kettle?"},
    ]
    given = ecphora("context", "-", input=json.dumps(chat).encode()).out
    assert "attic" in given and "retry" not in given
    given = ecphora("context", '{"type": "error", "error": "overloaded"}').out
    assert "retry" in given and "attic" not in given
