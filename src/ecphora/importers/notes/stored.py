"""What a brain holds of one document or schema from earlier imports.

A "section" is a memory with a key: a passage of a document, or a table of a schema. Its "versions"
are all the memories that have had its key, oldest first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ecphora.brain import Brain
from ecphora.core.results import REMOVAL_NOTICE, Memory

REMOVAL_DATA = {"removed": True}  # by which a removal notice of storage format 1 is known


class StoredDocument:
    """A document's `name` is its episode, and starts its keys. It is the first path that it had."""

    def __init__(self, name: str, memories: Iterable[Memory]) -> None:
        self.name = name
        self.versions: dict[str, list[Memory]] = defaultdict(list)  # by key
        for memory in sorted(memories, key=lambda memory: memory.recorded_at):
            if is_section_of(name, memory):
                self.versions[str(memory.key)].append(memory)

    def current(self) -> Iterator[Memory]:
        for versions in self.versions.values():
            if (memory := current_version(versions)) and not is_removal(memory):
                yield memory

    def sources(self) -> set[str]:
        """Where its current sections came from. There are several if it has several checkouts."""
        return {str(memory.source) for memory in self.current()}

    def texts(self) -> Iterator[str]:
        """Its sections as the file last had them, whatever a user has corrected or forgotten."""
        for versions in self.versions.values():
            current = current_version(versions)
            if current and not is_removal(current):
                yield before_corrections(current, versions).text
            elif versions[-1].status == "forgotten":
                yield versions[-1].text


def memories_from(brain: Brain, source: str) -> list[Memory]:
    return list(brain.memories(source=source, history=True, forgotten=True))


def load_document(brain: Brain, name: str) -> StoredDocument:
    memories = list(brain.memories(episode=name, history=True, forgotten=True))
    if any(memory.status != "current" for memory in memories):
        # The removal notices of format 1 have no episode.
        memories += [memory for memory in memories_from(brain, name) if not memory.episode]
    return StoredDocument(name, memories)


def is_section_of(name: str, memory: Memory) -> bool:
    return (memory.key or "").startswith(f"{name}#") and not memory.origin


def is_removal(memory: Memory) -> bool:
    return memory.kind == REMOVAL_NOTICE or memory.data == REMOVAL_DATA


def current_version(versions: list[Memory]) -> Memory | None:
    return next((memory for memory in versions if memory.status == "current"), None)


def before_corrections(memory: Memory, versions: list[Memory]) -> Memory:
    """The latest version that an import wrote.

    A user's correction sets `replaces` to a version with the same key. An import never does.
    """
    versions_by_id = {version.id: version for version in versions}
    while memory.replaces in versions_by_id:
        memory = versions_by_id[memory.replaces]
    return memory


def data_field(data: object, name: str) -> object:
    return data.get(name) if isinstance(data, dict) else None


def body_of(text: str) -> str:
    """A section's text without its line of headings, which holds the file's name."""
    return text.partition("\n")[2] or text
