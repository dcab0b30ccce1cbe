"""Sharing between agents: `brain.packs`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.errors import InputError
from ecphora.python_values import from_data, to_storable
from ecphora.tiers.common import Tier, as_text, choice, limit_of
from ecphora.tiers.events import EVENT, importance_of
from ecphora.tiers.pack import AgentPack
from ecphora.tiers.scores import fitting, is_blank


class SharingStrategy(Enum):
    BROADCAST = "broadcast"
    SELECTIVE = "selective"
    QUERY_BASED = "query_based"
    TRUST_BASED = "trust_based"


_STRATEGIES = {
    SharingStrategy.BROADCAST: "broadcast",
    SharingStrategy.SELECTIVE: "selective",
    SharingStrategy.QUERY_BASED: "request",
    SharingStrategy.TRUST_BASED: "trust",
}
_TAG = "shared:"  # and a tier's name
_MOST_COMPARED = 50  # received memories that a query is matched with


@dataclass
class SharedMemory:
    """A memory as an agent received it. `id` is the one to give that agent's `Brain.feedback`."""

    content: Any
    source_agent: str
    timestamp: float = 0.0
    memory_type: str = "episodic"
    importance: float = 0.5
    access_count: int = 0
    shared_with: set[str] = field(default_factory=set)
    id: str = ""


