"""Read a ChatGPT export."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.chats.turns import as_turn
from ecphora.importers.content import message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Item, Note
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed

# ChatGPT's content types for the model's reasoning and the user's custom instructions.
_HIDDEN_CONTENT_TYPES = {"thoughts", "reasoning_recap", "user_editable_context"}
# ChatGPT puts a citation between two private-use characters.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")


def is_chatgpt(record: dict[str, Any]) -> bool:
    return "mapping" in record or "current_node" in record


def read_chatgpt(conversation: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    """Yield the messages of one conversation in a ChatGPT export.

    `place` is the conversation's location for error reports, such as "chats.json, item 3".
    """
    messages = _current_branch(conversation)
    first_node_id = next(iter(messages))
    conversation_id = conversation.get("conversation_id") or conversation.get("id") or first_node_id
    episode = f"chatgpt:{conversation_id}"
    at = dates.parse(conversation.get("create_time"))
    for node_id, message in messages.items():
        try:
            if not message or not _is_shown_to_user(message):
                continue
            at = dates.parse(message.get("create_time")) or at
            if text := _CITATION.sub("", message_text(message["content"])).strip():
                note = Note(text=text, who=message["author"]["role"], at=at, source=episode)
                yield as_turn(note, conversation.get("title"))
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(f"{place}, message {node_id}", error)


def _current_branch(conversation: dict[str, Any]) -> dict[str, Any]:
    """The messages on the branch that the user kept, by node id, oldest first.

    ChatGPT stores a conversation as a tree, since editing a message starts a new branch. The kept
    branch ends at `current_node`; without that field, the newest leaf is used.
    """
    nodes = conversation["mapping"]
    if not isinstance(nodes, dict) or not nodes:
        raise InputError("malformed: its mapping holds no messages")
    node_id: Any = conversation.get("current_node")
    if node_id not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents] or [*nodes]
        node_id = max(leaves, key=lambda id: _creation_time(nodes[id]))
    branch: dict[str, Any] = {}
    while node_id in nodes and node_id not in branch:  # a damaged file can hold a cycle
        branch[node_id] = nodes[node_id].get("message")
        node_id = nodes[node_id].get("parent")
    return dict(reversed(branch.items()))


def _creation_time(node: dict[str, Any]) -> Any:
    return (node.get("message") or {}).get("create_time") or 0


def _is_shown_to_user(message: dict[str, Any]) -> bool:
    content = message["content"]
    return (
        message["author"]["role"] in ("user", "assistant")
        and message.get("recipient") in (None, "all")  # any other recipient is a tool
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        and not (isinstance(content, dict) and content.get("content_type") in _HIDDEN_CONTENT_TYPES)
    )
