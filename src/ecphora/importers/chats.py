"""Read conversations from ChatGPT, Claude.ai and Claude Code: what was said, by whom and when.

A memory's source and episode are built from the product's own id for the conversation, so a later
export of the same account adds only what is new. Only what the user and the assistant said to each
other is kept: not tool calls and results, reasoning, or system prompts.
"""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Item, Note, Skipped

# The types of content block that contain a message's text. None stands for a block with no type.
_TEXT_BLOCK_TYPES = (
    None,
    "text",
    "code",
    "input_text",
    "output_text",
    "audio_transcription",
    "voice_note",
)
# ChatGPT's content types for the model's reasoning and the user's custom instructions.
_HIDDEN_CONTENT_TYPES = {"thoughts", "reasoning_recap", "user_editable_context"}
# ChatGPT puts a citation between two private-use characters.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
# Text that Claude Code adds to a message, such as "<system-reminder>...</system-reminder>". A tag
# that is never closed runs to the end of the message.
_INJECTED_TAG = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_\w+|task-notification"
    r"|[a-z-]+-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
# The types of line in a Claude Code transcript that are metadata, not messages.
_METADATA_LINE_TYPES = ("summary", "file-history-snapshot", "queue-operation")
# A transcript line with one of these flags was written by the client or by a subagent.
_GENERATED_LINE_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# What the readers raise when a JSON value lacks a field or has the wrong type.
MALFORMED_VALUE_ERRORS = (InputError, AttributeError, KeyError, TypeError)


def message_text(content: object) -> str:
    """The text of a message's `content`, which is a string, a block or a list of blocks.

    Blocks such as images and tool calls give no text.
    """
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n\n".join(text for block in content if (text := message_text(block)).strip())
    if not isinstance(content, dict):
        return ""
    if "parts" in content:
        return message_text(content["parts"])
    is_text = content.get("type", content.get("content_type")) in _TEXT_BLOCK_TYPES
    return message_text(content.get("text", content.get("content"))) if is_text else ""


def skip_malformed(place: str, error: Exception) -> Skipped:
    """The `Skipped` item for a malformed value. `place` says where in the file the value is."""
    if isinstance(error, InputError):
        return Skipped(place, str(error))
    if isinstance(error, KeyError):
        return Skipped(place, f"malformed: {error} is missing")
    return Skipped(place, "malformed: a field holds the wrong kind of value")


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
                yield _as_turn(note, conversation.get("title"))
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


def read_claude(conversation: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    """The messages and attached texts of one conversation in a Claude.ai export."""
    messages = conversation["chat_messages"]
    if not isinstance(messages, list):
        raise InputError("malformed: its chat_messages is not a list")
    episode = f"claude:{conversation.get('uuid') or conversation['created_at']}"
    at = dates.parse(conversation.get("created_at"))
    for number, message in enumerate(messages, start=1):
        try:
            at = dates.parse(message.get("created_at")) or at
            who = "user" if message["sender"] == "human" else message["sender"]
            text = message_text(message.get("content")) or message_text(message.get("text"))
            notes = [Note(text=text.strip(), who=who, at=at, source=episode)]
            for attachment in message.get("attachments") or ():
                if content := attachment.get("extracted_content"):
                    quoted = f"{attachment.get('file_name') or 'Attachment'}\n{content}".strip()
                    notes.append({**notes[0], "text": quoted, "voice": "quotation"})
            for note in notes:
                if note["text"]:
                    yield _as_turn(note, conversation.get("name"))
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(f"{place}, message {number}", error)


def _as_turn(note: Note, conversation_title: object) -> Note:
    """Mark a note as a conversation turn: its episode is its `source`, the conversation's id."""
    note["episode"] = note["source"]
    note.setdefault("voice", None)  # None lets the brain infer the voice from the speaker
    if conversation_title:
        note["data"] = {"title": conversation_title}
    return note


def is_transcript_line(line: dict[str, Any]) -> bool:
    """Whether a JSON object is a line of a Claude Code transcript, with or without a message."""
    if line.get("type") in ("user", "assistant"):
        return isinstance(line.get("message"), dict)
    has_transcript_field = bool(line.keys() & {"sessionId", "parentUuid", "leafUuid", "snapshot"})
    is_metadata = line.get("type") in _METADATA_LINE_TYPES or (
        has_transcript_field and "type" in line
    )
    return is_metadata and not line.keys() & {"text", "role"}


def read_transcript(line: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    """The prompt or reply on one line of a Claude Code transcript, if it has one.

    Injected context and tool results are left out. They include the memories that Ecphora gave to
    the model, which would otherwise be stored a second time.
    """
    if line.get("type") not in ("user", "assistant") or any(map(line.get, _GENERATED_LINE_FLAGS)):
        return
    text = _INJECTED_TAG.sub("", message_text(line["message"].get("content"))).strip()
    if not text or text.startswith("[Request interrupted"):
        return
    if line["message"].get("model") == "<synthetic>":  # written by the client, not by a model
        return
    file_name = place.rpartition(", ")[0]  # `place` is like "log.jsonl, line 3"
    episode = f"claude-code:{line.get('sessionId') or file_name}"
    yield Note(
        text=text,
        who=line["type"],
        voice=None,
        at=dates.parse(line.get("timestamp")),
        source=episode,
        episode=episode,
        data={name: line[name] for name in ("cwd", "gitBranch") if line.get(name)},
    )
