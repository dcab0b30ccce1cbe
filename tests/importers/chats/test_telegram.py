import io
import json
import tracemalloc

import pytest

from ecphora.importers import import_into
from ecphora.importers.files import File
from ecphora.importers.formats import text_format
from ecphora.importers.items import Options
from tests.importers.chats.samples import MARCH, telegram
from tests.importers.chats.samples import telegram_message as message


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (
            {"text": ["Do ", {"type": "bold", "text": "not"}, " deploy on Friday"]},
            "Do not deploy on Friday",
        ),
        (
            {"text": ["See ", {"type": "text_link", "text": "this", "href": "https://a.example"}]},
            "See this (https://a.example)",
        ),
        ({"text": [{"type": "strikethrough", "text": "May"}, " June"]}, "~~May~~ June"),
        ({"text": "The roof", "photo": "photos/1.jpg"}, "The roof"),
        ({"file": "files/Quote.pdf", "file_name": "Quote.pdf"}, "File: Quote.pdf"),
        (
            {"poll": {"question": "When?", "answers": [{"text": "May", "voters": 2}]}},
            "Poll: When?\n- May (votes: 2)",
        ),
        (
            {"place_name": "Sol", "location_information": {"latitude": 40.4, "longitude": -3.7}},
            "Location: Sol, 40.4, -3.7",
        ),
        (
            {"contact_information": {"first_name": "Cy", "last_name": "", "phone_number": "+34 6"}},
            "Contact: Cy +34 6",
        ),
        ({"rich_message": {"blocks": [{"text": {"type": "plain", "text": "Hello"}}]}}, "Hello"),
    ],
)
def test_a_message_has_all_its_words(brain, write, said, fields, text):
    import_into(brain, write("result.json", telegram({**message(0, "Ana", ""), **fields})))
    assert said() == [("Ana", text)]
    assert next(brain.memories()).at == MARCH


def test_notices_and_stickers_are_counted_and_a_broken_message_is_named(brain, write, said):
    chat = telegram(
        {"id": 1, "type": "service", "actor": "Bo", "action": "join_group_by_link", "text": ""},
        message(2, "Bo", "", file="stickers/1.webp", file_name="1.webp", media_type="sticker"),
        message(3, "Bo", "", poll="oops"),
        message(4, "Bo", "Hello"),
    )
    report = import_into(brain, write("result.json", chat))
    assert (said(), sum(report.left_out.values())) == ([("Bo", "Hello")], 2)
    assert report.skips[0].place.endswith("Ops, message 3")


def test_a_late_reply_quotes_what_it_answers(brain, write, said):
    chat = telegram(
        message(1, "Ana", "Shall we deploy?"),
        message(2, "Cy", "Lunch, anyone?"),
        message(3, "Ana", "Not yet", reply_to_message_id=2),
        message(4, "Bo", "No", reply_to_message_id=1),
    )
    import_into(brain, write("result.json", chat))
    assert said()[2:] == [("Ana", "Not yet"), ("Bo", "> Ana: “Shall we deploy?”\n\nNo")]


def test_an_account_shows_who_the_user_is_and_adds_only_what_is_new(brain, write):
    forward = message(3, "Ana", "Always pay in cash", forwarded_from="Tips")
    group = telegram(message(1, "Bo", "Hello"), message(2, "Ana", "Hi"), forward)
    account = {
        "about": "Here is the data you requested.",
        "personal_information": {"user_id": 1, "first_name": "Ana"},
        "contacts": {"list": [{"first_name": "Bo"}]},
        "chats": {"about": "All chats", "list": [group]},
        "left_chats": {"list": [telegram(message(1, "Cy", "Bye"), id=78)]},
    }
    assert sum(import_into(brain, write("result.json", account)).left_out.values()) == 2
    assert [(memory.text, memory.voice) for memory in brain.memories()] == [
        ("Hello", "document"),
        ("Hi", "user"),
        ("Forwarded from Tips:\nAlways pay in cash", "quotation"),
        ("Bye", "document"),
    ]
    assert import_into(brain, write("one chat/result.json", group)).added == 0


def test_in_a_chat_of_two_the_user_is_the_one_whom_it_is_not_named_for(brain, write):
    chat = telegram(message(1, "Ana", "Hi"), message(2, "Bo", "Hello"), type="personal_chat", id=2)
    import_into(brain, write("result.json", chat))
    assert [memory.voice for memory in brain.memories()] == ["user", "document"]


def test_chats_in_a_wrapper_are_found(brain, write, said):
    import_into(brain, write("all.json", {"conversations": [telegram(message(1, "Ana", "Hi"))]}))
    assert said() == [("Ana", "Hi")]


def test_a_download_that_was_cut_short_gives_what_it_has(brain, write, said):
    text = json.dumps(telegram(message(1, "Ana", "Hi"), message(2, "Bo", "Hello")))
    report = import_into(brain, write("result.json", text[:-20]))
    assert said() == [("Ana", "Hi")]
    assert "broken JSON" in report.skips[0].reason


def test_a_large_account_is_never_in_memory_at_once():
    chat = telegram(*[message(1, "Ana", "bees " * 4000)] * 1500)
    content = json.dumps({"chats": {"list": [chat]}}).encode()
    file = File("result.json", lambda: io.BytesIO(content), MARCH, Options(encoding="utf-8"))
    tracemalloc.start()
    try:
        count = sum(1 for _ in text_format(file, is_named_by_user=True).read(file))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 1500
    assert peak < len(content) / 3
