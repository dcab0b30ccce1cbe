"""Ecphora's own export: JSON Lines, with a header, a record on each line, and a closing count.

It holds all that can't be made again. Analysis and vectors are left out, and redone on import.
"""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.base import Embedded, Stored, decode, is_id, record_types
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import TOKENS_PREFIX, Analysis, Entry, State
from ecphora.core.stores.base import FORMAT, START
from ecphora.core.strength import MAX_STABILITY
from ecphora.errors import FormatError, InputError, StoreError
from ecphora.memories.analysis import analyse
from ecphora.memories.embedding import Progress, embed_backlog
from ecphora.memories.rejudge import rejudge
from ecphora.memories.versions import supersede

_SECONDS_PER_DAY = 86_400
_BATCH_SIZE = 500  # records to a commit
_SEPARATORS = re.compile("[\x85\u2028\u2029]")
_NO_EXPORT = "This is not an Ecphora export"


def export(engine: Engine) -> Iterator[str]:
    """The lines of an export.

    A record that changes during the export appears twice, and `load` keeps the later line.
    """
    yield _json({"ecphora": "export", "format": FORMAT, "brain": engine.name})
    cursor, count, more = START, 0, True
    while more:
        records, cursor, more, reset = engine.store.changes(engine.name, cursor, skip=TOKENS_PREFIX)
        if reset:
            raise StoreError("The brain was dropped or restored during the export: export again.")
        for key, _, body in records:
            kind = record_types()[key.partition("/")[0]]
            if body and kind.exported:
                count += 1
                yield _line(decode(kind, body))
    yield _json({"type": "end", "records": count})


def load(engine: Engine, lines: Iterable[str | bytes], progress: Progress | None = None) -> int:
    """Add what the brain lacks from an export. Returns how many memories were new."""
    if isinstance(lines, str | bytes) or not isinstance(lines, Iterable):
        raise InputError(
            f"Give the lines of an export, such as an open file, not {type(lines).__name__}."
        )
    added: set[str] = set()
    keys: set[str] = set()
    records = _checked(lines)
    while batch := [_analysed(record) for record in islice(records, _BATCH_SIZE)]:
        added |= engine.commit(partial(_add, records=batch, added=added))
        keys |= {record.key for record in batch if isinstance(record, Entry) and record.key}
    engine.commit(partial(_resolve_keys, keys=keys, added=added))
    if any(key.startswith(f"{StoredLink.prefix}/") for key in added):
        rejudge(engine)  # the export may be from an earlier version
    embed_backlog(engine, progress=progress)
    return sum(key.startswith(f"{Entry.prefix}/") for key in added)


def _checked(lines: Iterable[str | bytes]) -> Iterator[Stored]:
    """The records of an export, none of which is given until the whole file has been checked.

    So a bad file changes nothing. They wait in a temporary file, to keep memory bounded.
    """
    try:
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as checked:
            checked.writelines(map(_line, _read(lines)))
            checked.seek(0)
            yield from (_record(msgspec.json.decode(line)) for line in checked)
    except OSError as error:
        raise StoreError(
            f"The export can't be read or set aside to be checked ({error}): see that the file "
            "is readable, and that the folder for temporary files has room."
        ) from error


def _read(lines: Iterable[str | bytes]) -> Iterator[Stored]:
    """The records of an export, each checked."""
    count, has_header, has_ended = 0, False, False
    for number, line in enumerate(lines, start=1):
        try:
            if not isinstance(line, str | bytes):
                raise InputError(f"a line must be text, not {type(line).__name__}")
            text = (line.decode() if isinstance(line, bytes) else line).strip("\ufeff \t\r\n\x1a")
            if not text:
                continue
            fields = msgspec.json.decode(text, type=dict[str, Any])
            if not has_header or "ecphora" in fields:
                _check_header(fields)
                if has_header and not has_ended:  # exports were joined, and one was cut short
                    break
                count, has_header, has_ended = 0, True, False
            elif fields.get("type") == "end":
                has_ended = fields.get("records") == count
            else:
                count, has_ended = count + 1, False
                yield _record(fields)
        except (ValueError, KeyError, OSError, RecursionError) as error:
            problem = f"Line {number} of the export can't be read" if has_header else _NO_EXPORT
            raise FormatError(f"{problem} ({error}).") from None
    if not has_ended:
        cut = "The export is incomplete, as its closing count is missing or wrong: export it again."
        raise FormatError(cut if has_header else f"{_NO_EXPORT}: it is empty.")


