"""Read causes from the headings and labels of decision records and incident notes.

A section is a heading with the text below it ("## Decision"), or a label with the rest of its
sentence ("Root cause: a full disk"). The heading or label gives the section a role:

    topic         what the note is about: the decision, problem or incident
    impact        what an incident did; it stands in for the topic if there is none
    cause         the cause of the topic
    fix           what resolved the topic
    context       the cause of a decision
    consequences  what a decision leads to
"""

from collections.abc import Sequence
from typing import NamedTuple

from ecphora.language.causes.boundaries import MAX_CLAUSE_CHARS, trim_clause
from ecphora.language.causes.cause import Cause
from ecphora.language.causes.clauses import NO_ANSWER
from ecphora.language.grammar import Range, pattern
from ecphora.language.trouble import TROUBLE

_LABELS_BY_ROLE = {
    "context": r"context(?: and problem statement)?|background|decision drivers",
    "topic": r"decision(?: outcome)?|decided|proposal|summary|problem|issue|symptoms?"
    r"|incident|what happened|what|change|bug",
    "impact": r"impact",
    "cause": r"(?:root |likely |probable )?causes?(?: analysis)?|rca|reasons?|rationale|why"
    r"|motivation|justification|culprit|trigger|contributing factors|why it happened",
    "fix": r"fix|resolution|solution|workaround|mitigation|remediation",
    "consequences": r"consequences?",
}
# A heading or label with its Markdown: "## context", "**root cause:**", "fix - ". The name of the
# group that matches is the role.
_LABEL = (
    r"[#*_>\s-]{0,9}(?:"
    + "|".join(f"(?P<{role}>{labels})" for role, labels in _LABELS_BY_ROLE.items())
    + r")[*_]{0,2}(?:\s?:[*_]{0,2}|\s[—–=-]\s|\s*$)"
)
# "Decision", "decided" or "proposal". "Decision drivers" is a heading for context.
_DECISION_LABEL = r"\W*(?:deci(?!sion drivers)|proposal)"
_DECISION_LABEL_CHARS = 30  # enough for that pattern to see "decision drivers" after any Markdown
_BULLET = r"(?:[-*•]|\d{1,2}[.)])(?:\s|$)"  # "- ", "* ", "1. "

_MAX_POINTS = 5  # list items or paragraphs that are taken from one section
_MAX_SENTENCES_PER_SECTION = 40  # later sentences are not read
# How far from a section its topic is looked for.
_MAX_SECTIONS_BACK = 4
_MAX_SECTIONS_AHEAD = 2
_MAX_SENTENCES_BACK = 6


class _Section(NamedTuple):
    role: str  # a key of `_LABELS_BY_ROLE`
    label_index: int  # the index of the sentence that has the section's heading or label
    body: list[Range]  # its sentences, without the heading or label


def causes_in_sections(lower_text: str, sentence_spans: Sequence[Range]) -> list[Cause]:
    """Pair the note's topic with each list item or paragraph of its other sections."""
    if ":" not in lower_text and "\n" not in lower_text and " - " not in lower_text:
        return []  # a quick way out for most short texts, which can't contain a section
    sections = _find_sections(lower_text, sentence_spans)
    causes = []
    for index, section in enumerate(sections):
        if section.role in ("topic", "impact") or not section.body:
            continue
        topic = _find_topic(lower_text, sentence_spans, sections, index)
        # A text that opens with "Reason: ..." explains the turn before it, so it needs no topic.
        # One that opens with "fix: ..." is just the subject of a commit.
        explains_previous_turn = section.role == "cause" and section.label_index == 0
        if not topic and not explains_previous_turn:
            continue
        for point in _points(lower_text, section.body):
            if section.role == "consequences":
                causes.append(Cause("leads_to", cause=topic, effect=point))
            else:
                kind = "resolved_by" if section.role == "fix" else "caused_by"
                causes.append(Cause(kind, cause=point, effect=topic))
    return causes


