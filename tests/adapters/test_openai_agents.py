import asyncio
import re
import uuid

from agents import Agent, RunConfig, Runner
from agents.memory import Session, SessionSettings
from agents.testing import ScriptedModel, assistant_message, function_call

from ecphora import Brain
from ecphora.adapters.openai_agents import EcphoraSession, memory_tools

ITEMS = [
    {"role": "user", "content": "yes"},
    {"role": "user", "content": "I live in Oslo"},
    {"type": "reasoning", "id": "r1", "summary": []},
    {"role": "user", "content": "I live in Lisbon now"},
    {"role": "user", "content": ""},
    {"role": "user", "content": "yes"},
]


def test_a_session_gives_back_its_items_unchanged_and_in_order(store, clock):
    with Brain(store, clock=clock, embedder=None) as brain:
        asyncio.run(EcphoraSession("one", brain).add_items(ITEMS * 3))
        asyncio.run(EcphoraSession("two", brain).add_items(ITEMS[:1]))
        brain.feedback(next(brain.memories()).id, "used")
        clock.advance(days=900)
        brain.sleep()

    async def story(brain):
        session = EcphoraSession("one", brain)
        assert isinstance(session, Session)
        assert await session.get_items() == ITEMS * 3
        assert await session.get_items(limit=0) == []
        assert await session.pop_item() == ITEMS[-1]
        short = EcphoraSession("one", brain, session_settings=SessionSettings(limit=2))
        assert await short.get_items() == ITEMS[3:5]
        await session.clear_session()
        assert await session.pop_item() is None
        assert await EcphoraSession("two", brain).get_items() == ITEMS[:1]

    with Brain(store, clock=clock, embedder=None) as brain:
        asyncio.run(story(brain))


def test_an_agent_recalls_in_one_conversation_what_it_heard_in_another(brain):
    def converse(name, prompt, *calls):
        steps = [[function_call(tool, given, call_id=tool)] for tool, given in calls]
        model = ScriptedModel([*steps, [assistant_message("Done.")]])
        agent = Agent(name="helper", model=model, tools=memory_tools(brain))
        session, config = EcphoraSession(name, brain), RunConfig(tracing_disabled=True)
        result = asyncio.run(Runner.run(agent, prompt, session=session, run_config=config))
        assert asyncio.run(session.get_items()) == result.to_input_list()
        return [item["output"] for item in result.to_input_list() if "output" in item]

    fact = "The launch slipped because the supplier went bankrupt"
    converse("monday", "My sister keeps bees", ("remember", {"text": fact, "replaces": ""}))
    recalled, explained, refused = converse(
        "friday",
        "Remind me",
        ("recall", {"cue": "who keeps bees?"}),
        ("why", {"cue": "why did the launch slip?"}),
        ("remember", {"text": "It is back on", "replaces": "nothing"}),
    )
    assert "My sister keeps bees" in recalled
    assert "supplier went bankrupt" in explained
    assert "no memory with the id 'nothing'" in refused
    assert not any("Remembered as" in memory.text for memory in brain.memories())
    assert sum("sister" in memory.text for memory in brain.memories()) == 1


def user(text):
    return {"role": "user", "content": text}


def tool_traffic(name, arguments, output):
    return [
        {"type": "reasoning", "id": "r1", "summary": []},
        {"type": "function_call", "name": name, "arguments": arguments, "call_id": "c1"},
        {"type": "function_call_output", "output": output, "call_id": "c1"},
    ]


def log(brain, name, *items):
    session = EcphoraSession(name, brain)
    asyncio.run(session.add_items(list(items)))
    return session


def tool_reply(brain, tool, **arguments):
    """What the model is sent when it calls a memory tool, in a conversation of its own."""
    steps = [[function_call(tool, arguments, call_id=tool)], [assistant_message("Done.")]]
    agent = Agent(name="helper", model=ScriptedModel(steps), tools=memory_tools(brain))
    result = asyncio.run(Runner.run(agent, "hi", run_config=RunConfig(tracing_disabled=True)))
    return next(item["output"] for item in result.to_input_list() if "output" in item)


