"""Read a Slack export, which has a folder for each channel and in it a file for each day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import PurePath
from typing import Any, cast

from ecphora.errors import InputError
from ecphora.importers.chats.slack_text import message_lines
from ecphora.importers.chats.turns import (
    DELETED,
    EMPTY,
    NOTICE,
    REACTIONS,
    as_persons_turn,
    is_named,
    quotation_of,
)
from ecphora.importers.content import MEDIA
from ecphora.importers.dates import DateParser
from ecphora.importers.files import READ_ERRORS, File, Format
from ecphora.importers.items import Formerly, Item, LeftOut, Note
from ecphora.importers.json_formats import has_object, read_objects
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, ParsedValue, read_values

_LISTS_OF_NAMES = ("users.json", "org_users.json", "channels.json", "groups.json")
_TIMESTAMP = re.compile(r"\d{9,10}\.\d{1,6}")  # it is also a message's id
_CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]+")
# The subtypes of message that Slack itself writes. A new topic or purpose is someone's words.
_NOTICE_SUBTYPE = re.compile(
    r"(?:channel|group)_(?!topic|purpose)\w+|(?:un)?pinned_item|(?:bot|app)_(?!message)\w+"
    r"|huddle_thread|sh_room_\w+|joiner_notification\w*|tabbed_canvas_updated|message_replied"
)


def _is_message(record: dict[str, Any]) -> bool:
    has_timestamp = isinstance(record.get("ts"), str) and _TIMESTAMP.fullmatch(record["ts"])
    has_sender = record.keys() & {"user", "bot_id", "subtype"}
    return record.get("type") == "message" and bool(has_timestamp and has_sender)


def is_channel_list(file: File) -> bool:
    return has_object(
        file,
        lambda record: (
            bool(_CHANNEL_ID.fullmatch(str(record.get("id"))))
            and (
                bool(record.keys() & {"members", "created", "is_general", "is_archived"})
                or record.keys() == {"id", "name"}
            )
        ),
    )


class _Day:
    """The reader of one file."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._channel = PurePath(file.name).parent.name or file.name
        self._names: dict[str, str] = {}  # by id, from the profiles that messages carry
        self._thread_starts: dict[str, dict[str, Any]] = {}
        self._searched_days = {PurePath(file.name).name}
        self._answered_threads: set[str] = set()
        self._listed = _listed_names(file)
        self._learn_from(file)

    def read(self, message: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
        subtype = str(message.get("subtype"))
        if subtype in ("message_deleted", "tombstone"):
            yield DELETED
        elif subtype == "message_changed":  # the message itself has its latest words
            yield LeftOut("records of edits")
        elif _NOTICE_SUBTYPE.fullmatch(subtype):
            yield NOTICE
        else:
            yield LeftOut(MEDIA, len(message.get("files") or ()))
            yield LeftOut(REACTIONS, len(message.get("reactions") or ()))
            yield self._note(message, dates)

    def _note(self, message: dict[str, Any], dates: DateParser) -> Item:
        if not (text := self._text(message)):
            return EMPTY
        at, who = dates.parse(message["ts"]), self._speaker(message)
        formerly = Formerly(text=str(message.get("text") or ""), source=self._file.name, at=at)
        note = Note(text=text, who=who, at=at, source=f"slack:{self._channel}", formerly=formerly)
        is_users = is_named(self._file.options.me, who, message.get("user"))
        note = as_persons_turn(note, None, is_users=is_users)
        thread = message.get("thread_ts")
        if thread and thread != message["ts"]:
            # A thread's first message stays among the channel's, where an earlier export had it.
            note["episode"] = f"{note['source']}/{thread}"
            if thread not in self._answered_threads and (start := self._start_of(thread, dates)):
                quotation = quotation_of(self._speaker(start), self._text(start))
                note["text"] = f"{quotation}\n\n{text}"
            self._answered_threads.add(thread)
        return note

    def _text(self, message: dict[str, Any]) -> str:
        return "\n".join(message_lines(message, self._name_of))

    def _name_of(self, id: str) -> str | None:
        return self._listed.get(id) or self._names.get(id)

    def _speaker(self, message: dict[str, Any]) -> str | None:
        id = message.get("user") or message.get("bot_id")
        bot_name = message.get("username") or (message.get("bot_profile") or {}).get("name")
        return str(self._name_of(str(id)) or bot_name or id or "") or None

    def _learn_from(self, day: File) -> None:
        for message in filter(_is_message, _objects_in(day)):
            if message.get("thread_ts") == message["ts"]:
                self._thread_starts[message["ts"]] = message
            with suppress(*MALFORMED_VALUE_ERRORS):
                self._names.setdefault(message["user"], _person_name(message["user_profile"]))

    def _start_of(self, thread: str, dates: DateParser) -> dict[str, Any] | None:
        """It may be in an earlier day's file, which is named in the workspace's time zone."""
        started = dates.parse(thread)
        for days in (0, -1, 1):
            if thread in self._thread_starts or not started:
                break
            name = f"{(started + timedelta(days)).date()}.json"
            if name not in self._searched_days and (day := self._file.nearby(name)):
                self._searched_days.add(name)
                self._learn_from(day)
        return self._thread_starts.get(thread)


def _listed_names(day: File) -> dict[str, str]:
    """The names of the export's people and channels, by id."""
    key = f"slack names in {PurePath(day.name).parent.parent}"
    if key not in day.options.cache:
        names = day.options.cache[key] = {}
        for file in filter(None, (day.nearby(f"../{name}") for name in _LISTS_OF_NAMES)):
            for one in _objects_in(file):
                with suppress(*MALFORMED_VALUE_ERRORS):
                    names[one["id"]] = _person_name(one.get("profile") or {}) or _person_name(one)
    return cast("dict[str, str]", day.options.cache[key])


def _person_name(profile: dict[str, Any]) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _objects_in(file: File) -> Iterator[dict[str, Any]]:
    with suppress(InputError, *READ_ERRORS):  # it is reported when the file is read for itself
        for parsed in read_values(file):
            if isinstance(parsed, ParsedValue) and isinstance(parsed.value, dict):
                yield parsed.value


def _read(file: File) -> Iterator[Item]:
    return read_objects(file, _is_message, _Day(file).read)


FORMAT = Format("slack", "json", lambda file: has_object(file, _is_message), _read)
