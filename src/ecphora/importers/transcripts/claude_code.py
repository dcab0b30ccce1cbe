"""Read a transcript of Claude Code: ~/.claude/projects/FOLDER/ID.jsonl.

Each line names the line before it. A prompt that the user edited, or went back to, starts a branch.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Item
from ecphora.importers.transcripts import recorder as reasons
from ecphora.importers.transcripts.claude_notes import note_folder
from ecphora.importers.transcripts.lines import (
    Line,
    consult,
    first_lines,
    read_transcript,
    text_field,
)
from ecphora.importers.transcripts.recorder import Recorder

_CLIENT = "claude-code"
_SESSION_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
# A type of line that holds no message, and a field that only Claude Code gives it.
_FIELD_OF_TYPE = {
    "summary": "leafUuid",
    "last-prompt": "sessionId",
    "queue-operation": "sessionId",
    "file-history-snapshot": "snapshot",
}
# A message with one of these flags was written by the client.
_GENERATED_FLAGS = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_REASON_OF_BLOCK = {
    "tool_result": reasons.TOOLS,
    "thinking": reasons.REASONING,
    "redacted_thinking": reasons.REASONING,
    "image": reasons.ATTACHMENTS,
    "document": reasons.ATTACHMENTS,
}
# How a prompt such as "/review the cart" is recorded. A command that only the client answers, such
# as "/model opus", opens with its name instead.
_COMMAND = re.compile(
    r"<command-message>[^<]*+</command-message>\s*+<command-name>([^<]*+)</command-name>\s*+"
    r"<command-args>(.*)</command-args>",
    re.DOTALL,
)


def _is_own(line: Line) -> bool:
    kind = line.get("type")
    if kind in ("user", "assistant"):
        return isinstance(line.get("message"), dict)
    return line.keys() >= {"parentUuid", "isSidechain"} or _FIELD_OF_TYPE.get(str(kind)) in line


class _Reader:
    """A file is one session's, unless several were joined."""

    def __init__(self, file: File) -> None:
        self._file, self._dates = file, DateParser(file)
        self._sessions: dict[str, _Session] = {}

    def read(self, line: Line) -> None:
        id = str(line.get("sessionId") or self._file.name)
        if id not in self._sessions:
            self._sessions[id] = _Session(id, self._file, self._dates)
        self._sessions[id].read(line)

    def items(self) -> Iterator[Item]:
        for session in self._sessions.values():
            yield from session.items()


@dataclass
class _Exchange:
    """A prompt, and all that follows it up to the next."""

    position: int  # of the prompt among the turns
    parent: int | None  # the exchange that it goes on from
    latest: int  # the last exchange that goes on from it, at any remove


