import random

from ecphora.outcomes.maths.chunks import chunks


def test_units_are_found_in_an_unbroken_stream_even_when_they_share_a_step():
    rng = random.Random(0)
    units = ["abT", "cTde", "fg", "x", "y", "z"]
    runs = ["".join(rng.sample(units, 4)) for _ in range(60)]
    assert {"".join(chunk) for chunk in chunks(runs)} == {"abT", "cTde", "fg"}


def test_random_steps_make_no_chunk():
    rng = random.Random(0)
    assert chunks([rng.choices("abcdefgh", k=8) for _ in range(50)]) == {}


def test_a_chunk_needs_three_runs_and_ignores_retries():
    assert chunks(["abc", "abcabcabc"]) == {}
    assert chunks(["abc", "x", "abbbc", "abc"]) == {("a", "b", "c"): [0, 2, 3]}
