"""Notice a broad question, whose answer may be spread over many conversations.

"What did Ana cook on Friday?" asks about one occasion, so the turns around a good match are likely
to hold the answer. "What does Ana cook?" and "Where has Ana been?" ask about all occasions. Their
answers are said in passing, one here and one there, and seldom in the words of the question.
"""

import re

import numpy as np

from ecphora.core.indexes.arrays import Array
from ecphora.recall.cue import Cue
from ecphora.recall.first_pass import MAX_COUNTED_NEW_TERMS

# A question in the present or the perfect tense has one of these auxiliaries.
_NOT_PAST = re.compile(r"\b(?:do|does|has|have|am|is|are|would)\b", re.IGNORECASE)

# For a broad cue, each of these features counts once more under the name `broad_name` gives it, so
# that benchmarks/fit.py can find how its weight should differ.
BROAD_FEATURES = ("completion_around", "completion_episode", "speaker", "fresh", "first_person")

# These constants are hand-set. benchmarks/recall.py measures them on the spread-out questions.
_REPEAT_PENALTY = 0.4
_NEW_TERMS_BONUS = 0.1
_FIRST_PERSON_BONUS = 0.15


def is_broad(cue: Cue) -> bool:
    return not cue.has_time and cue.question_kind != "when" and bool(_NOT_PAST.search(cue.text))


def broad_name(feature_name: str) -> str:
    return f"{feature_name}_if_broad"


def telling_bonus(table: Array) -> Array:
    """What the first pass adds for a turn whose speaker tells something new of themselves."""
    bonus = _NEW_TERMS_BONUS * np.log1p(table["fresh"].clip(max=MAX_COUNTED_NEW_TERMS))
    bonus += _FIRST_PERSON_BONUS * table["first_person"]
    is_turn = table["in_episode"]
    return np.where(is_turn, bonus - bonus[is_turn].mean(), 0)


def repeat_penalty(scores: Array, episodes: Array) -> Array:
    """For each memory, a penalty that grows with the number of better ones in its episode.

    It leaves room among the hits for other episodes, and changes no order within one.
    """
    order = np.lexsort((-scores, episodes))
    sorted_episodes = episodes[order]
    better_counts = np.empty(len(scores))
    better_counts[order] = np.arange(len(scores)) - sorted_episodes.searchsorted(sorted_episodes)
    return _REPEAT_PENALTY * np.log1p(better_counts)
