"""Each sentence of a memory is stored with its kind."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ecphora import Brain
from ecphora.core.models import load_model
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.records.header import READER_VERSION
from ecphora.language.kinds import KINDS
from ecphora.memories.analysis import analyse
from ecphora.memories.embedding import passage_texts
from ecphora.memories.sentence_kinds import (
    Sentence,
    pack_sentences,
    unpack_sentences,
    with_votes,
)
from tests.conftest import Clock
from tests.memories.test_embedding import hashing
from tests.memories.test_reread import patched_everywhere

TURN = (
    "Morning! My brother lives in Tallinn. I can't stand olives. Never book red-eye flights. "
    "We settled on the May dates. Still need to renew my passport. Which hotel is cheapest?"
)
KINDS_OF_TURN = ["filler", "personal", "preference", "rule", "decision", "task", "request"]
# The wording alone takes this for something that lasts, and the model knows better.
MISLEADING = "The kids were so excited to see the floats."


def sentences_of(brain, memory):
    with brain._engine.view() as view:
        return unpack_sentences(view.entry(memory.id).analysis.sentences)


def kinds_of(brain, memory):
    return [sentence.kind for sentence in sentences_of(brain, memory)]


@pytest.mark.parametrize("embedder", ["default", None, hashing(64)])
@pytest.mark.parametrize("who", [None, "user", "Dr. Ana Ruiz"])
def test_a_turn_is_known_by_the_sentence_with_any_embedder_and_speaker(embedder, who):
    with Brain(":memory:", embedder=embedder) as brain:
        memory = brain.remember(TURN, who=who)
        assert kinds_of(brain, memory) == KINDS_OF_TURN
        _, about_brother, *_ = sentences_of(brain, memory)
    assert TURN[about_brother.start : about_brother.end] == "My brother lives in Tallinn."
    assert memory.salience_parts["consequence"] == 0.8


def test_a_fact_in_the_middle_of_a_long_turn_is_found(brain):
    chatter = "The page is loading really slowly for me right now. Can you check why? " * 30
    memory = brain.remember(f"{chatter}My wife is allergic to penicillin. {chatter}", who="user")
    [lasting] = [sentence for sentence in sentences_of(brain, memory) if sentence.lasts]
    assert memory.text[lasting.start : lasting.end] == "My wife is allergic to penicillin."


def test_code_has_no_sentences_and_a_quotation_does_not_last(brain):
    text = "```\nAlways retry.\n```\n> I live in Graz and never eat fish.\n\nI prefer tea."
    memory = brain.remember(text, who="user")
    found = [(text[each.start : each.end], each.lasts) for each in sentences_of(brain, memory)]
    assert found == [("> I live in Graz and never eat fish.", False), ("I prefer tea.", True)]


def test_only_the_users_own_rule_has_a_rules_consequence(brain):
    rule = "Never deploy on Fridays."
    items = [{"who": "user"}, {"who": "assistant"}, {"voice": "document", "source": "a.md"}]
    memories = brain.remember_many({"text": rule, **item} for item in items)
    memories.append(brain.remember(f"what do you think?\n> {rule}", who="user"))
    assert [memory.salience_parts["consequence"] for memory in memories] == [0.8, 0.6, 0.6, 0]


def test_the_model_is_run_once_for_each_passage_and_statement(brain, monkeypatch):
    brain.remember("The first write also records the model.")
    network, runs = load_model(DEFAULT_MODEL)._network, []
    run = network.run
    monkeypatch.setattr(network, "run", lambda ids: runs.append(ids) or run(ids))
    brain.remember(TURN)
    assert brain.capture(TURN, who="user")
    assert brain.capture("thanks, that works") is None
    assert len(runs) == 2 * (1 + 4)
    brain.remember(TURN, who="assistant", episode="chat")
    brain.remember("My sister lives in Tartu.")  # its passage and its statement are one text
    assert len(runs) == 2 * (1 + 4) + 2


def test_a_memory_stored_with_no_model_is_judged_again_when_it_is_embedded(store):
    with Brain(store, embedder=None) as brain:
        guessed = brain.remember(MISLEADING)
        rated = brain.remember(MISLEADING, who="Ana", importance=0.9)
    assert guessed.salience_parts["consequence"] > 0
    with Brain(store) as brain:
        brain.reindex()
        assert kinds_of(brain, guessed) == kinds_of(brain, rated) == ["remark"]
        assert brain.get(guessed.id).salience_parts["consequence"] == 0
        assert brain.get(rated.id).salience_parts["consequence"] == 0.9
        assert (brain.health().unembedded, len(brain.recall(MISLEADING).hits)) == (0, 2)


def test_reading_again_asks_the_model_though_the_vectors_are_stored(brain):
    with patched_everywhere(READER_VERSION=READER_VERSION - 1, with_votes=lambda old, *rest: old):
        memory = brain.remember(MISLEADING)
    assert memory.salience_parts["consequence"] > 0
    brain.reindex()
    assert kinds_of(brain, memory) == ["remark"]
    assert brain.get(memory.id).salience_parts["consequence"] == 0


PIECES = ["I live in Graz", ". ", "。", "我", "\n", " ", "```", "> ", '"', "\x1c", "\u200b", "?"]


@given(st.lists(st.sampled_from([*PIECES, "word " * 90, "x" * 900]) | st.text(), max_size=12))
@example(["我住在成都。谢谢。", "\u200b"])
def test_any_text_has_its_sentences_in_order_with_or_without_a_model(pieces):
    text = "a" + "".join(pieces)
    analysis = analyse(text, "Ana", Clock().now)
    embeddings = load_model(DEFAULT_MODEL).embed(passage_texts(text, "Ana", analysis))
    voted = unpack_sentences(with_votes(analysis, text, "user", embeddings).sentences)
    assert [each[:2] for each in voted] == [
        each[:2] for each in unpack_sentences(analysis.sentences)
    ]
    offsets = [offset for sentence in voted for offset in sentence[:2]]
    assert offsets == sorted(offsets) and offsets[-1] <= len(text)
    assert all(0 <= sentence.chance <= 1 for sentence in voted)


def test_stored_sentences_keep_their_meaning_in_any_version():
    stored = bytes.fromhex("00000000 09000000 03 5a 00  0a000000 70110100 02 33 01")
    sentences = [Sentence(0, 9, "rule", 0.9, False), Sentence(10, 70_000, "preference", 0.51, True)]
    assert (unpack_sentences(stored), pack_sentences(sentences)) == (sentences, stored)
    of_a_later_kind = stored[:8] + bytes([len(KINDS), 90, 0])
    assert unpack_sentences(of_a_later_kind)[0].kind == "unread"
