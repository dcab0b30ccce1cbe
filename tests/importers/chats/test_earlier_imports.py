"""A file that the release with storage format 1 imported is imported again.

Each `stored` is what that release's code made of the file.
"""

import pytest

from ecphora.importers import import_into, undo_import
from tests.importers.chats import samples
from tests.importers.chats.samples import MARCH

LISBON = samples.wrapped("entity", '["city","Lisbon",0]')
BOLD_NOT = ["Do ", {"type": "bold", "text": "not"}, " deploy"]
ANA = {"type": "entity", "name": "Ana", "entityType": "", "observations": ["Uses Anaconda"]}
PROJECT = {"uuid": "p", "name": "Bees", "description": "Hives", "prompt_template": "", "docs": []}
POLL = {"question": "When?", "answers": [{"text": "May"}]}
CASES = [
    (
        samples.telegram(samples.telegram_message(0, "Ana", "", poll=POLL)),
        {"text": "May", "at": MARCH},
        "Poll: When?\n- May",
    ),
    (
        [samples.chatgpt(f"Try {LISBON} today")],
        {"text": "Try  today", "source": "chatgpt:one", "at": MARCH},
        "Try Lisbon today",
    ),
    (
        samples.telegram(samples.telegram_message(0, "Ana", BOLD_NOT)),
        {"text": "Do \n\n deploy", "at": "2025-03-25T10:16:00+01:00"},
        "Do not deploy",
    ),
    (
        [samples.slack_message(0, "U01", "R&amp;D")],
        {"text": "R&amp;D", "at": MARCH.replace(microsecond=200)},
        "R&D",
    ),
    ({"results": [samples.mem0(0, "Likes tea")]}, {"text": "Likes tea", "at": MARCH}, "Likes tea"),
    ([PROJECT], {"text": "Hives"}, "Bees\nHives"),
    ([ANA], {"text": "Uses Anaconda", "source": "mcp-memory"}, "Ana: Uses Anaconda"),
]


@pytest.mark.parametrize(("export", "stored", "text"), CASES)
def test_todays_reading_replaces_the_old_one(brain, write, export, stored, text):
    path = write("export.json", export)
    old = brain.remember(**{"source": str(path), **stored})
    import_into(brain, path)
    assert brain.get(old.id).status == "superseded"
    assert [memory.text for memory in brain.memories()].count(text) == 1
    assert import_into(brain, path).added == 0


@pytest.mark.parametrize(("export", "stored", "text"), CASES)
def test_what_the_user_forgot_does_not_come_back_in_new_words(brain, write, export, stored, text):
    path = write("export.json", export)
    brain.forget(brain.remember(**{"source": str(path), **stored}).id)
    import_into(brain, path)
    assert text not in [memory.text for memory in brain.memories()]


@pytest.mark.parametrize(("words", "status"), [("I moved", "forgotten"), ("Other", "current")])
def test_a_whatsapp_chat_that_was_one_document_gives_way_to_its_messages(
    brain, write, words, status
):
    path = write("chat.txt", "25/03/2025, 09:16 - Ana: I moved")
    old = brain.remember(f"25/03/2025, 09:16 - Ana: {words}", source=str(path), key=f"{path}#1")
    assert import_into(brain, path).read == 1
    assert brain.get(old.id).status == status


@pytest.mark.parametrize(("export", "stored", "text"), CASES)
def test_what_replaced_an_old_reading_comes_back_after_an_undo(brain, write, export, stored, text):
    path = write("export.json", export)
    brain.remember(**{"source": str(path), **stored})
    import_into(brain, path)
    undo_import(brain, path)
    import_into(brain, path)
    texts = [memory.text for memory in brain.memories()]
    assert texts.count(text) == 1
    assert stored["text"] == text or stored["text"] not in texts


@pytest.mark.parametrize(("export", "stored", "text"), CASES)
def test_an_old_import_that_was_undone_comes_in_afresh(brain, write, export, stored, text):
    path = write("export.json", export)
    old = brain.remember(**{"source": str(path), **stored})
    undo_import(brain, old.source)
    import_into(brain, path)
    assert [memory.text for memory in brain.memories()].count(text) == 1
