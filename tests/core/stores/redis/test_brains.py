"""Brains behave on a server as they do anywhere else."""

import pytest

from ecphora import Brain, InputError
from tests.conftest import Clock


def a_week_at_work(store):
    clock = Clock()
    with Brain(store, clock=clock, timezone="UTC", embedder=None, settings={"seed": 1}) as brain:
        outage = brain.remember("The site went down because the certificate expired.", who="Mina")
        brain.remember("Mina works at Acme.")
        brain.remember("Deploys are on Tuesday.", key="deploys")
        brain.working.put("goal", "Renew the certificate.")
        for reward in (0, 0, 1):
            brain.finish(brain.attempt("deploy the site", "skip the dry run").id, reward)
        clock.advance(days=7)
        brain.remember("Deploys are on Friday.", key="deploys")
        brain.link("Acme", "Lisbon")
        brain.feedback(outage.id, "confirmed")
        brain.forget(brain.remember("Mina likes tea.").id)
        return {
            "recall": [(hit.memory.text, hit.score) for hit in brain.recall("Mina's site").hits],
            "why": [str(chain) for chain in brain.why("Why did the site go down?")],
            "timeline": [memory.text for memory in brain.timeline("last week")],
            "forecast": brain.predict("deploy the site", "skip the dry run").success,
            "sleep": brain.sleep().reviewed,
            "context": [memory.text for memory in brain.context("When are deploys?").memories],
        }


def test_every_answer_is_the_same_as_in_memory(server_url):
    expected = a_week_at_work(":memory:")
    assert all(expected.values())
    assert a_week_at_work(server_url) == expected


def test_packs_reach_across_shards_and_survive_a_backup(cluster, cluster_url, store):
    names = [f"agent-{number}" for number in range(8)]
    with Brain(cluster_url, "lead", embedder=None) as lead:
        lead.packs.create("team", invite=names, strategy="broadcast")
        members = [lead.sibling(name) for name in names]
        for member in members:
            member.packs.join("team")
        memory = lead.remember("The staging database moved to Frankfurt.")
        lead.packs.share("team", memory.id)
        assert all(member.recall("staging").hits[0].memory.origin == "lead" for member in members)
        heads = f"{cluster_url.rpartition('=')[2]}:*:head"
        assert all(server.client.keys(heads) for server in cluster.primaries())

        lead.backup(store)
        lead.erase(memory.id)
        assert not any(member.health().memories for member in members)
        with pytest.raises(InputError, match="packs of its own"):
            lead.copy(store)

    with Brain(store, names[0], embedder=None) as restored:
        assert [copy.text for copy in restored.packs.received("team")] == [memory.text]
