"""A memory that is stored together with its causes."""

import pytest

from ecphora import InputError, NotFoundError
from ecphora.core.stores.memory import MemoryStore


def test_why_follows_causes_given_as_sentences_and_as_ids(brain):
    rotation = brain.remember("Alice rotated the signing key.")
    tokens = brain.remember("Tokens were rejected.", because=[rotation.id])
    brain.remember("Checkout was down.", because=tokens.id)
    brain.remember("Standup moved to 10:30.", because="The school run changed.")
    [chain] = brain.why("why was checkout down?")
    assert [step.text for step in chain.steps[1:]] == [tokens.text, rotation.text]
    assert brain.why("why did standup move?")[0].steps[-1].text == "The school run changed."


def test_a_cause_shares_the_provenance_and_nothing_else(brain):
    said = {"who": "Ines", "at": "2026-03-02", "episode": "retro", "source": "notes"}
    effect = brain.remember(
        "We left Redis.", because=["Jobs got lost."], key="queue", tags=["infra"], **said
    )
    first, cause = brain.memories(episode="retro")
    assert first.id == effect.id
    assert (cause.who, cause.at, cause.source) == ("Ines", effect.at, "notes")
    assert (cause.key, cause.tags) == (None, ())


def test_the_memory_its_causes_and_their_links_are_one_commit(brain, monkeypatch):
    brain.remember("The brain has taken on its model.")
    batches, write = [], MemoryStore.write

    def counting(store, name, batch):
        batches.append([key.partition("/")[0] for key in batch.puts])
        return write(store, name, batch)

    monkeypatch.setattr(MemoryStore, "write", counting)
    brain.remember("The fair was put off.", because=["It rained.", "The tent leaked."])
    [kinds] = batches
    assert (kinds.count("memory"), kinds.count("link")) == (3, 2)


@pytest.mark.parametrize(
    ("cause", "error"), [("0123456789abcdef", NotFoundError), (" ", InputError), (1.5, InputError)]
)
def test_a_bad_cause_stores_nothing(brain, cause, error):
    with pytest.raises(error):
        brain.remember("Checkout was down.", because=["The disk filled up.", cause])
    assert list(brain.memories()) == []


@pytest.mark.parametrize("episode", [None, "chat"])
def test_the_same_call_again_adds_nothing(brain, episode):
    text = "The fair was put off."
    for _ in range(3):
        memory = brain.remember(text, because=["It rained.", text], episode=episode)
    assert [each.text for each in brain.memories()] == [text, "It rained."]
    assert len(brain.links(memory.id)) == 1


def test_each_item_of_a_batch_keeps_its_own_causes(brain):
    items = [
        {"text": "The fair was put off.", "because": ["It rained."]},
        "Lunch is at noon.",
        {"text": "The bus was late.", "because": ["A bridge was shut.", "It rained."]},
    ]
    stored = brain.remember_many(items)
    causes = [{brain.get(link.end).text for link in brain.links(each.id)} for each in stored]
    assert causes == [{"It rained."}, set(), {"A bridge was shut.", "It rained."}]


def test_capture_masks_secrets_in_causes(brain):
    memory = brain.capture(
        "From now on, rotate the database password monthly.",
        because=["The log showed postgres://app:hunter2x9Q@db/shop"],
    )
    [link] = brain.links(memory.id)
    cause = brain.get(link.end)
    assert "hunter2x9Q" not in cause.text and cause.tags == ("captured",)
