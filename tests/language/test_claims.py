from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.language.claims import claim_keys, compare, read_claims


def read_pairs():
    verdict = None
    for line in Path(__file__).with_name("claim_pairs.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            verdict = None if line == "[both hold]" else line.strip("[]")
        elif line and not line.startswith("#"):
            yield (*line.split(" | "), verdict)


PAIRS = list(read_pairs())


@pytest.mark.parametrize(("older", "newer", "verdict"), PAIRS)
def test_what_a_newer_text_does_to_an_older_one(older, newer, verdict):
    assert compare(read_claims(older), read_claims(newer)) == verdict
    if verdict:
        assert set(claim_keys(older)) & set(claim_keys(newer))


def test_i_is_the_speaker():
    porto = read_claims("I live in Porto", "Ines")
    assert compare(porto, read_claims("Ines moved to Madrid", "Bob")) == "supersedes"
    assert compare(porto, read_claims("I moved to Madrid", "Bob")) is None


def test_a_pronoun_is_the_subject_of_the_sentence_before():
    newer = read_claims("Ines left town. She lives in Madrid now.")
    assert compare(read_claims("Ines lives in Porto"), newer) == "supersedes"


WORDS = sorted(
    {word for older, newer, _ in PAIRS for word in f"{older} {newer} , : ( 東京".split()}
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=30))
def test_no_text_unseats_itself(text):
    claims = read_claims(text)
    assert compare(claims, claims) is None
