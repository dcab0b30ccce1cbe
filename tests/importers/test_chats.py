import gzip
import io
import json
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.importers import import_into, json_cursor, json_values
from ecphora.importers.files import File
from ecphora.importers.items import Options

MARCH = datetime(2025, 3, 1, 9, tzinfo=UTC)


def node(parent, role, *parts, **more):
    content = {"content_type": "text", "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}


CHATGPT = [
    {
        "id": "one",
        "title": None,
        "create_time": MARCH.timestamp(),
        "current_node": "c",
        "mapping": {
            "root": {"parent": None, "message": None},
            "a": node(
                "root", "user", {"content_type": "audio_transcription", "text": "I keep bees"}
            ),
            "b": node("a", "assistant", "search(bees)", recipient="web"),
            "c": node("b", "assistant", "How many hives?", create_time=MARCH.timestamp() + 60),
        },
    },
    {"id": "broken", "title": "Lost", "mapping": "oops"},
    {
        "id": "two",
        "title": "Trip",
        "create_time": MARCH.timestamp(),
        "current_node": "edited",
        "mapping": {
            "edited": node(None, "user", "Book Lisbon"),
            "first": node(None, "user", "Book Lisburn"),
        },
    },
]
SPOKEN = [("user", "I keep bees"), ("assistant", "How many hives?"), ("user", "Book Lisbon")]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def lines(*values):
    return "\n".join(it if isinstance(it, str) else json.dumps(it) for it in values)


def test_shards_in_a_zip_in_a_zip_are_read_and_pictures_are_reported(brain, write, said):
    inner = zipped(a_json=json.dumps(CHATGPT[:1]), b_json=json.dumps(CHATGPT[2:]), c_png=b"\0")
    report = import_into(brain, write("export.bin", zipped(part_zip=inner)))
    assert said() == SPOKEN
    assert [skip.place[-5:] for skip in report.skips] == ["c.png"]


def test_a_damaged_member_of_an_archive_is_reported(brain, write):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("chats.json", json.dumps(CHATGPT))
    packed = buffer.getvalue()
    with pytest.raises(InputError, match=r"chats\.json: "):
        import_into(brain, write("export.zip", packed[:50] + b"\xff" * 20 + packed[70:]))


def test_a_download_that_was_cut_short_gives_what_it_has(brain, write, said):
    report = import_into(
        brain, write("a.json.gz", gzip.compress(json.dumps(CHATGPT)[:-40].encode()))
    )
    assert said() == SPOKEN[:2]
    assert "broken JSON" in report.skips[-1].reason


MESSAGES = [
    {"role": "system", "content": "You are helpful"},
    {"role": "user", "content": "I keep bees", "timestamp": MARCH.timestamp() * 1000},
    {"Role": "assistant", "Text": "How many hives?", "createdAt": "1 Mar 2025 10:00 +01:00"},
]


@pytest.mark.parametrize(
    "content",
    [
        MESSAGES,
        {"messages": MESSAGES},
        {"data": [{"id": 7, "turns": MESSAGES}]},
        lines(*MESSAGES),
        lines({"messages": MESSAGES}),
        lines("```json", json.dumps(MESSAGES, indent=1), "```\n"),
        lines("```", *MESSAGES, "```"),
        lines(*MESSAGES).replace("\n", "\r\n\r\n").encode("utf-16"),
    ],
)
def test_a_list_of_messages_reads_the_same_however_it_is_wrapped(brain, write, said, content):
    assert import_into(brain, write("chat", content)).skipped == 0
    assert said() == SPOKEN[:2]
    first, second = brain.memories()
    assert first.at == second.at == MARCH
    assert first.episode == second.episode is not None


def test_a_note_that_opens_with_a_block_of_json_is_still_a_note(brain, write, said):
    import_into(brain, write("note.txt", '```json\n{"text": "hi"}\n```\n\nSend that to the API.'))
    assert said()[-1] == (None, "note\nSend that to the API.")


def test_a_line_may_hold_any_number_of_values():
    content = ('{"text": "first"}\n' + json.dumps({"text": "bees " * 40}) * 100_000).encode()
    file = File("joined.jsonl", lambda: io.BytesIO(content), MARCH, Options())
    assert sum(1 for _ in json_values.read_values(file)) == 100_001


def test_a_secret_reaches_no_file(store, write):
    token = "ghp_" + "a1B2" * 9
    row = f"text,password\nexport GITHUB_TOKEN={token},swordfish\nrotate the API key monthly,"
    write("in/rows.csv", row)
    folder = write("in/notes.md", f"# Keys\n## Old: {token}\nIt was {token}").parent
    with Brain(store, embedder=None) as brain:
        import_into(brain, folder)
        assert list(brain.memories())[-1].text == "rotate the API key monthly"
    for path in store.parent.rglob("*"):
        if path.is_file() and path.parent != folder:
            assert token.encode() not in path.read_bytes()
            assert b"swordfish" not in path.read_bytes()


def test_a_message_past_the_limit_is_reported_and_its_neighbours_are_kept(brain, write, said):
    report = import_into(brain, write("a.json", ["before", "so long " * 300_000, "after"]))
    assert said() == [(None, "before"), (None, "after")]
    assert "limit" in report.skips[0].reason


def test_a_field_with_an_unusual_name_can_be_named(brain, write, said):
    path = write("a.json", [{"blurb": "I keep bees"}])
    import_into(brain, path, text_field="blurb")
    assert said() == [(None, "I keep bees")]


_scalars = st.none() | st.booleans() | st.integers() | st.text(max_size=30)
_NAMES = """
    mapping current_node message parent author role content parts chat_messages sender type text
    messages name entityType observations relationType from to created_at tags
"""
_keys = st.sampled_from(_NAMES.split())
_flat = _scalars | st.lists(_scalars, max_size=2) | st.dictionaries(_keys, _scalars, max_size=3)
_json = _flat | st.lists(_flat, max_size=3) | st.dictionaries(_keys, _flat, max_size=3)
_objects = st.dictionaries(_keys, _json, max_size=4)


@given(st.lists(_objects, max_size=4), st.integers(1, 40))
def test_streaming_gives_the_same_values_wherever_the_chunks_end(values, chunk):
    content = json.dumps(values, indent=1).encode()
    file = File("a.json", lambda: io.BytesIO(content), MARCH, Options())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_cursor, "_CHUNK_CHARS", chunk)
        assert [value for _, value in json_values.read_values(file)] == values


@given(st.lists(_objects, max_size=4))
def test_no_shape_of_json_costs_the_good_message_beside_it(values):
    content = json.dumps([*values, {"text": "I keep bees"}]).encode()
    with Brain(":memory:", embedder=None) as brain:
        import_into(brain, io.BytesIO(content), format="json")
        assert list(brain.memories())[-1].text == "I keep bees"


def test_sharegpt_messages_and_a_projects_documents_are_read(brain, write, said):
    chat = {"conversations": [{"from": "human", "value": "I keep bees"}]}
    project = {"description": "The apiary", "docs": [{"content": "Feed them in March"}]}
    import_into(brain, write("mixed.json", [chat, project]))
    assert said() == [
        ("user", "I keep bees"),
        (None, "The apiary"),
        (None, "Feed them in March\nin: The apiary"),
    ]
