"""Read a chat of Gemini CLI: ~/.gemini/tmp/PROJECT/chats/session-TIME-ID.jsonl, or earlier .json.

A message is written again whenever it changes. After a compression, a summary and the latest
messages are written under new ids, in one run. A `$patch` says what the model is still shown, and
not what was said, so it takes nothing back.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256

from ecphora.conversations.prompts import typed_in_gemini
from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.files import READ_ERRORS, File, Format
from ecphora.importers.items import Item, LeftOut, Skipped
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed
from ecphora.importers.transcripts import recorder as reasons
from ecphora.importers.transcripts.lines import Line, first_lines, read_transcript, text_field
from ecphora.importers.transcripts.recorder import Recorder
from ecphora.projects.recorded import known_folders

_CLIENT = "gemini"
_MAX_REWRITING_SECONDS = 0.05  # between two messages; a model takes longer to answer
# How the messages start that Gemini CLI writes in the user's name.
_INJECTED = re.compile(
    r"<(?:session_context|state_snapshot)>|System: Potential loop|Please continue\.$"
)
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>")
_LISTED_FOLDER = re.compile(r"^  - (.+)$", re.MULTILINE)  # in <session_context>


def _header_of(file: File) -> Line | None:
    match first_lines(file):
        case [{"sessionId": str(), "projectHash": str()} as header, *_]:
            return header
    return None


def _is_chat(file: File) -> bool:
    """If its first line is damaged, the lines that change its fields still show it."""
    return bool(_header_of(file)) or any(
        line.keys() == {"$set"} and "lastUpdated" in str(line) for line in first_lines(file)
    )


def _read_chat(file: File) -> Iterator[Item]:
    header = _header_of(file) or {"sessionId": file.name, "projectHash": ""}
    if header.get("kind") == "subagent":
        return iter([LeftOut(reasons.SUBAGENT_TRANSCRIPTS)])
    return read_transcript(file, _Reader(file, header["sessionId"], header["projectHash"]))


class _Reader:
    def __init__(self, file: File, id: str, project_hash: str) -> None:
        self._file, self._dates, self._project_hash = file, DateParser(file), project_hash
        self._recorder = Recorder(_CLIENT, id, file.modified)
        self._positions: dict[str, int] = {}  # of each message's turn, or of the next turn
        self._calls: set[str] = set()  # the messages whose tool calls have been counted
        self._run_start = 0  # the first turn since a line that is no message
        self._is_run_rewritten = False
        self._skips: list[Skipped] = []
        self._prompted_at: datetime | None = None

    def read(self, line: Line) -> None:
        if "id" in line:
            self._read_message(line)
            return
        recorder = self._recorder
        recorder.left_out[reasons.BOOKKEEPING] += 1
        if self._is_run_rewritten:
            recorder.drop(range(self._run_start, recorder.position), reasons.INJECTED)
        self._run_start, self._is_run_rewritten = recorder.position, False
        if (start := self._positions.get(line.get("$rewindTo", ""))) is not None:
            recorder.rewind(start)
        for number, message in enumerate(line.get("messages", ()), 1):  # the earlier layout
            try:
                self._read_message(message)
            except MALFORMED_VALUE_ERRORS as error:
                self._skips.append(skip_malformed(f"{self._file.name}, message {number}", error))

    def items(self) -> Iterator[Item]:
        if self._project_hash:
            with suppress(InputError, *READ_ERRORS):
                if root := self._file.nearby("../.project_root"):
                    self._recorder.folder = root.first_bytes.decode().strip() or None
            self._find_folder(known_folders())
            # With only a hash for a name, the project still keeps to a brain of its own.
            self._recorder.folder = self._recorder.folder or f"gemini-{self._project_hash[:12]}"
        yield from self._skips
        yield from self._recorder.items()

    def _read_message(self, message: Line) -> None:
        recorder, id = self._recorder, message["id"]
        if id in self._positions or message["type"] not in ("user", "gemini"):
            recorder.left_out[reasons.BOOKKEEPING] += 1
        else:
            self._positions[id] = recorder.position
            (self._read_prompt if message["type"] == "user" else self._read_reply)(message)
        if message.get("toolCalls") and id not in self._calls:
            self._calls.add(id)
            for _ in message["toolCalls"]:
                recorder.tool_call()
        for call in message.get("toolCalls") or ():
            if call["name"] in ("write_file", "replace") and call.get("status") == "success":
                recorder.changed_file(call["args"]["file_path"])

    def _read_prompt(self, message: Line) -> None:
        recorder, parts = self._recorder, _parts_of(message["content"])
        self._prompted_at = self._dates.parse(message.get("timestamp"))
        if results := sum("functionResponse" in part for part in parts):
            recorder.left_out[reasons.TOOLS] += results
            return
        recorder.left_out[reasons.ATTACHMENTS] += sum("text" not in part for part in parts)
        sent = _text_of(parts)
        if _INJECTED.match(sent):
            recorder.left_out[reasons.INJECTED] += 1
            self._find_folder(_LISTED_FOLDER.findall(sent))
            return
        # What was typed differs from what was sent, which hooks see, if a command stood for a text.
        shown = _text_of(_parts_of(message.get("displayContent") or sent))
        typed = steering[1] if (steering := _STEERING.match(shown)) else typed_in_gemini(shown)
        recorder.left_out[reasons.INJECTED] += typed != sent.strip()
        recorder.prompt(typed, self._prompted_at, typed_in_gemini(sent))

    def _read_reply(self, message: Line) -> None:
        recorder, parts = self._recorder, _parts_of(message["content"])
        at = self._dates.parse(message.get("timestamp"))
        if at and self._prompted_at and isinstance(message["content"], list):
            delay = at.timestamp() - self._prompted_at.timestamp()
            self._is_run_rewritten |= "model" not in message and delay < _MAX_REWRITING_SECONDS
        recorder.left_out[reasons.REASONING] += len(message.get("thoughts") or ())
        recorder.reply(_text_of(parts), at)
        if any("functionCall" in part for part in parts):
            recorder.tool_call()

    def _find_folder(self, folders: Iterable[str]) -> None:
        for folder in () if self._recorder.folder else folders:
            if sha256(folder.encode(errors="replace")).hexdigest() == self._project_hash:
                self._recorder.folder = folder


def _parts_of(content: object) -> list[Line]:
    parts = content if isinstance(content, list) else [content]
    return [part if isinstance(part, dict) else {"text": text_field(part)} for part in parts]


def _text_of(parts: list[Line]) -> str:
    return "".join(part.get("text", "") for part in parts if not part.get("thought"))


FORMAT = Format(_CLIENT, "json", _is_chat, _read_chat)
