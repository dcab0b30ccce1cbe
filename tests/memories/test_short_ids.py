import re

import pytest

from ecphora import Brain, InputError, NotFoundError


def shown_id(brain, cue):
    return re.search(r"#\w+", brain.context(cue).text)[0]


def test_the_id_in_a_context_serves_every_verb(brain):
    port = brain.remember("The staging port is 8041")
    id = shown_id(brain, "staging port")
    assert len(id) < len(port.id)
    assert brain.get(id).id == brain.get(id.lstrip("#")).id == port.id
    assert brain.context("staging port", exclude=[id]).text == ""
    assert brain.pin(id).pinned
    assert brain.feedback(id, "confirmed").confirmed_by
    assert brain.forget(id).status == "forgotten"
    assert brain.restore(id).status == "current"
    outage = brain.remember("The proxy broke", because=[id])
    assert [link.end for link in brain.links(outage.id[:6])] == [port.id]
    assert brain.remember("Staging is gone", replaces=id).replaces == port.id
    brain.erase(id)
    with pytest.raises(NotFoundError):
        brain.forget(id)
    with pytest.raises(NotFoundError):
        brain.remember("The proxy broke again", because=[id])


def test_an_id_that_two_memories_start_with_is_refused():
    with Brain(":memory:", embedder=None) as brain, Brain(":memory:", embedder=None) as small:
        by_start = {}
        for memory in brain.remember_many(map(str, range(9000))):
            by_start.setdefault(memory.id[:6], []).append(memory.text)
        start, texts = next(pair for pair in by_start.items() if len(pair[1]) > 1)
        small.remember_many(texts)
        with pytest.raises(InputError, match="give one in full"):
            small.erase(start)
        assert brain.get(start) is None  # too few digits to be meant, among so many
