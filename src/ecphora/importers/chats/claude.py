"""Read a Claude.ai export."""

from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.chats.turns import as_turn
from ecphora.importers.content import message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Item, Note
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed


def is_claude(record: dict[str, Any]) -> bool:
    return "chat_messages" in record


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
                    yield as_turn(note, conversation.get("name"))
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(f"{place}, message {number}", error)
