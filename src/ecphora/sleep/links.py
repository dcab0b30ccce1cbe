"""Tend the inferred links: add likely ones, propose unlikely ones, and drop those that faded."""

import random
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from msgspec.structs import replace

from ecphora.core import View
from ecphora.core.records.links import NAME, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.view import DAY
from ecphora.language.codes import code
from ecphora.memories.hebbian import decayed
from ecphora.memories.link_kinds import GUESSED
from ecphora.memories.similarity import similar_memories
from ecphora.sleep.progress import PATTERN, progress
from ecphora.sleep.stage import Stage, is_turn

_RELATED = 0.55  # closeness
_RELATED_WEIGHT = 0.25  # times the closeness
_MOST_RELATED = 2

_WALKS = 8  # in a stage
_DREAM_STEPS = 3
_DREAM_WEIGHT = 0.05
_FAN = 4  # the closest memories, to which a walk may step without a link

_FADED = 0.02
_FADING_KINDS = [code(kind) for kind in ("co_occurs", "similar_to", "related_to")]
_BETWEEN_PRUNINGS = timedelta(days=1)


def enrich(stage: Stage) -> None:
    """Tie each memory to the closest ones in clusters that it is not yet part of.

    Of a conversation, whose turns already have their neighbours, only what was replayed is tied.
    """
    notes = [entry for entry in stage.entries if not is_turn(entry)]
    for entry in filter(stage.is_current, [*notes, *filter(is_turn, stage.replayed)]):
        for other, likeness in stage.earlier(entry)[:_MOST_RELATED]:
            is_apart = not is_turn(entry) or other.episode != entry.episode
            if is_apart and likeness.closeness >= _RELATED:
                weight = _RELATED_WEIGHT * min(likeness.closeness, 1.0)
                stage.tally.counts["linked"] += stage.join(
                    entry.id, "similar_to", other.id, origin="sleep", weight=weight
                )


def dream(stage: Stage) -> None:
    """Wander from a few memories, and tie each weakly to where the walk ends.

    A walk's seed is the brain's seed and its start, so a dry run foresees it.
    """
    starts = {entry.id: entry for entry in (*stage.replayed, *stage.entries[::-1])}
    for start in [*filter(stage.is_current, starts.values())][:_WALKS]:
        chance = random.Random(f"{stage.draft.settings.seed} {start.id}")
        first_steps = _ways_on(stage, start)
        walk, ways = [start.id], first_steps
        while ways and len(walk) <= _DREAM_STEPS:
            walk.append(chance.choice(ways))
            ways = [id for id in _ways_on(stage, stage.draft.entry(walk[-1])) if id not in walk]
        if len(walk) > 2 and walk[-1] not in first_steps:
            stage.tally.counts["dreamed"] += stage.join(
                start.id, "related_to", walk[-1], origin="dream", weight=_DREAM_WEIGHT
            )


def _ways_on(stage: Stage, entry: Entry) -> list[str]:
    """The current memories that a stored link or a rare word ties to one."""
    draft, memories = stage.draft, stage.draft.index.memories
    ids = {end for end in stage.partners(entry.id) if not end.startswith(NAME)}
    ids.update(memories.ids_of([other.row for other in similar_memories(draft, entry)[:_FAN]]))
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
    weights = decayed(links["weight"], (view.now.timestamp() - links["at"]) / DAY)
    faded = np.flatnonzero(weights < _FADED)
    faded = faded[np.isin(links["kind"][faded], _FADING_KINDS)]
    return [id.decode() for id in links["id"][faded].tolist()]


def prune(stage: Stage, ids: Sequence[str]) -> None:
    """Drop the inferred ones. A link that someone stated stays, however old or weak."""
    draft = stage.draft
    for link in draft.get_many(StoredLink, ids).values():
        age = (draft.now - link.at).total_seconds() / DAY
        if link.origin in GUESSED and decayed(link.weight, age) < _FADED:
            draft.delete(StoredLink, link.id)
            stage.tally.counts["pruned"] += 1


def mark_pruned(stage: Stage) -> None:
    stage.draft.put(replace(progress(stage.draft), pruned_at=stage.draft.now))
