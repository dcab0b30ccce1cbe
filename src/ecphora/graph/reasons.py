"""Find the known causes of one event: a single step of `why`.

A step gathers statements of cause (candidates.py), scores how well the effect of each matches the
target, which is the event to be explained (matching.py), and keeps the best.

The thresholds here are hand-set, not fitted. They are checked by tests/graph/test_why.py.
"""

import re
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.graph.candidates import CandidateFinder, Reason
from ecphora.graph.embeddings import EmbeddingCache
from ecphora.graph.matching import MIN_MATCH_SCORE, match_score, word_score
from ecphora.graph.questions import WhyQuestion
from ecphora.graph.statements import Clause
from ecphora.graph.targets import ClauseParser, Effect, Target
from ecphora.language.choices import read_choice, rejected_option_in
from ecphora.language.dates import DateMention, find_dates
from ecphora.language.gists import coverage, gist, merge_gists
from ecphora.language.grammar import AUXILIARIES, base_verb
from ecphora.language.words import terms

# The kinds of statement that give no cause: one gives a fix, and the other denies a cause.
NON_CAUSAL_KINDS = ("resolved_by", "ruled_out")

# The full score may need embeddings, so only the best candidates by `word_score` are given one.
_MIN_WORD_SCORE = 0.3
_MAX_FULLY_SCORED = 8
_MAX_WORD_SCORE_GAP = 0.35  # once there is a match, skip candidates this far behind the first

_MAX_SCORE_GAP = 0.2  # a match this far behind the best is taken to be about another event
_MIN_SAME_CLAUSE_SHARE = 0.85  # clauses that share more than this of their key words are the same

# Added to the score when a reason mentions the question's rejected option (its rival), as MongoDB
# is in "why PostgreSQL rather than MongoDB?".
_RIVAL_BONUS = 0.15
# Added to the score when a question gives a date: "what caused Monday's outage?".
_EFFECT_HAS_DATE_BONUS = 0.25  # the effect itself says "Monday"
_MEMORY_HAS_DATE_BONUS = 0.2  # the memory says "Monday" elsewhere, or was written on Monday
# Subtracted from the score when a question gives a date that the memory doesn't match.
_EFFECT_HAS_OTHER_DATE_PENALTY = 1.0  # the effect says "Tuesday", which rules it out
_NO_MATCHING_DATE_PENALTY = 0.05

_MAX_SUBJECT_WORDS = 4
_PERSONAL_PRONOUN = re.compile(r"(?:he|she|they)\b", re.IGNORECASE)


class _Candidate(NamedTuple):
    reason: Reason
    effect: Effect  # the reason's effect, prepared for comparison
    word_score: float


