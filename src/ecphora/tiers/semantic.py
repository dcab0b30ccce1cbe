"""The semantic tier, which wraps `brain.concepts`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ecphora
from ecphora import Brain, Memory, checks
from ecphora.errors import InputError
from ecphora.tiers.common import (
    AccessCounter,
    check_limit,
    decode_values,
    encode_values,
    use_or_open_brain,
)
from ecphora.tiers.scores import search_memories

# The default threshold of a search by vector, as in the `hierarchical-memory` package. A search by
# text has none, since a few words are seldom this similar to a concept.
_DEFAULT_MIN_COSINE = 0.7


@dataclass
class Concept:
    """A snapshot of a concept. Times are in seconds since the epoch."""

    name: str
    embedding: NDArray[np.float32] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    associations: set[str] = field(default_factory=set)
    access_count: int = 0
    last_accessed: float = 0.0
    creation_time: float = 0.0


class SemanticMemory:
    """Concepts, with attributes, parents and associations.

    - `embedding_dim`: the length of the vectors that you give. The model's may have another.
    - `enable_embeddings`: with False, the new brain has no embedding model and searches by words.
    - `brain`: an open brain to keep the concepts in. By default, a new one in memory.
    """

    def __init__(
        self,
        embedding_dim: int = 384,
        enable_embeddings: bool = True,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.embedding_dim = checks.count(embedding_dim, "embedding_dim")
        self.enable_embeddings = checks.flag(enable_embeddings, "enable_embeddings")
        if enable_embeddings:
            self.brain = use_or_open_brain(brain)
        else:
            self.brain = use_or_open_brain(brain, embedder=None)
        self._concepts = self.brain.concepts
        self._accesses = AccessCounter(self.brain)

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
        """Add a concept. Returns False, and changes nothing, if it exists.

        - `name`: what the concept is called. Case makes no difference.
        - `embedding`: your own vector for it. By default, the model's embedding of its text.
        - `attributes`: any names and values to keep with it.
        - `parent`: the name of what it is a kind of.
        """
        if name in self:
            return False
        self._write(name, embedding, attributes, parent)
        return True

    def update_concept(
        self, name: str, attributes: Mapping[str, Any] | None = None, embedding: Any = None
    ) -> bool:
        """Update the concept with this `name`. Returns False if there is none.

        `attributes` are merged into those that it has, and an `embedding` replaces its vector.
        """
        if name not in self:
            return False
        self._write(name, embedding, attributes)
        return True

    def get_concept(self, name: str) -> Concept | None:
        """The concept with this `name`, or None."""
        concept = find_concept(self.brain, name)
        memory = self.brain.get(concept.id) if concept else None
        if concept is None or memory is None:
            return None
        self._accesses.record(concept.name)
        first_version = next(self.brain.memories(key=memory.key, history=True), memory)
        return Concept(
            name=concept.name,
            embedding=self._concepts.vector(name),
            attributes=decode_values(concept.attributes),
            associations=self.get_associations(name),
            access_count=self._accesses.counts[concept.name],
            last_accessed=self._accesses.last_times[concept.name],
            creation_time=first_version.at.timestamp(),
        )

    def associate(self, concept1: str, concept2: str) -> bool:
        """Associate `concept1` and `concept2` with each other. False unless both are concepts."""
        first, second = find_concept(self.brain, concept1), find_concept(self.brain, concept2)
        if first and second:
            self.brain.link(first.name, second.name, "related_to")
        return bool(first and second)

    def get_associations(self, concept: str) -> set[str]:
        """The names that are associated with the name `concept`."""
        return set(self._concepts.related(concept))

    def get_children(self, parent: str) -> list[str]:
        """The names of what is a kind of `parent`."""
        return self._concepts.children(parent)

    def get_path_to_root(self, concept: str) -> list[str]:
        """The name `concept`, then its parent, its parent's parent and so on."""
        return [concept, *self._concepts.ancestors(concept)]

    def similarity_search(
        self, query: Any, top_k: int = 10, threshold: float | None = None
    ) -> list[tuple[str, float]]:
        """The names of the most similar concepts, best first, each with its similarity.

        - `query`: a vector of length `embedding_dim`, or a text.
        - `top_k`: the most concepts to give.
        - `threshold`: the lowest similarity to give. By default 0.7 for a vector, and 0 for a text.
        """
        is_text, limit = isinstance(query, str), check_limit(top_k, "top_k")
        if threshold is None:
            threshold = 0.0 if is_text else _DEFAULT_MIN_COSINE
        min_score = checks.number(threshold, "threshold", -1)
        if not is_text:
            self._check_embedding(query)
        matches = self._concepts.similar(query, limit=max(limit, 1))  # it refuses a limit of 0
        return [(concept.name, score) for concept, score in matches[:limit] if score >= min_score]

    def keyword_search(self, query: str, top_k: int = 10) -> list[tuple[str, float]]:
        """Up to `top_k` concepts whose names or attributes fit the `query`, each with a score."""
        matches = search_memories(self.brain, query, check_limit(top_k, "top_k"), kind="concept")
        return [(name_or_text(memory), score) for memory, score in matches]

    def get_stats(self) -> dict[str, Any]:
        """Counts of concepts, embeddings, associations and calls of `get_concept`."""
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
        if embedding is not None:
            self._check_embedding(embedding)
        stored_attributes = encode_values(attributes, "attributes")
        self._concepts.add(name, parent=parent, attributes=stored_attributes, vector=embedding)

    def _check_embedding(self, vector: Any) -> None:
        with suppress(ValueError):  # a ragged list has no shape
            if np.shape(vector) == (self.embedding_dim,):
                return
        raise InputError(f"An embedding must be a flat list of {self.embedding_dim} numbers.")


def find_concept(brain: Brain, name: str) -> ecphora.Concept | None:
    """Like `brain.concepts.get`, but an invalid name, such as "", gives None and no error."""
    return brain.concepts.get(name) if name in brain.concepts else None


def name_or_text(memory: Memory) -> str:
    """The name of the concept that a memory holds; for any other memory, its text."""
    is_concept = memory.kind == "concept" and isinstance(memory.data, dict)
    return str(memory.data.get("name", memory.text)) if is_concept else memory.text
