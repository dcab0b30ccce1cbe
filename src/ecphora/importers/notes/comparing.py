"""Compare a file's sections with those that are stored, to write only what has changed."""

import itertools
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import PurePath

from ecphora.brain import Brain
from ecphora.core.results import REMOVAL_NOTICE, Memory
from ecphora.importers.items import Concept, Note, Relation
from ecphora.importers.notes.likeness import Likeness
from ecphora.importers.notes.stored import (
    REMOVAL_DATA,
    StoredDocument,
    before_corrections,
    body_of,
    current_version,
    data_field,
    is_removal,
    is_section_of,
)
from ecphora.importers.schemas.tables import schema_removals
from ecphora.language.words import terms

# A new section is treated as a renamed version of a deleted one if the Jaccard similarity of their
# words is at least this. Hand-set; tests/importers/notes/ covers a renamed section.
_MIN_RENAME_SIMILARITY = 0.4

Change = Note | Concept | Relation


class SectionComparer:
    """Call `compare` with each section of one file, then `finish`. Both yield what to write."""

    def __init__(
        self, brain: Brain, stored: StoredDocument, is_gone: Callable[[str], bool]
    ) -> None:
        self._brain = brain
        self._stored = stored
        self._is_gone = is_gone
        # By key, the versions of each stored section that the file has not been seen to hold.
        self._unmatched = dict(stored.versions)
        self._by_text: dict[str, deque[Memory]] = defaultdict(deque)
        for versions in stored.versions.values():
            for version in versions:
                self._by_text[version.text].append(version)
        self._changed: list[Note] = []
        self.stored_keys: dict[str, str] = {}  # by a note's key, if it is stored under another
        self.superseded_count = 0

    def compare(self, note: Note) -> Iterator[Change]:
        """A section is first looked for by its text, since an insertion may renumber keys.

        Dates are not compared, because a section's date may change whenever its file is saved.
        """
        if not self._stored.versions:
            yield note
            return
        same_texts = self._by_text.get(note["text"], deque())
        while same_texts:
            version = same_texts.popleft()
            if version.key not in self._unmatched:
                continue
            if version.status == "current":
                yield from self._match(note, version)
                return
            if self._is_overruled(version):
                self._keep_overruled(note, version)
                return
        self._changed.append(note)

    def finish(self, *, is_complete: bool = True) -> Iterator[Change]:
        """What is edited, new or deleted. If the file was not read to its end, none is deleted."""
        new = []
        for note in self._not_overruled(self._changed):
            if (versions := self._unmatched.pop(note["key"], None)) is None:
                new.append(note)
            else:
                yield from self._successor(note, current_version(versions))
        currents = map(current_version, self._unmatched.values()) if is_complete else ()
        deleted = {memory.id: memory for memory in currents if memory}
        likeness: Likeness[str] = Likeness()
        for memory in deleted.values() if new else ():
            if not is_removal(memory):
                likeness.add(memory.id, frozenset(terms(body_of(memory.text))))
        for note in self._with_free_keys(new):
            closest = likeness.closest(frozenset(terms(body_of(note["text"]))))
            renamed = None
            if closest and closest[0][1] >= _MIN_RENAME_SIMILARITY:
                renamed = deleted.pop(closest[0][0])
                likeness.discard(renamed.id)
                note["replaces"] = renamed.id
            yield from self._successor(note, renamed)
        # This also supersedes the removal notices of format 1, which were current.
        for memory in deleted.values():
            yield from self._successor(_removal_notice(memory), memory)

    def _match(self, note: Note, current: Memory) -> Iterator[Change]:
        """For an unchanged text. It is written again if its file has moved, to name the new one."""
        self._take_key(note, current)
        has_moved = current.source != note["source"] and self._is_gone(str(current.source))
        has_same_links = data_field(current.data, "links") == data_field(note.get("data"), "links")
        if has_moved or not has_same_links or current.who != note.get("who"):
            yield from self._successor({**note, "key": str(current.key), "at": current.at}, current)

    def _successor(self, note: Note, current: Memory | None) -> Iterator[Change]:
        if current and current.pinned and body_of(current.text) == body_of(note["text"]):
            note["pinned"] = True
        yield note
        if current and not is_removal(current):
            self.superseded_count += 1
            yield from schema_removals(current.data, note.get("data"))

    def _is_overruled(self, version: Memory) -> bool:
        """Whether a user has forgotten or corrected it. To write it again would undo that."""
        versions = self._stored.versions[str(version.key)]
        if version.status != "superseded":
            return version.status == "forgotten"
        if current := current_version(versions):
            return before_corrections(current, versions) is version
        if version is not versions[-1] or is_removal(version):
            return False
        return any(
            memory.status == "current" and not is_section_of(self._stored.name, memory)
            for memory in self._brain.history(version.id).versions
        )

    def _keep_overruled(self, note: Note, version: Memory) -> None:
        # If the file has gone back to a forgotten text, a later one is no longer in it.
        if version.status != "forgotten" or not current_version(self._unmatched[str(version.key)]):
            self._take_key(note, version)

    def _not_overruled(self, notes: list[Note]) -> Iterator[Note]:
        """Leave out what differs from an overruled text only in its headings or its markup."""
        # Format 1 stored a paragraph under no heading with no title above it.
        by_whole_text = {
            _words(version.text): version
            for versions in (self._unmatched.values() if notes else ())
            for version in versions
        }
        for note in notes:
            words = _words(body_of(note["text"]))
            versions = self._unmatched.get(note["key"], [])
            alike = [version for version in versions if _words(body_of(version.text)) == words]
            if (untitled := by_whole_text.get(words)) and untitled.key in self._unmatched:
                alike.append(untitled)
            if overruled := next(filter(self._is_overruled, alike), None):
                self._keep_overruled(note, overruled)
            else:
                yield note

    def _take_key(self, note: Note, version: Memory) -> None:
        del self._unmatched[str(version.key)]
        if version.key != note["key"]:
            self.stored_keys[note["key"]] = str(version.key)

    def _with_free_keys(self, notes: list[Note]) -> Iterator[Note]:
        """A new section's key may belong to an unchanged one that has moved down the file."""
        keys = {*self._stored.versions, *(note["key"] for note in notes)}
        numbers = itertools.count(len(keys))
        for note in notes:
            if (key := note["key"]) in self._stored.versions:
                free_keys = (f"{key} ({number})" for number in numbers)
                note["key"] = self.stored_keys[key] = next(
                    free_key for free_key in free_keys if free_key not in keys
                )
            yield note


def _removal_notice(section: Memory) -> Note:
    source = str(section.source)
    repository = data_field(section.data, "repository")
    return Note(
        text=f"A part of {PurePath(source).name} was removed.",
        source=source,
        episode=section.episode,
        key=str(section.key),
        kind=REMOVAL_NOTICE,
        data={**REMOVAL_DATA, "repository": repository},
    )


def _words(text: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", text)))
