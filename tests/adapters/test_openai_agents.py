import asyncio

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
