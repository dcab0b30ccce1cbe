"""The MCP server, driven by the SDK's own client."""

import json
import os
import re
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from ecphora import Brain, InputError
from ecphora.language.token_counts import count_tokens
from ecphora.server.brains import BrainPool
from ecphora.server.mcp import mcp_server
from ecphora.server.service import Service
from ecphora.server.tools import Tools
from tests.recall.test_reranking import ANSWER, CUE, NOTES

pytestmark = pytest.mark.anyio


class Agent:
    """Calls tools as a model does, and notes which it has used."""

    def __init__(self, client):
        self.client = client
        self.used = set()

    async def __call__(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, f"{tool}: {result.content[0].text}"
        self.used.add(tool)
        return result.content[0].text

    async def refused(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def id_from(self, tool, /, **arguments):
        return re.search("[0-9a-f]{16}", await self(tool, **arguments))[0]


@pytest.fixture
def connect(store):
    """An agent on a server in this process, for the project "shop"."""

    @asynccontextmanager
    async def connect(choice="core", **options):
        brains = BrainPool(lambda: Brain(store, embedder=None))
        service = Service(brains, default_brains=["shop", "default"], **options)
        with brains.running():
            async with Client(mcp_server(service, Tools(service, choice))) as client:
                yield Agent(client)

    return connect


async def use_memories(agent):
    cause = await agent.id_from("remember", text="The disk on db1 filled up.")
    await agent("remember", text="Checkout went down.", because=[cause])
    assert "disk" in await agent("why", cue="why did checkout go down?")
    old = await agent.id_from("remember", text="The office is in Lyon.")
    new = await agent.id_from("remember", text="The office is in Porto.", replaces=old)
    reply = await agent("recall", cue="where is the office?")
    assert "Porto" in reply
    assert "Lyon" not in reply
    assert "Porto" in await agent("context", cue="where is the office?")
    assert "Porto" in await agent("timeline", period="today")
    assert "Porto" in await agent("history", id=old)
    assert float(await agent("knows", cue="office")) > 0
    assert "superseded" in await agent("show", id=old)
    assert "confidence" in await agent("feedback", id=new, signal="confirmed")
    for tool in ("pin", "unpin", "forget", "restore"):
        assert new in await agent(tool, id=new)
    typo = await agent.id_from("remember", text="Lnuch is late.", who="Al")
    assert "Lunch is late." in await agent("correct", id=typo, text="Lunch is late.")
    assert "Lunch" in await agent("list", who="Al")
    await agent("conflicts")
    await agent("settle", first=new, second=old, keep="both")
    await agent("erase", ids=[old])
    said = [{"role": "user", "content": "I am allergic to peanuts. Where can I get lunch?"}]
    assert "1 new turn" in await agent("observe", messages=said, episode="lunch")
    assert "peanuts" in await agent("profile")
    assert "lunch" in await agent("recap")
    assert "Porto" in await agent(
        "context", cue=[{"role": "user", "content": "Where is the office?"}]
    )
    assert "Imported" in await agent("train", path="notes.md")
    assert "Tuesday" in await agent("recall", cue="when do releases go out?")


async def use_structure(agent):
    await agent("link", start="Invoice", end="Customer")
    assert "Customer" in await agent("path", start="Invoice", end="Customer")
    assert "Customer" in await agent("graph", cue="Invoice")
    await agent("unlink", start="Invoice", end="Customer")
    await agent("alias", name="Postgres", alias="PG")
    await agent("concepts_add", name="animal")
    await agent("concepts_add", name="dog", parent="animal")
    assert "animal" in await agent("concepts_show", name="dog")
    assert "dog" in await agent("concepts_list")
    await agent("concepts_remove", name="dog")
    await agent("working_put", key="goal", value="Ship the release")
    assert "Ship" in await agent("working_get", key="goal")
    assert "Ship" in await agent("working_list")
    await agent("working_remove", key="goal")


async def use_outcomes(agent):
    attempt = await agent.id_from("attempt", situation="The build is stuck", action="clear caches")
    await agent("finish", id=attempt, reward=1)
    await agent("predict", situation="The build is stuck")
    assert "clear caches" in await agent("suggest", situation="The build is stuck")
    assert "clear caches" in await agent("attempts")
    await agent("habits")
    await agent("skills_add", name="deploy")
    await agent("skills_practice", name="deploy")
    assert "deploy" in await agent("skills_list")


async def use_packs(agent):
    """The project's brain shares with the personal one."""
    await agent("packs_create", pack="crew")
    await agent("packs_invite", pack="crew", member="default")
    await agent("packs_join", pack="crew", personal=True)
    await agent("packs_trust", pack="crew", member="default", trust=0.9)
    assert "crew" in await agent("packs_list")
    sent = await agent.id_from("remember", text="The staging key is in the vault.")
    offered = await agent.id_from("remember", text="The printer jams on Mondays.")
    await agent("packs_share", pack="crew", id=sent)
    await agent("packs_share", pack="crew", id=offered, offer=True)
    assert sent in await agent("packs_shared", pack="crew")
    assert "vault" in await agent("packs_received", pack="crew", personal=True)
    found = await agent.id_from("packs_search", pack="crew", cue="printer", personal=True)
    assert "printer" in await agent("packs_take", pack="crew", id=found, personal=True)
    await agent("packs_withdraw", pack="crew", id=sent)
    await agent("packs_expel", pack="crew", member="default")
    await agent("packs_leave", pack="crew")


async def use_upkeep(agent):
    assert "memories" in await agent("health")
    await agent("sleep")
    await agent("reindex")


@asynccontextmanager
async def over(transport, serving, options):
    if transport == "http":
        with serving("mcp", "--http", "--no-token", *options) as url:
            async with Client(f"{url}/mcp") as client:
                yield client
    else:
        words = ["-m", "ecphora", "mcp", *map(str, options)]
        command = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(command, mode="legacy") as client:
            yield client


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_every_tool_works(transport, serving, store, tmp_path):
    (tmp_path / "notes.md").write_text("# Releases\n\nReleases go out on Tuesday.\n")
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    options = ["--store", store, "--project", tmp_path / "shop", "--tools", "all"]
    options += ["--allow-erase", "--allow-read", tmp_path]
    async with over(transport, serving, options) as client:
        agent = Agent(client)
        for story in (use_memories, use_structure, use_outcomes, use_packs, use_upkeep):
            await story(agent)
        assert agent.used == {tool.name for tool in (await client.list_tools()).tools}


async def test_the_default_list_is_small_and_carries_hints(connect):
    async with connect() as agent:
        listed = await agent.client.list_tools()
    assert len(json.dumps(listed.model_dump(by_alias=True, exclude_none=True))) <= 8000
    tools = {tool.name: tool for tool in listed.tools}
    assert len(tools) == 11
    assert tools["recall"].input_schema["required"] == ["cue"]
    assert tools["recall"].annotations.read_only_hint
    assert not tools["remember"].annotations.read_only_hint

    async with connect(allow_erase=True) as agent:
        tools = (await agent.client.list_tools()).tools
    assert [tool.name for tool in tools if tool.annotations.destructive_hint] == ["erase"]


async def test_recall_covers_the_project_and_the_person(connect, store):
    async with connect() as agent:
        await agent("remember", text="This project indents with tabs.")
        own = await agent.id_from("remember", text="My editor indents by two.", personal=True)
        for tool in ("recall", "context"):
            reply = await agent(tool, cue="indents")
            assert re.search(r"From brain shop:(?:(?!From).)*tabs", reply, re.DOTALL)
            assert re.search(r"From the personal brain(?:(?!From).)*by two", reply, re.DOTALL)
        assert "tabs" not in await agent("recall", cue="indents", personal=True)
        assert "personal" in await agent("forget", id=own)
    with Brain(store, embedder=None) as personal:
        assert personal.get(own).status == "forgotten"


async def test_the_profile_and_the_recap_cover_the_project_and_the_person(connect, store):
    for name, said in (("shop", "We decided to use Postgres."), ("default", "I teach year 4.")):
        with Brain(store, name, embedder=None) as brain:
            brain.observe([{"role": "user", "content": said}], episode="monday")
    async with connect() as agent:
        for tool in ("profile", "recap"):
            reply = await agent(tool)
            assert re.search("(?s)brain shop:\n<recalled.*Postgres.*personal brain.*year 4", reply)
            assert "Postgres" not in await agent(tool, personal=True)
        assert "Nothing" in await agent("profile", who="Zed")


async def test_a_short_id_works_whichever_brain_showed_it(connect, store):
    async with connect("all", allow_erase=True) as agent:
        await agent("remember", text="This project indents with tabs.")
        own = await agent.id_from("remember", text="My editor indents by two.", personal=True)
        short = re.search("(#[0-9a-f]+)] My editor", await agent("context"))[1]
        for id in (short, short[1:]):
            for tool in ("show", "history", "pin", "unpin", "forget", "restore"):
                assert own in await agent(tool, id=id)
        # A link can't cross brains, and the id must not be kept as a sentence or a name instead.
        assert own in await agent.refused("remember", text="Diffs are noisy.", because=[short])
        assert own in await agent.refused("link", start=short, end="Vim")
        assert "personal" in await agent("remember", text="My editor uses four.", replaces=short)
        assert "Erased 1 record." in await agent("erase", ids=[short, own])
        assert "no memory" in await agent.refused("show", id=short)


async def test_errors_say_how_to_recover(connect):
    async with connect() as agent:
        offered = await agent.refused("recall", query="tabs")
        assert "it takes cue" in offered and "budget" in offered and "now" not in offered
        assert "Remembered" in await agent("remember", text="Hello.", replaces="", at="", tags="")
        assert "limit is wrong" in await agent.refused("recall", cue="tabs", limit="many")
        assert "find it by recall" in await agent.refused("show", id="0" * 16)
        assert "--tools all" in await agent.refused("path", start="a", end="b")
        assert "ISO" in await agent.refused("remember", text="Hello.", at="some day")
        await agent("remember", text="Models send one tag bare.", tags="style", pinned="true")
        assert "bare" in await agent("recall", cue="tag", tags=["style"], limit="3", who=None)


async def test_a_huge_reply_fits_and_can_be_read_on(connect, store):
    long_text = " ".join(f"word{number}" for number in range(100_000))
    with Brain(store, "shop", embedder=None) as brain:
        brain.remember_many(f"Note {number} is about the kettle." for number in range(5000))
        huge = brain.remember(f"kettle {long_text}")
    async with connect() as agent:
        for tool, arguments in [
            ("recall", {"cue": "kettle", "limit": 5000}),
            ("context", {"cue": "note about the kettle"}),
            ("show", {"id": huge.id}),
        ]:
            reply = await agent(tool, **arguments, budget=500)
            assert count_tokens(reply) <= 500
            assert "cut to fit" in reply.lower()
        start = int(re.search(r"start=(\d+)", reply)[1])
        more = await agent("show", id=huge.id, budget=500, start=start)
    pages = [page.rpartition("\n[Cut")[0] for page in (reply, more)]
    assert huge.text.startswith("".join(pages).partition("\n\n")[2])


async def test_secrets_reach_no_file(connect, store):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    async with connect("all") as agent:
        await agent("remember", text=f"export GITHUB_TOKEN={token}", because=f"I lost {token}")
        await agent("remember", text="Deployed.", data={"token": token})
        await agent("attempt", situation="Push refused", action=f"git push {token}")
        await agent("remember", text="Rotate the API key monthly.", key="api-key-rotation-2")
        assert "Rotate the API key monthly." in await agent("show", key="api-key-rotation-2")
    for file in filter(lambda path: path.is_file(), store.parent.rglob("*")):
        assert token.encode() not in file.read_bytes()


async def test_erasing_and_reading_files_are_off_unless_allowed(connect):
    async with connect("all") as agent:
        assert "erase" not in {tool.name for tool in (await agent.client.list_tools()).tools}
        assert "--allow-erase" in await agent.refused("erase", ids=["0" * 16])
        assert "--allow-read" in await agent.refused("train", path="notes.md")


async def test_reading_stays_in_the_named_folder(connect, tmp_path):
    notes, private = tmp_path / "notes", tmp_path / "notes-private.md"
    notes.mkdir()
    private.write_text("The safe is behind the painting.")
    (notes / "open.md").write_text("The kitchen is upstairs.")
    (notes / "link.md").symlink_to(private)
    async with connect("core,list", folders=[notes]) as agent:
        for path in (str(private), "../notes-private.md", "link.md"):
            assert "outside" in await agent.refused("train", path=path)
        assert "no file" in await agent.refused("train", path=f"sqlite:///{tmp_path}/other.db")
        await agent("train", path=".")
        listed = await agent("list")
    assert "kitchen" in listed
    assert "painting" not in listed


def test_an_unknown_choice_of_tools_is_refused():
    with pytest.raises(InputError, match="core, all"):
        Tools(Service(BrainPool(Brain)), "core,telepathy")


async def test_an_agent_gets_reranked_hits_unless_it_declines(store):
    with Brain(store, "shop") as brain:
        brain.remember_many(NOTES)
    brains = BrainPool(lambda: Brain(store))
    service = Service(brains, default_brains=["shop"])
    with brains.running():
        async with Client(mcp_server(service, Tools(service))) as client:
            agent = Agent(client)
            assert ANSWER in await agent("recall", cue=CUE, limit=1)
            assert ANSWER not in await agent("recall", cue=CUE, limit=1, rerank=False)
