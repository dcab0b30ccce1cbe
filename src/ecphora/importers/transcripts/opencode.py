"""Read opencode's database, opencode.db in its data folder. It may be in use, and is not changed.

Only sessions, messages and their parts are read. Other tables hold its credentials.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from ecphora.conversations.prompts import typed_after_opencode_run
from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Item, LeftOut, Skipped
from ecphora.importers.json_values import MALFORMED_VALUE_ERRORS, skip_malformed
from ecphora.importers.schemas.databases import is_sqlite, reading_sqlite
from ecphora.importers.transcripts import recorder as reasons
from ecphora.importers.transcripts.lines import Line, text_field
from ecphora.importers.transcripts.recorder import Recorder

_CLIENT = "opencode"
_COLUMNS = {
    "session": {"id", "parent_id", "directory", "time_created"},
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "data"},
}
_OPTIONAL = ("permission", "revert")  # columns of a session
_MESSAGES = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY 2, 1"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
_REASON_OF_PART = {
    "reasoning": reasons.REASONING,
    "file": reasons.ATTACHMENTS,
    "text": reasons.INJECTED,
}
_MALFORMED_ROW_ERRORS = (*MALFORMED_VALUE_ERRORS, ValueError)


def _is_own(file: File) -> bool:
    if file.options.format in (None, _CLIENT) and is_sqlite(file):
        with suppress(InputError), _opened(file) as database:
            return all(_columns_of(database, table) >= _COLUMNS[table] for table in _COLUMNS)
    return False


def _read_database(file: File) -> Iterator[Item]:
    earlier_times: set[object] = set()  # of the messages so far, which a fork's copies keep
    with _opened(file) as database:
        names = sorted(_columns_of(database, "session") & {*_COLUMNS["session"], *_OPTIONAL})
        query = f"SELECT {', '.join(names)} FROM session ORDER BY time_created, id"
        for row in database.execute(query).fetchall():
            session = dict(zip(names, row, strict=True))
            if session["parent_id"]:
                yield LeftOut(reasons.SUBAGENT_TRANSCRIPTS)
            else:
                yield from _Session(file, database, session).read(earlier_times)


class _Session:
    def __init__(self, file: File, database: Any, session: Line) -> None:
        self._database, self._session, self._dates = database, session, DateParser(file)
        self._place = f"{file.name}, session {session['id']}"
        self._recorder = Recorder(_CLIENT, str(session["id"]), file.modified)
        self._recorder.folder = str(session["directory"] or "") or None
        # `opencode run` forbids the agent to ask questions, since nobody is there to answer.
        self._is_headless = '"question"' in str(session.get("permission"))

    def read(self, earlier_times: set[object]) -> Iterator[Item]:
        recorder, reverted_from, times = self._recorder, None, set()
        for id, created, data in self._database.execute(_MESSAGES, [self._session["id"]]):
            start = recorder.position
            if f'"messageID":"{id}"' in str(self._session.get("revert")):
                reverted_from = start
            try:
                self._read_message(id, created, json.loads(data))
                if created in earlier_times and created < self._session["time_created"]:
                    recorder.drop(range(start, recorder.position), reasons.COPIED)
            except _MALFORMED_ROW_ERRORS as error:
                yield skip_malformed(f"{self._place}, message {id}", error)
            times.add(created)
        if reverted_from is not None:
            recorder.rewind(reverted_from)
        if not times and self._has_messages_in_newer_layout():
            yield Skipped(self._place, "it is in a layout of opencode's that is not read yet")
        earlier_times |= times
        yield from recorder.items()

    def _read_message(self, id: str, created: object, message: Line) -> None:
        recorder, at, typed = self._recorder, self._dates.parse(created), []
        if message["role"] == "assistant" and message.get("summary"):  # of a compaction
            recorder.left_out[reasons.INJECTED] += 1
            return
        for (data,) in self._database.execute(_PARTS, [id]):
            match part := json.loads(data):
                case {"type": "text", "text": text} if not _is_added(part):
                    if message["role"] == "user":
                        typed.append(text)
                    else:
                        ended = (part.get("time") or {}).get("end")
                        recorder.reply(text_field(text), self._dates.parse(ended) or at)
                case {"type": "tool"}:
                    recorder.tool_call()
                case {"type": "patch", "files": list(paths)}:
                    recorder.left_out[reasons.BOOKKEEPING] += 1
                    for path in paths:
                        recorder.changed_file(path)
                case _:
                    recorder.left_out[_REASON_OF_PART.get(part["type"], reasons.BOOKKEEPING)] += 1
        if message["role"] == "user":
            text = "\n".join(typed)
            unquoted = typed_after_opencode_run(text)
            if self._is_headless:
                text, unquoted = unquoted, text
            recorder.prompt(text, at, unquoted)

    def _has_messages_in_newer_layout(self) -> bool:
        if "session_id" not in _columns_of(self._database, "session_message"):
            return False
        query = "SELECT 1 FROM session_message WHERE session_id = ? LIMIT 1"
        return bool(self._database.execute(query, [self._session["id"]]).fetchall())


def _is_added(part: Line) -> bool:
    return bool(part.get("synthetic") or part.get("ignored"))


def _columns_of(database: Any, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    """One in an archive is read from a copy, with the log that holds its latest writes."""
    with ExitStack() as stack:
        path = file.path
        if path is None:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            log = file.nearby(f"{PurePath(file.name).name}-wal")
            for source, target in ((file, path), (log, path.with_name("copy-wal"))):
                if source:
                    with source.open() as stream, target.open("wb") as copy:
                        shutil.copyfileobj(stream, copy)
        yield stack.enter_context(reading_sqlite(path))


FORMAT = Format(_CLIENT, "binary", _is_own, _read_database)
