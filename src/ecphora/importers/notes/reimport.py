"""Compare a file's sections with the memories from earlier imports of it, to write only changes.

A "section" here is a note with a key: a passage of a document, or a table of a schema. The
"versions" of a section are all the memories that have had its key, oldest first.
"""

from collections.abc import Iterator
from pathlib import PurePath

from ecphora import Memory
from ecphora.brain import Brain
from ecphora.importers.items import Concept, Note, Relation
from ecphora.importers.schemas.tables import schema_removals
from ecphora.language.words import terms

# The `data` of the memory that says that a section was deleted from its file.
_REMOVAL_NOTICE_DATA = {"removed": True}
# A new section is treated as a renamed version of a deleted one if the Jaccard similarity of their
# words is at least this. Hand-set; tests/importers/test_documents.py covers a renamed section.
_MIN_RENAME_SIMILARITY = 0.4
# Renames are not looked for if deleted sections times new sections exceeds this: it is too slow.
_MAX_COMPARED_PAIRS = 250_000


class SectionComparer:
    """Call `compare` with each section of one source, then `finish`. Both yield what to write."""

    def __init__(self, brain: Brain, source: str) -> None:
        self._brain = brain
        self._source = source
        # By key, the versions of each stored section that `compare` has not been given yet.
        self._unmatched: dict[str, list[Memory]] = {}
        for memory in brain.memories(source=source, history=True, forgotten=True):
            if memory.key and memory.key.startswith(f"{source}#"):
                self._unmatched.setdefault(memory.key, []).append(memory)
        self._is_first_import = not self._unmatched
        self._new_sections: list[Note] = []
        self.memory_ids_by_key: dict[str, str] = {}
        self.superseded_count = 0

    def compare(self, note: Note) -> Iterator[Note | Concept | Relation]:
        """What to write for a section: nothing, if it is unchanged.

        Only the text is compared, because a section's date changes whenever its file is saved.
        """
        versions = self._unmatched.pop(note["key"], [])
        current = _current_version(versions)
        for version in versions:
            # Skip a text that is already stored, unless an import superseded it: then the file has
            # reverted, and the text is written again. If a user superseded the text, writing it
            # again would undo their correction.
            if version.text == note["text"] and (
                version.status != "superseded" or self._was_superseded_by_user(version, versions)
            ):
                self.memory_ids_by_key[note["key"]] = (current or version).id
                return
        if current:
            self.superseded_count += 1
            yield note
            yield from schema_removals(current.data, note.get("data"))
        elif self._is_first_import:
            yield note
        else:
            self._new_sections.append(note)  # `finish` checks whether it is a renamed section

    def finish(self) -> Iterator[Note | Concept | Relation]:
        """The new sections, and a memory that supersedes each section deleted from the file."""
        current_versions = filter(None, map(_current_version, self._unmatched.values()))
        deleted = [memory for memory in current_versions if memory.data != _REMOVAL_NOTICE_DATA]
        self.superseded_count += len(deleted)
        _mark_renames(deleted, self._new_sections)
        yield from self._new_sections
        renamed_ids = {note.get("replaces") for note in self._new_sections}
        for memory in deleted:
            yield from schema_removals(memory.data, None)
            if memory.id not in renamed_ids:
                # Forgetting the memory instead would make its previous version current again.
                yield Note(
                    text=f"A part of {PurePath(self._source).name} was removed.",
                    source=self._source,
                    key=str(memory.key),
                    data={**_REMOVAL_NOTICE_DATA},
                )

    def _was_superseded_by_user(self, version: Memory, versions: list[Memory]) -> bool:
        """Whether a user's correction superseded `version`, rather than an edit to the file."""
        current = _current_version(versions)
        if current is None:
            # No version is current, so check if a memory from another source superseded the last.
            if version is not versions[-1]:
                return False
            history = self._brain.history(version.id).versions
            return any(
                memory.status == "current" and memory.source != self._source for memory in history
            )
        # A user's correction sets `replaces` to the memory that it corrects. A version imported
        # from an edited file doesn't. So following `replaces` back ends at the latest imported
        # version.
        versions_by_id = {memory.id: memory for memory in versions}
        latest_imported = current
        while latest_imported.replaces in versions_by_id:
            latest_imported = versions_by_id[latest_imported.replaces]
        return latest_imported is version


def _current_version(versions: list[Memory]) -> Memory | None:
    return next((memory for memory in versions if memory.status == "current"), None)


def _mark_renames(deleted: list[Memory], new_sections: list[Note]) -> None:
    """Set each new section's `replaces` to the most similar deleted one, if similar enough."""
    if len(deleted) * len(new_sections) > _MAX_COMPARED_PAIRS:
        return
    words_by_deleted_id = {memory.id: set(terms(memory.text)) for memory in deleted}
    for note in new_sections:
        words = set(terms(note["text"]))
        similarities = {
            id: _jaccard_similarity(words, old_words)
            for id, old_words in words_by_deleted_id.items()
        }
        if similarities and max(similarities.values()) >= _MIN_RENAME_SIMILARITY:
            note["replaces"] = max(similarities, key=similarities.__getitem__)
            del words_by_deleted_id[note["replaces"]]


def _jaccard_similarity(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
