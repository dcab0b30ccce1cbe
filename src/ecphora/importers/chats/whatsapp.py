"""Read the text file that WhatsApp's "Export chat" writes."""

import hashlib
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.chats.turns import NOTICE, as_persons_turn, is_named
from ecphora.importers.chats.whatsapp_stamps import ANDROID_STAMP, IPHONE_STAMP, Clock, Stamp
from ecphora.importers.chats.whatsapp_text import OWN_PHRASE_MARK, WITHOUT_MARKS, written_parts
from ecphora.importers.files import File, Format
from ecphora.importers.items import ChatStart, Item, Note, Skipped

_log = logging.getLogger("ecphora")

_SPEAKER = re.compile(r"([^\n]{1,100}?)[:：](?:\s|\Z)")
_QUOTE = re.compile('["“”„«»「」]')
# A log can have the same shape: "[2025-03-25 09:16:05] app.ERROR: Disk full".
_LOG_LEVEL = re.compile(
    r"(?i)\b(?:trace|debug|info|notice|warn|warning|error|critical|fatal)\b|[\[\]=]| - "
)
_SAMPLE_LINES = 200
_MAX_TITLE_LINES = 3  # above the first message, in a file that has WhatsApp's name
_OPENING_NOTES = 5  # a chat is known by its first few messages
_MAX_MESSAGE_CHARS = 2_100_000  # a little more than a memory may have, so the brain reports it
_MAX_TITLE_CHARS = 60


class _Message(NamedTuple):
    line_number: int
    stamp: re.Match[str] | None  # None for what comes before the first message
    text: str  # all that follows the stamp


def _layout(file: File) -> re.Pattern[str]:
    lines = file.head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    layouts = (one for line in lines for one in (IPHONE_STAMP, ANDROID_STAMP) if one.match(line))
    return next(layouts, ANDROID_STAMP)


def _matches(file: File) -> bool:
    """Unless the file has WhatsApp's name for it, most of its stamps must have a speaker."""
    if file.suffix in (".md", ".markdown", ".rst", ".log", ".json", ".jsonl"):
        return False
    layout = _layout(file)
    lines = [line for line in file.head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    name = PurePath(file.name).name.lower()
    if "whatsapp" in name or name.startswith("_chat"):
        return any(map(layout.match, lines[: _MAX_TITLE_LINES + 1]))
    if not lines or not layout.match(lines[0]):
        return False
    speakers = [_split(line[stamp.end() :])[0] for line in lines if (stamp := layout.match(line))]
    people = [name for name in speakers if name and not _LOG_LEVEL.search(name)]
    has_own_notice = "WhatsApp" in lines[0] or "end-to-end encrypted" in lines[0]
    return len(people) > len(speakers) / 2 or (has_own_notice and bool(people))


def _read(file: File) -> Iterator[Item]:
    layout = _layout(file)
    stamps = (Stamp.of(one.stamp) for one in _messages(file, layout) if one.stamp)
    clock = Clock(stamps, file.options.dates)
    notes = (item for item in _items(file, layout, clock, "") if isinstance(item, dict))
    opening = list(islice(notes, _OPENING_NOTES))
    source = _source_for(opening, file)
    if opening:
        yield ChatStart(file.name, [{**note, "source": source} for note in opening])
    has_user_spoken = False
    for item in _items(file, layout, clock, source):
        has_user_spoken |= isinstance(item, dict) and item["voice"] is None
        yield item
    if file.options.me and not has_user_spoken:
        _log.warning("Nobody called %s speaks in %s.", file.options.me, file.name)


def _source_for(opening: list[Note], file: File) -> str:
    """Such as "whatsapp:1a2b3c4d/WhatsApp Chat with Ana". A prompt shows the last part."""
    words = ascii([(str(note["at"]), note["who"], note["text"]) for note in opening])
    path = PurePath(file.name.removesuffix(".gz"))
    title = path.parent.name.removesuffix(".zip") if path.stem.startswith("_chat") else path.stem
    return f"whatsapp:{hashlib.sha256(words.encode()).hexdigest()[:8]}/{title[:_MAX_TITLE_CHARS]}"


def _items(file: File, layout: re.Pattern[str], clock: Clock, source: str) -> Iterator[Item]:
    for line_number, stamp, text in _messages(file, layout):
        who, body = _split(text)
        try:
            if not stamp:
                raise InputError("it comes before the first message, and has no time or speaker")
            if not who:
                yield NOTICE
                continue
            at = clock.time_of(Stamp.of(stamp))
        except InputError as error:
            yield Skipped(f"{file.name}, line {line_number}", str(error))
            continue
        has_attachment = stamp[0].lstrip("\ufeff").startswith(OWN_PHRASE_MARK)
        is_iphone, is_users = layout is IPHONE_STAMP, is_named(file.options.me, who)
        for part in written_parts(body, is_iphone=is_iphone, has_attachment=has_attachment):
            if isinstance(part, str):
                note = Note(text=part, who=who, at=at, source=source)
                yield as_persons_turn(note, None, is_users=is_users)
            else:
                yield part


def _split(text: str) -> tuple[str, str]:
    """The speaker and the rest. A notice has no speaker, though it may quote a title's colon."""
    match = _SPEAKER.match(text)
    if not match or len(_QUOTE.findall(match[1])) % 2:
        return "", text
    # "~" marks a name that the sender chose, who is not among the phone's contacts.
    name = " ".join(match[1].translate(WITHOUT_MARKS).lstrip("~").split())
    return name or match[1].strip(), text[match.end() :]


def _messages(file: File, layout: re.Pattern[str]) -> Iterator[_Message]:
    """A line with no stamp goes on with the message above it."""
    first_line, stamp, chars = 1, None, 0
    lines: list[str] = []
    with file.text() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_MAX_MESSAGE_CHARS), ""), 1):
            if (next_stamp := layout.match(line)) and not (stamp and _is_typed(next_stamp, stamp)):
                if stamp or "".join(lines).strip():
                    yield _Message(first_line, stamp, "".join(lines))
                first_line, stamp, chars, lines = number, next_stamp, 0, []
                line = line[next_stamp.end() :]
            if chars <= _MAX_MESSAGE_CHARS:
                lines.append(line)
                chars += len(line)
    if stamp or "".join(lines).strip():
        yield _Message(first_line, stamp, "".join(lines))


def _is_typed(stamp: re.Match[str], previous: re.Match[str]) -> bool:
    """Whether a person typed it, as a line of a timetable: the phone writes all its own alike."""
    this, that = (
        (one["separator"], len(one["first"]) > 2, len(one["third"]) > 2, "," in one["before"])
        for one in (stamp, previous)
    )
    if this != that:
        return True
    has_speaker = _split(stamp.string[stamp.end() :])[0]
    return not has_speaker and Stamp.of(stamp).has_unknown_words


FORMAT = Format("whatsapp", "signed", _matches, _read)
