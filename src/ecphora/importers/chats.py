"""Conversations from ChatGPT, Claude.ai and Claude Code: what was said, by whom and when.

Sources and episodes are made of the product's own ids, so that a later export of the same
account adds only what is new. Tool traffic, reasoning and system text are not speech.
"""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import Dates
from ecphora.importers.items import Item, Note, Skipped

_SPOKEN_BLOCKS = (
    None,
    "text",
    "code",
    "input_text",
    "output_text",
    "audio_transcription",
    "voice_note",
)
_UNSPOKEN_CONTENT = {"thoughts", "reasoning_recap", "user_editable_context"}
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")  # ChatGPT's private-use link markers
_CLIENT_TAG = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_\w+|task-notification"
    r"|[a-z-]+-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_UNSPOKEN_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# What reading a value of the wrong shape raises.
MALFORMED = (InputError, AttributeError, KeyError, TypeError)


def spoken_text(content: object) -> str:
    """The text of a message's content: a string, or blocks of which only some are speech."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n\n".join(text for block in content if (text := spoken_text(block)).strip())
    if not isinstance(content, dict):
        return ""
    if "parts" in content:
        return spoken_text(content["parts"])
    is_spoken = content.get("type", content.get("content_type")) in _SPOKEN_BLOCKS
    return spoken_text(content.get("text", content.get("content"))) if is_spoken else ""


def malformed(place: str, error: Exception) -> Skipped:
    if isinstance(error, InputError):
        return Skipped(place, str(error))
    if isinstance(error, KeyError):
        return Skipped(place, f"malformed: {error} is missing")
    return Skipped(place, "malformed: a field holds the wrong kind of value")


def read_chatgpt(conversation: dict[str, Any], place: str, dates: Dates) -> Iterator[Item]:
    nodes = _last_branch(conversation)
    identity = conversation.get("conversation_id") or conversation.get("id") or nodes[0][0]
    episode = f"chatgpt:{identity}"
    at = dates.read(conversation.get("create_time"))
    for node_id, message in nodes:
        try:
            if not message or not _is_shown(message):
                continue
            at = dates.read(message.get("create_time")) or at
            if text := _CITATION.sub("", spoken_text(message["content"])).strip():
                note = Note(text=text, who=message["author"]["role"], at=at, source=episode)
                yield _in_conversation(note, conversation.get("title"))
        except MALFORMED as error:
            yield malformed(f"{place}, message {node_id}", error)


def _last_branch(conversation: dict[str, Any]) -> list[tuple[str, Any]]:
    """An edit forks a conversation. The branch that the user kept ends at `current_node`."""
    mapping = conversation["mapping"]
    if not isinstance(mapping, dict) or not mapping:
        raise InputError("malformed: its mapping holds no messages")
    node_id: Any = conversation.get("current_node")
    if node_id not in mapping:
        parents = {node.get("parent") for node in mapping.values()}
        leaves = [name for name in reversed(mapping) if name not in parents] or [*mapping]
        node_id = max(leaves, key=lambda name: _written_at(mapping[name]))
    branch: dict[str, Any] = {}
    while node_id in mapping and node_id not in branch:
        branch[node_id] = mapping[node_id].get("message")
        node_id = mapping[node_id].get("parent")
    return list(reversed(branch.items()))


def _written_at(node: dict[str, Any]) -> Any:
    return (node.get("message") or {}).get("create_time") or 0


def _is_shown(message: dict[str, Any]) -> bool:
    content = message["content"]
    return (
        message["author"]["role"] in ("user", "assistant")
        and message.get("recipient") in (None, "all")
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        and not (isinstance(content, dict) and content.get("content_type") in _UNSPOKEN_CONTENT)
    )


def read_claude(conversation: dict[str, Any], place: str, dates: Dates) -> Iterator[Item]:
    messages = conversation["chat_messages"]
    if not isinstance(messages, list):
        raise InputError("malformed: its chat_messages is not a list")
    episode = f"claude:{conversation.get('uuid') or conversation['created_at']}"
    at = dates.read(conversation.get("created_at"))
    for number, message in enumerate(messages, start=1):
        try:
            at = dates.read(message.get("created_at")) or at
            who = "user" if message["sender"] == "human" else message["sender"]
            spoken = spoken_text(message.get("content")) or spoken_text(message.get("text"))
            notes = [Note(text=spoken.strip(), who=who, at=at, source=episode)]
            for attachment in message.get("attachments") or ():
                if content := attachment.get("extracted_content"):
                    text = f"{attachment.get('file_name') or 'Attachment'}\n{content}".strip()
                    notes.append({**notes[0], "text": text, "voice": "quotation"})
            for note in notes:
                if note["text"]:
                    yield _in_conversation(note, conversation.get("name"))
        except MALFORMED as error:
            yield malformed(f"{place}, message {number}", error)


def _in_conversation(note: Note, title: object) -> Note:
    note["episode"] = note["source"]
    note.setdefault("voice", None)
    if title:
        note["data"] = {"title": title}
    return note


def is_transcript_line(line: dict[str, Any]) -> bool:
    if line.get("type") in ("user", "assistant"):
        return isinstance(line.get("message"), dict)
    has_id = bool(line.keys() & {"sessionId", "parentUuid", "leafUuid", "snapshot"})
    is_bookkeeping = line.get("type") in _BOOKKEEPING or (has_id and "type" in line)
    return is_bookkeeping and not line.keys() & {"text", "role"}


def read_transcript(line: dict[str, Any], place: str, dates: Dates) -> Iterator[Item]:
    """Injected context and tool results are left out, or memory would feed on itself."""
    if line.get("type") not in ("user", "assistant") or any(map(line.get, _UNSPOKEN_FLAGS)):
        return
    text = _CLIENT_TAG.sub("", spoken_text(line["message"].get("content"))).strip()
    if not text or text.startswith("[Request interrupted"):
        return
    if line["message"].get("model") == "<synthetic>":
        return
    episode = f"claude-code:{line.get('sessionId') or place.rpartition(', ')[0]}"
    yield Note(
        text=text,
        who=line["type"],
        voice=None,
        at=dates.read(line.get("timestamp")),
        source=episode,
        episode=episode,
        data={name: line[name] for name in ("cwd", "gitBranch") if line.get(name)},
    )