class _Session:
    def __init__(self, id: str, file: File, dates: DateParser) -> None:
        self._file, self._dates = file, dates
        self._recorder = Recorder(_CLIENT, id, file.modified)
        self._id, self._origins = id, set[str]()
        self._exchanges = [_Exchange(0, None, 0)]  # the first is what comes before any prompt
        self._exchange_by_line: dict[str, int] = {}
        self._queued: list[str] = []  # typed since the agent last spoke

    def read(self, line: Line) -> None:
        recorder, uuid = self._recorder, line.get("uuid")
        if line.get("isSidechain"):
            recorder.left_out[reasons.SUBAGENT_RECORDS] += 1
            return
        if uuid in self._exchange_by_line:  # written again, as after a compaction
            recorder.left_out[reasons.BOOKKEEPING] += 1
            return
        # A line whose parent is missing goes on from the latest, so that nothing is lost by it.
        exchange = self._exchange_by_line.get(line.get("parentUuid", ""), len(self._exchanges) - 1)
        position = recorder.position
        recorder.folder = recorder.folder or text_field(line.get("cwd") or "") or None
        branch = text_field(line.get("gitBranch") or recorder.branch or "")
        recorder.branch = None if branch == "HEAD" else branch
        origin = self._origin_of(line)
        if self._read_content(line):
            self._exchanges.append(_Exchange(position, exchange, len(self._exchanges)))
            exchange = len(self._exchanges) - 1
        if uuid:
            self._exchange_by_line[uuid] = exchange
        if origin:
            recorder.copied_from(origin)

    def items(self) -> Iterator[Item]:
        starts = [*(exchange.position for exchange in self._exchanges), self._recorder.position]
        for is_abandoned, (start, end) in zip(self._abandoned(), pairwise(starts), strict=True):
            if is_abandoned:
                self._recorder.rewind(start, end)
        if self._recorder.folder:
            note_folder(self._file, self._recorder.folder)
        return self._recorder.items()

    def _origin_of(self, line: Line) -> str | None:
        """The session that a fork copied the line from.

        A fork starts at the last compaction, so only its origin may have its private prompts.
        """
        origin = (line.get("forkedFrom") or {}).get("sessionId") or line.get("requestSessionId")
        if origin in (None, self._id):
            return None
        if origin not in self._origins:
            self._origins.add(text_field(origin))
            if _SESSION_ID.fullmatch(origin) and (file := self._file.nearby(f"{origin}.jsonl")):
                consult(file, self._note_private)
        return text_field(origin)

    def _note_private(self, line: Line) -> None:
        match line:
            case {"type": "user", "message": {"content": content}} | {
                "attachment": {"type": "queued_command", "prompt": content}
            } if not _is_generated(line):
                for block in _blocks_of(content):
                    self._recorder.note_private(block.get("text", ""))

    def _read_content(self, line: Line) -> bool:
        """Returns whether the line is a prompt that opens an exchange."""
        recorder = self._recorder
        match line:
            case {"type": "attachment", "attachment": {"type": "queued_command"} as queued}:
                self._read_queued(queued, line)
            case {"type": "attachment"}:
                recorder.left_out[reasons.INJECTED] += 1
            case {"type": "user" | "assistant"} if _is_generated(line):
                recorder.left_out[reasons.INJECTED] += 1
                recorder.end_turn()
            case {"type": "user"}:
                return self._read_prompt(line)
            case {"type": "assistant"}:
                self._read_reply(line)
            case _:
                text_field(line["type"])
                recorder.left_out[reasons.BOOKKEEPING] += 1
        return False

    def _read_prompt(self, line: Line) -> bool:
        recorder, text = self._recorder, self._text_of(line["message"]["content"])
        match line.get("toolUseResult"):
            case {"filePath": str(path), "structuredPatch": _}:
                recorder.changed_file(path)
        if text in self._queued:
            self._queued.remove(text)
            recorder.left_out[reasons.BOOKKEEPING] += 1
            return False
        if text.startswith("[Request interrupted"):
            recorder.left_out[reasons.INJECTED] += 1
            return False
        if command := _COMMAND.match(text):
            text = " ".join(command.groups())
        return bool(text) and recorder.prompt(text, self._dates.parse(line.get("timestamp")))

    def _read_queued(self, queued: Line, line: Line) -> None:
        """A prompt that was typed while the agent was at work."""
        if queued.get("commandMode", "prompt") != "prompt" or _is_generated(queued):
            self._recorder.left_out[reasons.INJECTED] += 1
            return
        text = self._text_of(queued["prompt"])
        self._recorder.prompt(text, self._dates.parse(line.get("timestamp")))
        self._queued.append(text)

    def _read_reply(self, line: Line) -> None:
        self._queued.clear()
        message = line["message"]
        if text := self._text_of(message["content"]):
            if message.get("stop_reason") == "tool_use":
                self._recorder.left_out[reasons.REMARKS] += 1
            else:
                self._recorder.reply(text, self._dates.parse(line.get("timestamp")))
        for block in _blocks_of(message["content"]):
            if block.get("type") == "tool_use":
                self._recorder.tool_call()
        if message.get("stop_reason") == "end_turn":
            self._recorder.end_turn()

    def _text_of(self, content: object) -> str:
        texts = []
        for block in _blocks_of(content):
            if (kind := block.get("type", "text")) == "text":
                texts.append(block["text"])
            elif kind != "tool_use":
                self._recorder.left_out[_REASON_OF_BLOCK.get(kind, reasons.TOOLS)] += 1
        return "\n".join(texts)

    def _abandoned(self) -> list[bool]:
        """For each exchange, whether the user went back before it and never returned to it.

        If one session is open in two terminals, its branches take turns, and both are kept.
        """
        next_sibling: dict[int | None, int] = {}
        is_abandoned = [False] * len(self._exchanges)
        for index, exchange in reversed(list(enumerate(self._exchanges))):
            is_abandoned[index] = exchange.latest < next_sibling.get(exchange.parent, 0)
            next_sibling[exchange.parent] = index
            if exchange.parent is not None:
                parent = self._exchanges[exchange.parent]
                parent.latest = max(parent.latest, exchange.latest)
        for index, exchange in enumerate(self._exchanges):
            is_abandoned[index] |= exchange.parent is not None and is_abandoned[exchange.parent]
        return is_abandoned


def _blocks_of(content: object) -> list[Line]:
    blocks = content if isinstance(content, list) else [text_field(content)]
    return [{"text": block} if isinstance(block, str) else block for block in blocks]


def _is_generated(record: Line) -> bool:
    """Whether a message is from the client, a background task or another agent."""
    return (
        any(map(record.get, _GENERATED_FLAGS))
        or (record.get("origin") or {}).get("kind", "human") != "human"
        or record.get("message", {}).get("model") == "<synthetic>"
    )


FORMAT = Format(
    _CLIENT,
    "json",
    lambda file: any(map(_is_own, first_lines(file))),
    lambda file: read_transcript(file, _Reader(file)),
)
