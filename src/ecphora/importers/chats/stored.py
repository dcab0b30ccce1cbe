"""Match what a chat's reader yields with what the brain holds, so that nothing is stored twice.

The brain itself ignores a note that it has. That is not enough where the release with storage
format 1 read a message in other words, or where a chat has no id to make its source of.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

from ecphora import Memory
from ecphora.brain import Brain
from ecphora.importers.items import ChatStart, Formerly, Item, Note
from ecphora.importers.report import ImportReport
from ecphora.importers.sanitizing import sanitized, without_surrogates

_ZONE_OFFSETS = sorted(range(-12 * 3600, 14 * 3600 + 1, 900), key=abs)  # in seconds


class StoredChats:
    """`flush` stores the notes that have been yielded so far."""

    def __init__(self, brain: Brain, report: ImportReport, flush: Callable[[], None]) -> None:
        self._brain, self._report, self._flush = brain, report, flush
        self._stored_sources: dict[str, str] = {}  # by the source that the reader made up
        self._former_source = ""
        self._former: dict[str | float, deque[Memory]] = {}  # by text, and by Unix time

    def changes(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, ChatStart):
                self._flush()
                self._find_continued_chat(item)
                self._forget_as_document(item)
            elif isinstance(item, dict):
                yield from self._in_place_of_former(item)
            else:
                yield item

    def _in_place_of_former(self, note: Note) -> Iterator[Note]:
        if source := self._stored_sources.get(note["source"]):
            note["source"] = note["episode"] = source
        formerly = note.pop("formerly", None)
        if not formerly or not (former := self._take_former(formerly, note)):
            yield note
        elif all(memory.status == "current" for memory in former):
            self._report.superseded += len(former)
            for memory in former[1:]:  # a memory can replace only one other
                self._brain.forget(memory.id)
            yield {**note, "replaces": former[0].id}
        else:  # it has been replaced already, or the user has corrected or forgotten it
            self._report.read += 1

    def _find_continued_chat(self, chat: ChatStart) -> None:
        opening = [sanitized(note) for note in chat.opening]
        product = opening[0]["source"].partition(":")[0]
        for source in sorted(self._sources_with(opening[0])):
            if source.startswith(f"{product}:") and self._agrees(source, opening):
                self._stored_sources[chat.opening[0]["source"]] = source
                break

    def _forget_as_document(self, chat: ChatStart) -> None:
        """The file may have been imported as prose. Forgetting that can be undone."""
        sections = list(self._brain.memories(source=without_surrogates(chat.file_name)))
        first_line = _as_stored(chat.opening[0]["text"]).partition("\n")[0]
        if any(first_line in section.text for section in sections):
            for section in sections:
                if not section.replaces:  # a user's correction stays
                    self._brain.forget(section.id)
                    self._report.superseded += 1

    def _sources_with(self, note: Note) -> set[str]:
        at_that_time = self._brain.memories(
            since=note["at"], until=note["at"], who=note["who"], history=True, forgotten=True
        )
        return {one.source for one in at_that_time if one.source and one.text == note["text"]}

    def _agrees(self, source: str, opening: list[Note]) -> bool:
        """Whether a stored chat goes on as this one does, for as long as it goes on.

        One greeting, sent to two people at once, can be the first message of both chats.
        """
        for count, note in enumerate(opening[1:], start=1):
            if source not in self._sources_with(note):
                later = self._brain.memories(
                    source=source, since=opening[0]["at"], history=True, offset=count, limit=1
                )
                return next(later, None) is None
        return True

    def _take_former(self, formerly: Formerly, note: Note) -> list[Memory]:
        """The memory with the former text.

        Of a message with no text, such as a poll, each part was a memory, so there may be several.
        """
        if formerly["source"] != self._former_source:
            self._load_former(formerly["source"])
        if not self._former:
            return []
        text = _as_stored(formerly["text"].strip())
        keys = _instants(formerly["at"]) if formerly["at"] else [text]
        candidates = [one for key in keys for one in self._former.get(key, ())]
        if text or formerly["source"] == note["source"]:
            found = [one for one in candidates if one.text == text][:1]
        else:
            found = [one for one in candidates if one.text in note["text"]]
        for memory in found:
            self._former[memory.text].remove(memory)
            self._former[memory.at.timestamp()].remove(memory)
        return found

    def _load_former(self, source: str) -> None:
        self._former_source, self._former = source, {}
        for memory in self._brain.memories(source=_as_stored(source), history=True, forgotten=True):
            for key in (memory.text, memory.at.timestamp()):
                self._former.setdefault(key, deque()).append(memory)


def _instants(at: datetime) -> list[str | float]:
    """A time with no zone was stored in the brain's zone of that day, which may have been any."""
    if at.tzinfo:
        return [at.timestamp()]
    return [at.replace(tzinfo=UTC).timestamp() - offset for offset in _ZONE_OFFSETS]


def _as_stored(text: str) -> str:
    return sanitized(Note(text=text, source=""))["text"]
