"""Weigh a new memory: how much it matters sets how slowly it fades."""

from datetime import datetime
from typing import NamedTuple

from ecphora.core import Draft, View
from ecphora.core.records.memories import Analysis, State
from ecphora.core.strength import first_stability
from ecphora.language.codes import Codes, unpack
from ecphora.language.feeling import valence
from ecphora.language.quotations import own_words
from ecphora.language.stakes import SETTLED, consequence
from ecphora.memories.notes import Note
from ecphora.memories.salience import salience

_MOST_TERMS = 48


class Appraisal(NamedTuple):
    """The parts of salience that need no brain, and so no lock."""

    consequence: float
    valence: float


def appraise(note: Note) -> Appraisal:
    """What the writer gave, or else what the text suggests."""
    return Appraisal(
        _stakes(note) if note.importance is None else note.importance,
        valence(note.text) if note.valence is None else note.valence,
    )


def _stakes(note: Note) -> float:
    """Only the user's own words lay down a rule."""
    voice = note.spoken_as
    if voice == "user":
        return consequence(note.text)
    if voice == "quotation":
        return consequence(own_words(note.text))
    return min(consequence(note.text), SETTLED)


def novelty(view: View, terms: Codes) -> float:
    """From 0 to 1, how seldom the brain has met the rarer half of a text's terms."""
    counts = sorted(view.index.memories.words.counts(terms[:_MOST_TERMS]).tolist())
    rarer = counts[: (len(counts) + 1) // 2]
    return float(sum(1 / (1 + count) for count in rarer) / max(len(rarer), 1))


def first_state(
    view: View, note: Note, analysis: Analysis, at: datetime, appraisal: Appraisal
) -> State:
    newness = novelty(view, unpack(analysis.passages[0].terms))
    weight = salience(note.surprise, appraisal.consequence, newness, appraisal.valence)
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
        consequence=appraisal.consequence,
        novelty=newness,
        valence=appraisal.valence,
        stability=first_stability(weight),
        used_at=min(at, view.now),
        origin=note.origin,
        trust=note.trust,
    )


def reappraise(draft: Draft, id: str) -> None:
    """Weigh a memory again, once it has been given another importance or valence."""
    state = draft.state(id)
    stakes = state.consequence if state.importance is None else state.importance
    weight = salience(state.surprise, stakes, state.novelty, state.valence)
    stability = state.stability
    if weight > state.salience:
        stability = max(stability, first_stability(weight))
    draft.change(id, consequence=stakes, salience=weight, stability=stability)
