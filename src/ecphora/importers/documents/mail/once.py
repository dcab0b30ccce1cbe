"""Store each message once, however many files hold it and however many replies quote it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import groupby
from typing import Any

import apsw

from ecphora.brain import Brain
from ecphora.importers.items import Item, LeftOut, MailText, Note
from ecphora.importers.report import ImportReport
from ecphora.importers.sanitizing import sanitized
from ecphora.language.secrets import mask_secrets

_REPEATED_QUOTE = LeftOut("quoted copies of earlier mail")


class StoredMail:
    """`flush` stores the notes that have been yielded so far."""

    def __init__(self, brain: Brain, report: ImportReport, flush: Callable[[], None]) -> None:
        self._brain = brain
        self._report = report
        self._flush = flush

    def changes(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with each `MailText` reduced to the notes that the brain lacks."""
        # A temporary file, which SQLite makes only if it needs one, so that memory stays bounded.
        with closing(apsw.Connection("")) as seen:
            seen.execute(
                "CREATE TABLE keys (key PRIMARY KEY);"
                "CREATE TABLE quotes (episode, fingerprint, attribution, notes)"
            )
            for item in items:
                yield from self._new_items(item, seen) if isinstance(item, MailText) else [item]
            yield from self._only_copies(seen)

    def _new_items(self, text: MailText, seen: apsw.Connection) -> Iterator[Item]:
        seen.execute("INSERT OR IGNORE INTO keys VALUES (?)", [text.notes[0]["key"]])
        is_quote = text.attribution is not None
        if not seen.changes():
            yield _REPEATED_QUOTE if is_quote else LeftOut("second copies of mail")
        elif is_quote:  # it waits for the end, since its original may yet come
            notes = json.dumps([sanitized(note) for note in text.notes], default=str)
            attribution = " ".join(_words(mask_secrets(text.attribution or "")))
            row = (text.notes[0]["episode"], text.fingerprint, attribution, notes)
            seen.execute("INSERT INTO quotes VALUES (?, ?, ?, ?)", row)
        else:
            yield from self._unstored([sanitized(note) for note in text.notes])

    def _only_copies(self, seen: apsw.Connection) -> Iterator[Item]:
        """The quoted messages whose words are not in their thread."""
        quotes = seen.execute("SELECT * FROM quotes ORDER BY episode, rowid")
        for index, (episode, rows) in enumerate(groupby(quotes, key=lambda row: str(row[0]))):
            if index == 0:
                self._flush()
            senders_by_fingerprint = self._senders_by_fingerprint(episode)
            for _, fingerprint, attribution, notes in rows:
                named = set(str(attribution).split())
                senders = senders_by_fingerprint.get(str(fingerprint), [])
                # Bo's quoted "Yes" is no copy of Ana's.
                if any(named & sender or not named for sender in senders):
                    yield _REPEATED_QUOTE
                else:
                    yield from self._unstored(json.loads(str(notes), object_hook=_with_time))

    def _unstored(self, notes: list[Note]) -> Iterator[Note]:
        self._report.read += len(notes)
        for note in notes:
            if not any(self._brain.memories(key=note["key"], history=True, forgotten=True)):
                yield note

    def _senders_by_fingerprint(self, episode: str) -> dict[str, list[set[str]]]:
        """For the messages of a thread, the words of their senders' names."""
        senders: dict[str, list[set[str]]] = {}
        for memory in self._brain.memories(episode=episode, history=True, forgotten=True):
            if memory.who and (key := re.fullmatch(r"mail:\w+:(\w+)#1", memory.key or "")):
                senders.setdefault(key[1], []).append(set(_words(memory.who.partition("@")[0])))
        return senders


def _with_time(note: dict[str, Any]) -> dict[str, Any]:
    return {**note, "at": datetime.fromisoformat(note["at"])}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
