"""Weigh a new memory: how much it matters sets how slowly it fades."""

from datetime import datetime

from ecphora.engine import View
from ecphora.learn.notes import Note
from ecphora.records.memories import Analysis, State
from ecphora.rules.salience import salience
from ecphora.rules.strength import first_stability
from ecphora.text.codes import unpack


def first_state(view: View, note: Note, analysis: Analysis, at: datetime) -> State:
    counts = view.index.memories.words.counts(unpack(analysis.passages[0].terms))
    novelty = float((1 / (1 + counts)).mean()) if len(counts) else 0.0
    consequence, valence = note.importance or 0.0, note.valence or 0.0
    weight = salience(note.surprise, consequence, novelty, valence)
    is_event = note.at or note.episode or any(start <= at for start, _ in analysis.when)
    return State(
        id=note.id,
        kind=note.kind or ("event" if is_event and not note.key else "fact"),
        tags=note.tags,
        context=note.context,
        data=note.data,
        importance=note.importance,
        pinned=note.pinned,
        salience=weight,
        surprise=note.surprise,
        consequence=consequence,
        novelty=novelty,
        valence=valence,
        stability=first_stability(weight),
        used_at=min(at, view.now),
        origin=note.origin,
        trust=note.trust,
    )
