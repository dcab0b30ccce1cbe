"""Tell which field of a message or row is its text, its speaker and its time, by their names."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ecphora.importers.dates import Dates
from ecphora.importers.items import Note

# For each role, the names that it goes by, best first.
_NAMES = {
    "text": "text content message body memory note notes fact msg comment utterance observation "
    "parts messagetext description summary",
    "who": "who speaker author sender from username user role authorname sendername createdby",
    "at": "at timestamp datetime createdat createtime created sentat date time ts createdon "
    "creationdate when day sent updatedat",
    "episode": "episode conversationid sessionid threadid chatid conversation session thread "
    "channel",
    "source": "source url link",
    "tags": "tags tag labels category categories",
    "title": "title subject",
    "clock": "time",
}
_ROLE_NAMES = {role: names.split() for role, names in _NAMES.items()}
_UNIT = re.compile(r"\(.*\)|\[.*\]|\butc\b|[\W_]+")
_CLOCK = re.compile(r"\d\d?:\d\d")


def plain_name(name: str) -> str:
    """The same for `Created At (UTC)` and `created_at`."""
    return _UNIT.sub("", name.lower())


@lru_cache(maxsize=256)
def roles_of(names: tuple[str, ...], text_field: str | None = None) -> dict[str, str]:
    """Which of these fields plays each role."""
    by_plain_name = {plain_name(name): name for name in reversed(names)}
    roles = {}
    for role, known in _ROLE_NAMES.items():
        wanted = [plain_name(text_field)] if role == "text" and text_field else known
        if found := next((by_plain_name[name] for name in wanted if name in by_plain_name), None):
            roles[role] = found
    if {"from", "value"} == set(names) and not text_field:  # ShareGPT's messages
        roles["text"] = "value"
    return roles


def describe(record: Mapping[str, Any], roles: dict[str, str], base: Note, dates: Dates) -> Note:
    """`base`, with the speaker, time, episode, source and tags that the record gives."""
    note = base.copy()
    given = {role: record.get(name) for role, name in roles.items()}
    if who := _label(given.get("who")):
        note["who"] = "user" if who == "human" else who
    if source := _label(given.get("source")):
        note["source"] = source
    if episode := _label(given.get("episode")):
        note["episode"] = episode
    if tags := _tags(given.get("tags")):
        note["tags"] = tags
    moment = given.get("at")
    if roles.get("clock") != roles.get("at") and _CLOCK.match(str(given.get("clock")).strip()):
        moment = f"{moment} {given['clock']}"
    if at := dates.read(moment):
        note["at"] = at
    return note


def _label(value: object) -> str:
    if isinstance(value, dict):
        names = (value.get(name) for name in ("name", "username", "login", "role", "id"))
        return next(filter(None, map(_label, names)), "")
    return str(value).strip() if isinstance(value, str | int) else ""


def _tags(value: object) -> list[str]:
    parts: Iterable[object] = re.split(r"[,;|]", value) if isinstance(value, str) else ()
    if isinstance(value, list):
        parts = value
    return list(filter(None, map(_label, parts)))