class MemorySharing:
    """Share as any member of a pack. The counts and the logs of accesses are not stored."""

    def __init__(
        self,
        pack: AgentPack,
        default_strategy: SharingStrategy | str = SharingStrategy.TRUST_BASED,
        trust_threshold: float = 0.5,
        enable_conflict_resolution: bool = True,
    ) -> None:
        self.pack = pack
        self.default_strategy = choice(SharingStrategy, default_strategy, "strategy")
        self.trust_threshold = checks.number(trust_threshold, "trust_threshold")
        self.enable_conflict_resolution = enable_conflict_resolution
        self._logs: dict[str, list[dict[str, Any]]] = {}
        self._counts: Counter[str] = Counter()
        pack._set_rules(_STRATEGIES[self.default_strategy], self.trust_threshold)

    def __repr__(self) -> str:
        return f"MemorySharing(pack={self.pack.pack_id!r}, members={len(self.pack.members)})"

    def share_memory(
        self,
        agent_id: str,
        content: Any,
        memory_type: str = "episodic",
        importance: float = 0.5,
        strategy: SharingStrategy | str | None = None,
        target_agents: Iterable[str] | None = None,
    ) -> bool:
        """Remember something as an agent, and share it. False if it reached no one."""
        brain, tier = self.pack._brain_of(agent_id), choice(Tier, memory_type, "memory_type")
        way = self.default_strategy if strategy is None else strategy
        way = choice(SharingStrategy, way, "strategy")
        targets = [
            name for name in checks.labels(target_agents, "target_agents") if name != agent_id
        ]
        for name in targets:
            self.pack._brain_of(name)
        if way is SharingStrategy.QUERY_BASED and targets:
            raise InputError("An offer is open to the whole pack: name no target_agents.")
        if not targets and (way is SharingStrategy.SELECTIVE or target_agents):
            return False
        stored = to_storable(content)
        checks.plain_data(stored, "content")
        memory = brain.remember(
            as_text(content),
            source=f"pack {self.pack.pack_id}, {tier.value}",
            kind=EVENT if tier is Tier.EPISODIC else "fact",
            tags=[_TAG + tier.value],
            data=None if isinstance(content, str) else {"content": stored},
            importance=checks.number(importance, "importance"),
        )
        share = brain.packs.share(
            self.pack.pack_id, memory.id, to=targets, strategy=_STRATEGIES[way]
        )
        return bool(share.recipients) or share.offered

    def receive_shared_memories(
        self, agent_id: str, memory_type: str | None = None, min_importance: float = 0.0
    ) -> list[SharedMemory]:
        """All that an agent has received, in order of arrival. It consumes nothing."""
        tier = None if memory_type is None else choice(Tier, memory_type, "memory_type").value
        least = checks.number(min_importance, "min_importance")
        received = self.pack._brain_of(agent_id).packs.received(self.pack.pack_id)
        wanted = [
            memory
            for memory in received
            if tier in (None, _type_of(memory)) and importance_of(memory) >= least
        ]
        return self._hand_over(agent_id, wanted)

    def query_memories(self, agent_id: str, query: str, limit: int = 10) -> list[SharedMemory]:
        """What fits a query, among what the agent has received and what others offer."""
        brain, name, most = self.pack._brain_of(agent_id), self.pack.pack_id, limit_of(limit)
        received = {memory.id: memory for memory in brain.packs.received(name)}
        if is_blank(query):
            return self._hand_over(agent_id, [*received.values()][:most])
        recalled = brain.recall(query, limit=max(most, _MOST_COMPARED), history=True).hits
        own = [hit for hit in recalled if hit.memory.id in received]
        hits = brain.packs.search(name, query, limit=most or 1).hits + own
        memories = {hit.memory.id: hit.memory for hit in hits}
        fits = fitting(brain, query, {hit.memory.id: hit.passage for hit in hits})
        best = sorted(fits, key=lambda id: -fits[id])[:most]
        return self._hand_over(agent_id, [memories[id] for id in best])

    def update_trust(self, agent1: str, agent2: str, delta: float) -> None:
        """Move the trust of `agent1` in `agent2`, no further than 0 or 1."""
        trust = self.pack.get_trust(agent1, agent2) + checks.number(delta, "delta", -1)
        self.pack.set_trust(agent1, agent2, min(max(trust, 0.0), 1.0))

    def resolve_conflict(self, memory1: SharedMemory, memory2: SharedMemory) -> SharedMemory:
        """The more important of two, or else the newer. With resolution off, the first."""
        rivals = (memory1, memory2) if self.enable_conflict_resolution else (memory1,)
        return max(rivals, key=lambda memory: (memory.importance, memory.timestamp))

    def get_access_logs(self, agent_id: str) -> list[dict[str, Any]]:
        self.pack._brain_of(agent_id)
        return list(self._logs.get(agent_id, ()))

    def get_sharing_stats(self) -> dict[str, Any]:
        matrix = self.pack.trust_matrix
        trusts = [trust for row in matrix.values() for trust in row.values()]
        types: Counter[str] = Counter()
        for brain in map(self.pack._brain_of, matrix):
            originals = (brain.get(share.id) for share in brain.packs.shared(self.pack.pack_id))
            types.update(_type_of(memory) for memory in originals if memory)
        return {
            "total_shared": types.total(),
            "memory_types": dict(types),
            "total_accesses": self._counts.total(),
            "pack_members": len(matrix),
            "avg_trust": sum(trusts) / len(trusts) if trusts else self.trust_threshold,
        }

    def _hand_over(self, agent_id: str, memories: list[Memory]) -> list[SharedMemory]:
        name, now = self.pack.pack_id, self.pack._brain_of(agent_id).now.timestamp()
        holders: dict[str, set[str]] = {}  # a copy has one id, in whichever brain
        for member in self.pack.members if memories else ():
            for copy in self.pack._brain_of(member).packs.received(name):
                holders.setdefault(copy.id, set()).add(member)
        self._counts.update(memory.id for memory in memories)
        self._logs.setdefault(agent_id, []).extend(
            {"id": memory.id, "source_agent": memory.origin, "timestamp": now}
            for memory in memories
        )
        return [
            SharedMemory(
                content=_content_of(memory),
                source_agent=memory.origin or agent_id,
                timestamp=memory.at.timestamp(),
                memory_type=_type_of(memory),
                importance=importance_of(memory),
                access_count=self._counts[memory.id],
                shared_with=holders.get(memory.id, set()),
                id=memory.id,
            )
            for memory in memories
        ]


def create_memory_sharing(
    pack_id: str,
    members: Iterable[str],
    default_strategy: SharingStrategy | str = SharingStrategy.TRUST_BASED,
    trust_threshold: float = 0.5,
    enable_conflict_resolution: bool = True,
    *,
    brain: Brain | None = None,
) -> MemorySharing:
    """Set up a pack in the store of `brain`. Members and trust from an earlier run are kept."""
    strategy = choice(SharingStrategy, default_strategy, "strategy")
    threshold = checks.number(trust_threshold, "trust_threshold")
    pack = AgentPack(pack_id, members, brain=brain)
    return MemorySharing(pack, strategy, threshold, enable_conflict_resolution)


def _type_of(memory: Memory) -> str:
    named = (tier.value for tier in Tier if _TAG + tier.value in memory.tags)
    return next(named, "episodic" if memory.kind == EVENT else "semantic")


def _content_of(memory: Memory) -> Any:
    is_ours = any(tag.startswith(_TAG) for tag in memory.tags) and isinstance(memory.data, dict)
    return from_data(memory.data.get("content", memory.text)) if is_ours else memory.text