class ReasonFinder:
    """Finds and ranks the reasons for an event. Each call of `why` makes its own."""

    def __init__(self, view: View, embeddings: EmbeddingCache) -> None:
        self._view = view
        self._embeddings = embeddings
        self._parser = ClauseParser(view)
        self._candidates = CandidateFinder(view, embeddings)

    def for_question(self, question: WhyQuestion) -> list[Reason]:
        """The reasons that answer a question, best first."""
        # Of "PostgreSQL over MongoDB", only "PostgreSQL" has to match. "MongoDB" is the rival.
        choice = read_choice(question.event)
        target = self._parser.target(Clause(choice.text, None), is_question=True)
        candidates = [
            reason
            for reason in self._candidates.for_target(
                target, f"{question.date_words} {choice.rival}"
            )
            if not _question_already_gives_cause(question.event, reason)
        ]
        matches = []
        for reason in self._matches(target, candidates):
            score = reason.score
            if choice.rival:
                score += _rival_bonus(reason, choice.rival)
            if question.dates:
                score += self._date_adjustment(reason.effect, question)
            matches.append(replace(reason, score=score))
        return _without_consequences(_best_distinct(matches))

    def for_cause(self, step: Reason) -> list[Reason]:
        """The reasons that explain the cause in `step`, the latest step of a trail; best first."""
        cause = step.cause
        resolved_cause = cause._replace(text=_cause_with_pronoun_resolved(step))
        target = self._parser.target(resolved_cause, is_question=False)
        candidates = [
            reason for reason in self._candidates.for_target(target) if not _repeats(reason, step)
        ]
        matches = [
            reason
            for reason in self._matches(target, candidates)
            if not _is_aim_to_fix(reason.cause, step.effect)
        ]
        if cause.entry:
            if step.cause_is_whole_memory:
                matches += self.for_memory(cause.entry)
            # In "X because of Y, which came from Z", the very same clause Y is a cause and then
            # an effect, so it needs no matching.
            for reason in self._candidates.stated_in(cause.entry, cause.text):
                if reason.effect == cause:
                    matches.append(replace(reason, score=1.0))
        return _best_distinct(matches)

    def for_memory(self, entry: Entry) -> list[Reason]:
        """The causes that are linked to a memory, and those that it states. All score 1."""
        return [
            replace(reason, score=1.0)
            for reason in self._candidates.for_memory(entry)
            if reason.kind not in NON_CAUSAL_KINDS
        ]

    def _matches(self, target: Target, reasons: list[Reason]) -> list[Reason]:
        """The reasons whose effect is the same event as the target, each with its score."""
        candidates = self._ranked_by_words(target, reasons)
        matches: list[Reason] = []
        for rank, candidate in enumerate(candidates):
            if matches and candidate.word_score < candidates[0].word_score - _MAX_WORD_SCORE_GAP:
                continue
            if _deserves_full_score(candidate, rank):
                score = match_score(target, candidate.effect, self._embeddings)
                if score >= MIN_MATCH_SCORE:
                    matches.append(replace(candidate.reason, score=score))
        return matches

    def _ranked_by_words(self, target: Target, reasons: list[Reason]) -> list[_Candidate]:
        # "The crash was fixed by a restart" says what fixed the crash, and not what caused it.
        asks_about_a_fix = target.is_question and "fix" in target.gist.families
        candidates = []
        for reason in reasons:
            if reason.kind != "resolved_by" or asks_about_a_fix:
                effect = self._effect_to_compare(reason, target)
                candidates.append(_Candidate(reason, effect, word_score(target, effect)))
        return sorted(candidates, key=lambda candidate: -candidate.word_score)

    def _effect_to_compare(self, reason: Reason, target: Target) -> Effect:
        """The event that a reason really explains, which depends on the reason's kind."""
        effect = self._parser.effect(_effect_as_rejection(reason, target), reason.cause)
        if reason.kind == "prevents":  # "the firewall blocks webhooks" explains "no webhooks"
            return replace(effect, gist=effect.gist._replace(negated=True))
        if reason.kind == "resolved_by":  # what is explained is "the crash was fixed"
            return replace(effect, gist=merge_gists([effect.gist, gist("fixed")]))
        return effect

    def _date_adjustment(self, effect: Clause, question: WhyQuestion) -> float:
        """What to add to a score, so that Monday's outage is not taken for Tuesday's."""
        entry = effect.entry
        if entry is None:
            return 0.0
        effect_dates = find_dates(effect.text, entry.at.astimezone(self._view.zone))
        periods = [(date.start, date.end) for date in effect_dates] or list(entry.analysis.when)
        # "Tuesday" in an old memory is an earlier day than "Tuesday" in a question asked today,
        # but whoever uses the same words most likely means that memory.
        date_terms = set(terms(question.date_words))
        has_same_words = bool(date_terms) and date_terms <= set(terms(effect.text))
        has_same_period = any(_overlaps_any(question.dates, start, end) for start, end in periods)
        if has_same_words or has_same_period:
            return _EFFECT_HAS_DATE_BONUS if effect_dates else _MEMORY_HAS_DATE_BONUS
        if effect_dates:
            return -_EFFECT_HAS_OTHER_DATE_PENALTY
        if _overlaps_any(question.dates, entry.at, entry.at):
            return _MEMORY_HAS_DATE_BONUS
        return -_NO_MATCHING_DATE_PENALTY


def are_same_clause(text: str, other_text: str) -> bool:
    """Whether two clauses have nearly all their key words in common."""
    if text == other_text:
        return True
    one, other = gist(text), gist(other_text)
    return min(coverage(one, other), coverage(other, one)) > _MIN_SAME_CLAUSE_SHARE


