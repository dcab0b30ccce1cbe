"""Work out how much a memory matters (its salience). A more salient memory fades more slowly."""

from datetime import datetime
from typing import NamedTuple

from ecphora.core import Draft, View
from ecphora.core.records.memories import Analysis, State, Voice
from ecphora.core.strength import first_stability
from ecphora.language.codes import Codes, unpack_codes
from ecphora.language.kinds import Kind
from ecphora.language.sentiment import valence
from ecphora.memories.notes import Note
from ecphora.memories.salience import salience
from ecphora.memories.sentence_kinds import unpack_sentences

# The consequence of a sentence of each kind, as docs/memory-model.md lists it. Any other kind has
# none. They are hand-set: from 0.5 a text reaches the default `capture_threshold` by itself, and a
# fact needs about one new word as well.
_CONSEQUENCE_BY_KIND: dict[Kind, float] = {
    "rule": 0.8,
    "personal": 0.6,
    "preference": 0.6,
    "decision": 0.6,
    "finding": 0.6,
    "unread": 0.52,
    "fact": 0.44,
    "task": 0.35,
}
_MAX_CONSEQUENCE_OF_OTHERS = 0.6
_MAX_TERMS = 48  # novelty is judged from this many terms at the start of a text


class Appraisal(NamedTuple):
    """The parts of salience that need only the text, and so can be computed before a commit."""

    consequence: float  # 0 to 1: how important the text is
    valence: float  # -1 (bad) to 1 (good)


def appraise(note: Note, voice: Voice, analysis: Analysis) -> Appraisal:
    """The importance and valence that the caller gave, or else an estimate from the text."""
    return Appraisal(
        estimate_consequence(voice, analysis) if note.importance is None else note.importance,
        valence(note.text) if note.valence is None else note.valence,
    )


def estimate_consequence(voice: Voice, analysis: Analysis) -> float:
    """Estimate a text's importance, from 0 to 1, as that of its most important sentence.

    A rule, such as "never deploy on Fridays", scores highest, but only in the user's own words.
    Text that the user quotes is left out, and text from an agent or a document scores at most as a
    decision does.
    """
    is_users = voice in ("user", "quotation")
    scores = (
        _CONSEQUENCE_BY_KIND.get(sentence.kind, 0.0)
        for sentence in unpack_sentences(analysis.sentences)
        if not (is_users and sentence.is_quoted)
    )
    score = max(scores, default=0.0)
    return score if is_users else min(score, _MAX_CONSEQUENCE_OF_OTHERS)


def novelty(view: View, terms: Codes) -> float:
    """How new a text's terms are to the brain, from 0 (common) to 1 (never seen).

    Only the rarer half of the terms is counted.
    """
    counts = sorted(view.index.memories.words.counts(terms[:_MAX_TERMS]).tolist())
    rarer_counts = counts[: (len(counts) + 1) // 2]
    return float(sum(1 / (1 + count) for count in rarer_counts) / max(len(rarer_counts), 1))


def first_state(
    view: View, note: Note, analysis: Analysis, at: datetime, appraisal: Appraisal
) -> State:
    """The state that a new memory starts with. `at` is when its text was said."""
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
        is_valence_estimated=note.valence is None,
        stability=first_stability(score),
        used_at=min(at, view.now),
        origin=note.origin,
        trust=note.trust,
    )


def reappraise(draft: Draft, id: str) -> None:
    """Recompute a memory's salience after its importance or valence has changed.

    A higher salience may raise the memory's stability, but a lower one never reduces it.
    """
    state = draft.state(id)
    consequence_score = state.consequence if state.importance is None else state.importance
    score = salience(state.surprise, consequence_score, state.novelty, state.valence)
    stability = state.stability
    if score > state.salience:
        stability = max(stability, first_stability(score))
    draft.change(id, consequence=consequence_score, salience=score, stability=stability)


def renew_estimates(draft: Draft, id: str, estimates: Appraisal) -> None:
    """Replace what an earlier reader estimated from a memory's text. A caller's values stay."""
    before = draft.state(id)
    estimated = draft.change(
        id,
        consequence=estimates.consequence if before.importance is None else before.consequence,
        valence=estimates.valence if before.is_valence_estimated else before.valence,
    )
    if estimated != before:
        reappraise(draft, id)
        if (score := draft.state(id).salience) > before.salience:
            draft.change(id, first_stability=max(before.first_stability, first_stability(score)))
