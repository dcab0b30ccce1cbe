"""Find the causes of one event among stated links, and causes that have a signal such as "because".

It gathers such statements (candidates.py), and keeps those whose effect matches the target, which
is the event to be explained (matching.py).

The thresholds here are hand-set, not fitted. tests/graph/test_why_wordings.py checks them.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.graph.candidates import CandidateFinder, Reason
from ecphora.graph.embeddings import EmbeddingCache
from ecphora.graph.matching import (
    MIN_MATCH_SCORE,
    are_about_different_people,
    match_score,
    word_score,
)
from ecphora.graph.questions import WhyQuestion
from ecphora.graph.statements import MAX_STEP_CHARS, Clause
from ecphora.graph.targets import ClauseParser, Effect, Target
from ecphora.language.choices import read_choice, rejected_option_in
from ecphora.language.gists import are_incompatible, coverage, gist, merge_gists
from ecphora.language.grammar import AUXILIARIES, base_verb
from ecphora.language.words import terms

# The kinds of statement that give no cause: one gives a fix, and the other denies a cause.
NON_CAUSAL_KINDS = ("resolved_by", "ruled_out")

# The full score may need embeddings, so only the best candidates by `word_score` are given one.
_MIN_WORD_SCORE = 0.3
_MAX_FULLY_SCORED = 8
_MAX_WORD_SCORE_GAP = 0.35  # once there is a match, skip candidates this far behind the first

_MAX_SUBJECT_WORDS = 4
_PERSONAL_PRONOUN = re.compile(r"(?:he|she|they)\b", re.IGNORECASE)


class _Candidate(NamedTuple):
    reason: Reason
    effect: Effect  # the reason's effect, prepared for comparison
    word_score: float


class Comparison(NamedTuple):
    word_score: float
    is_incompatible: bool  # in negation, direction or a number


class Comparer:
    """Compares the event to be explained with the effect of a reason, by their words alone."""

    def __init__(self, view: View) -> None:
        self._parser = ClauseParser(view)

    def compare(self, event: Clause, step: Reason | None, reason: Reason) -> Comparison:
        """Compare an event with a reason's effect. `step` is the step whose cause the event is."""
        target = self.target(event, step)
        effect = self.effect(reason, target)
        return Comparison(
            word_score=word_score(target, effect),
            is_incompatible=all(are_incompatible(one, effect.gist) for one in target.all_gists),
        )

    def is_about_another(self, event: Clause, reason: Reason) -> bool:
        """Whether a reason is plainly about another person or option than a question's event."""
        target = self.target(event, None)
        names_rejected_option = _effect_as_rejection(reason, target) != reason.effect
        if names_rejected_option and not target.gist.negated:
            return True
        entries = filter(None, (reason.effect.entry, reason.cause.entry))
        said = " ".join(f"{entry.who or ''} {entry.text[:MAX_STEP_CHARS]}" for entry in entries)
        if target.speakers and target.speakers.isdisjoint(self._parser.speakers_in(said)):
            return True
        return are_about_different_people(target, self.effect(reason, target))

    def target(self, event: Clause, step: Reason | None) -> Target:
        # Of "PostgreSQL over MongoDB", only "PostgreSQL" has to match. "MongoDB" is the rival.
        text = _cause_with_pronoun_resolved(step) if step else read_choice(event.text).text
        return self._parser.target(event._replace(text=text), is_question=step is None)

    def effect(self, reason: Reason, target: Target) -> Effect:
        """The event that a reason really explains, which depends on the reason's kind."""
        clause = _effect_as_rejection(reason, target)
        if joins_sections(reason):  # the link explains what the title says, and not every detail
            clause = clause._replace(text=clause.text.partition("\n")[0])
        effect = self._parser.effect(clause, reason.cause)
        if reason.kind == "prevents":  # "the firewall blocks webhooks" explains "no webhooks"
            return replace(effect, gist=effect.gist._replace(negated=True))
        if reason.kind == "resolved_by":  # what is explained is "the crash was fixed"
            return replace(effect, gist=merge_gists([effect.gist, gist("fixed")]))
        return effect


class Rules:
    def __init__(self, view: View, embeddings: EmbeddingCache) -> None:
        self._embeddings = embeddings
        self._comparer = Comparer(view)
        self._candidates = CandidateFinder(view)

    def for_question(self, question: WhyQuestion) -> list[Reason]:
        """The reasons that answer a question."""
        target = self._comparer.target(Clause(question.event, None), None)
        extra_words = f"{question.date_words} {read_choice(question.event).rival}"
        candidates = [
            reason
            for reason in self._candidates.for_target(target, extra_words)
            if not _question_already_gives_cause(question.event, reason)
        ]
        return self._matches(target, candidates)

    def for_cause(self, step: Reason) -> list[Reason]:
        """The reasons that explain the cause in `step`, the latest step of a trail."""
        cause = step.cause
        target = self._comparer.target(cause, step)
        candidates = [one for one in self._candidates.for_target(target) if may_follow(one, step)]
        matches = self._matches(target, candidates)
        if cause.entry:
            if step.cause_is_whole_memory:
                matches += self.for_memory(cause.entry)
            # In "X because of Y, which came from Z", the very same clause Y is a cause and then
            # an effect, so it needs no matching.
            for reason in self._candidates.stated_in(cause.entry, cause.text):
                if reason.effect == cause:
                    matches.append(replace(reason, score=1.0))
        return matches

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
                effect = self._comparer.effect(reason, target)
                candidates.append(_Candidate(reason, effect, word_score(target, effect)))
        return sorted(candidates, key=lambda candidate: -candidate.word_score)


def may_follow(reason: Reason, step: Reason) -> bool:
    """Whether a reason could be the step after `step` in a trail."""
    return not (_repeats(reason, step) or _is_aim_to_fix(reason.cause, step.effect))


def joins_sections(reason: Reason) -> bool:
    """Whether a reason is a link between two sections of a document, as an importer makes."""
    entries = (reason.cause.entry, reason.effect.entry)
    are_sections = all(entry and voice_of(entry) == "document" for entry in entries)
    return reason.cause_is_whole_memory and are_sections


def _deserves_full_score(candidate: _Candidate, rank: int) -> bool:
    if candidate.word_score == 1:
        return True
    return candidate.word_score > _MIN_WORD_SCORE and rank < _MAX_FULLY_SCORED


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
