"""Read what Mem0's `get_all` returns, from the library or from the platform, saved as JSON."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.importers.chats.relations import fact_and_link, required_name
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Formerly, Item, LeftOut, Note
from ecphora.importers.json_formats import has_object, read_objects
from ecphora.language.grammar import word_set

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OWNER_FIELDS = ("user_id", "owner", "agent_id", "app_id", "run_id")  # the first one present counts
_USUAL_FIELDS = word_set(
    "id memory hash metadata categories created_at updated_at expiration_date immutable score "
    "structured_attributes actor_id role attributed_to input organization"
).union(_OWNER_FIELDS)
# These are the memory itself, or are derived from it: `structured_attributes` spells out its date.
_NOT_IN_DATA = {"memory", "categories", "metadata", "hash", "score", "structured_attributes"}


def _is_memory(record: dict[str, Any]) -> bool:
    if not isinstance(record.get("memory"), str):
        return False
    if record.keys() <= _USUAL_FIELDS and record.keys() & {"hash", "user_id", "agent_id"}:
        return True
    marks = record.keys() & {"hash", "categories", "metadata", "structured_attributes"}
    has_own_fields = record.keys() <= _USUAL_FIELDS or len(marks) > 1
    return has_own_fields and bool(_UUID.fullmatch(str(record.get("id"))))


def _is_relation(record: dict[str, Any]) -> bool:
    return record.keys() - {"target", "destination"} == {"source", "relationship"}


def _read(file: File) -> Iterator[Item]:
    def read_object(record: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
        if _is_relation(record):
            return _read_relation(record)
        return _read_memory(record, file.name, dates)

    return read_objects(file, lambda one: _is_memory(one) or _is_relation(one), read_object)


def _read_memory(record: dict[str, Any], file_name: str, dates: DateParser) -> Iterator[Item]:
    """A model wrote it, so it is an agent's note. Its speaker is the user whom it is about."""
    if not record["memory"].strip():
        yield LeftOut("empty memories")
        return
    created = dates.parse(record.get("created_at"))
    metadata = record.get("metadata") or {}
    data = dict(metadata) if isinstance(metadata, dict) else {"metadata": metadata}
    for name, value in record.items():
        if name not in _NOT_IN_DATA and value is not None:
            data[f"mem0_{name}" if name in data else name] = value
    categories = record.get("categories") or []
    note = Note(
        text=record["memory"].strip(),
        source="mem0",
        voice="agent",
        at=dates.parse(record.get("updated_at")) or created,
        tags=[str(one) for one in categories] if isinstance(categories, list) else [categories],
        data=data,
        formerly=Formerly(text=record["memory"], source=file_name, at=created),
    )
    if owner := next((str(record[name]) for name in _OWNER_FIELDS if record.get(name)), None):
        # With different contexts, one user's "User moved to Madrid" changes no fact of another's.
        note["who"], note["context"] = owner, {"mem0_user": owner}
    yield note


def _read_relation(record: dict[str, Any]) -> Iterator[Item]:
    """Mem0 writes names with underscores, and its user as "user_id:_ana"."""
    start, end = (
        required_name(record, field).removeprefix("user_id:").replace("_", " ").strip()
        for field in ("source", "destination" if "destination" in record else "target")
    )
    blank = Note(text="", source="mem0")
    return fact_and_link(start, required_name(record, "relationship"), end, blank)


FORMAT = Format("mem0", "json", lambda file: has_object(file, _is_memory), _read)
