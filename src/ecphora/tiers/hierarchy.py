"""`HierarchicalMemory`: the four tiers on one brain."""

import os
from collections.abc import Iterable
from typing import Any, Self

from ecphora import Brain
from ecphora.tiers.common import use_or_open_brain
from ecphora.tiers.consolidation import ConsolidationPipeline
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.procedural import ProceduralMemory
from ecphora.tiers.retrieval import MemoryRetrieval, RetrievalMode, RetrievalResult
from ecphora.tiers.semantic import SemanticMemory
from ecphora.tiers.sharing import MemorySharing, SharingStrategy, create_memory_sharing
from ecphora.tiers.working import WorkingMemory


class HierarchicalMemory:
    """The four tiers, with search across them, consolidation and sharing.

    - `working_capacity`, `episodic_capacity`: the most working items, and events, to keep.
    - `semantic_embedding_dim`: the length of the vectors that you give for concepts.
    - `practice_threshold`: the number of practices from one level of a skill to the next.
    - `consolidation_threshold`: the importance from which `consolidate` moves an item up a tier.
    - `retrieval_top_k`: how many results a search gives by default.
    - `store`: a file's path or a Redis URL. By default, everything is in memory and is not saved.
    - `brain`: an open brain to use in place of a `store`.
    - `brain_arguments`: any other keyword, such as `name`, `clock` or `embedder`, goes to `Brain`.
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
        **brain_arguments: Any,
    ) -> None:
        settings = {"working_capacity": working_capacity, "practice_threshold": practice_threshold}
        if store is not None:
            brain_arguments["store"] = store
        self._owns_brain = brain is None
        self.brain = brain = use_or_open_brain(brain, settings, **brain_arguments)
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
        """Close the brain, unless the caller passed it in. Every write was already durable."""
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
        """Search the tiers. The best result comes first.

        - `query`: a text, or a vector to search concepts by.
        - `mode`: "semantic", "temporal", "contextual", "spatial", "associative" or "hybrid".
        - `tier`: search only "working", "episodic", "semantic" or "procedural".
        - `top_k`: the most results to give.
        - `kwargs`: the filters of `MemoryRetrieval.search`, such as `start_time`.
        """
        return self.retrieval.search(query, mode, tier, top_k, **kwargs)

    def consolidate(self, batch_size: int = 10) -> int:
        """Move up to `batch_size` items up a tier: first the queued, then the important.

        Returns how many items moved.
        """
        return self.consolidation._consolidate(batch_size)

    def initialize_sharing(
        self,
        pack_id: str,
        members: Iterable[str],
        strategy: SharingStrategy | str = "trust_based",
        trust_threshold: float = 0.5,
    ) -> None:
        """Set up `self.sharing`, for a pack of agents in this store.

        - `pack_id`: the pack's name.
        - `members`: the agents' names. Each is the brain of that name in the store.
        - `strategy`: the `SharingStrategy` to use when `share_memory` names none.
        - `trust_threshold`: the trust that a member needs in a sender, for "trust_based" sharing.
        """
        self.sharing = create_memory_sharing(
            pack_id, members, strategy, trust_threshold, brain=self.brain
        )

    def get_stats(self) -> dict[str, Any]:
        """Sizes and totals for each tier, for consolidation and for sharing."""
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
