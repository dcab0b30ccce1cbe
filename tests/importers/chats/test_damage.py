"""Whatever is done to an export, reading it raises nothing and its neighbour is still read."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.importers import import_into
from tests.importers.chats import samples

ARTIFACT = {"id": "a", "type": "text/plain", "title": "Plan", "content": "Ship"}
EXPORTS = {
    "chatgpt": [samples.chatgpt(samples.wrapped("entity", '["city","Lisbon"]'), "Or Porto")],
    "claude": [
        samples.claude(
            samples.claude_message("a", "0", "human", "Hi", files=[{"file_name": "a.png"}]),
            samples.claude_message(
                *("b", "a", "assistant", ""),
                content=[{"type": "tool_use", "name": "artifacts", "input": ARTIFACT}],
            ),
        ),
        {"conversations_memory": "**Work**\nBees", "project_memories": {"p": "Hives"}},
        {"uuid": "p", "name": "Bees", "prompt_template": "Hm", "docs": [{"content": "Feed"}]},
    ],
    "telegram": samples.telegram(
        samples.telegram_message(1, "Ana", [{"type": "text_link", "text": "a", "href": "b"}]),
        samples.telegram_message(
            2, "Bo", "", poll={"question": "When?", "answers": [{"text": "1"}]}
        ),
        samples.telegram_message(3, "Cy", "No", reply_to_message_id=1, forwarded_from="Di"),
    ),
    "slack": [
        samples.slack_message(
            0, "U01", "<@U02>", user_profile={"name": "ana"}, files=[{"name": "a"}]
        ),
        samples.slack_message(1, "U02", "", blocks=[{"text": "b"}], attachments=[{"title": "c"}]),
        samples.slack_message(2, "U02", "No", thread_ts=f"{samples.NOW}.000200"),
    ],
    "mem0": {
        "results": [samples.mem0(0, "Likes tea", categories=["food"], metadata={"app": "a"})] * 2,
        "relations": [{"source": "ana", "relationship": "likes", "target": "tea"}],
    },
    "mcp": [
        {"name": "Ana", "entityType": "person", "observations": ["Keeps bees"], "version": 1},
        {"from": "Ana", "to": "Oslo", "relationType": "lives_in"},
    ],
}
TEXTS = [
    "25/03/2025, 9:16 pm - Ana: Hi <This message was edited>\n26/03/2025, 9:17 am - Bo left\n" * 2,
    "\u200e[3/25/25, 09:16:05] Ana: \u200e<attached: 00000001-a.pdf>\n[3/26/25, 09:16:05] Bo: Hi\n",
    *map(json.dumps, EXPORTS.values()),
]
ODD_VALUES = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "x",
    "\ud83d",
    "9" * 30,
    [],
    [[]],
    [1],
    {},
    {"a": {}},
]


def slots(value):
    """Each list or object in a value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value) * isinstance(value, list))
    for key in keys:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from slots(value[key])


def check_import(folder, text):
    (folder / "a chat").with_suffix(".txt").write_text(text, "utf-8")
    (folder / "z.txt").write_text("I keep wasps")
    with Brain(":memory:", embedder=None) as brain:
        import_into(brain, folder)
        assert list(brain.memories())[-1].text.endswith("I keep wasps")


@pytest.mark.parametrize("name", EXPORTS)
@given(data=st.data())
def test_fields_of_the_wrong_kind(tmp_path_factory, name, data):
    export = json.loads(json.dumps(EXPORTS[name]))
    for holder, key in data.draw(st.lists(st.sampled_from(list(slots(export))), max_size=3)):
        holder[key] = data.draw(st.sampled_from(ODD_VALUES))
    check_import(tmp_path_factory.mktemp("fuzz"), json.dumps(export))


@given(st.sampled_from(TEXTS), st.data())
def test_characters_cut_out_or_put_in(tmp_path_factory, text, data):
    for _ in range(3):
        start = data.draw(st.integers(0, len(text)))
        inserted = data.draw(st.text('09٣²:/.-[]{}"<>\n \u200e\ue200', max_size=3))
        text = text[:start] + inserted + text[start + data.draw(st.integers(0, 3)) :]
    check_import(tmp_path_factory.mktemp("fuzz"), text)
