"""Make a memory of one row or JSON object, with every field in it.

A piece of writing, such as a message, is its text and then its other fields. Any other record is
its `name: value` pairs. A title or a name comes first, since an excerpt always shows that line.
"""

from collections.abc import Collection, Mapping
from typing import Any

from ecphora.core.results import RECORD_KIND
from ecphora.errors import InputError
from ecphora.importers.items import Note
from ecphora.importers.records.fields import (
    BODY_NAMES,
    as_name,
    fields_by_role,
    normalize_name,
    with_metadata,
)
from ecphora.importers.records.pairs import as_pairs, as_text, masked
from ecphora.importers.records.times import RecordTimes

_MAX_UNBROKEN_CHARS = 300  # a longer record with no title has its first fields on their own line
_MAX_FIRST_LINE_CHARS = 110
# Only in a message do these name a speaker, and not an airport or a job.
_SPEAKERS_OF_MESSAGES = ("from", "role")


class NoTextError(InputError):
    """A record has a time or a speaker at most."""


def note_of(
    record: Mapping[str, Any], defaults: Note, times: RecordTimes, text_field: str | None
) -> Note:
    """`defaults` has what the record takes from its file, or from the objects around it."""
    fields = masked(record)
    roles = {**fields_by_role(tuple(fields), text_field)}
    for role in ("text", "title"):
        if role in roles and not isinstance(fields[roles[role]], str):
            del roles[role]
    bare_text = _bare_text(fields, roles)
    has_body = is_writing(fields, roles, text_field)
    if not has_body and normalize_name(roles.get("who", "")) in _SPEAKERS_OF_MESSAGES:
        del roles["who"]
    stamp = times.of(record, is_required=has_body)
    note = with_metadata(defaults, fields, roles)
    # A memory has these as attributes of its own, and so not in its `data`.
    attributes = {name for role, name in roles.items() if role != "title"}
    data = {name: value for name, value in fields.items() if name not in attributes}
    said_elsewhere = _said_elsewhere(fields, roles)
    if stamp:
        note["at"] = stamp.at
        said_elsewhere.update(stamp.names)
        fields[stamp.names[0]] = stamp.text
    if fields.keys() <= said_elsewhere:
        raise NoTextError("it has no text")

    title = fields.pop(roles["title"]) if "title" in roles else ""
    if has_body:
        body = fields.pop(roles["text"])
        fields = {name: value for name, value in fields.items() if name not in said_elsewhere}
        note["text"] = "\n".join(filter(None, [title, body, as_pairs(fields)]))
    else:
        note["text"] = f"{title}\n{as_pairs(fields)}".strip() if title else _with_first_line(fields)
    if fields:
        note["kind"], note["bare_text"] = RECORD_KIND, bare_text
    if data:
        note["data"] = data
    return note


def is_writing(names: Collection[str], roles: dict[str, str], text_field: str | None) -> bool:
    """A field such as "notes" is the body only if there is nothing else that it could be about."""
    if "text" not in roles:
        return False
    if text_field or normalize_name(roles["text"]) in (*BODY_NAMES, "value"):  # ShareGPT's "value"
        return True
    others = {normalize_name(name) for name in names if name != roles["text"]}
    names_a_thing = others & {"name", "fullname", "summary", *_SPEAKERS_OF_MESSAGES}
    is_about_a_work = "title" in roles and "who" in roles  # its author need not have written this
    return set(names) <= set(roles.values()) and not (names_a_thing or is_about_a_work)


def _bare_text(fields: Mapping[str, Any], roles: dict[str, str]) -> str:
    """The title and the text; if there is no text, the fields that have no role."""
    has_title = normalize_name(roles.get("title", "")) in ("title", "subject")
    used = {name for role, name in roles.items() if role != "title" or has_title}
    others = {name: value for name, value in fields.items() if name not in used}
    text = fields[roles["text"]] if "text" in roles else as_pairs(others)
    return f"{fields[roles['title']]}\n{text}" if has_title else text


def _said_elsewhere(fields: Mapping[str, Any], roles: dict[str, str]) -> set[str]:
    """The fields that a prompt shows by other means: the speaker, and a conversation's id."""
    names = {roles[role] for role in ("who", "episode") if role in roles}
    if not normalize_name(roles.get("episode", "")).endswith(("id", "episode")):
        names.discard(roles.get("episode", ""))
    return {name for name in names if as_name(fields[name]) == as_text(fields[name])}


def _with_first_line(fields: Mapping[str, Any]) -> str:
    text = as_pairs(fields)
    end = text.rfind("; ", 0, _MAX_FIRST_LINE_CHARS)
    return (
        f"{text[:end]}\n{text[end + 2 :]}" if end > 0 and len(text) > _MAX_UNBROKEN_CHARS else text
    )
