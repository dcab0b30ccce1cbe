"""The sleep steps for inferred links: link similar memories, dream, and prune what has faded."""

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

_MIN_CLOSENESS = 0.55  # of two memories, for a "similar_to" link
_RELATED_WEIGHT = 0.25  # that link's weight is this times the closeness
_MAX_SIMILAR_LINKS = 2

_WALKS_PER_STAGE = 8
_DREAM_STEPS = 3
_DREAM_WEIGHT = 0.05
_SIMILAR_PER_STEP = 4  # a walk can step to this many similar memories, besides linked ones

_PRUNE_BELOW = 0.02  # weight, after decay
_FADING_KINDS = [code(kind) for kind in ("co_occurs", "similar_to", "related_to")]
_BETWEEN_PRUNINGS = timedelta(days=1)


def enrich(stage: Stage) -> None:
    """Link each new memory to the most similar older ones that it is not yet connected with.

    Turns are already tied to their neighbours, so a turn is linked only if it was replayed, and
    only to another episode.
    """
    notes = [entry for entry in stage.entries if not is_episode_member(entry)]
    for entry in filter(stage.is_current, [*notes, *filter(is_episode_member, stage.replayed)]):
        for other, likeness in stage.similar_earlier(entry)[:_MAX_SIMILAR_LINKS]:
            is_other_episode = not is_episode_member(entry) or other.episode != entry.episode
            if is_other_episode and likeness.closeness >= _MIN_CLOSENESS:
                weight = _RELATED_WEIGHT * min(likeness.closeness, 1.0)
                stage.tally.counts["linked"] += stage.link_if_unconnected(
                    entry.id, "similar_to", other.id, origin="sleep", weight=weight
                )


def dream(stage: Stage) -> None:
    """Take a short random walk from a few memories, and link each weakly to where its walk ends.

    Each walk is seeded by the `seed` setting and its start, so a dry run takes the same walks.
    """
    starts = {entry.id: entry for entry in (*stage.replayed, *stage.entries[::-1])}
    for start in [*filter(stage.is_current, starts.values())][:_WALKS_PER_STAGE]:
        rng = random.Random(f"{stage.draft.settings.seed} {start.id}")
        first_steps = _next_ids(stage, start)
        walk, options = [start.id], first_steps
        while options and len(walk) <= _DREAM_STEPS:
            walk.append(rng.choice(options))
            options = [id for id in _next_ids(stage, stage.draft.entry(walk[-1])) if id not in walk]
        if len(walk) > 2 and walk[-1] not in first_steps:
            stage.tally.counts["dreamed"] += stage.link_if_unconnected(
                start.id, "related_to", walk[-1], origin="dream", weight=_DREAM_WEIGHT
            )


def _next_ids(stage: Stage, entry: Entry) -> list[str]:
    """Where a walk can go from a memory: the current memories that are linked or similar to it."""
    draft, memories = stage.draft, stage.draft.index.memories
    ids = {end for end in stage.linked_ids(entry.id) if not end.startswith(NAME_PREFIX)}
    ids.update(
        memories.ids_of([other.row for other in similar_memories(draft, entry)[:_SIMILAR_PER_STEP]])
    )
    others = draft.get_many(Entry, sorted(ids)).values()
    return [
        other.id
        for other in others
        if other.state.kind != PATTERN and draft.status(other.id) == "current"
    ]


def faded_links(view: View) -> list[str] | None:
    """The ids of the links that may be worth pruning, or None if it is too soon to look again."""
    last, links = progress(view).pruned_at, view.index.links.table.values
    if not len(links) or (last and abs(view.now - last) < _BETWEEN_PRUNINGS):
        return None
    weights = decayed(links["weight"], (view.now.timestamp() - links["at"]) / SECONDS_PER_DAY)
    faded = np.flatnonzero(weights < _PRUNE_BELOW)
    faded = faded[np.isin(links["kind"][faded], _FADING_KINDS)]
    return [id.decode() for id in links["id"][faded].tolist()]


def prune(stage: Stage, ids: Sequence[str]) -> None:
    """Delete the inferred links that have faded. A stated link stays, however old or weak."""
    draft = stage.draft
    for link in draft.get_many(StoredLink, ids).values():
        age = (draft.now - link.at).total_seconds() / SECONDS_PER_DAY
        if link.origin in INFERRED_ORIGINS and decayed(link.weight, age) < _PRUNE_BELOW:
            draft.delete(StoredLink, link.id)
            stage.tally.counts["pruned"] += 1


def mark_pruned(stage: Stage) -> None:
    stage.draft.put(replace(progress(stage.draft), pruned_at=stage.draft.now))
