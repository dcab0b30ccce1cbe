"""Read a rollout of Codex: ~/.codex/sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl.

It has each message twice: as an event for the screen, and as an item for the model. The items also
hold AGENTS.md and the like as if the user had said them, so the events are read.

A fork or a rewind starts a new file, whose `history_base` says where it goes on from in an old one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import PurePath
from uuid import UUID

from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.files import READ_ERRORS, File, Format
from ecphora.importers.items import Item, LeftOut
from ecphora.importers.transcripts import recorder as reasons
from ecphora.importers.transcripts.lines import (
    Line,
    consult,
    first_lines,
    read_transcript,
    text_field,
)
from ecphora.importers.transcripts.recorder import Recorder

_CLIENT = "codex"
_MAX_BASES = 50  # rollouts that one goes on from, at any remove
_PROMPT_EVENT = re.compile('"(?:user_message|UserMessage)"')
# An item that Codex wrote in the user's name.
_INJECTED_ITEM = re.compile(r"\s*(?:<[a-z]+_[a-z_]+>|# AGENTS\.md instructions)")
_FOLDER_IN_ITEM = re.compile(r"<cwd>([^<]+)</cwd>")


def _is_rollout(file: File) -> bool:
    return any(
        (line.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in line)
        or line.keys() - {"git"} == {"id", "timestamp", "instructions"}  # the first layout
        for line in first_lines(file)
    )


def _read_rollout(file: File) -> Iterator[Item]:
    session = _session_of(file)
    if isinstance(session.get("source"), dict) and session["source"].keys() - {"custom"}:
        return iter([LeftOut(reasons.SUBAGENT_TRANSCRIPTS)])
    reader = _Reader if "history_mode" in session or _has_events(file) else _ItemReader
    return read_transcript(file, reader(file, session))


def _has_events(file: File) -> bool:
    with suppress(*READ_ERRORS), file.text() as stream:
        return any(map(_PROMPT_EVENT.search, iter(partial(stream.readline, 1 << 20), "")))
    return True


class _Reader:
    def __init__(self, file: File, session: Line) -> None:
        self._file, self._session, self._dates = file, session, DateParser(file)
        self._id = str(session.get("id") or file.name)
        self._recorder = Recorder(_CLIENT, self._id, file.modified)
        match session:
            case {"cwd": str(folder)}:
                self._recorder.folder = folder or None
        match session:
            case {"git": {"branch": str(branch)}}:
                self._recorder.branch = branch
        self._prompts: list[tuple[int, int]] = []  # each one's line's ordinal, and its position
        self._is_copy = False
        self._last_time: object = None
        self._read_bases()

    def read(self, line: Line) -> None:
        self._last_time = line.get("timestamp")
        if line.get("type") == "event_msg":
            start = self._recorder.position
            self._read_event(line["payload"], line)
            if self._is_copy:
                self._recorder.drop(range(start, self._recorder.position), reasons.COPIED)
        elif line.get("type") == "response_item":
            self._read_item(line["payload"], line)
        else:
            if line.get("type") == "turn_context" and (folder := line["payload"].get("cwd")):
                self._recorder.resumed_in(text_field(folder))
            self._recorder.left_out[reasons.BOOKKEEPING] += 1

    def items(self) -> Iterator[Item]:
        if (end := self._end_of_what_was_kept()) is not None:
            rewound = (position for ordinal, position in self._prompts if ordinal >= end)
            self._recorder.rewind(next(rewound, self._recorder.position))
        return self._recorder.items()

    def _read_event(self, event: Line, line: Line) -> None:
        recorder = self._recorder
        match event["item"] if event["type"] == "item_completed" else event:
            case {"type": "user_message" | "UserMessage"} as message:
                self._prompt(self._text_of(message), line)
                return
            case {"type": "agent_message" | "AgentMessage"} as message:
                self._reply(message, line)
                return
            case {"type": "FileChange", "status": "completed", "changes": changes} | {
                "type": "patch_apply_end",
                "success": True,
                "changes": changes,
            }:
                for path in changes:
                    recorder.changed_file(path)
            case {"type": "task_started", "turn_id": turn_id}:
                self._is_copy = self._was_copied(turn_id)
                recorder.end_turn()
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                if rewound := self._prompts[-count:]:
                    recorder.rewind(rewound[0][1])
                del self._prompts[-count:]
        recorder.left_out[reasons.BOOKKEEPING] += 1

    def _was_copied(self, turn_id: object) -> bool:
        """A fork that has no base holds copies of its origin's turns, with new times."""
        if not self._session.get("forked_from_id") or self._session.get("history_base"):
            return False
        began, forked = _time_of(turn_id), _time_of(self._id)
        return bool(began and forked and began < forked)

    def _read_item(self, item: Line, line: Line) -> None:
        kind = text_field(item["type"])
        if kind.endswith("_call"):
            self._recorder.tool_call()
        elif kind == "message":
            self._read_message_item(item, line)
        else:
            self._recorder.left_out[
                reasons.REASONING if kind == "reasoning" else reasons.TOOLS
            ] += 1

    def _read_message_item(self, message: Line, line: Line) -> None:
        is_spoken = message["role"] in ("user", "assistant") and not _is_injected(message)
        self._recorder.left_out[reasons.BOOKKEEPING if is_spoken else reasons.INJECTED] += 1

    def _prompt(self, text: str, line: Line) -> None:
        ordinal = line.get("ordinal")
        self._prompts.append((ordinal if isinstance(ordinal, int) else -1, self._recorder.position))
        self._recorder.prompt(text, self._dates.parse(line.get("timestamp")))

    def _reply(self, message: Line, line: Line) -> None:
        if message.get("phase") == "commentary":
            self._recorder.left_out[reasons.REMARKS] += 1
        else:
            self._recorder.reply(self._text_of(message), self._dates.parse(line.get("timestamp")))

    def _text_of(self, message: Line) -> str:
        if "message" in message:
            return text_field(message["message"])
        texts = [part["text"] for part in message["content"] if "text" in part]
        self._recorder.left_out[reasons.ATTACHMENTS] += len(message["content"]) - len(texts)
        return "".join(texts)

    def _read_bases(self) -> None:
        """Take in the history that this rollout goes on from, which has the private words too."""
        bases: list[tuple[File, int]] = []
        file = self._file
        while (base := _base_of(file)) and len(bases) < _MAX_BASES:
            bases.append(base)
            file = base[0]
        for file, end in reversed(bases):
            consult(file, partial(self._read_before, end))
            if (origin := _session_of(file).get("id")) != self._id:
                self._recorder.copied_from(str(origin))
        self._recorder.left_out.clear()

    def _read_before(self, end: int, line: Line) -> None:
        if line["ordinal"] < end:
            self.read(line)

    def _end_of_what_was_kept(self) -> int | None:
        """The ordinal from which a later rollout of the same conversation goes on, if one does."""
        with suppress(ValueError, OverflowError):
            last_time = datetime.fromisoformat(str(self._last_time))
            for later in _rollouts_near(self._file, f"*-{UUID(self._id)}_*", last_time):
                if (base := _base_of(later)) and base[0].name == self._file.name:
                    return base[1]
        return None


