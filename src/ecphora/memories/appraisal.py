"""Work out the salience of a new memory, which sets how slowly it fades."""

from datetime import datetime
from typing import NamedTuple

from ecphora.core import Draft, View
from ecphora.core.records.memories import Analysis, State
from ecphora.core.strength import first_stability
from ecphora.language.codes import Codes, unpack_codes
from ecphora.language.consequence import DECISION, consequence
from ecphora.language.quotations import without_quotations
from ecphora.language.sentiment import valence
from ecphora.memories.notes import Note
from ecphora.memories.salience import salience

_MAX_TERMS = 48


class Appraisal(NamedTuple):
    """The parts of salience that depend on the text alone, so are worked out before any lock."""

    consequence: float
    valence: float


def appraise(note: Note) -> Appraisal:
    """The importance and valence that the caller gave, or else an estimate from the text."""
    return Appraisal(
        _consequence_of(note) if note.importance is None else note.importance,
        valence(note.text) if note.valence is None else note.valence,
    )


def _consequence_of(note: Note) -> float:
    """How much depends on a text. Only the user's own words can score as high as a rule."""
    voice = note.resolved_voice
    if voice == "user":
        return consequence(note.text)
    if voice == "quotation":
        return consequence(without_quotations(note.text))
    return min(consequence(note.text), DECISION)


def novelty(view: View, terms: Codes) -> float:
    """From 0 to 1, how seldom the brain has met the rarer half of a text's terms."""
    counts = sorted(view.index.memories.words.counts(terms[:_MAX_TERMS]).tolist())
    rarer = counts[: (len(counts) + 1) // 2]
    return float(sum(1 / (1 + count) for count in rarer) / max(len(rarer), 1))


def first_state(
    view: View, note: Note, analysis: Analysis, at: datetime, appraisal: Appraisal
) -> State:
    """The state that a new memory starts with."""
    novelty_score = novelty(view, unpack_codes(analysis.passages[0].terms))
    score = salience(note.surprise, appraisal.consequence, novelty_score, appraisal.valence)
    is_event = note.at or note.episode or any(start <= at for start, _ in analysis.when)
    return State(
        id=note.id,
        kind=note.kind or ("event" if is_event and not note.key else "fact"),
        tags=note.tags,
        context=note.context,
        data=note.data,
        importance=note.importance,
        pinned=note.pinned,
        salience=score,
        surprise=note.surprise,
        consequence=appraisal.consequence,
        novelty=novelty_score,
        valence=appraisal.valence,
        stability=first_stability(score),
        used_at=min(at, view.now),
        origin=note.origin,
        trust=note.trust,
    )


def reappraise(draft: Draft, id: str) -> None:
    """Work out salience again after a change of importance or valence. Stability never falls."""
    state = draft.state(id)
    consequence_score = state.consequence if state.importance is None else state.importance
    score = salience(state.surprise, consequence_score, state.novelty, state.valence)
    stability = state.stability
    if score > state.salience:
        stability = max(stability, first_stability(score))
    draft.change(id, consequence=consequence_score, salience=score, stability=stability)
