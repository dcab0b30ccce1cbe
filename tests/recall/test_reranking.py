"""The cross-encoder's vote: what it mends, what still overrules it, and when it stays unloaded."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora import Brain, InputError
from ecphora.core.models.catalogue import CROSS_ENCODER, DEFAULT_MODEL
from ecphora.core.models.cross_encoder import CrossEncoder
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network
from ecphora.core.reader import BrainReader

CUE = "how many people live in Berlin?"
ANSWER = "Berlin has a population of 3.5 million registered inhabitants."
LOOKALIKE = "Many people who live in Berlin like to cycle."
NOTES = [
    ANSWER,
    LOOKALIKE,
    "The Berlin office closes at six.",
    "Refunds take five working days to arrive.",
    "Our CI runs on self-hosted ARM machines.",
    "Ana prefers tea to coffee.",
    "The fire drill is announced by email.",
]


def texts(result):
    return [hit.memory.text for hit in result.hits]


@pytest.fixture
def forbid_loading(monkeypatch):
    monkeypatch.setattr(BrainReader, "cross_encoder", lambda _: pytest.fail("It was loaded."))


@pytest.fixture
def while_reading(monkeypatch):
    """Run a function in another thread each time that the cross-encoder is about to read."""

    def arrange(action):
        scores = CrossEncoder.scores

        def interrupted(self, cue, passages):
            pool = ThreadPoolExecutor(1)
            pool.submit(action).result(timeout=60)  # a view that was still held would block it
            pool.shutdown()
            return scores(self, cue, passages)

        monkeypatch.setattr(CrossEncoder, "scores", interrupted)

    return arrange


def test_the_answer_overtakes_a_text_that_only_repeats_the_question(brain):
    brain.remember_many(NOTES)
    plain, reranked = brain.recall(CUE), brain.recall(CUE, rerank=True)
    assert texts(plain)[0] == LOOKALIKE
    assert texts(reranked)[0] == ANSWER
    assert reranked.hits[0].votes["rerank"] > reranked.hits[1].votes["rerank"]
    assert not any("rerank" in hit.votes for hit in plain.hits)
    assert texts(brain.recall(CUE, limit=1, rerank=True)) == [ANSWER]
    assert brain.context(CUE, preview=True).memories[0].text == ANSWER


def test_the_answer_is_read_wherever_it_lies_in_a_passage(brain):
    filler = "The committee met again and approved the minutes of the last meeting. " * 9
    brain.remember(filler + ANSWER)
    assert brain.recall(CUE, rerank=True).hits[0].votes["rerank"] > 2


def test_a_sure_answer_is_better_known_and_an_unrelated_cue_stays_unknown(brain):
    brain.remember_many(NOTES)
    assert brain.recall(CUE, rerank=True).knowing > brain.recall(CUE).knowing
    assert brain.recall("a recipe for pancakes", rerank=True).verdict == "unknown"


@pytest.fixture(scope="module")
def notes_brain():
    with Brain(":memory:") as brain:
        brain.remember_many(NOTES)
        yield brain


@given(st.lists(st.sampled_from([*" ".join(NOTES).split(), "[SEP]", "数据", "?"]), min_size=1))
def test_only_the_best_five_change_places_and_votes_still_add_up(notes_brain, words):
    cue = " ".join(words)
    plain, reranked = notes_brain.recall(cue), notes_brain.recall(cue, rerank=True)
    assert set(texts(reranked)[:5]) == set(texts(plain)[:5])
    assert texts(reranked)[5:] == texts(plain)[5:]
    assert plain.knowing - 1e-6 <= reranked.knowing <= 1
    scores = [hit.score for hit in reranked.hits]
    assert scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([sum(hit.votes.values()) for hit in reranked.hits])


def test_a_superseded_fact_stays_behind_each_later_version(brain):
    brain.remember_many(NOTES[1:])
    versions = [ANSWER, "The census counted 3.7 million in Berlin.", "It is 3.9 million now."]
    for text in versions:
        brain.remember(text, key="population")
    assert texts(brain.recall(CUE, history=True, rerank=True))[:3] == versions[::-1]
    # The newest says nothing that the model could match, and is found through the oldest.
    current = texts(brain.recall(CUE, rerank=True))
    assert current[0] == versions[-1]
    assert not set(current) & set(versions[:-1])


def test_the_trail_of_a_why_question_still_leads(brain):
    cause = brain.remember("The disk on db-2 was full.")
    effect = brain.remember("The nightly export failed.", because=[cause.id])
    brain.remember("A nightly export can fail for many reasons, such as a slow network.")
    hits = brain.recall("why did the nightly export fail?", rerank=True).hits
    assert [hit.memory.id for hit in hits[:2]] == [effect.id, cause.id]


def test_what_is_erased_while_the_model_reads_does_not_come_back(brain, while_reading):
    answer, *_ = brain.remember_many(NOTES)
    while_reading(lambda: brain.erase(answer.id))
    result = brain.recall(CUE, rerank=True)
    assert ANSWER not in texts(result)
    assert "rerank" in result.hits[0].votes


def test_with_no_reader_the_plain_ranking_stands(clock):
    with Brain(":memory:", reader=None, clock=clock) as brain:
        brain.remember_many(NOTES)
        assert brain.recall(CUE, rerank=True) == brain.recall(CUE)


@pytest.mark.parametrize("embedder", [None, lambda texts: [[len(text), 1.0] for text in texts]])
def test_only_a_brain_with_the_default_model_is_reranked(embedder, forbid_loading):
    with Brain(":memory:", embedder=embedder) as brain:
        brain.remember_many(NOTES)
        assert brain.recall(CUE, rerank=True).hits


def test_a_cue_in_another_script_is_not_reranked(brain, forbid_loading):
    brain.remember_many([*NOTES, "Резервная копия готова"])
    assert texts(brain.recall("где резервная копия?", rerank=True))[0] == "Резервная копия готова"


def test_writing_and_plain_recall_never_load_it(brain, forbid_loading):
    assert not brain.recall(CUE, rerank=True).hits  # an empty brain has nothing to read
    brain.remember_many(NOTES)
    assert brain.recall(CUE).hits


def test_context_does_not_load_it_when_it_could_change_nothing(brain, forbid_loading):
    memories = brain.remember_many(NOTES)
    assert brain.context().memories
    assert brain.context("a recipe for pancakes").text == ""
    assert brain.context("how long do refunds take?").memories[0].text == NOTES[3]
    assert not brain.context(CUE, exclude=[memory.id for memory in memories]).memories


def test_rerank_must_be_true_or_false(brain):
    with pytest.raises(InputError, match="rerank"):
        brain.recall(CUE, rerank="no")


@given(st.permutations(NOTES[:4]), st.sampled_from([CUE, "Berlin office", "refunds"]))
def test_versions_come_back_newest_first_whatever_they_say(versions, cue):
    with Brain(":memory:") as brain:
        brain.remember_many(NOTES[4:])
        for text in versions:
            brain.remember(text, key="fact")
        found = texts(brain.recall(cue, history=True, rerank=True))
    assert [text for text in found if text in versions] == versions[::-1]


def test_it_shares_the_embedders_tokenizer():
    embedder, cross_encoder = (
        Network(name, find_model(name)) for name in (DEFAULT_MODEL, CROSS_ENCODER)
    )
    assert cross_encoder.tokenizer is embedder.tokenizer
