"""Share memories between agents. This wraps `brain.packs`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.errors import InputError
from ecphora.python_values import from_data, to_storable
from ecphora.tiers.common import Tier, as_text, check_enum, check_limit
from ecphora.tiers.events import EVENT, importance_of
from ecphora.tiers.pack import AgentPack
from ecphora.tiers.scores import is_blank, score_texts


class SharingStrategy(Enum):
    """Who gets a memory that is shared.

    - BROADCAST: every other member.
    - SELECTIVE: the members that are named.
    - QUERY_BASED: nobody at once. It is put on offer, for `query_memories` to find.
    - TRUST_BASED: the members whose trust in the sender reaches the threshold.
    """

    BROADCAST = "broadcast"
    SELECTIVE = "selective"
    QUERY_BASED = "query_based"
    TRUST_BASED = "trust_based"


# What `brain.packs` calls each strategy.
_BRAIN_STRATEGIES = {
    SharingStrategy.BROADCAST: "broadcast",
    SharingStrategy.SELECTIVE: "selective",
    SharingStrategy.QUERY_BASED: "request",
    SharingStrategy.TRUST_BASED: "trust",
}
_TIER_TAG_PREFIX = "shared:"  # a shared memory's type is kept as a tag, such as "shared:episodic"
# Recall searches all of an agent's memories, and only the received ones are wanted. So a query asks
# it for at least this many hits.
_MIN_RECALL_LIMIT = 50


@dataclass
class SharedMemory:
    """A memory as an agent received it. That agent's `Brain.feedback` takes its `id`."""

    content: Any
    source_agent: str
    timestamp: float = 0.0
    memory_type: str = "episodic"
    importance: float = 0.5
    access_count: int = 0
    shared_with: set[str] = field(default_factory=set)
    id: str = ""