def _deserves_full_score(candidate: _Candidate, rank: int) -> bool:
    if candidate.word_score == 1 or candidate.reason.is_close_in_meaning:
        return True
    return candidate.word_score > _MIN_WORD_SCORE and rank < _MAX_FULLY_SCORED


def _best_distinct(matches: list[Reason]) -> list[Reason]:
    """The matches, best first, without weak ones, repeated causes and causes ruled out since.

    Of two matches with nearly the same score, the newer comes first.
    """
    denials = [reason for reason in matches if reason.kind == "ruled_out"]
    ranked = sorted(matches, key=lambda reason: (-round(reason.score, 2), -_stated_at(reason)))
    kept: list[Reason] = []
    for reason in ranked:
        is_far_behind = bool(kept) and reason.score < kept[0].score - _MAX_SCORE_GAP
        if reason.score < MIN_MATCH_SCORE or is_far_behind:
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


def _effect_as_rejection(reason: Reason, target: Target) -> Clause:
    """A reason's effect, reworded if the target names only the option that was not chosen.

    For a question about MySQL, "we chose Postgres over MySQL" becomes "did not choose MySQL". That
    answers "why not MySQL?", and does not answer "why MySQL?".
    """
    effect = reason.effect
    choice = read_choice(effect.text)
    rival = choice.rival
    is_about_choosing = "choose" in target.gist.families or target.text.startswith("not ")
    if not rival and target.gist.negated and is_about_choosing:
        # The rival may be named only in the cause: "We chose Stripe since Adyen is expensive."
        rival = rejected_option_in(reason.cause.text, effect.text)
    if _names_option(target, rival) and not _names_option(target, choice.chosen):
        return effect._replace(text=f"did not choose {rival}")
    return effect


def _names_option(target: Target, option: str) -> bool:
    """Whether the target has more than half of an option's key words."""
    return coverage(gist(option), target.gist) > 0.5


def _rival_bonus(reason: Reason, rival: str) -> float:
    """Among the reasons for a choice, favour one that mentions the rival in the question."""
    reason_words = gist(f"{reason.effect.text} {reason.cause.text}")
    return _RIVAL_BONUS * coverage(gist(rival), reason_words)


def _cause_with_pronoun_resolved(reason: Reason) -> str:
    """For "Tom left because he was ill", gives "Tom was ill" in place of "he was ill"."""
    cause = reason.cause.text
    pronoun = _PERSONAL_PRONOUN.match(cause)
    if not pronoun:
        return cause
    subject = _words_before_verb(reason.effect.text)
    return subject + cause[pronoun.end() :] if terms(subject) else cause


def _words_before_verb(clause: str) -> str:
    """The subject of a clause, or "" if no verb comes early in it."""
    words = clause.split()
    for position, word in enumerate(words[: _MAX_SUBJECT_WORDS + 1]):
        if word in AUXILIARIES or base_verb(word):
            return " ".join(words[:position])
    return ""


def _question_already_gives_cause(question: str, reason: Reason) -> bool:
    """For example, the cause "Bob" is no answer to "why did Bob wipe the disk?"."""
    cause_words = gist(reason.cause.text).words
    return (
        bool(cause_words) and cause_words <= gist(question).words - gist(reason.effect.text).words
    )


def _repeats(candidate: Reason, step: Reason) -> bool:
    """Whether a candidate is `step` itself, or gives as its cause a part of that step's cause."""
    return candidate.key == step.key or candidate.cause.text in step.cause.text


def _is_aim_to_fix(cause: Clause, trouble: Clause) -> bool:
    """Whether a cause is the aim of fixing some trouble, and so came after that trouble.

    "We restarted the server to fix the outage" explains the restart, but is no cause of the outage.
    The aim must share at least half of its key words with the trouble.
    """
    aim = gist(cause.text)
    return "fix" in aim.families and coverage(aim, gist(trouble.text)) >= 0.5


def _overlaps_any(dates: list[DateMention], start: datetime, end: datetime) -> bool:
    """Whether a period overlaps any of the dates. An instant has `start` equal to `end`."""
    return any(start < date.end and (date.start < end or date.start == start) for date in dates)
