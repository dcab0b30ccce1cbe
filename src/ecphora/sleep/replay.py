"""The sleep steps that keep important things from being forgotten.

`promote` turns important items of working memory into memories. `replay` makes the most important
new memories fade more slowly.
"""

import math

from msgspec.structs import replace

from ecphora.core.records.memories import Entry
from ecphora.core.strength import MAX_STABILITY
from ecphora.memories.notes import Note
from ecphora.memories.salience import replay_priority
from ecphora.outcomes.records import StoredAttempt
from ecphora.sleep.progress import items_to_promote
from ecphora.sleep.stage import Stage
from ecphora.working.fading import expiry_seconds

_MIN_PRIORITY = 0.5
_MAX_SHARE_REPLAYED = 0.25  # if every memory were strengthened, none would rank any higher
_STABILITY_GAIN = 2.0  # at the highest priority (1), stability is tripled


def promote(stage: Stage) -> None:
    """Make a memory of each important working item. The item stays in working memory too."""
    draft = stage.draft
    for item in items_to_promote(draft):
        note = Note(
            text=item.text, source="working memory", tags=(item.kind,), importance=item.importance
        )
        promoted = replace(item, sources=(stage.remember(note),))  # so it is promoted only once
        draft.put(promoted, expires=expiry_seconds(draft, item))
        stage.tally.counts["promoted"] += 1


def replay(stage: Stage) -> None:
    """Raise the stability of the memories with the highest priority, so that they fade slowly.

    Using a memory also resets its strength to full. A replay doesn't: it only slows the decay.
    """
    current = {entry.id: entry for entry in stage.entries if stage.is_current(entry)}
    priorities = {id: _priority(stage, entry) for id, entry in current.items()}
    ranked = sorted(current, key=lambda id: -priorities[id])
    for id in ranked[: math.ceil(_MAX_SHARE_REPLAYED * len(ranked))]:
        if priorities[id] >= _MIN_PRIORITY:
            stability = stage.draft.state(id).stability * (1 + _STABILITY_GAIN * priorities[id])
            stage.draft.change(id, stability=min(stability, MAX_STABILITY))
            stage.replayed.append(current[id])
    stage.tally.counts["replayed"] = len(stage.replayed)


def _priority(stage: Stage, entry: Entry) -> float:
    state = stage.draft.state(entry.id)
    # A memory of a surprising outcome has that attempt as its source, and so has a reward.
    attempts = stage.draft.get_many(StoredAttempt, entry.sources[:1]).values()
    reward = next((attempt.reward for attempt in attempts), None)
    return replay_priority(
        state.salience, reward, state.novelty, stage.pattern_rarity.get(entry.id, 0.0)
    )
