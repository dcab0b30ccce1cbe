"""Read a ChatGPT export."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.chats import chatgpt_markup
from ecphora.importers.chats.turns import (
    EMPTY,
    OTHER_BRANCHES,
    as_turn,
    branch_to,
    without_repeated_secrets,
)
from ecphora.importers.content import MEDIA, TOOL_TRAFFIC, left_out_of, message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Formerly, Item, LeftOut, Note
from ecphora.importers.json_formats import json_format
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed

_HIDDEN = "hidden messages, such as system prompts and custom instructions"
_SAMPLE_NODES = 5


def _is_conversation(record: dict[str, Any]) -> bool:
    nodes = record.get("mapping")
    return isinstance(nodes, dict) and any(
        isinstance(node, dict)
        and isinstance(node.get("message"), dict)
        and node["message"].keys() >= {"author", "content"}
        for node in islice(nodes.values(), _SAMPLE_NODES)
    )


def _may_be_conversation(record: dict[str, Any]) -> bool:
    has_other_field = bool(record.keys() & {"current_node", "create_time", "title"})
    return _is_conversation(record) or ("mapping" in record and has_other_field)


def _read_conversation(
    conversation: dict[str, Any], place: str, dates: DateParser
) -> Iterator[Item]:
    branch = _current_branch(conversation)
    messages = {id: node.get("message") for id, node in conversation["mapping"].items()}
    source = f"chatgpt:{conversation.get('conversation_id') or conversation.get('id') or branch[0]}"
    at = dates.parse(conversation.get("create_time"))
    for node_id in branch:
        try:
            if not (message := messages.pop(node_id)):
                continue
            if reason := _why_not_shown(message):
                yield LeftOut(reason)
                continue
            at = dates.parse(message.get("create_time")) or at
            blank = Note(text="", who=message["author"]["role"], at=at, source=source)
            items = list(_read_message(message, as_turn(blank, conversation.get("title"))))
            yield from items or [EMPTY]
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(f"{place}, message {node_id}", error)
    yield LeftOut(OTHER_BRANCHES, sum(map(bool, messages.values())))


def _read_message(message: dict[str, Any], note: Note) -> Iterator[Item]:
    yield from left_out_of(message["content"])
    for attachment in (message.get("metadata") or {}).get("attachments") or ():
        if not str(attachment.get("mime_type")).startswith("image/"):  # an image is a block too
            yield LeftOut(MEDIA)
    marked_up = message_text(message["content"])
    note["text"] = marked_up.strip()
    if chatgpt_markup.has_markup(marked_up):
        shown = chatgpt_markup.as_shown(marked_up)
        yield LeftOut("citations and widgets in replies", shown.dropped_count)
        note["text"] = shown.text.strip()
        if note["text"] != (former_text := chatgpt_markup.without_wrapped(marked_up).strip()):
            note["formerly"] = Formerly(text=former_text, source=note["source"], at=note["at"])
    if note["text"]:
        yield note


def _current_branch(conversation: dict[str, Any]) -> list[str]:
    """The branch that the user kept. It ends at `current_node`, or else at the newest leaf."""
    nodes = conversation["mapping"]
    if not isinstance(nodes, dict) or not nodes:
        raise InputError("malformed: its mapping holds no messages")
    parents = {id: node.get("parent") for id, node in nodes.items()}
    leaf = conversation.get("current_node")
    if leaf not in nodes:
        inner = set(parents.values())
        leaves = [id for id in reversed(nodes) if id not in inner] or [*nodes]
        leaf = max(leaves, key=lambda id: _creation_time(nodes[id]))
    return branch_to(leaf, parents)


def _creation_time(node: dict[str, Any]) -> Any:
    return (node.get("message") or {}).get("create_time") or 0


def _why_not_shown(message: dict[str, Any]) -> str | None:
    role, content = message["author"]["role"], message["content"]
    if role == "tool" or message.get("recipient") not in (None, "all"):
        return TOOL_TRAFFIC
    is_hidden = (
        role not in ("user", "assistant")
        or (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        or (isinstance(content, dict) and content.get("content_type") == "user_editable_context")
    )
    return _HIDDEN if is_hidden else None


def _read(conversation: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    return without_repeated_secrets(_read_conversation(conversation, place, dates))


FORMAT = json_format("chatgpt", _is_conversation, _read, _may_be_conversation)
