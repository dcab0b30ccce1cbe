"""`export` and `load`: write a brain as JSON Lines, and read such an export into a brain.

An export has a header line, one line per record, and a last line with the number of records. It
leaves out analysis and vectors, which `load` computes again. It keeps the version of each memory's
reader, so that `load` knows whose salience and guesses to renew.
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
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import TOKENS_PREFIX, Analysis, Entry, Reading, State
from ecphora.core.stores.base import FORMAT, START
from ecphora.core.strength import MAX_STABILITY
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.errors import FormatError, InputError, StoreError
from ecphora.memories.analysis import analyse
from ecphora.memories.embedding import Progress
from ecphora.memories.rejudge import rejudge_format_1
from ecphora.memories.reread import catch_up
from ecphora.memories.versions import supersede

_BATCH_SIZE = 500  # records per commit
_UNICODE_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_MAX_READER_VERSION = 0xFFFF
_NOT_AN_EXPORT = "This is not an Ecphora export"


def export(engine: Engine) -> Iterator[str]:
    """The lines of an export.

    A record that changes during the export appears twice, and `load` keeps the later line.
    """
    yield _json_line({"ecphora": "export", "format": FORMAT, "brain": engine.name})
    cursor, count, more = START, 0, True
    while more:
        records, cursor, more, reset = engine.store.changes(engine.name, cursor, skip=TOKENS_PREFIX)
        if reset:
            raise StoreError("The brain was dropped or restored during the export: export again.")
        page = []
        for key, _, body in records:
            record_type = record_types()[key.partition("/")[0]]
            if body and record_type.exported:
                page.append(decode(record_type, body))
        count += len(page)
        yield from map(_record_line, _with_latest_versions(engine, page))
    yield _json_line({"type": "end", "records": count})


def load(engine: Engine, lines: Iterable[str | bytes], progress: Progress | None = None) -> int:
    """Add the records of an export that the brain lacks. Returns how many memories were new."""
    if isinstance(lines, str | bytes) or not isinstance(lines, Iterable):
        raise InputError(
            f"Give the lines of an export, such as an open file, not {type(lines).__name__}."
        )
    added_record_keys: set[str] = set()  # keys in the store, such as "memory/<id>"
    memory_keys: set[str] = set()  # values of `Entry.key`
    records = _read_after_checking(lines)
    while batch := [_with_analysis(record) for record in islice(records, _BATCH_SIZE)]:
        added_record_keys |= engine.commit(
            partial(_put_missing, records=batch, added_record_keys=added_record_keys)
        )
        memory_keys |= {record.key for record in batch if isinstance(record, Entry) and record.key}
    engine.commit(
        partial(
            _resolve_duplicate_keys, memory_keys=memory_keys, added_record_keys=added_record_keys
        )
    )
    if any(key.startswith(f"{StoredLink.prefix}/") for key in added_record_keys):
        rejudge_format_1(engine)
    catch_up(engine, progress)
    return sum(key.startswith(f"{Entry.prefix}/") for key in added_record_keys)


def _read_after_checking(lines: Iterable[str | bytes]) -> Iterator[Stored]:
    """Check a whole export, and only then yield its records, so that a bad file changes nothing.

    The checked records are kept in a temporary file, so a large export needs little RAM.
    """
    try:
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as temp_file:
            temp_file.writelines(map(_record_line, _parse_export(lines)))
            temp_file.seek(0)
            yield from (_parse_record(msgspec.json.decode(line)) for line in temp_file)
    except OSError as error:
        raise StoreError(
            f"The export can't be read or set aside to be checked ({error}): see that the file "
            "is readable, and that the folder for temporary files has room."
        ) from error


def _parse_export(lines: Iterable[str | bytes]) -> Iterator[Stored]:
    """Parse and check an export line by line. Several exports joined end to end are accepted."""
    count, has_header, has_ended = 0, False, False
    for line_number, line in enumerate(lines, start=1):
        try:
            if not isinstance(line, str | bytes):
                raise InputError(f"a line must be text, not {type(line).__name__}")
            # Also strip a byte order mark, and the Ctrl-Z that Windows may put at the end of a
            # file.
            text = (line.decode() if isinstance(line, bytes) else line).strip("\ufeff \t\r\n\x1a")
            if not text:
                continue
            fields = msgspec.json.decode(text, type=dict[str, Any])
            if not has_header or "ecphora" in fields:
                _check_header(fields)
                if has_header and not has_ended:  # the export before this header was cut short
                    break
                count, has_header, has_ended = 0, True, False
            elif fields.get("type") == "end":
                has_ended = fields.get("records") == count
            else:
                count, has_ended = count + 1, False
                yield _parse_record(fields)
        except (ValueError, KeyError, OSError, RecursionError) as error:
            problem = (
                f"Line {line_number} of the export can't be read" if has_header else _NOT_AN_EXPORT
            )
            raise FormatError(f"{problem} ({error}).") from None
    if not has_ended:
        incomplete = (
            "The export is incomplete, as its closing count is missing or wrong: export it again."
        )
        raise FormatError(incomplete if has_header else f"{_NOT_AN_EXPORT}: it is empty.")


def _check_header(fields: dict[str, Any]) -> None:
    if fields.get("ecphora") != "export" or not isinstance(fields.get("format"), int):
        raise FormatError(f"{_NOT_AN_EXPORT}: its first line is no header.")
    if fields["format"] > FORMAT:
        raise FormatError(
            f"The export has format {fields['format']}, from a newer version of Ecphora; "
            f"this one reads up to format {FORMAT}: upgrade Ecphora."
        )


def _parse_record(fields: dict[str, Any]) -> Stored:
    record_type = record_types().get(str(fields.get("type")))
    if record_type is None or not record_type.exported:
        raise InputError(f"unknown type {fields.get('type')!r:.40}")
    record = msgspec.convert(fields, record_type)
    if not (record.id.isascii() and 0 < len(record.id) <= 40):
        raise InputError("a bad id")
    # Refuse values that can't be indexed. Once one was stored, every rebuild of the index would
    # fail.
    if isinstance(record, Entry):
        checks.text(record.text)
        ZoneInfo(record.zone)
        max_offset = int(SECONDS_PER_DAY) - 1
        checks.count(record.offset or 0, "offset", -max_offset, max_offset)
        record = replace(record, analysis=Analysis(version=fields.get("reader", 0)))
        checks.count(record.analysis.version, "reader", 0, _MAX_READER_VERSION)
        _check_state(record.state)
        if record.state.id != record.id:
            raise InputError("a state with another memory's id")
    if isinstance(record, State):
        _check_state(record)
    if isinstance(record, StoredLink):
        _check_link_ids(record.id, record.start, record.end)
    _check_times(record)
    return record


def _check_state(state: State) -> None:
    if not is_id(state.id):
        raise InputError(f"a bad id, {state.id!r:.40}")
    if not 0 < state.stability <= MAX_STABILITY:
        raise InputError(f"a stability of {state.stability:g} days")
    if not 0 <= state.first_stability <= MAX_STABILITY:
        raise InputError(f"a first stability of {state.first_stability:g} days")
    if not 0 <= state.trust <= 1:
        raise InputError(f"a trust of {state.trust:g}")
    if state.data:
        checks.json_data(json.loads(state.data))


def _check_link_ids(*ends: str) -> None:
    for end in ends:
        if not end.startswith(NAME_PREFIX) and not is_id(end):
            raise InputError(f"a bad id, {end!r:.40}")


def _check_times(value: object) -> None:
    """Check every time in a record, including those in nested records and tuples."""
    if isinstance(value, datetime):
        if value.tzinfo is None:
            raise InputError("a time with no offset")
        checks.moment(value, "a field", UTC)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple):
        for item in value:
            _check_times(item)


def _put_missing(draft: Draft, records: list[Stored], added_record_keys: set[str]) -> set[str]:
    """Put the records that the brain lacks into the draft, and return their keys.

    `added_record_keys` are the records that earlier batches of this load added. A later line for
    one of those records overwrites it.
    """
    new_keys: set[str] = set()
    for record_type in {type(record) for record in records}:
        draft.get_many(
            record_type, (record.id for record in records if type(record) is record_type)
        )
    for record in records:
        key = record.key_of(record.id)
        if (
            key in added_record_keys
            or key in new_keys
            or draft.get(type(record), record.id) is None
        ):
            draft.put(record)
            new_keys.add(key)
    return new_keys


def _resolve_duplicate_keys(
    draft: Draft, memory_keys: set[str], added_record_keys: set[str]
) -> None:
    """If several current memories now share a key, make the last stored supersede the rest."""
    memories = draft.index.memories
    for key in memory_keys:
        rows = memories.labelled(f"key:{key}")
        rows = rows[memories.status.values[rows] == CURRENT]
        if len(rows) > 1 and any(
            Entry.key_of(id) in added_record_keys for id in memories.ids_of(rows)
        ):
            draft.guard(f"key:{key}")
            *others, latest = sorted(draft.entries(rows), key=lambda entry: entry.recorded_at)
            for older in others:
                supersede(draft, latest.id, older.id, origin="key", at=latest.at)


def _with_latest_versions(engine: Engine, records: list[Stored]) -> list[Stored]:
    """Give each entry among the records the version of the last reader that read it."""
    with engine.view() as view:
        readings = view.get_many(Reading, (each.id for each in records if isinstance(each, Entry)))
    return [
        replace(record, analysis=Analysis(version=readings[record.id].version))
        if isinstance(record, Entry) and record.id in readings
        else record
        for record in records
    ]


def _without_analysis_or_vector(record: Stored) -> Stored:
    if isinstance(record, Entry):
        return replace(record, analysis=Analysis())
    return replace(record, vector=b"", model="") if isinstance(record, Embedded) else record


def _with_analysis(record: Stored) -> Stored:
    if not isinstance(record, Entry):
        return record
    said_at = record.at.astimezone(ZoneInfo(record.zone))
    analysis = analyse(record.text, record.who, said_at, record.offset)
    # The analysis is today's, but the salience and the guesses are still the exporter's.
    version = min(record.analysis.version, READER_VERSION)
    return replace(record, analysis=replace(analysis, version=version))


def _record_line(record: Stored) -> str:
    fields = {"type": record.prefix} | msgspec.to_builtins(_without_analysis_or_vector(record))
    fields.pop("analysis", None)
    if isinstance(record, Entry):
        fields["reader"] = record.analysis.version
    return _json_line(fields)


def _json_line(fields: dict[str, Any]) -> str:
    # Escape U+0085, U+2028 and U+2029, which some programs treat as the end of a line.
    text = msgspec.json.encode(fields).decode()
    return _UNICODE_LINE_BREAKS.sub(lambda match: f"\\u{ord(match.group()):04x}", text) + "\n"
