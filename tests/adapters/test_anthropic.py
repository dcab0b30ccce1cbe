import asyncio
import json

import anthropic
import httpx2
import pytest
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from ecphora.adapters.anthropic import AsyncEcphoraMemoryTool, EcphoraMemoryTool

NOTE = "/memories/people/ana.md"
CREATE = {"command": "create", "path": NOTE, "file_text": "Ana\r\n\tlives in Oslo \n\n"}
STORY = [
    CREATE,
    CREATE,
    {"command": "create", "path": "/memories/empty", "file_text": ""},
    {"command": "insert", "path": "/memories/empty", "insert_line": 0, "insert_text": "one"},
    {"command": "create", "path": f"{NOTE}/under", "file_text": "x"},
    {"command": "create", "path": "/memories/../escape", "file_text": "x"},
    {"command": "str_replace", "path": NOTE, "old_str": "Oslo", "new_str": "Lisbon"},
    {"command": "str_replace", "path": NOTE, "old_str": "n", "new_str": "m"},
    {"command": "insert", "path": NOTE, "insert_line": 1, "insert_text": "keeps bees\n"},
    {"command": "insert", "path": NOTE, "insert_line": 99, "insert_text": "x"},
    {"command": "view", "path": NOTE, "view_range": [2, -1]},
    {"command": "rename", "old_path": NOTE, "new_path": "/memories/empty"},
    {"command": "rename", "old_path": "/memories/people", "new_path": "/memories/team"},
    {"command": "view", "path": "/memories/team/ana.md"},
    {"command": "delete", "path": "/memories/team"},
    {"command": "delete", "path": "/memories/team"},
    CREATE,
]


def outcome(tool, command):
    """The numbered lines of the reply, or that the command was refused."""
    try:
        return tool.call(command).split("\n")[1:]
    except ToolError:
        return "refused"


def test_it_behaves_as_the_sdks_own_folder_does(brain, tmp_path):
    ours, theirs = EcphoraMemoryTool(brain), BetaLocalFilesystemMemoryTool(str(tmp_path))
    for command in STORY:
        assert outcome(ours, command) == outcome(theirs, command), command
        for path in (NOTE, "/memories/empty"):
            view = {"command": "view", "path": path}
            assert outcome(ours, view) == outcome(theirs, view), command


def test_files_are_listed_recalled_and_cleared_apart_from_other_memories(brain):
    tool = EcphoraMemoryTool(brain)
    own = brain.remember("The boiler was serviced")
    asyncio.run(AsyncEcphoraMemoryTool(brain).call(CREATE))
    listing = outcome(tool, {"command": "view", "path": "/memories"})
    assert listing == ["22B\t/memories/", "22B\t/memories/people/", f"22B\t{NOTE}"]
    assert "Oslo" in brain.recall("where does Ana live?").hits[0].memory.text
    tool.clear_all_memory()
    assert [memory.id for memory in brain.memories()] == [own.id]


def test_a_command_with_a_field_missing_tells_the_model_which(brain):
    with pytest.raises(ToolError, match="file_text"):
        EcphoraMemoryTool(brain).call({"command": "create", "path": NOTE})


def test_the_sdks_runner_drives_it(brain):
    call = {"type": "tool_use", "id": "call", "name": "memory", "input": CREATE}
    replies = [([call], "tool_use"), ([{"type": "text", "text": "Noted."}], "end_turn")]
    requests = []

    def answer(request):
        requests.append(json.loads(request.content))
        content, reason = replies.pop(0)
        message = {"type": "message", "role": "assistant", "content": content}
        return httpx2.Response(200, json={**message, "stop_reason": reason, "usage": {}})

    offline = httpx2.Client(transport=httpx2.MockTransport(answer))
    client = anthropic.Anthropic(api_key="none", base_url="http://mock.test", http_client=offline)
    client.beta.messages.tool_runner(
        model="scripted",
        max_tokens=100,
        messages=[{"role": "user", "content": "Ana lives in Oslo"}],
        tools=[EcphoraMemoryTool(brain)],
    ).until_done()
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert requests[1]["messages"][-1]["content"][0]["content"] == f"Created {NOTE}."


def test_files_are_an_agents_notes_and_a_later_one_comes_with_the_one_it_changes(brain, clock):
    tool = EcphoraMemoryTool(brain)
    for name, text in (
        ("a", "We rent the small van."),
        ("b", "We swapped to the lorry yesterday."),
    ):
        tool.call({"command": "create", "path": f"/memories/{name}.md", "file_text": text})
        clock.advance(days=3)
    for given in (brain.context("which van do we rent"), brain.profile()):
        assert given.text.index("small van") < given.text.index("lorry")
    assert "Noted by agents:" in brain.profile().text


def test_a_secret_stays_in_its_file_and_is_not_searchable(brain):
    tool, token = EcphoraMemoryTool(brain), "ghp_" + "a1B2c3D4e5F6" * 3
    tool.call({"command": "create", "path": NOTE, "file_text": f"Ana pushes with {token}"})
    tool.call({"command": "str_replace", "path": NOTE, "old_str": "pushes", "new_str": "pulls"})
    assert f"Ana pulls with {token}" in tool.call({"command": "view", "path": NOTE})
    assert not any(token in memory.text for memory in brain.memories(history=True))
