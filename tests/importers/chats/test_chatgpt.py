import pytest

from ecphora.importers import import_into
from tests.importers.chats.samples import NOW, chatgpt, node, wrapped


def test_an_export_comes_in_once_and_its_broken_conversation_is_reported(brain, write, said, clock):
    export = [chatgpt("At home."), {"id": "broken", "title": "Lost", "mapping": "oops"}]
    report = import_into(brain, write("export", export))
    assert said() == [("user", "Where should we eat?"), ("assistant", "At home.")]
    assert {memory.at.timestamp() for memory in brain.memories()} == {NOW}
    assert report.skips[0].place.endswith("item 2")

    before = list(brain.export())
    clock.advance(days=3)
    assert import_into(brain, write("downloaded again.json", export)).added == 0
    assert list(brain.export()) == before


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (wrapped("entity", '["city","Lisbon",0]'), "Lisbon"),
        (wrapped("entity", '["restaurant","Café \\"Sol\\"","Porto"]'), 'Café "Sol"'),
        (wrapped("entity", "Lisbon"), "Lisbon"),
        (wrapped("product_entity", '["turn0product1","Moka pot"]'), "Moka pot"),
        (
            wrapped("products", '{"selections":[["turn0product1","A"],["turn0product2","B"]]}'),
            "A, B",
        ),
        (wrapped("url", "the menu", "https://example.com/m"), "the menu (https://example.com/m)"),
        (wrapped("video", "Making bread", "turn0search3"), "Making bread"),
        (wrapped("genui", '{"math_block_widget":{"content":"a^2+b^2"}}'), "a^2+b^2"),
        ("\ue203Lisbon\ue204" + wrapped("cite", "turn0search1", "turn1view0"), "Lisbon"),
        ("Lisbon" + wrapped("filecite", "turn0file0", "L3-L9"), "Lisbon"),
        ("Lisbon" + wrapped("image_group", '{"query":["Lisbon"]}'), "Lisbon"),
        ("Lisbon【4:0†source】", "Lisbon"),
    ],
)
def test_markup_becomes_the_text_that_the_user_saw(brain, write, said, markup, shown):
    report = import_into(brain, write("conversations.json", [chatgpt(f"Try {markup} for lunch.")]))
    assert said()[1] == ("assistant", f"Try {shown} for lunch.")
    assert sum(report.left_out.values()) == ("Lisbon" in markup.split("\ue200")[0])


def test_all_that_is_not_the_kept_conversation_is_counted(brain, write, said):
    nodes = {
        "root": {"parent": None, "message": None},
        "a": node("root", "system", "You are helpful"),
        "abandoned": node("a", "user", "Book Lisburn"),
        "b": node("a", "user", {"content_type": "image_asset_pointer"}, "Book Lisbon"),
        "c": node("b", "assistant", "search(Lisbon)", recipient="web"),
        "d": node("c", "tool", "Results"),
        "e": node("d", "assistant"),
        "f": node("e", "assistant", {"content_type": "audio_transcription", "text": "Booked."}),
    }
    nodes["e"]["message"]["content"] = {"content_type": "thoughts", "thoughts": ["Hm"]}
    report = import_into(brain, write("a.json", [{"mapping": nodes, "current_node": "f"}]))
    assert said() == [("user", "Book Lisbon"), ("assistant", "Booked.")]
    assert report.left_out == {
        "hidden messages, such as system prompts and custom instructions": 1,
        "messages that were edited or regenerated, and their replies": 1,
        "pictures, recordings and other files": 1,
        "tool calls and results": 2,
        "passages of a model's reasoning": 1,
    }


def test_an_empty_reply_is_counted(brain, write):
    assert import_into(brain, write("a.json", [chatgpt("")])).left_out == {"empty messages": 1}


def test_the_files_beside_the_conversations_are_no_memories(brain, write, said):
    write("export/chat.html", "<p>Where should we eat?</p>")
    write("export/user.json", {"email": "ana@example.com", "description": "Plus"})
    write("export/message_feedback.json", [{"rating": "thumbsDown", "content": "Too long"}])
    write("export/export_manifest.json", {"files": [{"text": "conversations-000.json"}]})
    report = import_into(brain, write("export/conversations-000.json", [chatgpt()]).parent)
    assert (said(), report.skips) == ([("user", "Where should we eat?")], [])
    assert report.formats == {"chatgpt": 1, "bookkeeping": 4}


def test_a_file_of_that_name_elsewhere_is_read(brain, write):
    write("conversations.json", [{"text": "Not ChatGPT's"}])
    assert import_into(brain, write("user.json", {"text": "I keep bees"})).added == 1
