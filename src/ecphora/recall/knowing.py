"""The feeling of knowing: the chance that the brain holds what a cue asks for.

It rests on raw measures of match, never on rank, so it means the same in a brain of any size.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, top
from ecphora.recall.pathways import Features
from ecphora.recall.ranking import blend_of, blended, profile, weights
from ecphora.recall.results import Verdict
from ecphora.recall.search import Search
from ecphora.recall.shortlist import gather, speaker_fit

KNOWN, PARTIAL = 0.6, 0.3
JUDGED = 5  # of the best hits

_TELLING = (
    "coverage",
    "meaning",
    "completion",
    "completion_around",
    "completion_weakest",
    "completion_lacking",
    "speaker",
)
_RIVALS = 20
_UNRELATED = 0.12  # the completion of a memory on another matter
_SMALL, _LARGE, _HUGE = 10, 1000, 100_000  # memories; the sizes that the fit has seen
_SURE = 0.9


def verdict(knowing: float) -> Verdict:
    return "known" if knowing >= KNOWN else "partial" if knowing >= PARTIAL else "unknown"


def signs(search: Search, features: Features) -> Features:
    """For each memory, the measures that tell whether it answers the cue."""
    found = {name: features[name] for name in _TELLING if name in features}
    ones = np.ones(len(features["coverage"]))
    if "completion" in features:
        # The more there is to choose from, the better the best match of any cue will be.
        rivals = np.sort(features["completion"])[-_RIVALS:-1]
        found["rivals"] = ones * (rivals.sum() + _UNRELATED * (_RIVALS - 1 - len(rivals))) / _RIVALS
    # In a large brain, a good match among many as good is likely to be chance.
    crowd = np.log(min(max(len(search.memories), _LARGE), _HUGE) / _LARGE)
    closest = np.sort(features.get("meaning", features["coverage"]))[-_RIVALS:]
    return found | {
        "crowd": ones * crowd * closest.mean(),
        "then": np.maximum(features.get("said_then", ones), features.get("about_then", ones)),
        "familiar": ones * search.coverage(search.cue.counts > 0),
        "size": ones * np.log(min(max(len(search.memories), _SMALL), _LARGE)),
        "bias": ones,
    }


def relevance(search: Search, features: Features, blend: Array) -> Array:
    """For each memory, the chance that the cue is answerable, were that its best match."""
    found = signs(search, features)
    if not search.cue.has_topic:  # "what did Noor say on Tuesday?" is answered by anything she said
        return np.asarray(_SURE * found["then"] ** 4 * (found.get("speaker", 0) == 0))
    odds = blended(weights()["knowing"][profile(features)], found, blend) @ np.array(
        [*found.values()]
    )
    chance = 1 / (1 + np.exp(-odds))
    # Whatever a model makes of an identifier or a foreign script, to hold every word is to know.
    return np.asarray(np.maximum(chance, KNOWN * (features["coverage"] > 0.999)))


def by_words(search: Search) -> float:
    """Knowing from the word index alone."""
    passages = top(search.allowed_scores, 8)
    if not search.cue.has_topic:
        passages = search.memories.rows.values["first"][gather(search, 8)]
    if not len(passages):
        return 0.0
    rows = search.memories.owner.values[passages]
    features = {
        "coverage": search.coverage(search.holds(passages)),
        "speaker": speaker_fit(search, rows),
    }
    if search.timely is not None and search.speaks_of is not None:
        features |= {"said_then": search.timely[rows], "about_then": search.speaks_of[rows]}
    return float(relevance(search, features, blend_of(search.memories.rows.values[rows])).max())