class MemorySharing:
    """Share and receive memories on behalf of any member of a pack.

    - `pack`: the agents.
    - `default_strategy`: the strategy to use when `share_memory` names none.
    - `trust_threshold`: the trust that a member needs in a sender, for "trust_based" sharing.
    - `enable_conflict_resolution`: with False, `resolve_conflict` always picks its first argument.

    Access counts and logs are not stored: they last as long as this object.
    """

    def __init__(
        self,
        pack: AgentPack,
        default_strategy: SharingStrategy | str = SharingStrategy.TRUST_BASED,
        trust_threshold: float = 0.5,
        enable_conflict_resolution: bool = True,
    ) -> None:
        self.pack = pack
        self.default_strategy = check_enum(SharingStrategy, default_strategy, "strategy")
        self.trust_threshold = checks.number(trust_threshold, "trust_threshold")
        self.enable_conflict_resolution = enable_conflict_resolution
        self._access_logs: dict[str, list[dict[str, Any]]] = {}
        self._access_counts: Counter[str] = Counter()
        pack._set_rules(_BRAIN_STRATEGIES[self.default_strategy], self.trust_threshold)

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
        """Have an agent remember something and share it. False if nobody got it or can get it.

        - `agent_id`: the name of the member who shares.
        - `content`: a text, or other data.
        - `memory_type`: the name of a tier, by which receivers can filter.
        - `importance`: from 0 to 1.
        - `strategy`: who is to get it. By default, `default_strategy` decides.
        - `target_agents`: the names of the members to send it to.
        """
        brain, tier = (
            self.pack._member_brain(agent_id),
            check_enum(Tier, memory_type, "memory_type"),
        )
        if strategy is None:
            strategy = self.default_strategy
        strategy = check_enum(SharingStrategy, strategy, "strategy")
        targets = [
            name for name in checks.labels(target_agents, "target_agents") if name != agent_id
        ]
        for name in targets:
            self.pack._check_member(name)
        if strategy is SharingStrategy.QUERY_BASED and targets:
            raise InputError("An offer is open to the whole pack: name no target_agents.")
        # There is nobody to send to: a selective share named no one, or only the sender was named.
        if not targets and (strategy is SharingStrategy.SELECTIVE or target_agents):
            return False
        stored_content = to_storable(content)
        checks.json_data(stored_content, "content")
        memory = brain.remember(
            as_text(content),
            source=f"pack {self.pack.pack_id}, {tier.value}",
            kind=EVENT if tier is Tier.EPISODIC else "fact",
            tags=[_TIER_TAG_PREFIX + tier.value],
            data=None if isinstance(content, str) else {"content": stored_content},
            importance=checks.number(importance, "importance"),
        )
        share = brain.packs.share(
            self.pack.pack_id, memory.id, to=targets, strategy=_BRAIN_STRATEGIES[strategy]
        )
        return bool(share.recipients) or share.offered

    def receive_shared_memories(
        self, agent_id: str, memory_type: str | None = None, min_importance: float = 0.0
    ) -> list[SharedMemory]:
        """All that the member `agent_id` has received, oldest first. Reading removes nothing.

        `memory_type` and `min_importance` keep only the memories of that type and importance.
        """
        tier = None if memory_type is None else check_enum(Tier, memory_type, "memory_type").value
        min_importance = checks.number(min_importance, "min_importance")
        received = self.pack._member_brain(agent_id).packs.received(self.pack.pack_id)
        wanted = [
            memory
            for memory in received
            if tier in (None, _tier_name_of(memory)) and importance_of(memory) >= min_importance
        ]
        return self._log_and_present(agent_id, wanted)

    def query_memories(self, agent_id: str, query: str, limit: int = 10) -> list[SharedMemory]:
        """Up to `limit` shared memories that fit a `query`, best first.

        It searches what the member `agent_id` has received, and what other members have on offer.
        """
        brain, pack_id = self.pack._member_brain(agent_id), self.pack.pack_id
        limit = check_limit(limit)
        received = {memory.id: memory for memory in brain.packs.received(pack_id)}
        if is_blank(query):
            return self._log_and_present(agent_id, list(received.values())[:limit])
        recalled = brain.recall(query, limit=max(limit, _MIN_RECALL_LIMIT), history=True).hits
        received_hits = [hit for hit in recalled if hit.memory.id in received]
        offered_hits = brain.packs.search(pack_id, query, limit=max(limit, 1)).hits
        hits = offered_hits + received_hits
        memories = {hit.memory.id: hit.memory for hit in hits}
        scores = score_texts(brain, query, {hit.memory.id: hit.passage for hit in hits})
        best_ids = sorted(scores, key=lambda id: -scores[id])[:limit]
        return self._log_and_present(agent_id, [memories[id] for id in best_ids])

    def update_trust(self, agent1: str, agent2: str, delta: float) -> None:
        """Add `delta` to the trust of `agent1` in `agent2`, keeping it within 0 to 1."""
        trust = self.pack.get_trust(agent1, agent2) + checks.number(delta, "delta", -1)
        self.pack.set_trust(agent1, agent2, min(max(trust, 0.0), 1.0))

    def resolve_conflict(self, memory1: SharedMemory, memory2: SharedMemory) -> SharedMemory:
        """The more important of `memory1` and `memory2`; if they are equal, the newer."""
        if not self.enable_conflict_resolution:
            return memory1
        return max(memory1, memory2, key=lambda memory: (memory.importance, memory.timestamp))

    def get_access_logs(self, agent_id: str) -> list[dict[str, Any]]:
        """An entry for each memory that this object has returned to the member `agent_id`."""
        self.pack._check_member(agent_id)
        return list(self._access_logs.get(agent_id, ()))

    def get_sharing_stats(self) -> dict[str, Any]:
        """Counts of shared memories, accesses and members, and the mean trust."""
        matrix = self.pack.trust_matrix
        trusts = [trust for row in matrix.values() for trust in row.values()]
        types: Counter[str] = Counter()
        for brain in map(self.pack._member_brain, matrix):
            originals = (brain.get(share.id) for share in brain.packs.shared(self.pack.pack_id))
            types.update(_tier_name_of(memory) for memory in originals if memory)
        return {
            "total_shared": types.total(),
            "memory_types": dict(types),
            "total_accesses": self._access_counts.total(),
            "pack_members": len(matrix),
            "avg_trust": sum(trusts) / len(trusts) if trusts else self.trust_threshold,
        }

    def _log_and_present(self, agent_id: str, memories: list[Memory]) -> list[SharedMemory]:
        """Record that an agent accessed these memories, and convert them to results."""
        now = self.pack._member_brain(agent_id).now.timestamp()
        recipients = self._recipients_by_memory_id() if memories else {}
        self._access_counts.update(memory.id for memory in memories)
        self._access_logs.setdefault(agent_id, []).extend(
            {"id": memory.id, "source_agent": memory.origin, "timestamp": now}
            for memory in memories
        )
        return [
            SharedMemory(
                content=_content_of(memory),
                source_agent=memory.origin or agent_id,
                timestamp=memory.at.timestamp(),
                memory_type=_tier_name_of(memory),
                importance=importance_of(memory),
                access_count=self._access_counts[memory.id],
                shared_with=recipients.get(memory.id, set()),
                id=memory.id,
            )
            for memory in memories
        ]

    def _recipients_by_memory_id(self) -> dict[str, set[str]]:
        """Who has received each memory. Every recipient's copy of a memory has the same id."""
        recipients: dict[str, set[str]] = {}
        for member in self.pack.members:
            for copy in self.pack._member_brain(member).packs.received(self.pack.pack_id):
                recipients.setdefault(copy.id, set()).add(member)
        return recipients


def create_memory_sharing(
    pack_id: str,
    members: Iterable[str],
    default_strategy: SharingStrategy | str = SharingStrategy.TRUST_BASED,
    trust_threshold: float = 0.5,
    enable_conflict_resolution: bool = True,
    *,
    brain: Brain | None = None,
) -> MemorySharing:
    """Make an `AgentPack` and its `MemorySharing`. Members and trust from an earlier run are kept.

    `pack_id`, `members` and `brain` are the arguments of `AgentPack`. `default_strategy`,
    `trust_threshold` and `enable_conflict_resolution` are those of `MemorySharing`.
    """
    strategy = check_enum(SharingStrategy, default_strategy, "strategy")
    threshold = checks.number(trust_threshold, "trust_threshold")
    pack = AgentPack(pack_id, members, brain=brain)
    return MemorySharing(pack, strategy, threshold, enable_conflict_resolution)


def _tier_name_of(memory: Memory) -> str:
    """The `memory_type` that `share_memory` was given. For any other memory, its kind decides."""
    for tier in Tier:
        if _TIER_TAG_PREFIX + tier.value in memory.tags:
            return tier.value
    return "episodic" if memory.kind == EVENT else "semantic"


def _content_of(memory: Memory) -> Any:
    """The `content` that `share_memory` was given. For any other memory, its text."""
    is_from_share_memory = any(tag.startswith(_TIER_TAG_PREFIX) for tag in memory.tags)
    if is_from_share_memory and isinstance(memory.data, dict):
        return from_data(memory.data.get("content", memory.text))
    return memory.text
