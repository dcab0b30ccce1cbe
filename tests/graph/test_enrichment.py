"""Enrichment, against a loopback endpoint that answers well, late, wrongly and not at all."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ecphora import Brain, InputError, ModelError
from ecphora.core.models import chat

NOTE = "We cancelled the picnic, and it was raining."
LINK = {
    "start": "cancelled the picnic",
    "kind": "caused_by",
    "end": "it was raining",
    "quote": NOTE,
}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.may_answer.wait(10)
        if server.status is None:
            return
        is_refused = "forbidden" in server.asked[-1]["messages"][-1]["content"]
        self.send_response(400 if is_refused else server.status)
        self.end_headers()
        self.wfile.write(
            json.dumps({"choices": [{"message": {"content": server.content}}]}).encode()
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    server.asked, server.status, server.may_answer = [], 200, threading.Event()
    server.content = f"```json\n{json.dumps({'links': [LINK]})}\n```"
    server.may_answer.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.may_answer.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def enriched(store, endpoint):
    settings = {"enrich_url": f"http://127.0.0.1:{endpoint.server_port}/v1", "enrich_model": "m"}
    with Brain(store, embedder=None, settings=settings) as brain:
        yield brain


@pytest.fixture
def plain(store):
    """The same brain, opened without enrichment."""
    with Brain(store, embedder=None) as brain:
        yield brain


def wait_for(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_it_is_off_by_default(plain):
    with pytest.raises(InputError, match="enrich_url"):
        plain.enrich()


def test_a_late_answer_holds_up_nothing(enriched, endpoint):
    endpoint.may_answer.clear()
    note = enriched.remember(NOTE)
    wait_for(lambda: endpoint.asked)
    assert enriched.why("why was the picnic cancelled?") == []
    endpoint.may_answer.set()
    wait_for(lambda: enriched.why("why was the picnic cancelled?"))
    step = enriched.why("why was the picnic cancelled?")[0].steps[1]
    assert (step.text, step.origin, step.memory.id) == ("it was raining", "model", note.id)


def test_a_memory_is_sent_once_and_its_links_go_with_it(enriched, plain, endpoint):
    note = plain.remember(NOTE)
    assert (enriched.enrich(), enriched.enrich(), len(endpoint.asked)) == (1, 0, 1)
    plain.erase(note.id)
    assert "picnic" not in "".join(plain.export())


def test_a_memory_erased_meanwhile_leaves_no_link(enriched, plain, endpoint):
    note = plain.remember(NOTE)
    endpoint.may_answer.clear()
    worker = threading.Thread(target=enriched.enrich)
    worker.start()
    wait_for(lambda: endpoint.asked)
    plain.erase(note.id)
    endpoint.may_answer.set()
    worker.join()
    assert "picnic" not in "".join(plain.export())


@pytest.mark.parametrize(
    "content",
    [
        '{"links": [1, null, {"start": 3}]}',
        json.dumps({"links": [LINK | {"quote": "cancelled the picnic as it was raining"}]}),
        json.dumps({"links": [LINK | {"end": "a hurricane"}]}),
        json.dumps({"links": [LINK | {"kind": "supersedes"}]}),
    ],
)
def test_a_wrong_answer_adds_nothing(enriched, plain, endpoint, content):
    endpoint.content = content
    plain.remember(NOTE)
    assert (enriched.enrich(), len(endpoint.asked)) == (0, 1)


@pytest.mark.parametrize("trouble", [500, 302, None, "silent"])
def test_with_no_answer_the_memory_waits_for_the_next_try(
    enriched, plain, endpoint, monkeypatch, trouble
):
    plain.remember(NOTE)
    with monkeypatch.context() as patch:
        patch.setattr(endpoint, "status", None if trouble == "silent" else trouble)
        if trouble == "silent":
            patch.setattr(chat, "TIMEOUT", 0.1)
            endpoint.may_answer.clear()
        with pytest.raises(ModelError, match="endpoint"):
            enriched.enrich()
    endpoint.may_answer.set()
    assert enriched.enrich() == 1


@pytest.mark.parametrize(
    ("status", "content", "cause"),
    [
        (400, "model 'lama' not found", "status 400 .*lama"),
        (200, "I'd rather not.", "no JSON"),
        (200, None, "no JSON"),
        (200, "<think>The user wants {links}, so", "no JSON"),
        (200, '{"answer": 42}', "no list of links"),
    ],
)
def test_an_unusable_answer_names_its_cause_and_the_memory_is_read_later(
    enriched, plain, endpoint, monkeypatch, status, content, cause
):
    plain.remember(NOTE)
    with monkeypatch.context() as patch:
        patch.setattr(endpoint, "status", status)
        patch.setattr(endpoint, "content", content)
        with pytest.raises(ModelError, match=cause):
            enriched.enrich()
    assert enriched.enrich() == 1


@pytest.mark.parametrize(
    "wrap",
    [
        lambda answer: f'<think>It should be like {{"links": []}}.</think>\n{answer}',
        lambda answer: [{"type": "thinking", "thinking": "[]"}, {"type": "text", "text": answer}],
    ],
    ids=["thoughts", "parts"],
)
def test_an_answer_is_found_behind_thoughts_and_among_parts(enriched, plain, endpoint, wrap):
    endpoint.content = wrap(endpoint.content)
    plain.remember(NOTE)
    assert enriched.enrich() == 1


def test_one_text_that_the_model_refuses_holds_up_no_other(enriched, plain, endpoint, caplog):
    refused, _ = plain.remember_many(["A forbidden topic", NOTE])
    assert enriched.enrich() == 1
    assert refused.id in caplog.text


def test_a_failing_endpoint_loses_no_write(enriched, endpoint, caplog):
    endpoint.status = 503
    note = enriched.remember(NOTE)
    wait_for(lambda: "put off" in caplog.text)
    assert enriched.get(note.id).text == NOTE


def test_a_copy_of_the_brain_goes_on_from_the_same_memory(enriched, plain, endpoint, tmp_path):
    note = plain.remember(NOTE)
    for _ in range(5):  # so that the copy's numbers are lower than these
        plain.pin(note.id, not plain.get(note.id).pinned)
    plain.remember("The ferry was late")
    enriched.enrich()
    plain.backup(tmp_path / "copy.db")
    with Brain(tmp_path / "copy.db", embedder=None) as copy:
        copy.remember("The kettle leaks")
    with Brain(tmp_path / "copy.db", embedder=None, settings=enriched.settings) as copy:
        copy.enrich()
    assert len(endpoint.asked) == 3
