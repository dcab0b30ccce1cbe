import json

import pytest

from ecphora.importers import import_into, json_values
from tests.importers.chats.samples import chatgpt, mem0


@pytest.mark.parametrize(
    "record",
    [
        {"mapping": {"id": "integer"}, "title": "Schema", "current_node": "db-1"},
        {"chat_messages": 12, "uuid": "7"},
        {"id": "db-1", "memory": "16 GB", "user_id": "ana", "metadata": {}},
        {"type": "message", "ts": "2025-03-25", "user": "ana"},
        {"type": "entity", "name": "Acme", "entityType": "LLC"},
        {"source": "a", "relationship": "knows", "target": "b"},
        {"type": "private_group", "name": "Book club", "messages": ["Hello"]},
    ],
)
def test_an_ordinary_record_is_no_products_export(brain, write, record):
    report = import_into(brain, write("records.json", [{**record, "text": "I keep bees"}]))
    assert report.formats == {"json": 1}


@pytest.fixture(params=["parsed whole", "streamed"])
def any_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(json_values, "_MIN_BYTES_TO_UNWRAP", 1)


@pytest.mark.usefixtures("any_size")
def test_a_wrapper_gives_its_export_and_loses_no_other_field(brain, write, said):
    export = {
        "version": 2,
        "notes": [{"text": "Moved from the old laptop"}],
        "conversations": [chatgpt()],
        "exported_by": "a script",
    }
    report = import_into(brain, write("export.json", json.dumps(export)))
    assert [text for _, text in said()] == ["Moved from the old laptop", "Where should we eat?"]
    assert (report.formats, sum(report.left_out.values())) == ({"chatgpt": 1}, 2)


@pytest.mark.usefixtures("any_size")
def test_a_list_after_the_streamed_one_is_read_too(brain, write):
    relation = {"source": "ana", "relationship": "likes", "target": "tea"}
    export = {"results": [mem0(0, "Likes tea")], "relations": [relation]}
    assert import_into(brain, write("export.json", export)).links == 1


@pytest.mark.usefixtures("any_size")
def test_an_object_that_wraps_nothing_stays_whole(brain, write, said):
    import_into(brain, write("one.json", chatgpt()))
    assert said() == [("user", "Where should we eat?")]


@pytest.mark.usefixtures("any_size")
def test_the_other_fields_of_a_wrapper_of_ordinary_records_are_kept(brain, write, said):
    export = {"owner": "Ana Ruiz", "items": [{"text": "Buy frames"}], "note": "For the apiary"}
    import_into(brain, write("list.json", export))
    texts = " ".join(text for _, text in said())
    assert all(words in texts for words in ("Ana Ruiz", "Buy frames", "For the apiary"))
