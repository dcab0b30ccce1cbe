"""The HTTP API, as a program and as a hostile web page would meet it."""

import json
from types import SimpleNamespace

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from ecphora import Brain, InputError
from ecphora.operations import OPERATIONS
from ecphora.server.guard import MAX_BODY_BYTES
from ecphora.server.http import check_address
from ecphora.server.tokens import Grant, Tokens


@pytest.fixture(scope="module")
def local(serving, tmp_path_factory):
    """A server with its owner's token and room for two brains."""
    store = tmp_path_factory.mktemp("local") / "brain.db"
    options = ["--store", store, "--brain", "home", "--max-brains", 2]
    with serving("serve", *options) as url, httpx2.Client(base_url=url, timeout=60) as client:
        client.headers.update(url.headers)
        client.store = store
        yield client


@pytest.fixture(scope="module")
def team(serving, tmp_path_factory):
    """A server with tokens, and a secret in a brain that none of them names."""
    folder = tmp_path_factory.mktemp("team")
    tokens, store = Tokens(folder / "tokens.json"), folder / "brain.db"
    made = {
        "writer": tokens.add("writer", Grant(("shop", "team-*"), write=True)),
        "reader": tokens.add("reader", Grant(("shop",))),
    }
    for name in ("shop", "payroll"):
        with Brain(store, name, embedder=None) as brain:
            brain.remember(f"The {name} closes on Friday.")
    options = ["--store", store, "--tokens", tokens.path, "--embedder", "none", "--allow-erase"]
    with serving("serve", *options) as url, httpx2.Client(base_url=url, timeout=60) as client:

        def call(who, operation, brain=None, **arguments):
            headers = {"Authorization": f"Bearer {made.get(who, who)}"}
            query = {"brain": brain} if brain else {}
            return client.post(f"/v1/{operation}", params=query, json=arguments, headers=headers)

        yield SimpleNamespace(call=call, client=client, url=url, made=made, tokens=tokens)


def test_remember_and_recall(local):
    memory = local.post("/v1/remember", json={"text": "Backups run at 02:00 in 東京."}).json()
    recall = local.post("/v1/recall", json={"cue": "when do backups run?"}).json()
    assert recall["hits"][0]["memory"]["id"] == memory["id"]
    assert recall["hits"][0]["memory"]["text"] == "Backups run at 02:00 in 東京."
    assert local.post("/v1/health").json()["brain"] == "home"
    assert local.get("/health").json() == {"status": "ok"}


def test_a_chat_loop(local):
    def post(operation, **arguments):
        return local.post(f"/v1/{operation}?brain=chat", json=arguments).raise_for_status().json()

    said = [{"role": "user", "content": "I can't eat gluten, it makes me really ill."}]
    assert [len(post("observe", messages=said, episode="monday")) for _ in range(2)] == [1, 0]
    request = [{"role": "user", "content": [{"type": "text", "text": "find me a good bakery"}]}]
    for given in (post("context", cue=request), post("profile"), post("recap")):
        assert "gluten" in given["text"]


def test_a_program_gets_reranking_only_by_asking(local):
    local.post("/v1/remember?brain=votes", json={"text": "Backups run at 02:00."})

    def votes(**options):
        reply = local.post("/v1/recall?brain=votes", json={"cue": "when are backups?", **options})
        return reply.json()["hits"][0]["votes"]

    assert "rerank" in votes(rerank=True)
    assert "rerank" not in {*votes(), *votes(rerank=None), *votes(rerank=False)}


def test_every_operation_is_in_the_openapi_document(local):
    paths = local.get("/openapi.json").json()["paths"]
    assert {f"/v1/{name}" for name in OPERATIONS} <= set(paths)
    body = paths["/v1/recall"]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"]["required"] == ["cue"]


def test_many_memories_go_in_together_or_not_at_all(local):
    def send(*items):
        return local.post("/v1/remember_many?brain=batch", json={"items": items})

    assert send("First", {"txet": "Second"}).status_code == 422
    assert send("Third", {"text": "Fourth", "who": "Mei"}).is_success
    assert [each["text"] for each in local.post("/v1/list?brain=batch").json()] == [
        "Fourth",
        "Third",
    ]


