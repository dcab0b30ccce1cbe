"""A server that starts outside any project, as in VS Code, asks the client which one is open."""

import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from ecphora import Brain
from ecphora.projects import project_brain


@pytest.fixture
def projects(tmp_path):
    folders = [tmp_path / "my shop", tmp_path / "blog"]
    for folder in folders:
        (folder / ".git").mkdir(parents=True)
    return folders


def remember_in_turn(store, answers, *options, mode="legacy"):
    """Remember one note for each answer, which is the open folders or an error."""
    arguments = ["-m", "ecphora", "mcp", "--store", str(store), "--embedder", "none", *options]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=store.parent)
    remaining = iter(answers)

    async def list_roots(context):
        if isinstance(answer := next(remaining), types.ErrorData):
            return answer
        return types.ListRootsResult(roots=[types.Root(uri=each.as_uri()) for each in answer])

    async def converse():
        async with Client(server, list_roots_callback=list_roots, mode=mode) as client:
            for word in ["Heron", "Egret", "Stork"][: len(answers)]:
                await client.call_tool("remember", {"text": word})

    anyio.run(converse)


def notes_in(store, name):
    with Brain(store, name, embedder=None) as brain:
        return sorted(memory.text for memory in brain.memories())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_each_open_project_gets_its_own_brain(mode, projects, store, tmp_path):
    shop, blog = projects
    remember_in_turn(store, [[tmp_path, shop], [blog], []], mode=mode)
    brains = [project_brain(shop), project_brain(blog), "default"]
    assert [notes_in(store, name) for name in brains] == [["Heron"], ["Egret"], ["Stork"]]


def test_when_the_client_fails_to_answer_its_last_answer_stands(projects, store):
    remember_in_turn(store, [projects, types.ErrorData(code=-32603, message="Busy")])
    assert notes_in(store, project_brain(projects[0])) == ["Egret", "Heron"]


def test_a_named_brain_is_used_whatever_is_open(projects, store):
    remember_in_turn(store, [projects], "--brain", "default")
    assert notes_in(store, "default") == ["Heron"]
