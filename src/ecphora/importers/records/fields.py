"""Work out from their names which fields of a row or a JSON object hold its text, time, etc.

What a field is used for is its "role". For example, a column named "Author" has the role "who".
A wrong guess loses nothing, since a field with no role is kept too.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ecphora.importers.items import Note
from ecphora.settings import MAX_LABEL_CHARS, MAX_LABELS

# A record with one of these is a piece of writing, and its other fields say something about that.
BODY_NAMES = (
    "text",
    "content",
    "message",
    "body",
    "memory",
    "fact",
    "msg",
    "utterance",
    "observation",
    "parts",
    "messagetext",
)
# These may hold a date, but as often hold a duration, a weekday or a flag.
LOOSE_TIME_NAMES = ("time", "when", "day", "sent", "created")

# The usual field names for each role, normalized. If a record has several, the first listed wins.
_NAMES_BY_ROLE = {
    role: names.split()
    for role, names in {
        "text": f"{' '.join(BODY_NAMES)} note notes comment description summary",
        "who": "who speaker author sender from username user role authorname sendername createdby",
        "at": "at timestamp datetime createdat createtime created sentat date time ts createdon "
        "creationdate when day sent updatedat",
        "episode": "episode conversationid sessionid threadid chatid conversation session thread "
        "channel",
        "source": "source url link",
        "tags": "tags tag labels category categories",
        "title": "title subject summary name fullname",
        "time_of_day": "time",  # for a table that has the date in another column
    }.items()
}
# Where to look for a name in an object, such as the author {"id": 7, "login": "ana"}.
_NAME_FIELDS = ("name", "username", "login", "role", "id")
# Bracketed text, the word "utc", spaces and punctuation.
_IGNORED_IN_FIELD_NAME = re.compile(r"\([^()]*\)|\[[^\][]*\]|\butc\b|[\W_]+")
_MAX_NAME_CHARS = 200


def normalize_name(name: str) -> str:
    """A field's name for comparing: both "Created At (UTC)" and "created_at" give "createdat"."""
    return _IGNORED_IN_FIELD_NAME.sub("", name[:_MAX_NAME_CHARS].lower())


@lru_cache(maxsize=256)
def fields_by_role(names: tuple[str, ...], text_field: str | None = None) -> dict[str, str]:
    """Map each role to the field in `names` that plays it: {"who": "Author", "text": "Body"}.

    `text_field` is the user's choice of the field that holds the text.
    """
    # Reversed, so that the first of two names that normalize alike is the one kept.
    by_normalized_name = {normalize_name(name): name for name in reversed(names)}
    roles: dict[str, str] = {}
    for role, usual_names in _NAMES_BY_ROLE.items():
        wanted = [normalize_name(text_field)] if role == "text" and text_field else usual_names
        present = [by_normalized_name[name] for name in wanted if name in by_normalized_name]
        if present and present[0] and present[0] != roles.get("text"):
            roles[role] = present[0]
    if {"from", "value"} == set(names) and not text_field:  # a message in the ShareGPT format
        roles["text"] = "value"
    return roles


def with_metadata(defaults: Note, fields: Mapping[str, Any], roles: Mapping[str, str]) -> Note:
    """A copy of `defaults`, with the speaker, episode, source and tags that `fields` has."""
    note = defaults.copy()
    values = {role: fields.get(name) for role, name in roles.items()}
    if who := as_name(values.get("who")):
        note["who"] = "user" if who == "human" else who
    if source := as_name(values.get("source")):
        note["source"] = source
    if episode := as_name(values.get("episode")):
        note["episode"] = episode
    if tags := as_tags(values.get("tags")):
        note["tags"] = tags
    return note


def as_name(value: object) -> str:
    """The name in a string, a number or an object such as {"name": "Ana"}; "" if there is none."""
    choices = [value.get(name) for name in _NAME_FIELDS] if isinstance(value, dict) else [value]
    names = (str(choice).strip() for choice in choices if isinstance(choice, str | int))
    return next((name for name in names if 0 < len(name) <= MAX_LABEL_CHARS), "")


def as_tags(value: object) -> list[str]:
    """The tags in a list, or in a string such as "ops; billing"."""
    parts: Iterable[object] = re.split(r"[,;|]", value) if isinstance(value, str) else ()
    if isinstance(value, list):
        parts = value
    return [tag for part in parts if (tag := as_name(part))][:MAX_LABELS]