def _check_header(fields: dict[str, Any]) -> None:
    if fields.get("ecphora") != "export" or not isinstance(fields.get("format"), int):
        raise FormatError(f"{_NO_EXPORT}: its first line is no header.")
    if fields["format"] > FORMAT:
        raise FormatError(
            f"The export has format {fields['format']}, from a newer version of Ecphora; "
            f"this one reads up to format {FORMAT}: upgrade Ecphora."
        )


def _record(fields: dict[str, Any]) -> Stored:
    kind = record_types().get(str(fields.get("type")))
    if kind is None or not kind.exported:
        raise InputError(f"unknown type {fields.get('type')!r:.40}")
    record = msgspec.convert(fields, kind)
    if not (record.id.isascii() and 0 < len(record.id) <= 40):
        raise InputError("a bad id")
    # Refuse values that would make the index fail, since it could then never be rebuilt.
    if isinstance(record, Entry):
        checks.text(record.text)
        ZoneInfo(record.zone)
        checks.count(record.offset or 0, "offset", 1 - _SECONDS_PER_DAY, _SECONDS_PER_DAY - 1)
        _check_state(record.state)
        if record.state.id != record.id:
            raise InputError("a state with another memory's id")
    if isinstance(record, State):
        _check_state(record)
    if isinstance(record, StoredLink):
        _check_ends(record.id, record.start, record.end)
    _check_times(record)
    return record


def _check_state(state: State) -> None:
    if not is_id(state.id):
        raise InputError(f"a bad id, {state.id!r:.40}")
    if not 0 < state.stability <= MAX_STABILITY:
        raise InputError(f"a stability of {state.stability:g} days")
    if not 0 <= state.trust <= 1:
        raise InputError(f"a trust of {state.trust:g}")
    if state.data:
        checks.json_data(json.loads(state.data))


def _check_ends(*ends: str) -> None:
    for end in ends:
        if not end.startswith(NAME_PREFIX) and not is_id(end):
            raise InputError(f"a bad id, {end!r:.40}")


def _check_times(value: object) -> None:
    if isinstance(value, datetime):
        if value.tzinfo is None:
            raise InputError("a time with no offset")
        checks.moment(value, "a field", UTC)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple):
        for item in value:
            _check_times(item)


def _add(draft: Draft, records: list[Stored], added: set[str]) -> set[str]:
    """Put the records that the brain lacks, and return their keys.

    `added` are the keys that this load has put already. A later line for one replaces it.
    """
    new: set[str] = set()
    for kind in {type(record) for record in records}:
        draft.get_many(kind, (record.id for record in records if type(record) is kind))
    for record in records:
        key = record.key_of(record.id)
        if key in added or key in new or draft.get(type(record), record.id) is None:
            draft.put(record)
            new.add(key)
    return new


def _resolve_keys(draft: Draft, keys: set[str], added: set[str]) -> None:
    """Where the brain and the export each had a value for a key, the one recorded last holds."""
    memories = draft.index.memories
    for key in keys:
        rows = memories.labelled(f"key:{key}")
        rows = rows[memories.status.values[rows] == CURRENT]
        if len(rows) > 1 and any(Entry.key_of(id) in added for id in memories.ids_of(rows)):
            draft.guard(f"key:{key}")
            *others, latest = sorted(draft.entries(rows), key=lambda entry: entry.recorded_at)
            for older in others:
                supersede(draft, latest.id, older.id, origin="key", at=latest.at)


def _without_derived(record: Stored) -> Stored:
    if isinstance(record, Entry):
        return replace(record, analysis=Analysis())
    return replace(record, vector=b"", model="") if isinstance(record, Embedded) else record


def _analysed(record: Stored) -> Stored:
    if not isinstance(record, Entry):
        return record
    said = record.at.astimezone(ZoneInfo(record.zone))
    return replace(record, analysis=analyse(record.text, record.who, said, record.offset))


def _line(record: Stored) -> str:
    fields = {"type": record.prefix} | msgspec.to_builtins(_without_derived(record))
    fields.pop("analysis", None)
    return _json(fields)


def _json(fields: dict[str, Any]) -> str:
    # Escape U+0085, U+2028 and U+2029, which some programs treat as the end of a line.
    text = msgspec.json.encode(fields).decode()
    return _SEPARATORS.sub(lambda match: f"\\u{ord(match.group()):04x}", text) + "\n"
