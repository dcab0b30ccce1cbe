"""Read JSON and JSON Lines in no known product's format.

Each object is one memory, unless it holds a collection of others: a conversation's messages, the
results that an API wraps, or more than fits in a prompt. Those become memories of their own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.content import message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, LeftOut, Note, Skipped
from ecphora.importers.json_values import (
    ParsedValue,
    first_values,
    is_json_lines,
    read_values,
    skip_malformed,
)
from ecphora.importers.records.fields import (
    BODY_NAMES,
    as_name,
    fields_by_role,
    normalize_name,
    with_metadata,
)
from ecphora.importers.records.headers import column_names, has_header
from ecphora.importers.records.pairs import MAX_DEPTH, as_text, is_empty, masked
from ecphora.importers.records.record import NoTextError, note_of
from ecphora.importers.records.times import RecordTimes
from ecphora.language.grammar import word_set
from ecphora.language.secrets.tables import is_secret_name

_MESSAGE_LISTS = word_set("messages conversation conversations turns history memories notes docs")
_WRAPPERS = _MESSAGE_LISTS | word_set("data items records results rows entries values")
_SPEAKING_ROLES = ("user", "human", "assistant", "model")
_SILENT_ROLES = ("system", "developer", "tool", "function")  # if a chat's message has them
_TOOL_CALL_FIELDS = ("tool_calls", "function_call")
_MAX_WHOLE_CHARS = 1200  # a longer object is split at its collections
_SAMPLE_ELEMENTS = 20
_MAX_LABEL_CHARS = 80


@dataclass(frozen=True)
class _Surroundings:
    """What a value takes from the lists and objects that it is in."""

    place: str  # for error reports, such as "log.jsonl, line 3"
    defaults: Note  # such as a conversation's id and date
    times: RecordTimes
    is_chat: bool  # an assistant speaks in the same list
    path: tuple[str, ...] = ()  # the names and titles that lead to it
    key: str = ""  # its name, if it is in an object that is used as a dictionary
    depth: int = 0
    is_whole_file: bool = False
    columns: list[str] | None = None  # the header, if its list is a table whose rows are lists


def read_json(file: File) -> Iterator[Item]:
    reader = RecordReader(file)
    for parsed in read_values(file):
        yield from reader.read(parsed) if isinstance(parsed, ParsedValue) else [parsed]


class RecordReader:
    def __init__(self, file: File) -> None:
        self._file, self._dates = file, DateParser(file)
        sample = first_values(file)
        is_one_object = file.head.lstrip("\ufeff \n").startswith("{") and len(sample) == 1
        self._top = _Surroundings(
            file.name,
            Note(text="", source=file.name),
            RecordTimes(self._dates, sample),
            _is_chat(sample),
            is_whole_file=is_one_object and not is_json_lines(file.head),
            columns=_header_of(sample),
        )

    def read(self, parsed: ParsedValue) -> Iterator[Item]:
        return self._read(parsed.value, replace(self._top, place=parsed.place))

    def _read(self, value: Any, around: _Surroundings) -> Iterator[Item]:
        try:
            if around.depth > MAX_DEPTH:
                raise InputError(f"it is nested more than {MAX_DEPTH} deep")
            if is_empty(value):
                yield LeftOut("empty values")
            elif isinstance(value, dict):
                yield from self._read_object(value, around)
            elif isinstance(value, list) and _has_records(value):
                yield from self._read_list(value, around)
            elif isinstance(value, list) and around.columns and len(value) <= len(around.columns):
                if value != around.columns:
                    names = column_names(around.columns, [], [])
                    yield self._note(dict(zip(names, value, strict=False)), around)
            else:
                [plain] = masked({around.key: value}).values()
                text = "\n".join(filter(None, [" › ".join(around.path), as_text(plain)]))
                yield {**around.defaults, "text": text}
        except InputError as error:
            yield skip_malformed(around.place, error)

    def _read_list(self, elements: list[Any], around: _Surroundings) -> Iterator[Item]:
        sample = elements[:_SAMPLE_ELEMENTS]
        around = replace(
            around,
            times=RecordTimes(self._dates, sample),
            is_chat=_is_chat(sample),
            key="",
            depth=around.depth + 1,
            is_whole_file=False,
            columns=_header_of(sample) or around.columns,
        )
        if any(map(_is_message, sample)):
            defaults = around.defaults.copy()
            defaults.setdefault("episode", around.place)
            around = replace(around, defaults=defaults, path=())
        for number, element in enumerate(elements, start=1):
            yield from self._read(element, replace(around, place=f"{around.place} {number}"))

    def _read_object(self, record: dict[str, Any], around: _Surroundings) -> Iterator[Item]:
        if _role_of(record) in _SILENT_ROLES and (around.is_chat or _is_bare_message(record)):
            yield LeftOut("system and tool messages")
            return
        if _role_of(record) in _SPEAKING_ROLES:
            record, other_parts = _with_plain_content(record)
            yield LeftOut("tool calls, images and other parts of messages", other_parts)
            if other_parts and "text" not in fields_by_role(tuple(masked(record))):
                return
        record = {name: _with_runs_joined(value) for name, value in record.items()}
        names = _collections_in(record, around)
        own = {name: value for name, value in record.items() if name not in names}
        if not names:
            yield self._note(own, around)
            return
        inside = self._inside(own, around)
        if not self._is_only_id(own, inside):
            try:
                yield self._note(own, around)
            except NoTextError:
                yield LeftOut("dates, authors and ids of whole lists, which their items take")
            except InputError as error:
                yield Skipped(around.place, str(error))
        for name in names:
            is_wrapper = normalize_name(name) in _WRAPPERS
            path = inside.path if is_wrapper else (*inside.path, name)
            child = replace(inside, place=f"{around.place}, {name}", path=path, key=name)
            value = record[name]
            read = self._read_list if isinstance(value, list) else self._read
            yield from read(value, child)

    def _note(self, record: dict[str, Any], around: _Surroundings) -> Note:
        path = around.path
        if path[-1:] == (around.key,) and "title" not in fields_by_role(tuple(record)):
            record, path = {"name": around.key, **record}, path[:-1]
        if path:
            record = {**record, _unused_name("in", record): " › ".join(path)}
        defaults = around.defaults.copy()
        if _is_message(record):
            defaults.setdefault("episode", self._file.name)
        return note_of(record, defaults, around.times, self._file.options.text_field)

    def _inside(self, own: dict[str, Any], around: _Surroundings) -> _Surroundings:
        """The surroundings of the collections in an object whose other fields are `own`."""
        fields = masked(own)
        roles = fields_by_role(tuple(fields))
        defaults = with_metadata(around.defaults, fields, roles)
        if stamp := around.times.of(own, is_required=False):
            defaults["at"] = stamp.at
        if "episode" not in defaults and (id := as_name(own.get("id") or own.get("uuid"))):
            defaults["episode"] = f"{self._file.name}#{id}"
        names = [roles["title"]] if "title" in roles else [*fields]
        labels = [fields[name] for name in names if isinstance(fields[name], str)]
        if around.is_whole_file and "title" not in roles:  # an API's own fields are no label
            labels = [label for label in labels if label[0].isupper()]
        path = (*around.path, *(label[:_MAX_LABEL_CHARS] for label in labels[:1]))
        return replace(
            around,
            defaults=defaults,
            path=path,
            depth=around.depth + 1,
            columns=_header_of([own.get("columns")], is_named=True),
        )

    def _is_only_id(self, own: dict[str, Any], inside: _Surroundings) -> bool:
        return not own or [f"{self._file.name}#{value}" for value in own.values()] == [
            inside.defaults.get("episode")
        ]


def _collections_in(record: dict[str, Any], around: _Surroundings) -> list[str]:
    """The fields whose contents become memories of their own."""
    is_long = _is_longer_than(record, _MAX_WHOLE_CHARS)
    is_dictionary = all(isinstance(value, dict) for value in record.values())

    def is_collection(name: str, value: object) -> bool:
        if not isinstance(value, dict | list) or is_empty(value) or is_secret_name(name):
            return False  # a secret stays under its name, by which it is masked
        if isinstance(value, dict):
            is_entry = is_dictionary and (around.is_whole_file or is_long)
            return is_entry or _is_longer_than(value, _MAX_WHOLE_CHARS) or _holds_messages(value)
        is_wrapped = around.is_whole_file and normalize_name(name) in _WRAPPERS
        is_wrapped |= _header_of(value[:_SAMPLE_ELEMENTS]) is not None
        has_objects = any(isinstance(part, dict) for part in value)
        is_many = is_long or (around.is_whole_file and len(value) > 1)
        return is_wrapped or _holds_messages({name: value}) or (has_objects and is_many)

    return [name for name, value in record.items() if is_collection(name, value)]


def _header_of(rows: list[Any], *, is_named: bool = False) -> list[str] | None:
    """The first of some lists, if it names their columns. `is_named` says that it does."""
    if not (rows and all(isinstance(row, list) for row in rows)):
        return None
    is_of_names = all(isinstance(cell, str) for cell in rows[0])
    cells = [[cell if isinstance(cell, str) else str(cell) for cell in row] for row in rows]
    return rows[0] if is_of_names and (is_named or (rows[1:] and has_header(cells))) else None


def _has_records(elements: list[Any]) -> bool:
    """A list of plain values within a list is a row, whose values belong together."""
    return any(isinstance(part, dict | list) for part in elements)


def _holds_messages(record: dict[str, Any]) -> bool:
    return any(
        isinstance(value, list)
        and normalize_name(name) in _MESSAGE_LISTS
        and any(isinstance(part, dict) for part in value)
        for name, value in record.items()
    )


def _is_longer_than(value: object, max_chars: int) -> bool:
    """It stops counting at `max_chars`, so that it is quick for a huge value."""
    pending = [iter([value])]
    while pending and max_chars >= 0:
        part = next(pending[-1], pending)
        if part is pending:
            pending.pop()
        elif isinstance(part, dict | list | tuple):
            pending.append(iter(part.items() if isinstance(part, dict) else part))
            max_chars -= 1
        else:
            max_chars -= len(str(part))
    return max_chars < 0


def _role_of(value: object) -> str:
    role = value.get("role", value.get("Role")) if isinstance(value, dict) else None
    return role if isinstance(role, str) else ""


def _is_chat(sample: list[Any]) -> bool:
    return any(_role_of(value) in _SPEAKING_ROLES and _is_message(value) for value in sample)


def _is_message(value: object) -> bool:
    roles = fields_by_role(tuple(value)) if isinstance(value, dict) else {}
    return "who" in roles and normalize_name(roles.get("text", "")) in (*BODY_NAMES, "value")


def _is_bare_message(record: dict[str, Any]) -> bool:
    return record.keys() - {"tool_call_id"} == {"role", "content"}


def _with_plain_content(message: dict[str, Any]) -> tuple[dict[str, Any], int]:
    """A chat's message with its blocks as one text, and how many parts of it were not text."""
    plain = {name: value for name, value in message.items() if name not in _TOOL_CALL_FIELDS}
    other_parts = sum(not is_empty(message.get(name)) for name in _TOOL_CALL_FIELDS)
    for name in ("content", "parts"):
        if isinstance(content := plain.get(name), list):
            other_parts += sum(not message_text(block).strip() for block in content)
            plain[name] = message_text(content)
    return plain, other_parts


def _with_runs_joined(value: Any) -> Any:
    """Rich text as its words: ["Do ", {"type": "bold", "text": "not"}, " go"] is one sentence."""
    if not (isinstance(value, list) and any(isinstance(run, str) for run in value)):
        return value
    runs = [
        run["text"] if isinstance(run, dict) and run.keys() == {"type", "text"} else run
        for run in value
    ]
    is_rich_text = runs != value and all(isinstance(run, str) for run in runs)
    return "".join(runs) if is_rich_text else value


def _unused_name(name: str, record: dict[str, Any]) -> str:
    while name in record:
        name += " "
    return name
