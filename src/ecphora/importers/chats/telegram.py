"""Read the `result.json` of Telegram Desktop, a message at a time.

It holds one chat, as {"name", "type", "id", "messages"}, or a whole account, with such chats under
`chats.list` and `left_chats.list`.
"""

import re
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

from ecphora.importers.chats.telegram_text import message_lines
from ecphora.importers.chats.turns import (
    EMPTY,
    NOTICE,
    REACTIONS,
    as_persons_turn,
    is_named,
    quotation_of,
)
from ecphora.importers.content import MEDIA, message_text
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Formerly, Item, LeftOut, Note
from ecphora.importers.json_cursor import GAP_PATTERN, BrokenJsonError, JsonCursor
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed
from ecphora.language.grammar import word_set

_CHAT_TYPE = re.compile(
    r'"type"\s*:\s*"(?:saved_messages|replies|verification_codes|(?:personal|bot)_chat'
    r'|(?:private|public)_(?:group|supergroup|channel))"'
)
_ACCOUNT_PART = re.compile(r'"(?:personal_information|chats|left_chats|contacts)"\s*:\s*\{')
_MESSAGES = re.compile(r'"messages"\s*:\s*\[')
_MESSAGE_START = re.compile(r'"id"\s*:\s*-?\d+,\s*"type"\s*:\s*"message",\s*"date"')
_OBJECT_START = re.compile(GAP_PATTERN + r"\{")
_ACCOUNT_FIELDS = word_set(
    "personal_information profile_pictures profile_music stories contacts frequent_contacts "
    "sessions web_sessions other_data"
)
_NO_CHAT = LeftOut("parts of an account other than its chats, such as its contacts")
_MAX_HEADER_CHARS = 2000
_MAX_KEPT_CHARS = 500  # of each recent message, for quoting it
_MAX_DEPTH = 8  # an account has its chats at a depth of 3
_MAX_REPLY_DISTANCE = 5000  # in messages; a reply to an older one comes without its quotation


def _matches(file: File) -> bool:
    """Only the head is examined, since the whole file is one value."""
    head = file.head
    if not _OBJECT_START.match(head):
        return False
    header = head[:_MAX_HEADER_CHARS]
    if '"about"' in header and "Telegram" in header and _ACCOUNT_PART.search(header):
        return True
    signs = [_CHAT_TYPE.search(head), _MESSAGE_START.search(head)]
    signs += [
        re.search(f'"{name}"', head) for name in ("date_unixtime", "from_id", "text_entities")
    ]
    return bool(_MESSAGES.search(head)) and sum(map(bool, signs)) > 1


def _read(file: File) -> Iterator[Item]:
    with file.text() as stream:
        cursor = JsonCursor(stream)
        try:
            while cursor.peek():
                yield from _Export(file, cursor).read_value()
        except BrokenJsonError as error:
            yield cursor.skip_rest(file.name, error)


class _Export:
    def __init__(self, file: File, cursor: JsonCursor) -> None:
        self._file, self._cursor, self._dates = file, cursor, DateParser(file)
        self._own_id: str | None = None

    def read_value(self, depth: int = 0) -> Iterator[Item]:
        """Look for chats in the next value."""
        kind = self._cursor.peek() if depth < _MAX_DEPTH else ""
        if kind == "{":
            yield from self._read_object(depth)
        elif kind == "[":
            for _ in self._cursor.elements():
                yield from self.read_value(depth + 1)
        elif self._cursor.value():
            yield _NO_CHAT

    def _read_object(self, depth: int) -> Iterator[Item]:
        """Telegram writes a chat's messages after its name and id."""
        cursor = self._cursor
        header: dict[str, Any] = {}
        for field in cursor.fields():
            if field == "messages" and cursor.peek() == "[":
                yield from self._read_messages(header)
            elif field in ("name", "type", "id", "about"):
                header[field] = cursor.value()
            elif field in _ACCOUNT_FIELDS:
                value = cursor.value()
                if field == "personal_information" and isinstance(value, dict):
                    self._own_id = _bare_id(value.get("user_id"))
                yield _NO_CHAT
            else:
                yield from self.read_value(depth + 1)

    def _read_messages(self, chat: dict[str, Any]) -> Iterator[Item]:
        recent: OrderedDict[object, tuple[str | None, str]] = OrderedDict()  # speaker and words
        for number, _ in enumerate(self._cursor.elements(), start=1):
            message = self._cursor.value()
            try:
                yield from self._read_message(message, chat, recent)
            except MALFORMED_VALUE_ERRORS as error:
                place = f"{self._file.name}, {chat.get('name') or 'chat'}, message {number}"
                yield skip_malformed(place, error)

    def _read_message(
        self,
        message: dict[str, Any],
        chat: dict[str, Any],
        recent: OrderedDict[object, tuple[str | None, str]],
    ) -> Iterator[Item]:
        if message.get("type") == "service":
            yield NOTICE
            return
        has_media = "photo" in message or "file" in message
        if has_media:
            yield LeftOut(MEDIA)
        if reactions := message.get("reactions"):
            yield LeftOut(REACTIONS, len(reactions))
        if not (text := "\n".join(message_lines(message))):
            yield from [] if has_media else [EMPTY]
            return
        who = str(message.get("from") or message.get("from_id") or "") or None
        is_forward = "forwarded_from" in message and message["forwarded_from"] != who
        words = text
        if is_forward:
            text = f"Forwarded from {message['forwarded_from'] or 'a hidden sender'}:\n{text}"
        # With `reply_to_peer_id`, the id is that of a message in another chat.
        answered = None if "reply_to_peer_id" in message else message.get("reply_to_message_id")
        if answered is not None and answered in recent and answered != next(reversed(recent)):
            text = f"{quotation_of(*recent[answered])}\n\n{text}"
        recent[message.get("id")] = who, words[:_MAX_KEPT_CHARS]
        if len(recent) > _MAX_REPLY_DISTANCE:
            recent.popitem(last=False)

        local_time = self._dates.parse(message.get("date"))
        name = self._file.name
        note = Note(
            text=text,
            who=who,
            at=self._dates.parse(message.get("date_unixtime")) or local_time,
            source=f"telegram:{chat.get('id') or chat.get('name') or name}",
            formerly=Formerly(text=message_text(message.get("text")), source=name, at=local_time),
        )
        if is_forward:
            note["voice"] = "quotation"
        yield as_persons_turn(note, chat.get("name"), is_users=self._is_users(message, chat))

    def _is_users(self, message: dict[str, Any], chat: dict[str, Any]) -> bool:
        sender = _bare_id(message.get("from_id"))
        if chat.get("type") == "saved_messages" or is_named(
            self._file.options.me, message.get("from")
        ):
            return True
        if chat.get("type") in ("personal_chat", "bot_chat") and sender and chat.get("id"):
            return sender != _bare_id(chat["id"])  # such a chat has the other party's id
        return sender is not None and sender == self._own_id


def _bare_id(id: object) -> str | None:
    """A user's id, written 42 or "user42". Exports of 2020 and 2021 added 2**32 to some."""
    digits = str(id).removeprefix("user")
    return str(int(digits) % 2**32) if digits.isdecimal() and len(digits) < 20 else None


FORMAT = Format("telegram", "signed", _matches, _read)
