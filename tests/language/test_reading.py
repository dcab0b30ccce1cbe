"""Passages, names and codes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecphora.language.codes import pack_codes, phrase_code, phrase_codes, unpack_codes
from ecphora.language.names import find_names, find_subjects
from ecphora.language.passages import passages
from ecphora.language.token_counts import count_tokens, truncate_to_tokens
from ecphora.language.words import terms

PIECES = st.sampled_from(["word ", "End. ", "\n", "東京", "x" * 900, " " * 900, "word " * 200, "é"])


@given(st.lists(PIECES, min_size=1, max_size=30).map("".join).filter(str.strip))
def test_passages_are_short_and_leave_nothing_out(text):
    covered = set()
    for first, last in passages(text):
        assert 0 < len(text[first:last].encode()) <= 800
        covered.update(range(first, last))
    assert all(sign.isspace() for place, sign in enumerate(text) if place not in covered)


@given(st.text(), st.integers(0, 50))
def test_a_cut_text_fits(text, tokens):
    assert count_tokens(truncate_to_tokens(text, tokens)) <= tokens


def test_a_name_has_one_code_however_it_is_written_and_is_found_in_a_text():
    assert phrase_code("Café Müller") == phrase_code("the cafe muller")
    pairs = phrase_codes(unpack_codes(pack_codes(terms("we ate at cafe muller today"))))[1]
    assert phrase_code("Café Müller") in pairs


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Alice moved to New York on Tuesday.", ["Alice", "New York"]),
        ("Yesterday Ada of Huntingdon's letter came.", ["Ada of Huntingdon"]),
        ("Running late. Postgres is down, and postgres knows it", ["Postgres"]),
        ("ask @noor about getUserById in src/auth.py", ["noor", "getUserById", "src/auth.py"]),
        ("Thanks! I'm sure we'll manage.", []),
    ],
)
def test_names(text, names):
    assert find_names(text) == names


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("Mercury (planet)\nIt is small.", ["Mercury", "Mercury (planet)"]),
        ("The billing service uses Stripe.", ["billing service"]),
        ("odile lives in nantes", ["odile"]),
        ("I think it is fine", []),
    ],
)
def test_subjects(text, subjects):
    assert find_subjects(text) == subjects