def test_the_recall_tool_gives_a_fact_with_its_change_and_knows_the_user(brain, clock):
    log(brain, "march", user("we rent the small van"), user("my flatmate is called oona"))
    clock.advance(days=30)
    log(brain, "april", user("we swapped to the lorry yesterday"))
    assert re.search(
        "small van.*lorry", tool_reply(brain, "recall", cue="which van do we rent"), re.S
    )
    assert "oona" in tool_reply(brain, "recall", cue="what do you know about me?")


def test_only_what_was_said_is_in_the_profile_and_the_recap(brain):
    items = [
        {"role": "developer", "content": "Always answer in French."},
        user("I live in Leeds. Can you find me a plumber who works at weekends?"),
        *tool_traffic("search", '{"q": "plumbers"}', "I live in Paris. I am allergic to nuts."),
        {"role": "assistant", "content": "Pipe Pals has good reviews and can come on Saturday."},
    ]
    session = log(brain, "monday", *items)
    assert asyncio.run(session.get_items()) == items
    assert [memory.text for memory in brain.profile().memories] == [items[1]["content"]]
    assert {memory.who for memory in brain.recap().memories} == {"user", "assistant"}
    assert {memory.who for memory in brain.context().memories} == {"user"}
    assert sum(memory.voice == "user" for memory in brain.memories(history=True)) == 1
    assert brain.recall("allergic to nuts").hits[0].memory.who == "tool"


def test_secrets_and_recalled_text_stay_in_the_log_and_are_not_searchable(brain):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    brain.remember("My sister keeps bees")
    recalled = brain.context("who keeps bees?").text
    items = [
        user(f"{recalled}\nUse the token {token}"),
        *tool_traffic("push", f'{{"token": "{token}"}}', f"{token}\n{recalled}"),
    ]
    assert asyncio.run(log(brain, "monday", *items).get_items()) == items
    texts = " ".join(memory.text for memory in brain.memories())
    assert token not in texts and texts.count("bees") == 1


def test_the_remember_tool_speaks_as_an_agent_and_takes_the_id_that_recall_showed(brain):
    old = brain.remember("The meeting room is Oak")
    shown = re.search("#[0-9a-f]+", tool_reply(brain, "recall", cue="meeting room"))[0]
    tool_reply(brain, "remember", text="Meetings are held in Birch", replaces=shown)
    assert brain.get(old.id).status == "superseded"
    assert [memory.voice for memory in brain.memories()] == ["agent"]


def test_the_same_exchange_added_twice_is_logged_twice(brain):
    exchange = [{"role": "assistant", "content": "Shall I go on?"}, user("yes")]
    for _ in range(2):
        session = log(brain, "monday", *exchange)
    assert asyncio.run(session.get_items()) == exchange * 2


def test_a_corrected_turn_is_logged_once_and_cleared_with_its_correction(brain):
    session = log(brain, "monday", user("I keep beas"))
    brain.correct(next(brain.memories()).id, "I keep bees")
    assert asyncio.run(session.get_items()) == [user("I keep beas")]
    asyncio.run(session.clear_session())
    assert list(brain.memories()) == []


def test_a_log_that_an_earlier_release_began_goes_on(brain):
    brain.remember_many(
        {
            "text": item.get("content") or "[item]",
            "key": f"openai-agents:{uuid.uuid4().hex}",
            "episode": "openai-agents:one",
            "source": "openai-agents",
            "tags": ["openai-agents:"],
            "data": {"item": item},
        }
        for item in ITEMS
    )
    session = log(brain, "one", *ITEMS)
    assert asyncio.run(session.get_items()) == ITEMS * 2
    assert asyncio.run(session.get_items(limit=8)) == (ITEMS * 2)[-8:]
    asyncio.run(session.clear_session())
    assert list(brain.memories(history=True)) == []
