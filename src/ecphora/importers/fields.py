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
_NAME_FIELDS = ("name", "username", "login", "role", "id")
_UNIT = re.compile(r"\([^()]*\)|\[[^\][]*\]|\butc\b|[\W_]+")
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
    if who := label_of(given.get("who")):
        note["who"] = "user" if who == "human" else who
    if source := label_of(given.get("source")):
        note["source"] = source
    if episode := label_of(given.get("episode")):
        note["episode"] = episode
    if tags := _tags(given.get("tags")):
        note["tags"] = tags
    moment = given.get("at")
    if roles.get("clock") != roles.get("at") and _CLOCK.match(str(given.get("clock")).strip()):
        moment = f"{moment} {given['clock']}"
    if at := dates.read(moment):
        note["at"] = at
    return note


def label_of(value: object) -> str:
    """A name that is given as text, as a number, or as a field of an object."""
    choices = [value.get(name) for name in _NAME_FIELDS] if isinstance(value, dict) else [value]
    names = (str(choice).strip() for choice in choices if isinstance(choice, str | int))
    return next(filter(None, names), "")


def _tags(value: object) -> list[str]:
    parts: Iterable[object] = re.split(r"[,;|]", value) if isinstance(value, str) else ()
    if isinstance(value, list):
        parts = value
    return list(filter(None, map(label_of, parts)))
