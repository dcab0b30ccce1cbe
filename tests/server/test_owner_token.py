"""No other user of the machine gets in, and the owner needs to set nothing up."""

import json
import os
import subprocess
import sys

import httpx2
import pytest

from ecphora.settings import data_folder

CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "remember", "arguments": {"text": "on the roof \ud83c"}},
}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        (["serve"], ["/v1/health", "/v1/drop", "/mcp"]),
        (["ui"], ["/v1/health", "/v1/drop"]),
        (["mcp", "--http"], ["/mcp"]),
    ],
    ids=["serve", "ui", "mcp"],
)
def test_every_server_asks_for_the_owners_token(serving, store, command, paths):
    with serving(*command, "--store", store, "--embedder", "none") as url:
        for path in paths:
            for headers in ({}, {"Authorization": "Bearer guess"}, {"Authorization": "Bearer"}):
                assert httpx2.post(url + path, json={}, headers=headers).status_code == 401
        assert httpx2.post(url + paths[0], json={}, headers=url.headers).status_code != 401


def test_the_token_is_made_once_in_a_private_file_and_printed_on_request(serving, store):
    command = [sys.executable, "-m", "ecphora", "token"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    with serving("serve", "--store", store, "--embedder", "none") as url:
        headers = {"Authorization": f"Bearer {printed}"}
        assert httpx2.post(f"{url}/v1/health", headers=headers).status_code == 200
    assert os.name != "posix" or (data_folder() / "token").stat().st_mode & 0o777 == 0o600


def test_no_token_is_a_choice(serving, store):
    with serving("serve", "--no-token", "--store", store, "--embedder", "none") as url:
        assert httpx2.post(f"{url}/v1/health").status_code == 200


def test_half_an_emoji_is_kept_over_http_too(serving, store):
    with serving("mcp", "--http", "--store", store, "--embedder", "none") as url:
        accepts = {"Accept": "application/json, text/event-stream"}
        headers = url.headers | accepts | {"Content-Type": "application/json"}
        reply = httpx2.post(f"{url}/mcp", content=json.dumps(CALL), headers=headers, timeout=60)
    assert "on the roof \ufffd" in reply.text
