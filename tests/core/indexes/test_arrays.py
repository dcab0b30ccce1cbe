import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora.core.indexes.arrays import Postings, top_k, top_k_positive
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.indexes.words import Words
from ecphora.language.codes import pack_codes, unpack_codes

CODES = [-(2**63), -1, 0, 7, 2**63 - 1]
STEPS = st.tuples(
    st.sampled_from(["add", "add", "fold", "remove"]), st.sampled_from(CODES), st.integers(0, 9)
)


@given(st.lists(STEPS, max_size=40))
def test_postings_act_like_a_dict_of_lists(steps):
    postings, model = Postings(), {code: [] for code in CODES}
    for step, code, value in steps:
        if step == "add":
            postings.add(code, value)
            model[code].append(value)
        elif step == "fold":
            postings.merge_tail()
        else:
            postings.remove_where(lambda values, value=value: values == value)
            model = {code: [kept for kept in model[code] if kept != value] for code in CODES}
        assert {code: postings.get(code).tolist() for code in CODES} == model
        assert postings.latest(code, 3) == model[code][::-1][:3]
        assert postings.counts(np.array(CODES)).tolist() == [len(model[code]) for code in CODES]


@given(st.integers(0, 3000), st.sampled_from([1, 5, 1000]), st.integers(0, 8))
def test_best_is_the_start_of_a_full_sort(size, levels, count):
    scores = np.random.default_rng(size).integers(0, levels, size).tolist()
    expected = sorted(range(len(scores)), key=lambda place: (scores[place], place), reverse=True)
    assert top_k(np.array(scores), count).tolist() == expected[:count]


@given(st.integers(0, 3000), st.floats(0, 1), st.integers(1, 20))
def test_top_is_the_best_of_what_is_above_zero(size, density, count):
    chance = np.random.default_rng(size)
    scores = chance.integers(1, 50, size) * (chance.random(size) < density)
    assert top_k_positive(scores, count).tolist() == [
        place for place in top_k(scores, count) if scores[place]
    ]


def test_word_scores_agree_with_an_independent_bm25():
    chance = np.random.default_rng(0)
    texts = [[f"w{n}" for n in chance.zipf(1.2, chance.integers(5, 40)) % 300] for _ in range(2000)]
    words, oracle = Words(), bm25s.BM25(k1=1.2, b=0.6)
    oracle.index(texts, show_progress=False)
    for passage, text in enumerate(texts):
        words.add(passage, unpack_codes(pack_codes(text)))
    cue = ["w9", "w20", "w150"]
    terms, scores = unpack_codes(pack_codes(cue)), np.zeros(len(texts))
    rarities = words.rarity(words.counts(terms))
    for (passages, worth), rarity in zip(words.matches(terms, {}), rarities, strict=True):
        scores[passages] += worth * rarity
    np.testing.assert_allclose(scores / 2.2, oracle.get_scores(cue), rtol=0.1)


@pytest.mark.parametrize("size", [20_000, 400_000], ids=["on one core", "on all cores"])
def test_the_scan_finds_the_nearest_signs_and_skips_what_is_barred(size):
    values = np.random.default_rng(0).integers(-127, 128, (size, 100), dtype=np.int8)
    vectors = Vectors(100)
    vectors.grow_to(len(values))
    vectors.put(np.arange(len(values)), values)
    distances = ((values > 0) != (values[17_000] > 0)).sum(axis=1)
    found = vectors.nearest(values[17_000], 20)
    assert len(found) >= 20
    assert distances[found].max() <= np.delete(distances, found).min()
    assert 17_000 not in vectors.nearest(values[17_000], 20, np.arange(len(values)) == 17_000)
