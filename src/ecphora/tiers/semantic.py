"""The semantic tier: `brain.concepts`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ecphora
from ecphora import Brain, Memory, checks
from ecphora.errors import InputError
from ecphora.tiers.common import Accesses, brain_for, limit_of, packed, unpacked
from ecphora.tiers.scores import recalled

_NEAR = 0.7  # the default threshold for a vector; words are seldom that close


@dataclass
class Concept:
    """A concept as it stands now. Times are in seconds since the epoch."""

    name: str
    embedding: NDArray[np.float32] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    associations: set[str] = field(default_factory=set)
    access_count: int = 0
    last_accessed: float = 0.0
    creation_time: float = 0.0


class SemanticMemory:
    """Concepts in a hierarchy. `embedding_dim` is the length of the vectors that you give."""

    def __init__(
        self,
        embedding_dim: int = 384,
        enable_embeddings: bool = True,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.embedding_dim = checks.count(embedding_dim, "embedding_dim")
        self.enable_embeddings = checks.flag(enable_embeddings, "enable_embeddings")
        self.brain = brain_for(brain) if enable_embeddings else brain_for(brain, embedder=None)
        self._concepts = self.brain.concepts
        self._accesses = Accesses(self.brain)

    def __len__(self) -> int:
        return len(self._concepts)

    def __contains__(self, name: object) -> bool:
        return name in self._concepts

    def __repr__(self) -> str:
        return f"SemanticMemory(concepts={len(self)})"

    def add_concept(
        self,
        name: str,
        embedding: Any = None,
        attributes: Mapping[str, Any] | None = None,
        parent: str | None = None,
    ) -> bool:
        """False if it exists. With no `embedding`, it has the model's."""
        if name in self:
            return False
        self._write(name, embedding, attributes, parent)
        return True

    def update_concept(
        self, name: str, attributes: Mapping[str, Any] | None = None, embedding: Any = None
    ) -> bool:
        """Merge attributes into a concept. False if there is none."""
        if name not in self:
            return False
        self._write(name, embedding, attributes)
        return True

    def get_concept(self, name: str) -> Concept | None:
        concept = concept_named(self.brain, name)
        memory = self.brain.get(concept.id) if concept else None
        if concept is None or memory is None:
            return None
        self._accesses.note(concept.name)
        first = next(self.brain.memories(key=memory.key, history=True), memory)
        return Concept(
            name=concept.name,
            embedding=self._concepts.vector(name),
            attributes=unpacked(concept.attributes),
            associations=self.get_associations(name),
            access_count=self._accesses.counts[concept.name],
            last_accessed=self._accesses.latest[concept.name],
            creation_time=first.at.timestamp(),
        )

    def associate(self, concept1: str, concept2: str) -> bool:
        """Relate two concepts, both ways. False unless both exist."""
        first, second = concept_named(self.brain, concept1), concept_named(self.brain, concept2)
        if first and second:
            self.brain.link(first.name, second.name, "related_to")
        return bool(first and second)

    def get_associations(self, concept: str) -> set[str]:
        return set(self._concepts.related(concept))

    def get_children(self, parent: str) -> list[str]:
        return self._concepts.children(parent)

    def get_path_to_root(self, concept: str) -> list[str]:
        """The concept, its parent, and so on."""
        return [concept, *self._concepts.ancestors(concept)]

    def similarity_search(
        self, query: Any, top_k: int = 10, threshold: float | None = None
    ) -> list[tuple[str, float]]:
        """The concepts closest to a vector, from a cosine of 0.7 up, or to a text."""
        is_text, most = isinstance(query, str), limit_of(top_k, "top_k")
        default = 0.0 if is_text else _NEAR
        least = checks.number(default if threshold is None else threshold, "threshold", -1)
        found = self._concepts.similar(query if is_text else self._sized(query), limit=most or 1)
        return [(concept.name, score) for concept, score in found[:most] if score >= least]

    def keyword_search(self, query: str, top_k: int = 10) -> list[tuple[str, float]]:
        """The concepts that a query recalls by their names and attributes, the best first."""
        found = recalled(self.brain, query, limit_of(top_k, "top_k"), kind="concept")
        return [(name_of(memory), score) for memory, score in found]

    def get_stats(self) -> dict[str, Any]:
        names = [concept.name for concept in self._concepts]
        pairs = {
            frozenset((name, other)) for name in names for other in self.get_associations(name)
        }
        accesses = self._accesses.counts.total()
        return {
            "total_concepts": len(names),
            "with_embeddings": sum(self._concepts.vector(name) is not None for name in names),
            "total_associations": len(pairs),
            "total_accesses": accesses,
            "avg_accesses": accesses / len(names) if names else 0.0,
        }

    def _write(self, name: str, embedding: Any, attributes: Any, parent: str | None = None) -> None:
        vector = None if embedding is None else self._sized(embedding)
        given = packed(attributes, "attributes")
        self._concepts.add(name, parent=parent, attributes=given, vector=vector)

    def _sized(self, vector: Any) -> Any:
        with suppress(ValueError):  # a ragged list has no shape
            if np.shape(vector) == (self.embedding_dim,):
                return vector
        raise InputError(f"An embedding must be a flat list of {self.embedding_dim} numbers.")


def concept_named(brain: Brain, name: str) -> ecphora.Concept | None:
    """Like `brain.concepts.get`, but what can't be a name finds nothing."""
    return brain.concepts.get(name) if name in brain.concepts else None


def name_of(memory: Memory) -> str:
    """The name of the concept that a memory holds; for any other memory, its text."""
    is_concept = memory.kind == "concept" and isinstance(memory.data, dict)
    return str(memory.data.get("name", memory.text)) if is_concept else memory.text