def _find_sections(lower_text: str, sentence_spans: Sequence[Range]) -> list[_Section]:
    sections: list[_Section] = []
    is_under_heading = False
    for index, (start, end) in enumerate(sentence_spans):
        if label := pattern(_LABEL).match(lower_text, start, end):
            is_under_heading = label.end() == end  # no text follows the label on its own line
            body = [] if is_under_heading else [(label.end(), end)]
            sections.append(_Section(str(label.lastgroup), index, body))
        elif lower_text[start] == "#":
            # An unknown heading ends the section, unless it is a subheading at the section's start.
            is_under_heading = is_under_heading and not sections[-1].body
        elif is_under_heading:
            sections[-1].body.append((start, end))
    return sections


def _find_topic(
    lower_text: str, sentence_spans: Sequence[Range], sections: list[_Section], index: int
) -> Range | None:
    """The decision or problem that the section at `index` is about."""
    section = sections[index]
    earlier = sections[max(0, index - _MAX_SECTIONS_BACK) : index][::-1]  # the nearest first
    later = sections[index + 1 : index + 1 + _MAX_SECTIONS_AHEAD]
    if section.role in ("context", "consequences"):
        # A decision usually follows its context, and always comes before its consequences.
        nearby = later + earlier if section.role == "context" else earlier
        decisions = [
            other for other in nearby if _is_decision(lower_text, sentence_spans[other.label_index])
        ]
        return _first_point(lower_text, decisions, "topic")
    return (
        _first_point(lower_text, earlier, "topic")
        or _unlabelled_topic(lower_text, sentence_spans, section.label_index)
        or _first_point(lower_text, later, "topic")
        or _first_point(lower_text, earlier, "impact")
    )


def _points(lower_text: str, body: list[Range]) -> list[Range]:
    """The list items and paragraphs of a section. Only the opening of a long one is kept."""
    points: list[Range] = []
    for start, end in body[:_MAX_SENTENCES_PER_SECTION]:
        if points and not pattern(_BULLET).match(lower_text, start, end):
            point_start, point_end = points[-1]
            is_same_paragraph = lower_text.count("\n", point_end, start) < 2
            if is_same_paragraph:
                if end - point_start <= MAX_CLAUSE_CHARS:
                    points[-1] = (point_start, end)
                continue
        points.append((start, end))
    # Leave out "unknown" or "TBD", and a line that only introduces a list.
    trimmed_points = [
        trim_clause(lower_text, start, end)
        for start, end in points
        if not pattern(NO_ANSWER).match(lower_text, start, end) and lower_text[end - 1] != ":"
    ]
    return [point for point in trimmed_points if point][:_MAX_POINTS]


def _is_decision(lower_text: str, label_sentence: Range) -> bool:
    start, _ = label_sentence
    return bool(pattern(_DECISION_LABEL).match(lower_text, start, start + _DECISION_LABEL_CHARS))


def _first_point(lower_text: str, sections: list[_Section], role: str) -> Range | None:
    """The first list item or paragraph of the first section that has this role and is not empty."""
    for section in sections:
        if section.role == role and section.body:
            points = _points(lower_text, section.body)
            return points[0] if points else trim_clause(lower_text, *section.body[0])
    return None


def _unlabelled_topic(
    lower_text: str, sentence_spans: Sequence[Range], label_index: int
) -> Range | None:
    """A topic from the plain sentences before a label: "CI is red" in "CI is red. Fix: pin numpy".

    It is the nearest sentence that reports a problem, or else the title, or else the nearest one.
    """
    earlier = sentence_spans[max(0, label_index - _MAX_SENTENCES_BACK) : label_index]
    unlabelled = [span for span in earlier if not _has_label(lower_text, span)]
    for start, end in reversed(unlabelled):
        if pattern(TROUBLE).search(lower_text, start, min(end, start + MAX_CLAUSE_CHARS)):
            return trim_clause(lower_text, start, end)
    first_sentence = sentence_spans[0]
    has_title = label_index > 0 and lower_text.startswith("#", first_sentence[0])
    if has_title and not _has_label(lower_text, first_sentence):
        return trim_clause(lower_text, *first_sentence)
    return trim_clause(lower_text, *unlabelled[-1]) if unlabelled else None


def _has_label(lower_text: str, sentence: Range) -> bool:
    return bool(pattern(_LABEL).match(lower_text, *sentence))