def test_more_brains_than_fit_stay_apart(local):
    names = [f"a/b {number}" for number in range(5)]
    for name in names:
        local.post("/v1/remember", params={"brain": name}, json={"text": f"I am {name}."})
    for name in names:
        listed = local.post("/v1/list", params={"brain": name}).json()
        assert [memory["text"] for memory in listed] == [f"I am {name}."]
    assert set(names) <= set(local.get("/v1/access").json()["brains"])


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("recall", b"{}", 422, "needs the argument cue"),
        ("recall", b'{"cue": 3}', 422, "cue is wrong"),
        ("recall", b'{"cue": "x", "top_k": 3}', 422, "it takes cue, limit"),
        ("recall", b"[]", 422, "JSON object"),
        ("recall", b'{"cue": "\xff"}', 422, "UTF-8"),
        ("recall?brain=.hidden", b'{"cue": "x"}', 422, "dot"),
        ("remember", b'{"text": "\\ud800"}', 422, "JSON object"),
        ("remember", b'{"text": "x", "data": ' + b"[" * 100_000, 422, "JSON object"),
        ("list", b'{"limit": 99999999}', 422, "10,000"),
        ("reindex", b'{"progress": 1}', 422, "no argument"),
        ("show", b'{"id": "0000000000000000"}', 404, "no memory"),
        ("nothing", b"{}", 404, "openapi.json"),
        ("erase", b'{"ids": ["x"]}', 403, "--allow-erase"),
        ("train", b'{"path": "notes.md"}', 403, "--allow-read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_call_is_told_what_is_wrong(local, path, body, status, words):
    reply = local.post(f"/v1/{path}", content=body)
    assert (reply.status_code, set(reply.json())) == (status, {"error", "message"})
    assert words in reply.json()["message"]


@pytest.mark.parametrize("path", ["/v1/remember", "/mcp"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.invalid"}, 421),
        ({"Host": "localhost.invalid"}, 421),
        ({"Origin": "https://page.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_web_page_is_kept_out(local, path, headers, status):
    assert local.post(path, json={"text": "Planted."}, headers=headers).status_code == status


def test_the_servers_own_page_is_let_in(local):
    headers = {"Origin": str(local.base_url), "Sec-Fetch-Site": "same-origin"}
    assert local.post("/v1/list", headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/v1/remember", "/mcp"])
def test_a_body_that_is_too_large_is_refused(local, path):
    body = b" " * (MAX_BODY_BYTES + 1)
    assert local.post(path, content=body).status_code == 413
    assert local.post(path, content=iter([body])).status_code == 413


def test_a_write_by_another_process_arrives_as_an_event(local):
    with local.stream("GET", "/v1/events", params={"brain": "live"}) as stream:
        lines = filter(None, stream.iter_lines())
        assert [next(lines), next(lines)] == ["event: ready", "data: {}"]
        with Brain(local.store, "live", embedder=None) as brain:
            brain.remember("The lights came on.")
        event = json.loads(next(lines).removeprefix("data: "))
    assert (event["kind"], event["memory"]["text"]) == ("remembered", "The lights came on.")


def test_an_address_that_others_can_reach_needs_tokens(tmp_path):
    tokens = Tokens(tmp_path / "tokens.json")
    with pytest.raises(InputError, match="needs tokens"):
        check_address("server.invalid", None)
    with pytest.raises(InputError, match="no tokens"):
        check_address("server.invalid", tokens)
    token = tokens.add("ci", Grant(("shop",)))
    check_address("server.invalid", tokens)
    assert token not in tokens.path.read_text()


def test_no_brain_is_reached_without_a_token(team):
    assert team.call("made-up", "list", "shop").status_code == 401
    for path in ("/v1/access", "/v1/events", "/mcp"):
        assert team.client.get(path).status_code == 401
    assert team.client.get("/health").status_code == 200
    assert team.client.get("/openapi.json").json()["security"] == [{"token": []}]


def test_a_token_acts_only_as_its_brains(team):
    assert team.call("writer", "remember", "team-a", text="Hello.").status_code == 200
    assert team.call("reader", "health").json()["brain"] == "shop"
    assert team.call("reader", "brains").json() == ["shop"]
    for name in {*OPERATIONS, "train"} - {"brains"}:
        assert team.call("writer", name, "payroll").status_code == 403, name
    assert team.call("writer", "drop", "shop", name="payroll").status_code == 403
    assert team.call("writer", "drop", "shop", name="team-a").status_code == 200

    headers = {"Authorization": f"Bearer {team.made['reader']}"}
    access = team.client.get("/v1/access", headers=headers).json()
    assert access == {"brains": ["shop"], "default": "shop", "write": False, "erase": False}
    assert team.client.get("/v1/events?brain=payroll", headers=headers).status_code == 403


def test_a_token_that_reads_changes_nothing(team):
    with Brain(team.tokens.path.with_name("brain.db"), "shop", embedder=None) as brain:
        before = list(brain.export())[1:]
        for name, operation in OPERATIONS.items():
            if operation.effect != "read":
                assert team.call("reader", name).status_code == 403, name
        assert "Friday" in team.call("reader", "context", cue="the shop closes").json()["text"]
        assert list(brain.export())[1:] == before


def test_a_token_starts_and_ends_without_a_restart(team):
    token = team.tokens.add("visitor", Grant(("shop",)))
    assert team.call(token, "list").status_code == 200
    team.tokens.revoke("visitor")
    assert team.call(token, "list").status_code == 401


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_tokens_hold_over_mcp_too(team, mode):
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {team.made['reader']}"}
    ) as web:
        transport = streamable_http_client(f"{team.url}/mcp", http_client=web)
        async with Client(transport, mode=mode) as client:
            assert "remember" not in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("remember", {"text": "Planted."})).is_error
            reply = await client.call_tool("recall", {"cue": "closes", "personal": True})
            assert "The shop closes" in reply.content[0].text
        transport = streamable_http_client(f"{team.url}/mcp?brain=payroll", http_client=web)
        async with Client(transport, mode=mode) as client:
            reply = await client.call_tool("recall", {"cue": "closes"})
            assert reply.is_error
            assert "not for 'payroll'" in reply.content[0].text
