"""Make what matters last: promote it out of working memory, and replay it."""

import math

from msgspec.structs import replace

from ecphora.core.records.memories import Entry
from ecphora.core.strength import MOST_STABILITY
from ecphora.memories.notes import Note
from ecphora.memories.salience import replay_priority
from ecphora.outcomes.records import StoredAttempt
from ecphora.sleep.progress import promotable
from ecphora.sleep.stage import Stage
from ecphora.working.fading import expiry

_LEAST_PRIORITY = 0.5
_SHARE_REPLAYED = 0.25  # at most: strengthening everything would favour nothing
_GAIN = 2.0


def promote(stage: Stage) -> None:
    """An important working item becomes a memory, and stays in hand until it fades."""
    draft = stage.draft
    for item in promotable(draft):
        note = Note(
            text=item.text, source="working memory", tags=(item.kind,), importance=item.importance
        )
        draft.put(replace(item, sources=(stage.remember(note),)), expires=expiry(draft, item))
        stage.tally.counts["promoted"] += 1


def replay(stage: Stage) -> None:
    """Slow the fading of the most pressing memories. It is no use, so their curves run on."""
    current = {entry.id: entry for entry in stage.entries if stage.is_current(entry)}
    priorities = {id: _priority(stage, entry) for id, entry in current.items()}
    ranked = sorted(current, key=lambda id: -priorities[id])
    for id in ranked[: math.ceil(_SHARE_REPLAYED * len(ranked))]:
        if priorities[id] >= _LEAST_PRIORITY:
            stability = stage.draft.state(id).stability * (1 + _GAIN * priorities[id])
            stage.draft.change(id, stability=min(stability, MOST_STABILITY))
            stage.replayed.append(current[id])
    stage.tally.counts["replayed"] = len(stage.replayed)


def _priority(stage: Stage, entry: Entry) -> float:
    state = stage.draft.state(entry.id)
    attempts = stage.draft.get_many(StoredAttempt, entry.sources[:1]).values()
    reward = next((attempt.reward for attempt in attempts), None)
    return replay_priority(state.salience, reward, state.novelty, stage.gaps.get(entry.id, 0.0))
