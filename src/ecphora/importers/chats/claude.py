"""Read a Claude.ai export: its conversations, its projects and what Claude remembers."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.chats import claude_knowledge
from ecphora.importers.chats.turns import (
    EMPTY,
    OTHER_BRANCHES,
    as_turn,
    branch_to,
    reword,
    without_repeated_secrets,
)
from ecphora.importers.content import MEDIA, REASONING, TOOL_TRAFFIC, left_out_of, message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Item, LeftOut, Note
from ecphora.importers.json_formats import has_object, read_objects
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed

_ARTIFACT_CALL = ("tool_use", "artifacts")  # a block's type and name
# The other types of artifact are pages, drawings and diagrams, which are markup.
_READABLE_ARTIFACTS = ("text/markdown", "text/plain", "application/vnd.ant.code")
_THINKING = re.compile(r"<antThinking>[^<]*+(?>(?:<(?!/?antThinking>)[^<]*+)*)</antThinking>")
_ARTIFACT_TAG = re.compile(
    r'</?antArtifact(?:[^<>]{0,500}?title="(?P<title>[^"<]*+)")?[^<>]{0,500}+>'
)
_UNSUPPORTED_BLOCK = re.compile(
    r"(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
)


def _is_conversation(record: dict[str, Any]) -> bool:
    messages = record.get("chat_messages")
    if not isinstance(messages, list) or not record.keys() & {"uuid", "created_at"}:
        return False
    if not messages:
        return record.keys() >= {"uuid", "name", "account"}
    return any(
        isinstance(one, dict) and one.get("sender") in ("human", "assistant") for one in messages
    )


def _is_account(record: dict[str, Any]) -> bool:
    return record.keys() >= {"uuid", "full_name", "email_address", "verified_phone_number"}


def _is_own(record: dict[str, Any]) -> bool:
    tests = (_is_conversation, _is_account, claude_knowledge.is_memory, claude_knowledge.is_project)
    return any(test(record) for test in tests)


def _read(file: File) -> Iterator[Item]:
    def read_object(record: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
        if "chat_messages" in record:
            yield from without_repeated_secrets(_read_conversation(record, place, dates))
        elif claude_knowledge.is_memory(record):
            yield from claude_knowledge.read_memory(record)
        elif claude_knowledge.is_project(record):
            yield from claude_knowledge.read_project(record, file.name, dates)
        else:
            yield LeftOut("records of an account's settings")

    return read_objects(file, lambda one: "chat_messages" in one or _is_own(one), read_object)


def _read_conversation(
    conversation: dict[str, Any], place: str, dates: DateParser
) -> Iterator[Item]:
    messages = conversation["chat_messages"]
    if not isinstance(messages, list):
        raise InputError("malformed: its chat_messages is not a list")
    source = f"claude:{conversation.get('uuid') or conversation['created_at']}"
    at = dates.parse(conversation.get("created_at"))
    kept = _kept_positions(messages, conversation.get("current_leaf_message_uuid"))
    artifacts: dict[str, Note] = {}
    for position in kept:
        try:
            message = messages[position]
            at = dates.parse(message.get("created_at")) or at
            who = "user" if message["sender"] == "human" else message["sender"].strip()
            blank = as_turn(Note(text="", who=who, at=at, source=source), conversation.get("name"))
            yield from _read_message(message, blank, artifacts)
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(f"{place}, message {position + 1}", error)
    yield from artifacts.values()
    yield LeftOut(OTHER_BRANCHES, len(messages) - len(kept))
    if conversation.get("summary"):
        yield LeftOut("summaries of conversations")


def _kept_positions(messages: list[Any], leaf: object) -> list[int]:
    """Where the messages of the kept branch are. It ends at `leaf`, or else at the newest message.

    Older exports name no parents. A message whose parent is unknown follows the one before it, so
    that a gap never hides the start of a conversation.
    """
    records = [message if isinstance(message, dict) else {} for message in messages]
    keys = {str(record.get("uuid")): str(position) for position, record in enumerate(records)}
    keys.pop("None", None)
    parents: dict[str, object] = {}
    for position, record in enumerate(records):
        parent = record.get("parent_message_uuid")
        is_first = parent and parent == records[0].get("parent_message_uuid")
        parents[str(position)] = None if is_first else keys.get(str(parent), str(position - 1))
    leaves = sorted(parents.keys() - set(parents.values()), key=int, reverse=True) or [*parents]
    newest = max(leaves, key=lambda key: str(records[int(key)].get("created_at") or ""), default="")
    return [int(key) for key in branch_to(keys.get(str(leaf), newest), parents)]


def _read_message(
    message: dict[str, Any], blank: Note, artifacts: dict[str, Note]
) -> Iterator[Item]:
    content = message.get("content")
    if text := (message_text(content) or message_text(message.get("text"))).strip():
        yield from _without_markup({**blank, "text": text})
    elif not any(map(message.get, ("content", "attachments", "files"))):
        yield EMPTY
    for block in content if isinstance(content, list) else [content]:
        if not _update_artifact(block, blank, artifacts):
            yield from left_out_of(block)
    read_files = set()
    for attachment in message.get("attachments") or ():
        if extracted := attachment.get("extracted_content"):
            read_files.add(name := attachment.get("file_name") or "Attachment")
            yield {**blank, "text": f"{name}\n{extracted}".strip(), "voice": "quotation"}
        else:
            yield LeftOut(MEDIA)
    files = message.get("files") or ()
    yield LeftOut(MEDIA, sum(file.get("file_name") not in read_files for file in files))


def _without_markup(note: Note) -> Iterator[Item]:
    """An older export has Claude's thinking and artifacts within the text of its reply."""
    if note["who"] != "user":
        text, thought_count = _THINKING.subn("", note["text"])
        text, block_count = _UNSUPPORTED_BLOCK.subn("", text)
        yield from (LeftOut(REASONING, thought_count), LeftOut(TOOL_TRAFFIC, block_count))
        reword(note, _ARTIFACT_TAG.sub(lambda tag: tag["title"] or "", text).strip())
    if note["text"]:
        yield note


def _update_artifact(block: Any, turn: Note, artifacts: dict[str, Note]) -> bool:
    """Keep the latest text of a document that Claude wrote. False if the block is anything else."""
    if not isinstance(block, dict) or (block.get("type"), block.get("name")) != _ARTIFACT_CALL:
        return False
    call = block["input"]
    id = str(call.get("id"))
    if call.get("content") and (call.get("type") in _READABLE_ARTIFACTS or id in artifacts):
        earlier_title = artifacts[id]["text"].partition("\n")[0] if id in artifacts else "Artifact"
        text = f"{call.get('title') or earlier_title}\n{call['content']}"
    elif call.get("old_str") and id in artifacts:
        title, _, body = artifacts[id]["text"].partition("\n")
        text = f"{title}\n{body.replace(call['old_str'], call.get('new_str') or '', 1)}"
    else:
        return False
    # It has no episode, where it would come between a question and its answer.
    artifacts[id] = Note(text=text.strip(), who=turn["who"], at=turn["at"], source=turn["source"])
    return True


FORMAT = Format("claude", "json", lambda file: has_object(file, _is_own), _read)
