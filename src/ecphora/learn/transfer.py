"""Ecphora's own export: JSON Lines, with a header, a record on each line, and a closing count.

It holds all that can't be made again. Analysis and vectors are left out, and redone on import.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from ecphora import checks
from ecphora.engine import Draft, Engine
from ecphora.errors import FormatError, InputError, StoreError
from ecphora.learn.analysis import analyse
from ecphora.learn.embedding import Progress, embed_backlog
from ecphora.records.base import Embedded, Stored, decode, record_types
from ecphora.records.links import NAME, StoredLink
from ecphora.records.memories import TOKENS, Analysis, Entry
from ecphora.stores.base import FORMAT, START

_STEP = 500  # records to a commit
_ID = re.compile("[0-9a-f]{16}")
_SEPARATORS = re.compile("[\x85\u2028\u2029]")
_NO_EXPORT = "This is not an Ecphora export"


def export(engine: Engine) -> Iterator[str]:
    """The lines of an export. A record that changes meanwhile appears again, and that counts."""
    yield _json({"ecphora": "export", "format": FORMAT, "brain": engine.name})
    cursor, count, more = START, 0, True
    while more:
        records, cursor, more, reset = engine.store.changes(engine.name, cursor, skip=TOKENS)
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
    added: set[str] = set()
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as checked:
        # All of it is checked before any is written, so a bad file changes nothing.
        for record in _read(lines):
            checked.write(_line(record))
        checked.seek(0)
        records = (_record(msgspec.json.decode(line)) for line in checked)
        while step := [_analysed(record) for record in islice(records, _STEP)]:
            added |= engine.commit(partial(_add, records=step, added=added))
    embed_backlog(engine, progress=progress)
    return sum(key.startswith(f"{Entry.prefix}/") for key in added)


def _read(lines: Iterable[str | bytes]) -> Iterator[Stored]:
    """The records of an export, each checked."""
    count, has_header, has_ended = 0, False, False
    for number, line in enumerate(lines, start=1):
        try:
            text = (line.decode() if isinstance(line, bytes) else line).strip("\ufeff \t\r\n\x1a")
            if not text:
                continue
            fields = msgspec.json.decode(text, type=dict[str, Any])
            if not has_header or "ecphora" in fields:
                _check_header(fields)
                count, has_header, has_ended = 0, True, False
            elif fields.get("type") == "end":
                has_ended = fields.get("records") == count
            else:
                count += 1
                yield _record(fields)
        except (ValueError, KeyError, OSError) as error:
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
    # What the index would choke on must not reach the feed.
    if isinstance(record, Entry):
        checks.text(record.text)
        ZoneInfo(record.zone)
        _check_ends(record.id)
    if isinstance(record, StoredLink):
        _check_ends(record.id, record.start, record.end)
    _check_times(record)
    return record


def _check_ends(*ends: str) -> None:
    for end in ends:
        if not end.startswith(NAME) and not _ID.fullmatch(end):
            raise InputError(f"a bad id, {end!r:.40}")


def _check_times(value: object) -> None:
    if isinstance(value, datetime) and value.tzinfo is None:
        raise InputError("a time with no offset")
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple):
        for item in value:
            _check_times(item)


def _add(draft: Draft, records: list[Stored], added: set[str]) -> set[str]:
    new: set[str] = set()
    for kind in {type(record) for record in records}:
        draft.get_many(kind, (record.id for record in records if type(record) is kind))
    for record in records:
        key = record.key_of(record.id)
        if key in added or key in new or draft.get(type(record), record.id) is None:
            draft.put(record)
            new.add(key)
    return new


def _bare(record: Stored) -> Stored:
    if isinstance(record, Entry):
        return replace(record, analysis=Analysis())
    return replace(record, vector=b"", model="") if isinstance(record, Embedded) else record


def _analysed(record: Stored) -> Stored:
    if not isinstance(record, Entry):
        return record
    said = record.at.astimezone(ZoneInfo(record.zone))
    return replace(record, analysis=analyse(record.text, record.who, said))


def _line(record: Stored) -> str:
    fields = {"type": record.prefix} | msgspec.to_builtins(_bare(record))
    fields.pop("analysis", None)
    return _json(fields)


def _json(fields: dict[str, Any]) -> str:
    # Some readers take the Unicode separators for the end of a line.
    text = msgspec.json.encode(fields).decode()
    return _SEPARATORS.sub(lambda match: f"\\u{ord(match.group()):04x}", text) + "\n"
