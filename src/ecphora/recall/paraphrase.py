"""Notice a cue that asks for a short note in other words, so that its meaning can decide.

"Which package manager should I use?" shares only "use" with its answer, "Use pnpm, never npm", and
as much with "We use tabs". Among short notes, a word or two in common is mostly chance.
"""

import numpy as np

from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.recall.pathways import Features
from ecphora.recall.search import Search
from ecphora.recall.shortlist import Shortlist

# These constants are hand-set, on benchmarks/notes.txt and the tuning half of notes-blind.txt.
# The weights that take the place of the fitted ones. Other features keep theirs.
PARAPHRASE_WEIGHTS = {
    "meaning": 7.5,
    "words": 0.0,
    "coverage": 0.0,
    "about": 0.0,
    "completion": 2.0,
    "completion_relative": 0.0,
    "completion_loose": 0.0,
    "completion_before": 0.0,
    "completion_around": 0.0,
    "completion_episode": 0.0,
    "completion_around_if_broad": 0.0,
    "completion_episode_if_broad": 0.0,
}
# In each pair, the first value is wholly a paraphrase for a short note, and the second not at all.
_BEST_COVERAGE = (0.45, 0.65)
_NOTE_TERMS = (16, 24)


def paraphrase_share(search: Search, shortlist: Shortlist, features: Features) -> float:
    """From 0 to 1, how far `PARAPHRASE_WEIGHTS` should replace the fitted weights."""
    model = search.index.model
    if "completion" not in features or model is None or model.name != DEFAULT_MODEL:
        return 0.0
    is_note = ~shortlist.table["in_episode"]
    if not is_note[features["meaning"].argmax()] or not search.cue.has_topic:
        return 0.0
    lacks_the_words = np.interp(features["coverage"].max(), _BEST_COVERAGE, (1, 0))
    if not lacks_the_words or shortlist.has_term[search.is_rare_term()].any():
        return 0.0
    # One vector blurs a long text, so a long one that matches best word by word must keep that.
    lengths = shortlist.table["terms"]
    length = max(np.median(lengths[is_note]), lengths[features["completion"].argmax()])
    are_short = np.interp(length, _NOTE_TERMS, (1, 0))
    return float(lacks_the_words * are_short)
