"""Read JSON and JSON Lines. Each value goes to the reader that its keys call for."""

from collections.abc import Iterator
from typing import Any

from ecphora.importers import chats
from ecphora.importers.dates import Dates
from ecphora.importers.entities import is_entity_line, read_entity_line
from ecphora.importers.fields import describe, plain_name, roles_of
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, Skipped
from ecphora.importers.json_values import values

_LISTS = {
    "messages",
    "conversation",
    "conversations",
    "turns",
    "history",
    "memories",
    "notes",
    "docs",
}
_UNSPOKEN_ROLES = ("system", "developer", "tool", "function")
_DEEPEST = 12


def read_json(file: File) -> Iterator[Item]:
    reader = _Reader(file)
    for found in values(file):
        if isinstance(found, Skipped):
            yield found
            continue
        place, value = found
        is_empty = True
        for item in reader.read(value, place, Note(text="", source=file.name), depth=0):
            is_empty = False
            if item is not None:
                yield item
        if is_empty:
            reason = "no message found in it; if it has text, name the field with --text-field"
            yield Skipped(place, reason)


class _Reader:
    """Yields None for a value that it understands and that holds no speech."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._dates = Dates(file)
        self._is_transcript = False  # once it is, a line of a new type is the client's own too

    def read(self, value: Any, place: str, base: Note, depth: int) -> Iterator[Item | None]:
        try:
            if isinstance(value, dict):
                yield from self._read_object(value, place, base, depth)
            elif isinstance(value, list) and depth < _DEEPEST:
                yield from self._read_list(value, place, base, depth)
            elif isinstance(value, str) and value.strip():
                yield {**base, "text": value.strip()}
        except (*chats.MALFORMED, RecursionError) as error:
            yield chats.malformed(place, error)

    def _read_object(
        self, record: dict[str, Any], place: str, base: Note, depth: int
    ) -> Iterator[Item | None]:
        if "mapping" in record or "current_node" in record:
            yield from chats.read_chatgpt(record, place, self._dates)
        elif "chat_messages" in record:
            yield from chats.read_claude(record, place, self._dates)
        elif chats.is_transcript_line(record) or (self._is_transcript and "type" in record):
            self._is_transcript |= "message" in record and depth == 0
            yield from chats.read_transcript(record, place, self._dates)
        elif is_entity_line(record):
            yield from read_entity_line(record)
        else:
            yield from self._read_record(record, place, base, depth)
            return
        yield None

    def _read_record(
        self, record: dict[str, Any], place: str, base: Note, depth: int
    ) -> Iterator[Item | None]:
        """A message, or something that holds messages, such as a conversation."""
        if record.get("role") in _UNSPOKEN_ROLES:
            yield None
            return
        names = tuple(name for name, value in record.items() if value not in (None, ""))
        roles = roles_of(names, self._file.options.text_field)
        lists = [name for name in names if _is_message_list(name, record[name])]
        text = chats.spoken_text(record.get(roles.get("text", ""))).strip()
        note = describe(record, roles, base, self._dates)
        if text:
            if isinstance(title := record.get(roles.get("title", "")), str):
                text = f"{title}\n{text}"
            if "who" in note and "episode" not in note:
                note["episode"] = self._file.name
            yield {**note, "text": text}
        elif record.get("tool_calls") or ("role" in record and record.get("content")):
            yield None
        if (lists or not (text or "role" in record)) and depth < _DEEPEST:
            if "episode" not in note and (identity := record.get("id") or record.get("uuid")):
                note["episode"] = f"{self._file.name}#{identity}"
            for name in lists or [name for name in names if _holds_objects(record[name])]:
                yield from self.read(record[name], f"{place}, {name}", note, depth + 1)

    def _read_list(
        self, parts: list[Any], place: str, base: Note, depth: int
    ) -> Iterator[Item | None]:
        is_conversation = any(
            isinstance(part, dict) and "who" in roles_of(tuple(part)) for part in parts[:5]
        )
        if is_conversation and "episode" not in base:
            base = {**base, "episode": place}
        for number, part in enumerate(parts, start=1):
            items = list(self.read(part, f"{place} {number}", base, depth + 1))
            yield from items
            if is_conversation and not items:
                yield Skipped(f"{place} {number}", "it has no text")


def _is_message_list(name: str, value: object) -> bool:
    return isinstance(value, list) and bool(value) and plain_name(name) in _LISTS


def _holds_objects(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_objects, value)))
