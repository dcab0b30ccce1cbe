"""`HierarchicalMemory`: the four tiers on one brain."""

import os
from collections.abc import Iterable
from typing import Any, Self

from ecphora import Brain
from ecphora.tiers.common import brain_for
from ecphora.tiers.consolidation import ConsolidationPipeline
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.procedural import ProceduralMemory
from ecphora.tiers.retrieval import MemoryRetrieval, RetrievalMode, RetrievalResult
from ecphora.tiers.semantic import SemanticMemory
from ecphora.tiers.sharing import MemorySharing, SharingStrategy, create_memory_sharing
from ecphora.tiers.working import WorkingMemory


class HierarchicalMemory:
    """It lives in memory, unless it is given a `store` (and a `name`) or an open `brain`.

    Any other keyword, such as `clock` or `embedder`, goes to `Brain`.
    """

    def __init__(
        self,
        working_capacity: int = 20,
        episodic_capacity: int = 1000,
        semantic_embedding_dim: int = 384,
        practice_threshold: int = 10,
        consolidation_threshold: float = 0.7,
        retrieval_top_k: int = 10,
        *,
        store: str | os.PathLike[str] | None = None,
        brain: Brain | None = None,
        **opening: Any,
    ) -> None:
        sizes = {"working_capacity": working_capacity, "practice_threshold": practice_threshold}
        if store is not None:
            opening["store"] = store
        self._owns_brain = brain is None
        self.brain = brain = brain_for(brain, sizes, **opening)
        self.working = WorkingMemory(brain=brain)
        self.episodic = EpisodicMemory(episodic_capacity, brain=brain)
        self.semantic = SemanticMemory(semantic_embedding_dim, brain=brain)
        self.procedural = ProceduralMemory(brain=brain)
        tiers = (self.working, self.episodic, self.semantic)
        self.consolidation = ConsolidationPipeline(*tiers, consolidation_threshold)
        self.retrieval = MemoryRetrieval(*tiers, self.procedural, retrieval_top_k)
        self.sharing: MemorySharing | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"HierarchicalMemory(brain={self.brain!r})"

    def close(self) -> None:
        """Close the brain, unless it was given. Every write was already durable."""
        if self._owns_brain:
            self.brain.close()

    def search(
        self,
        query: Any,
        mode: RetrievalMode | str = "semantic",
        tier: str | None = None,
        top_k: int | None = None,
        **kwargs: Any,
    ) -> list[RetrievalResult]:
        """Search every tier, or one. It takes the keywords of `MemoryRetrieval.search`."""
        return self.retrieval.search(query, mode, tier, top_k, **kwargs)

    def consolidate(self, batch_size: int = 10) -> int:
        """Move up what is queued, and then whatever is important. Returns how many items moved."""
        return self.consolidation._consolidate(batch_size)

    def initialize_sharing(
        self,
        pack_id: str,
        members: Iterable[str],
        strategy: SharingStrategy | str = "trust_based",
        trust_threshold: float = 0.5,
    ) -> None:
        """Set up `sharing`. Each member is the brain of that name in this store."""
        self.sharing = create_memory_sharing(
            pack_id, members, strategy, trust_threshold, brain=self.brain
        )

    def get_stats(self) -> dict[str, Any]:
        return {
            "working": {"items": len(self.working), "capacity": self.working.capacity},
            "episodic": {"events": len(self.episodic), "capacity": self.episodic.capacity},
            "semantic": {
                "concepts": len(self.semantic),
                "embedding_dim": self.semantic.embedding_dim,
            },
            "procedural": self.procedural.get_stats(),
            "consolidation": self.consolidation.get_consolidation_stats(),
            "sharing": self.sharing.get_sharing_stats() if self.sharing else None,
        }
