"""A question about all occasions gathers its answers from many conversations."""

import numpy as np
import pytest

from ecphora.recall.breadth import is_broad, repeat_penalty
from ecphora.recall.cue import read_cue


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("What does Ana cook?", True),
        ("where have we been on holiday", True),
        ("What did Ana cook?", False),
        ("What does Ana have on Friday?", False),
        ("When is the launch?", False),
    ],
)
def test_a_broad_question_is_not_about_one_time(brain, cue, expected):
    with brain._engine.view() as view:
        assert is_broad(read_cue(view, cue)) is expected


def test_only_a_better_turn_of_the_same_episode_lowers_a_score():
    scores, episodes = np.array([3.0, 5.0, 1.0, 4.0]), np.array([7, 7, 2, 7])
    third, best, alone, second = repeat_penalty(scores, episodes)
    assert best == alone == 0 < second < third


def test_votes_still_add_up_to_falling_scores(brain):
    for episode, text in enumerate(["I took up the cello.", "I play the drums on Sundays."]):
        for turn in (text, "My neighbours hate the noise.", "Practice is slow going."):
            brain.remember(turn, who="Ana", episode=str(episode))
    hits = brain.recall("What instruments does Ana play?").hits
    assert {"cello" in hit.memory.text for hit in hits[:2]} == {True, False}
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.score == pytest.approx(sum(hit.votes.values())) for hit in hits)
