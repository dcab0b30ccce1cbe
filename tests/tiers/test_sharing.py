"""Sharing through the tiers, which rests on packs."""

import pytest

from ecphora import InputError
from ecphora.tiers import HierarchicalMemory, SharingStrategy, create_memory_sharing

AGENTS = ["ana", "ben", "cy"]


def heard(sharing, agent, **filters):
    return [shared.content for shared in sharing.receive_shared_memories(agent, **filters)]


def test_what_is_shared_arrives_and_lasts(store):
    with HierarchicalMemory(store=store) as memory:
        memory.initialize_sharing("team", AGENTS, strategy="trust_based", trust_threshold=0.7)
        memory.sharing.pack.set_trust("cy", "ana", 0.3)
        assert memory.sharing.share_memory("ana", "The deadline has moved", importance=0.9)
    with HierarchicalMemory(store=store, name="ben") as memory:
        memory.initialize_sharing("team", AGENTS, trust_threshold=0.7)
        [shared] = memory.sharing.receive_shared_memories("ben")
        assert (shared.source_agent, shared.importance, shared.shared_with) == ("ana", 0.9, {"ben"})
        assert heard(memory.sharing, "cy") == heard(memory.sharing, "ana") == []
        assert memory.search("due date")[0].content == "The deadline has moved"
        assert memory.sharing.get_access_logs("ben")[0]["source_agent"] == "ana"
        assert memory.get_stats()["sharing"] == {
            "total_shared": 1,
            "memory_types": {"episodic": 1},
            "total_accesses": 1,
            "pack_members": 3,
            "avg_trust": pytest.approx((5 * 0.7 + 0.3) / 6),
        }


def test_each_strategy():
    sharing = create_memory_sharing("team", AGENTS)
    for doubter in ("ben", "cy"):
        sharing.update_trust(doubter, "ana", -0.9)
    assert sharing.pack.trust_matrix["ben"] == {"ana": 0, "cy": 0.5}
    assert not sharing.share_memory("ana", "Nobody listens")
    assert sharing.share_memory("ana", {"port": 80}, "semantic", 0.2, SharingStrategy.BROADCAST)
    assert sharing.share_memory("ana", "For Cy", strategy="selective", target_agents=["cy"])
    assert not sharing.share_memory("ana", "For no one", strategy="selective")
    assert sharing.share_memory("cy", "Rotate the keys weekly", strategy="query_based")

    assert heard(sharing, "ben") == heard(sharing, "cy", memory_type="semantic") == [{"port": 80}]
    assert heard(sharing, "cy", min_importance=0.5) == ["For Cy"]
    assert [found.source_agent for found in sharing.query_memories("ben", "key rotation")] == ["cy"]
    assert [found.content for found in sharing.query_memories("ben", "port")] == [{"port": 80}]
    assert sharing.resolve_conflict(*sharing.receive_shared_memories("cy")).content == "For Cy"


def test_a_non_member_is_refused_until_it_is_added():
    sharing = create_memory_sharing("team", AGENTS, SharingStrategy.BROADCAST)
    for call in (
        lambda: sharing.share_memory("eve", "Hello"),
        lambda: sharing.share_memory("ana", "Hello", target_agents=["eve"]),
        lambda: sharing.receive_shared_memories("eve"),
        lambda: sharing.pack.set_trust("ana", "eve", 1),
    ):
        with pytest.raises(InputError, match="not a member"):
            call()
    sharing.pack.add_member("eve")
    assert sharing.pack.members == {*AGENTS, "eve"}
    assert sharing.share_memory("eve", "Hello")


def test_later_news_does_not_take_back_what_was_received():
    sharing = create_memory_sharing("team", AGENTS)
    news = ["The deadline is Monday", "The deadline is now Friday"]
    for text in news:
        sharing.share_memory("ana", text)
    assert heard(sharing, "ben") == news
    assert [found.content for found in sharing.query_memories("ben", "")] == news
    assert len(sharing.query_memories("ben", "deadline")) == 2
