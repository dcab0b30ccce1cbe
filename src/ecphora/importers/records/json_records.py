"""Read JSON and JSON Lines.

An object in a known product's format goes to `py` or `mcp_memory.py`. Any other value is
searched for messages, which are recognized by the names of their fields.
"""

from collections.abc import Iterator
from typing import Any

from ecphora.importers.content import message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, Skipped
from ecphora.importers.json_values import (
    MALFORMED_VALUE_ERRORS,
    ParsedValue,
    read_values,
    skip_malformed,
)
from ecphora.importers.records.fields import fields_by_role, normalize_name, with_metadata

_MESSAGE_LIST_FIELDS = {
    "messages",
    "conversation",
    "conversations",
    "turns",
    "history",
    "memories",
    "notes",
    "docs",
}
# A chat message whose "role" is one of these was said by neither the user nor the assistant.
_IGNORED_CHAT_ROLES = ("system", "developer", "tool", "function")
_MAX_NESTING_DEPTH = 12
_SPEAKER_SEARCH_ELEMENTS = 5  # a list is a conversation if one of its first elements has a speaker


def read_json(file: File) -> Iterator[Item]:
    reader = RecordReader(file)
    for parsed in read_values(file):
        yield from [parsed] if isinstance(parsed, Skipped) else reader.read(parsed)


class RecordReader:
    def __init__(self, file: File) -> None:
        self._file, self._finder = file, _MessageFinder(file)

    def read(self, parsed: ParsedValue) -> Iterator[Item]:
        defaults = Note(text="", source=self._file.name)
        items = list(self._finder.read(parsed.value, parsed.place, defaults, depth=0))
        yield from (item for item in items if item is not None)
        if not items:
            reason = "no message found in it; if it has text, name the field with --text-field"
            yield Skipped(parsed.place, reason)


class _MessageFinder:
    """Walks the JSON values of one file, and yields the messages in them.

    The methods yield None for a value that they recognize but leave out on purpose, such as a tool
    call. Only a value that yields nothing at all is reported as skipped.

    `place` is the value's location for error reports, such as "log.jsonl, line 3". `defaults` has
    the fields that the value inherits from the objects around it, such as a conversation's id and
    date.
    """

    def __init__(self, file: File) -> None:
        self._file = file
        self._dates = DateParser(file)

    def read(self, value: Any, place: str, defaults: Note, depth: int) -> Iterator[Item | None]:
        try:
            if isinstance(value, dict):
                yield from self._read_object(value, place, defaults, depth)
            elif isinstance(value, list) and depth < _MAX_NESTING_DEPTH:
                yield from self._read_list(value, place, defaults, depth)
            elif isinstance(value, str) and value.strip():
                yield {**defaults, "text": value.strip()}
        except (*MALFORMED_VALUE_ERRORS, RecursionError) as error:
            yield skip_malformed(place, error)

    def _read_object(
        self, record: dict[str, Any], place: str, defaults: Note, depth: int
    ) -> Iterator[Item | None]:
        """Read a message, or an object that holds messages, such as a conversation."""
        if record.get("role") in _IGNORED_CHAT_ROLES:
            yield None
            return
        names = tuple(name for name, value in record.items() if value not in (None, ""))
        roles = fields_by_role(names, self._file.options.text_field)
        text = message_text(record.get(roles.get("text", ""))).strip()
        note = with_metadata(defaults, record, roles, self._dates)
        if text:
            if isinstance(title := record.get(roles.get("title", "")), str):
                text = f"{title}\n{text}"
            if "who" in note and "episode" not in note:
                note["episode"] = self._file.name
            yield {**note, "text": text}
        elif record.get("tool_calls") or ("role" in record and record.get("content")):
            yield None  # a chat message that holds only tool calls or images

        nested_fields = [name for name in names if _is_message_list(name, record[name])]
        is_message = text or "role" in record
        if not nested_fields and not is_message and depth < _MAX_NESTING_DEPTH:
            nested_fields = [name for name in names if _holds_objects(record[name])]
        if nested_fields and depth < _MAX_NESTING_DEPTH:
            if "episode" not in note and (record_id := record.get("id") or record.get("uuid")):
                note["episode"] = f"{self._file.name}#{record_id}"
            for name in nested_fields:
                yield from self.read(record[name], f"{place}, {name}", note, depth + 1)

    def _read_list(
        self, elements: list[Any], place: str, defaults: Note, depth: int
    ) -> Iterator[Item | None]:
        is_conversation = any(map(_has_speaker, elements[:_SPEAKER_SEARCH_ELEMENTS]))
        if is_conversation and "episode" not in defaults:
            defaults = {**defaults, "episode": place}
        for number, element in enumerate(elements, start=1):
            items = list(self.read(element, f"{place} {number}", defaults, depth + 1))
            yield from items
            if is_conversation and not items:
                yield Skipped(f"{place} {number}", "it has no text")


def _has_speaker(value: object) -> bool:
    return isinstance(value, dict) and "who" in fields_by_role(tuple(value))


def _is_message_list(name: str, value: object) -> bool:
    return isinstance(value, list) and bool(value) and normalize_name(name) in _MESSAGE_LIST_FIELDS


def _holds_objects(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_objects, value)))
