"""The feeling of knowing: the chance that the brain holds what a cue asks for.

It rests on raw measures of match, never on rank, so it means the same in a brain of any size.
"""

import numpy as np

from ecphora.indexes.arrays import Array, best
from ecphora.recall.pathways import Features
from ecphora.recall.ranking import profile, weights
from ecphora.recall.search import Search
from ecphora.results.memories import Verdict

KNOWN, PARTIAL = 0.6, 0.3
JUDGED = 5  # of the best hits


def verdict(knowing: float) -> Verdict:
    return "known" if knowing >= KNOWN else "partial" if knowing >= PARTIAL else "unknown"


def signs(search: Search, features: Features) -> Features:
    """For each memory, the measures that tell whether it answers the cue."""
    found = {
        name: features[name] for name in ("coverage", "meaning", "completion") if name in features
    }
    ones = np.ones(len(features["coverage"]))
    return found | {"familiar": ones * search.coverage(search.cue.counts > 0), "bias": ones}


def relevance(search: Search, features: Features) -> Array:
    """For each memory, the chance that the cue is answerable, were that its best match."""
    worth = weights()["knowing"][profile(features)]
    found = signs(search, features)
    odds = np.dot([worth[name] for name in found], np.array([*found.values()]))
    chance: Array = 1 / (1 + np.exp(-odds))
    return chance


def by_words(search: Search) -> float:
    """Knowing from the word index alone."""
    scores = search.allowed_scores
    passages = best(scores, 8)
    passages = passages[scores[passages] > 0]
    if not len(passages):
        return 0.0
    return float(relevance(search, {"coverage": search.coverage(search.holds(passages))}).max())
