"""Working, episodic, semantic and procedural memory as four tiers, built on one `Brain`.

The names, arguments and results are those of the `hierarchical-memory` package, so that a program
written for it only has to change its import. See docs/tiers.md.
"""

from ecphora.tiers.consolidation import ConsolidationPipeline, ConsolidationStatus
from ecphora.tiers.episodic import EpisodicEvent, EpisodicMemory
from ecphora.tiers.hierarchy import HierarchicalMemory
from ecphora.tiers.pack import AgentPack
from ecphora.tiers.procedural import MasteryLevel, ProceduralMemory, Skill
from ecphora.tiers.retrieval import MemoryRetrieval, RetrievalMode, RetrievalResult
from ecphora.tiers.semantic import Concept, SemanticMemory
from ecphora.tiers.sharing import (
    MemorySharing,
    SharedMemory,
    SharingStrategy,
    create_memory_sharing,
)
from ecphora.tiers.working import WorkingMemory

# That package has a factory function for each class, with the same arguments.
create_working_memory = WorkingMemory
create_episodic_memory = EpisodicMemory
create_semantic_memory = SemanticMemory
create_procedural_memory = ProceduralMemory
create_consolidation_pipeline = ConsolidationPipeline
create_memory_retrieval = MemoryRetrieval

__all__ = [
    "AgentPack",
    "Concept",
    "ConsolidationPipeline",
    "ConsolidationStatus",
    "EpisodicEvent",
    "EpisodicMemory",
    "HierarchicalMemory",
    "MasteryLevel",
    "MemoryRetrieval",
    "MemorySharing",
    "ProceduralMemory",
    "RetrievalMode",
    "RetrievalResult",
    "SemanticMemory",
    "SharedMemory",
    "SharingStrategy",
    "Skill",
    "WorkingMemory",
    "create_consolidation_pipeline",
    "create_episodic_memory",
    "create_memory_retrieval",
    "create_memory_sharing",
    "create_procedural_memory",
    "create_semantic_memory",
    "create_working_memory",
]
