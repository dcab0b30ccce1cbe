"""Find the known causes of one event, best first: a single step of `why`.

Stated links always count. What a text says is read by the reader, which also checks each match of
the rules. With no reader, the rules' matches stand.
"""

import re
from dataclasses import replace

from ecphora.core import Engine, View
from ecphora.core.records.memories import Entry
from ecphora.graph import lookup
from ecphora.graph.candidates import Reason
from ecphora.graph.credence import Query
from ecphora.graph.embeddings import EmbeddingCache
from ecphora.graph.questions import WhyQuestion, overlaps_any
from ecphora.graph.reader import CauseReader
from ecphora.graph.rewording import question_about
from ecphora.graph.rules import Rules, joins_sections
from ecphora.graph.statements import MAX_STEP_CHARS, Clause
from ecphora.language.choices import read_choice
from ecphora.language.dates import find_dates
from ecphora.language.gists import are_same_clause, coverage, gist
from ecphora.language.wording import is_mostly_non_latin
from ecphora.language.words import terms

# These are hand-set, and checked by tests/graph/test_why.py.
_MAX_SCORE_GAP = 0.2  # a match this far behind the best is taken to be about another event

# Added to the score when a reason mentions the question's rejected option (its rival), as MongoDB
# is in "why PostgreSQL rather than MongoDB?".
_RIVAL_BONUS = 0.15
# Added to the score when a question gives a date: "what caused Monday's outage?".
_EFFECT_HAS_DATE_BONUS = 0.25  # the effect itself says "Monday"
_MEMORY_HAS_DATE_BONUS = 0.2  # the memory says "Monday" elsewhere, or was written on Monday
# Subtracted from the score when a question gives a date that the memory doesn't match.
_EFFECT_HAS_OTHER_DATE_PENALTY = 1.0  # the effect says "Tuesday", which rules it out
_NO_MATCHING_DATE_PENALTY = 0.05

_CLAUSE_END = re.compile(r"[,.;:!?] | - |\n")


class ReasonFinder:
    """Each call of `why` makes its own, since it has a budget of embeddings."""

    def __init__(self, engine: Engine, reader: CauseReader | None) -> None:
        self._engine = engine
        self._reader = reader
        self._embeddings = EmbeddingCache(engine)

    def for_question(self, question: WhyQuestion) -> list[Reason]:
        with self._engine.view() as view:
            matches = Rules(view, self._embeddings).for_question(question)
            query = first_query(view, question)
        groups = self._with_reading(query, matches)
        with self._engine.view() as view:
            groups = [[_adjusted(view, reason, question) for reason in group] for group in groups]
        return _without_consequences(_best_of_each(groups))

    def for_cause(self, trail: list[Reason]) -> list[Reason]:
        """The reasons that explain the cause in a trail's last step."""
        with self._engine.view() as view:
            matches = Rules(view, self._embeddings).for_cause(trail[-1])
        if trail[-1].cause_is_whole_memory:
            return _best_of_each([matches])
        return _best_of_each(self._with_reading(later_query(trail), matches))

    def for_memory(self, entry: Entry) -> list[Reason]:
        """What a memory states or is linked to. Failing that, what explains its words."""
        with self._engine.view() as view:
            matches = Rules(view, self._embeddings).for_memory(entry)
        # The whole text would hold its own answer, so the question is about its first clause.
        opening = Clause(_CLAUSE_END.split(entry.text[:MAX_STEP_CHARS], maxsplit=1)[0], entry)
        query = Query(question_about(opening), opening, entry.text[:MAX_STEP_CHARS])
        return matches or _best_of_each(self._with_reading(query, []))

    def _with_reading(self, query: Query, matches: list[Reason]) -> list[list[Reason]]:
        """Reasons in groups, in order of precedence: the scores of two groups don't compare.

        A link between the sections of a document comes last, since it is the least exact.
        """
        denials = [one for one in matches if one.kind == "ruled_out"]
        in_text = [one for one in matches if one.origin == "text" and one not in denials]
        links = [one for one in matches if one.origin != "text"]
        stated = [link for link in links if not joins_sections(link)]
        of_sections = [link for link in links if joins_sections(link)]
        if not self._reader or not is_readable(query):
            return [stated + in_text + denials, of_sections]
        read = self._reader.reasons(query, _best_distinct(in_text + denials))
        return [stated + denials, read + denials, of_sections]


def is_readable(query: Query) -> bool:
    """The models know only English, and would answer a question about nothing with anything."""
    return bool(terms(query.event.text)) and not is_mostly_non_latin(query.event.text)


