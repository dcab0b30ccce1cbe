"""With no cue, the room that the profile leaves goes to the strongest of the other memories."""

import numpy as np

from ecphora.context.excerpts import Excerpt, whole
from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k_positive
from ecphora.core.strength import retention
from ecphora.core.view import SECONDS_PER_DAY

# Both are hand-set, and no benchmark measures them.
_BASE_SALIENCE = 0.5  # added to salience, so that a memory with none still has some priority
_OTHER_VOICE_FACTOR = 0.5  # for what is not in the user's own words


def strongest(view: View, allowed_rows: Array, limit: int) -> list[Excerpt]:
    """The least faded, most salient and most credible."""
    memories = view.index.memories
    table = memories.rows.values
    days_unused = (view.now.timestamp() - table["used_at"]) / SECONDS_PER_DAY
    priority = retention(table["stability"], days_unused) * (_BASE_SALIENCE + table["salience"])
    priority *= table["confidence"] * table["trust"]
    priority *= np.where(table["is_users"], 1, _OTHER_VOICE_FACTOR)
    # A memory that is not trusted at all still has a place, after the others.
    rows = top_k_positive((priority + 1e-9) * allowed_rows, limit)
    return list(map(whole, view.memories(memories.ids_of(rows))))
