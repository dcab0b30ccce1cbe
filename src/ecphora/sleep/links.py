"""The sleep steps that add and remove inferred links (those that nobody stated).

`link_similar` links memories that resemble each other, `dream` links memories that a short random
walk connects, and `prune` deletes links whose weight has decayed to almost nothing.
"""

import random
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from msgspec.structs import replace

from ecphora.core import View
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.language.codes import code
from ecphora.memories.hebbian import decayed
from ecphora.memories.link_kinds import INFERRED_ORIGINS
from ecphora.memories.similarity import similar_memories
from ecphora.sleep.progress import PATTERN, progress
from ecphora.sleep.stage import Stage, is_episode_member

_MIN_CLOSENESS = 0.55  # two memories must be this close (a cosine) to get a "similar_to" link
_SIMILAR_LINK_WEIGHT = 0.25  # multiplied by the closeness, to give that link's weight
_MAX_SIMILAR_LINKS = 2  # for each new memory

_WALKS_PER_STAGE = 8
_MAX_WALK_STEPS = 3
_DREAM_LINK_WEIGHT = 0.05
_SIMILAR_PER_STEP = 4  # a walk can step to this many similar memories, besides linked ones

_PRUNE_BELOW_WEIGHT = 0.02  # compared with a link's weight after decay
_PRUNABLE_KIND_CODES = [code(kind) for kind in ("co_occurs", "similar_to", "related_to")]
_MIN_TIME_BETWEEN_PRUNINGS = timedelta(days=1)


def link_similar(stage: Stage) -> None:
    """Link each new memory to the most similar older ones that it is not yet connected with.

    A member of an episode, such as a turn of a conversation, is already connected to the turns
    around it. So it is linked only if `replay` chose it as important, and only to a memory outside
    its episode.
    """
    standalone = [entry for entry in stage.entries if not is_episode_member(entry)]
    replayed_turns = [entry for entry in stage.replayed if is_episode_member(entry)]
    for entry in filter(stage.is_current, standalone + replayed_turns):
        for other, similarity in stage.similar_earlier(entry)[:_MAX_SIMILAR_LINKS]:
            is_other_episode = not is_episode_member(entry) or other.episode != entry.episode
            if is_other_episode and similarity.closeness >= _MIN_CLOSENESS:
                weight = _SIMILAR_LINK_WEIGHT * min(similarity.closeness, 1.0)
                stage.tally.counts["linked"] += stage.link_if_unconnected(
                    entry.id, "similar_to", other.id, origin="sleep", weight=weight
                )


def dream(stage: Stage) -> None:
    """Take a short random walk from a few memories, and link each weakly to where its walk ends.

    Walks start from the replayed memories, then from the newest. Each is seeded with the `seed`
    setting and the id of its first memory, so a dry run takes the same walks as a real one.
    """
    starts = {entry.id: entry for entry in (*stage.replayed, *stage.entries[::-1])}
    for start in [*filter(stage.is_current, starts.values())][:_WALKS_PER_STAGE]:
        rng = random.Random(f"{stage.draft.settings.seed} {start.id}")
        direct_neighbours = _neighbour_ids(stage, start)
        walk, options = [start.id], direct_neighbours
        while options and len(walk) <= _MAX_WALK_STEPS:
            walk.append(rng.choice(options))
            options = [
                id for id in _neighbour_ids(stage, stage.draft.entry(walk[-1])) if id not in walk
            ]
        if len(walk) > 2 and walk[-1] not in direct_neighbours:
            stage.tally.counts["dreamed"] += stage.link_if_unconnected(
                start.id, "related_to", walk[-1], origin="dream", weight=_DREAM_LINK_WEIGHT
            )


def _neighbour_ids(stage: Stage, entry: Entry) -> list[str]:
    """Where a walk can go from a memory: the current memories that are linked or similar to it."""
    draft, memories = stage.draft, stage.draft.index.memories
    ids = {end for end in stage.linked_ids(entry.id) if not end.startswith(NAME_PREFIX)}
    most_similar = similar_memories(draft, entry)[:_SIMILAR_PER_STEP]
    ids.update(memories.ids_of([other.row for other in most_similar]))
    others = draft.get_many(Entry, sorted(ids)).values()
    return [
        other.id
        for other in others
        if other.state.kind != PATTERN and draft.status(other.id) == "current"
    ]


def faded_link_ids(view: View) -> list[str] | None:
    """The ids of the links that `prune` should check, or None to skip pruning this time."""
    pruned_at, links = progress(view).pruned_at, view.index.links.table.values
    if not len(links) or (pruned_at and abs(view.now - pruned_at) < _MIN_TIME_BETWEEN_PRUNINGS):
        return None
    weights = decayed(links["weight"], (view.now.timestamp() - links["at"]) / SECONDS_PER_DAY)
    faded = np.flatnonzero(weights < _PRUNE_BELOW_WEIGHT)
    faded = faded[np.isin(links["kind"][faded], _PRUNABLE_KIND_CODES)]
    return [id.decode() for id in links["id"][faded].tolist()]


def prune(stage: Stage, ids: Sequence[str]) -> None:
    """Delete the inferred links that have faded. A stated link stays, however old or weak."""
    draft = stage.draft
    for link in draft.get_many(StoredLink, ids).values():
        age_days = (draft.now - link.at).total_seconds() / SECONDS_PER_DAY
        if link.origin in INFERRED_ORIGINS and decayed(link.weight, age_days) < _PRUNE_BELOW_WEIGHT:
            draft.delete(StoredLink, link.id)
            stage.tally.counts["pruned"] += 1


def mark_pruned(stage: Stage) -> None:
    stage.draft.put(replace(progress(stage.draft), pruned_at=stage.draft.now))
