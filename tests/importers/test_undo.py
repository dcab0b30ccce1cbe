import json
import zipfile

import pytest

from ecphora import Brain
from ecphora.importers import import_into, undo_import

SCHEMA = "CREATE TABLE shop (id INT);\nCREATE TABLE sale (shop_id INT REFERENCES shop);"


def chat(id, text):
    messages = [{"sender": "human", "text": text}]
    return {"uuid": id, "created_at": "2025-03-01T09:00:00Z", "chat_messages": messages}


def texts(brain):
    return sorted(memory.text for memory in brain.memories())


@pytest.fixture
def folder(write):
    write("in/rows.csv", "text,source\nBuy milk,https://example.com/list")
    write("in/chats.json", [chat("a", "I keep bees")])
    write("in/schema.sql", SCHEMA)
    return write("in/notes/heating.md", "# Heating\nBleed the radiators.").parents[1]


@pytest.mark.parametrize("erase", [False, True])
def test_an_import_is_taken_back_whole_and_can_be_made_again(brain, write, folder, erase):
    brain.remember("Lunch is at one")
    import_into(brain, write("in-tray.txt", "Water the plants."))
    before = texts(brain)
    import_into(brain, folder)
    after = texts(brain)
    assert undo_import(brain, folder, dry_run=True) == len(after) - len(before)
    assert texts(brain) == after

    undo_import(brain, folder, erase=erase)
    assert texts(brain) == before
    assert not brain.path("sale", "shop")

    assert import_into(brain, folder).added == len(after) - len(before)
    assert texts(brain) == after
    assert brain.path("sale", "shop")


@pytest.mark.parametrize(
    ("source", "word"),
    [("in/chats.json", "bees"), ("in/notes", "radiators"), ("in/rows.csv", "milk")],
)
def test_one_part_of_a_folder_can_be_undone(brain, folder, source, word):
    import_into(brain, folder)
    rest = [text for text in texts(brain) if word not in text]
    assert undo_import(brain, folder.parent / source) == 1
    assert texts(brain) == rest


@pytest.mark.parametrize("source", ["claude:a", "claude:"])
def test_a_conversation_or_a_product_can_be_undone_by_name(brain, folder, source):
    import_into(brain, folder)
    assert undo_import(brain, source) == 1
    assert "I keep bees" not in texts(brain)


def test_undoing_a_later_export_leaves_what_an_earlier_one_brought(brain, write):
    import_into(brain, write("march.json", [chat("a", "I keep bees")]))
    april = write("april.json", [chat("a", "I keep bees"), chat("b", "I row")])
    import_into(brain, april)
    undo_import(brain, april)
    assert texts(brain) == ["I keep bees"]


def test_what_was_forgotten_or_corrected_stays_so_through_an_undo_and_an_import(brain, write):
    path = write("a.json", ["Buy milk", "Call Bo", "Pay rent"])
    import_into(brain, path)
    milk, call, _ = brain.memories()
    brain.forget(milk.id)
    brain.correct(call.id, "Call Bob")
    undo_import(brain, path)
    assert texts(brain) == []
    import_into(brain, path)
    assert texts(brain) == ["Call Bob", "Pay rent"]


def test_a_concept_that_an_import_added_to_is_as_it_was(brain, write):
    brain.concepts.add("shop", description="Where we sell")
    path = write("schema.sql", SCHEMA)
    import_into(brain, path)
    undo_import(brain, path, erase=True)
    assert texts(brain) == ["shop\nWhere we sell"]


def test_an_imported_concept_does_not_speak_for_the_user(brain, write):
    import_into(brain, write("schema.sql", SCHEMA))
    assert {memory.voice for memory in brain.memories()} == {"document"}


def test_an_archive_that_is_gone_can_be_erased_from_every_file(store, tmp_path):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("conversations.json", json.dumps([chat("a", "I keep axolotls")]))
    with Brain(store, embedder=None) as brain:
        import_into(brain, path)
        path.unlink()
        assert undo_import(brain, path) == 1
        assert undo_import(brain, path, erase=True) == 1
    files = [file for file in store.parent.rglob("*") if file.is_file()]
    assert not any(b"axolotls" in file.read_bytes() for file in files)


@pytest.mark.parametrize("erase", [False, True])
@pytest.mark.parametrize("port", [80, 90])
def test_a_moved_note_is_gone_but_what_it_said_before_an_edit_returns(brain, write, erase, port):
    old = write("old/shop.md", "The shop's server listens on port 80.")
    import_into(brain, old)
    old.unlink()
    new = write("new/shop.md", f"The shop's server listens on port {port}.")
    import_into(brain, new)
    assert undo_import(brain, new, erase=erase) == 1
    assert texts(brain) == ([] if port == 80 else ["shop\nThe shop's server listens on port 80."])
