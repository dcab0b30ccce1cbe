"""Bring a brain's memories of one file into line with what the file says now."""

from collections.abc import Iterator
from pathlib import PurePath

from ecphora import Memory
from ecphora.brain import Brain
from ecphora.importers.items import Concept, Note, Relation
from ecphora.importers.schemas import retractions
from ecphora.language.words import terms

_REMOVED = {"removed": True}
_SAME_SECTION = 0.4  # the share of words in common at which a new section is an old one, reworked
_MOST_COMPARED = 250_000  # pairs of sections


class Revision:
    """One reading of a source, against the versions of its sections that the brain holds."""

    def __init__(self, brain: Brain, source: str) -> None:
        self._brain = brain
        self._source = source
        self._unseen: dict[str, list[Memory]] = {}
        for memory in brain.memories(source=source, history=True, forgotten=True):
            if memory.key and memory.key.startswith(f"{source}#"):
                self._unseen.setdefault(memory.key, []).append(memory)
        self._is_first = not self._unseen
        self._arrivals: list[Note] = []
        self.ids: dict[str, str] = {}  # of the memory that holds each key
        self.superseded = 0

    def compare(self, note: Note) -> Iterator[Note | Concept | Relation]:
        """What to write for a section. Its text alone counts: saving a file changes its date."""
        versions = self._unseen.pop(note["key"], [])
        current = _current(versions)
        for memory in versions:
            is_standing = memory.status != "superseded" or self._was_overruled(memory, versions)
            if memory.text == note["text"] and is_standing:
                self.ids[note["key"]] = (current or memory).id
                return
        if current:
            self.superseded += 1
            yield note
            yield from retractions(current.data, note.get("data"))
        elif self._is_first:
            yield note
        else:
            self._arrivals.append(note)  # it may turn out to be a section that was renamed

    def _was_overruled(self, section: Memory, versions: list[Memory]) -> bool:
        """Whether a person has corrected or replaced it, rather than an edit to the file."""
        wording = _current(versions)
        if wording is None:
            line = self._brain.history(section.id).versions if section is versions[-1] else []
            return any(each.status == "current" and each.source != self._source for each in line)
        by_id = {memory.id: memory for memory in versions}
        while wording.replaces in by_id:
            wording = by_id[wording.replaces]
        return wording is section

    def finish(self) -> Iterator[Note | Concept | Relation]:
        """New sections, and what supersedes each section that is no longer there."""
        currents = filter(None, map(_current, self._unseen.values()))
        gone = [memory for memory in currents if memory.data != _REMOVED]
        self.superseded += len(gone)
        _pair(gone, self._arrivals)
        yield from self._arrivals
        replaced = {note.get("replaces") for note in self._arrivals}
        for memory in gone:
            yield from retractions(memory.data, None)
            if memory.id not in replaced:
                # Forgetting it instead would bring back the version before it.
                text = f"A part of {PurePath(self._source).name} was removed."
                yield Note(text=text, source=self._source, key=str(memory.key), data={**_REMOVED})


def _current(versions: list[Memory]) -> Memory | None:
    return next((memory for memory in versions if memory.status == "current"), None)


def _pair(gone: list[Memory], arrivals: list[Note]) -> None:
    """Let each new section replace the vanished one that it is most like, if any."""
    if len(gone) * len(arrivals) > _MOST_COMPARED:
        return
    unpaired = {memory.id: set(terms(memory.text)) for memory in gone}
    for note in arrivals:
        words = set(terms(note["text"]))
        shares = {id: len(words & old) / (len(words | old) or 1) for id, old in unpaired.items()}
        if shares and max(shares.values()) >= _SAME_SECTION:
            note["replaces"] = max(shares, key=shares.__getitem__)
            del unpaired[note["replaces"]]