class _ItemReader(_Reader):
    """For a rollout from before Codex recorded its events."""

    def read(self, line: Line) -> None:
        if line.get("type") == "response_item":
            self._read_item(line["payload"], line)
        elif "type" in line and "payload" not in line:
            self._read_item(line, self._session)
        else:
            self._recorder.left_out[reasons.BOOKKEEPING] += 1

    def _read_message_item(self, message: Line, line: Line) -> None:
        if message["role"] == "assistant":
            self._reply(message, line)
        elif message["role"] == "user" and not _is_injected(message):
            self._prompt(self._text_of(message), line)
        else:
            self._recorder.left_out[reasons.INJECTED] += 1
            if folder := _FOLDER_IN_ITEM.search(self._text_of(message)):
                self._recorder.folder = self._recorder.folder or folder[1]


def _is_injected(message: Line) -> bool:
    return any(_INJECTED_ITEM.match(part.get("text", "")) for part in message["content"])


def _session_of(file: File) -> Line:
    match first_lines(file):
        case [{"type": "session_meta", "payload": dict(session)}, *_]:
            return session
        case [{"instructions": _} as session, *_]:
            return session
    return {}


def _base_of(file: File) -> tuple[File, int] | None:
    """The rollout that one goes on from, and the ordinal at which it does."""
    with suppress(InputError, *READ_ERRORS):
        match _session_of(file).get("history_base"):
            case {"thread_id": str(id), "end_ordinal_exclusive": int(end)} if at := _time_of(id):
                return next(((base, end) for base in _rollouts_near(file, f"*{id}", at)), None)
    return None


def _rollouts_near(file: File, pattern: str, at: datetime) -> Iterator[File]:
    """Those beside a file, and those that were begun around a time, in any time zone."""
    if file.path is None:
        return
    days = (f"../../../{at + timedelta(days=shift):%Y/%m/%d}" for shift in (-1, 0, 1))
    for folder in (".", *days):
        for path in sorted((file.path.parent / folder).glob(f"rollout-{pattern}.jsonl")):
            if found := file.nearby(PurePath(folder, path.name).as_posix()):
                yield found


def _time_of(id: object) -> datetime | None:
    """When an id was made. A UUID of version 7 starts with that, in milliseconds."""
    with suppress(ValueError, OverflowError, OSError):
        if (uuid := UUID(str(id))).version == 7:
            return datetime.fromtimestamp((uuid.int >> 80) / 1000, UTC)
    return None


FORMAT = Format(_CLIENT, "json", _is_rollout, _read_rollout)
