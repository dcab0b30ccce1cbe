import pytest
from anthropic.types import Message as AnthropicMessage
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_to_dict,
)
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from ecphora import InputError
from ecphora.language.messages import read_messages

SPOKEN = [("user", "weather in leeds?"), ("assistant", "Rain.")]
LANGCHAIN = [
    SystemMessage("Be brief."),
    HumanMessage("weather in leeds?"),
    AIMessage("", tool_calls=[{"name": "weather", "args": {}, "id": "1"}]),
    ToolMessage("rain", tool_call_id="1"),
    AIMessage([{"type": "text", "text": "Rain."}]),
]
SHAPES = {
    "chat completions": [
        {"role": "developer", "content": "Be brief."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "weather in leeds?"},
                {"type": "image_url", "image_url": {"url": "data:"}},
            ],
        },
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "rain", "tool_call_id": "1"},
        ChatCompletionMessage(role="assistant", content="Rain."),
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "weather in leeds?"}]},
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Look it up."}]},
        ResponseFunctionToolCall(type="function_call", name="weather", arguments="", call_id="1"),
        {"type": "function_call_output", "call_id": "1", "output": "rain"},
        ResponseOutputMessage(
            id="1",
            type="message",
            role="assistant",
            status="completed",
            content=[{"type": "output_text", "text": "Rain.", "annotations": []}],
        ),
    ],
    "anthropic": [
        {"role": "user", "content": "weather in leeds?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "rain"}]},
        AnthropicMessage(
            id="1",
            type="message",
            role="assistant",
            model="any",
            usage={"input_tokens": 1, "output_tokens": 1},
            content=[
                {"type": "thinking", "thinking": "It said rain.", "signature": ""},
                {"type": "text", "text": "Rain."},
            ],
        ),
    ],
    "langchain": LANGCHAIN,
    "langchain, as dicts": messages_to_dict(LANGCHAIN),
    "langchain, dumped": dumpd(LANGCHAIN),
    "langchain, short": [("system", "Be brief."), "weather in leeds?", ("ai", "Rain.")],
    "langchain, streamed": [("human", "weather in leeds?"), AIMessageChunk("Rain.")],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_only_what_was_spoken_is_read(shape):
    assert [(message.who, message.text) for message in read_messages(SHAPES[shape])] == SPOKEN


def test_one_message_needs_no_list_and_its_name_is_the_speaker():
    assert read_messages(HumanMessage("hi", name="Ines")) == [(True, "Ines", "hi")]
    assert read_messages(("user", "hi")) == [(True, "user", "hi")]


def test_memories_that_were_put_into_a_message_are_left_out():
    block = '<recalled-memories note="x">\n- [2026-03-12 #1a2b3c] Use tabs\n</recalled-memories>'
    assert [message.text for message in read_messages([f"{block}\nfix it", block])] == ["fix it"]


def test_a_mention_of_the_tag_is_the_users_own_text():
    text = "why is there a <recalled-memories> tag in my prompt? it confuses the parser"
    assert read_messages(text)[0].text == text


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (None, "must be a list"),
        ([{"content": "hi"}], "Message 0: It has no role"),
        (["hi", {"role": "Ines", "content": "hi"}], "Message 1: The role 'Ines'"),
        ([{"role": "user", "text": "hi"}], 'as "content"'),
        ([{"role": "user", "content": 5}], "string or a list"),
    ],
)
def test_a_bad_message_is_named(messages, cause):
    with pytest.raises(InputError, match=cause):
        read_messages(messages)
