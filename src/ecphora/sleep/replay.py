"""Make what matters last: promote it out of working memory, and replay it."""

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
_MAX_SHARE_REPLAYED = 0.25  # strengthening everything would favour nothing
_GAIN = 2.0  # at the highest priority, stability grows by twice itself


def promote(stage: Stage) -> None:
    """Make a memory of each important working item. The item stays in working memory too."""
    draft = stage.draft
    for item in items_to_promote(draft):
        note = Note(
            text=item.text, source="working memory", tags=(item.kind,), importance=item.importance
        )
        draft.put(
            replace(item, sources=(stage.remember(note),)), expires=expiry_seconds(draft, item)
        )
        stage.tally.counts["promoted"] += 1


def replay(stage: Stage) -> None:
    """Raise the stability of the memories with the highest priority, so that they fade slowly.

    Unlike a use, a replay doesn't restart the forgetting curve.
    """
    current = {entry.id: entry for entry in stage.entries if stage.is_current(entry)}
    priorities = {id: _priority(stage, entry) for id, entry in current.items()}
    ranked = sorted(current, key=lambda id: -priorities[id])
    for id in ranked[: math.ceil(_MAX_SHARE_REPLAYED * len(ranked))]:
        if priorities[id] >= _MIN_PRIORITY:
            stability = stage.draft.state(id).stability * (1 + _GAIN * priorities[id])
            stage.draft.change(id, stability=min(stability, MAX_STABILITY))
            stage.replayed.append(current[id])
    stage.tally.counts["replayed"] = len(stage.replayed)


def _priority(stage: Stage, entry: Entry) -> float:
    state = stage.draft.state(entry.id)
    attempts = stage.draft.get_many(StoredAttempt, entry.sources[:1]).values()
    reward = next((attempt.reward for attempt in attempts), None)
    return replay_priority(
        state.salience, reward, state.novelty, stage.pattern_gaps.get(entry.id, 0.0)
    )