def first_query(view: View, question: WhyQuestion) -> Query:
    cue = f"{question.event} {question.date_words}"
    event = Clause(question.event, None)
    return Query(_with_aliases(view, question.text), event, cue, dates=question.dates)


def later_query(trail: list[Reason]) -> Query:
    step = trail[-1]
    # The effect helps the search, since a cause often says only "it" or "the worker".
    cue = f"{step.cause.text} {step.effect.text}"
    return Query(question_about(step.cause), step.cause, cue, trail)


def _with_aliases(view: View, question: str) -> str:
    """The reader can't know that the user calls "Falcon" "Project X", so it is given both."""
    other_names = [alias.other_name for alias in lookup.aliases_in(view, question)]
    return f"{question} ({', '.join(other_names)})" if other_names else question


def _adjusted(view: View, reason: Reason, question: WhyQuestion) -> Reason:
    """A reason, with its score moved by the question's rejected option and dates."""
    score = reason.score
    if rival := read_choice(question.event).rival:
        score += _rival_bonus(reason, rival)
    if question.dates:
        score += _date_adjustment(view, reason.effect, question)
    return replace(reason, score=score)


def _rival_bonus(reason: Reason, rival: str) -> float:
    """Among the reasons for a choice, favour one that mentions the rival in the question."""
    reason_words = gist(f"{reason.effect.text} {reason.cause.text}")
    return _RIVAL_BONUS * coverage(gist(rival), reason_words)


def _date_adjustment(view: View, effect: Clause, question: WhyQuestion) -> float:
    """What to add to a score, so that Monday's outage is not taken for Tuesday's."""
    entry = effect.entry
    if entry is None:
        return 0.0
    effect_dates = find_dates(effect.text, entry.at.astimezone(view.zone))
    periods = [(date.start, date.end) for date in effect_dates] or list(entry.analysis.when)
    # "Tuesday" in an old memory is an earlier day than "Tuesday" in a question asked today,
    # but whoever uses the same words most likely means that memory.
    date_terms = set(terms(question.date_words))
    has_same_words = bool(date_terms) and date_terms <= set(terms(effect.text))
    has_same_period = any(overlaps_any(question.dates, start, end) for start, end in periods)
    if has_same_words or has_same_period:
        return _EFFECT_HAS_DATE_BONUS if effect_dates else _MEMORY_HAS_DATE_BONUS
    if effect_dates:
        return -_EFFECT_HAS_OTHER_DATE_PENALTY
    if overlaps_any(question.dates, entry.at, entry.at):
        return _MEMORY_HAS_DATE_BONUS
    return -_NO_MATCHING_DATE_PENALTY


def _best_of_each(groups: list[list[Reason]]) -> list[Reason]:
    kept: list[Reason] = []
    for group in groups:
        kept += [reason for reason in _best_distinct(group) if not _shares_cause(reason, kept)]
    return kept


def _best_distinct(matches: list[Reason]) -> list[Reason]:
    """The matches, best first, without weak ones, repeated causes and causes ruled out since.

    Of two matches with nearly the same score, the newer comes first.
    """
    denials = [reason for reason in matches if reason.kind == "ruled_out"]
    ranked = sorted(matches, key=lambda reason: (-round(reason.score, 2), -_stated_at(reason)))
    kept: list[Reason] = []
    for reason in ranked:
        is_far_behind = bool(kept) and reason.score < kept[0].score - _MAX_SCORE_GAP
        if reason.score <= 0 or is_far_behind:
            break
        if reason.kind == "ruled_out":
            continue
        later_denials = [denial for denial in denials if _stated_at(denial) >= _stated_at(reason)]
        if not _shares_cause(reason, kept) and not _shares_cause(reason, later_denials):
            kept.append(reason)
    return kept


def _shares_cause(reason: Reason, others: list[Reason]) -> bool:
    return any(are_same_clause(reason.cause.text, other.cause.text) for other in others)


def _stated_at(reason: Reason) -> float:
    """The timestamp of the memory that gives the cause, or 0 if no memory does."""
    return reason.cause.entry.at.timestamp() if reason.cause.entry else 0.0


def _without_consequences(matches: list[Reason]) -> list[Reason]:
    """Drop a match whose cause is a memory that another match explains.

    An imported decision record is a chain of memories: its context causes its decision, and its
    decision causes its consequences. Each memory has the record's title, so a question with those
    words matches both links. The trail should start at the decision, and not at the consequences.
    """
    effects = [reason.effect for reason in matches]
    remaining = [
        reason
        for reason in matches
        if not (reason.cause_is_whole_memory and reason.cause in effects)
    ]
    return remaining or matches  # nothing remains if the links form a cycle
