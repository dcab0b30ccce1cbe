"""Read causes from the headings and labels of decision records and incident notes."""

from collections.abc import Sequence
from typing import NamedTuple

from ecphora.language.causes.clauses import NO_ANSWER, Cause
from ecphora.language.causes.edges import LONGEST, trimmed
from ecphora.language.causes.guards import TROUBLE
from ecphora.language.grammar import Range, pattern

_ROLES = {
    "context": r"context(?: and problem statement)?|background|decision drivers",
    "outcome": r"decision(?: outcome)?|decided|proposal|summary|problem|issue|symptoms?"
    r"|incident|what happened|what|change|bug",
    "impact": r"impact",
    "cause": r"(?:root |likely |probable )?causes?(?: analysis)?|rca|reasons?|rationale|why"
    r"|motivation|justification|culprit|trigger|contributing factors|why it happened",
    "fix": r"fix|resolution|solution|workaround|mitigation|remediation",
    "result": r"consequences?",
}
_LABEL = (
    r"[#*_>\s-]{0,9}(?:"
    + "|".join(f"(?P<{role}>{labels})" for role, labels in _ROLES.items())
    + r")[*_]{0,2}(?:\s?:[*_]{0,2}|\s[—–=-]\s|\s*$)"
)
_DECISION_LABEL = r"\W*(?:deci(?!sion drivers)|proposal)"
_BULLET = r"(?:[-*•]|\d{1,2}[.)])(?:\s|$)"
_MOST_POINTS = 5


class _Section(NamedTuple):
    role: str
    place: int  # of its label, among the sentences
    body: list[Range]


def causes_in_sections(lower: str, spans: Sequence[Range]) -> list[Cause]:
    """Tie Context to Decision, Root cause to the problem, and the problem to its Fix."""
    if ":" not in lower and "\n" not in lower and " - " not in lower:
        return []
    sections = _sections(lower, spans)
    found = []
    for place, section in enumerate(sections):
        if section.role in ("outcome", "impact") or not section.body:
            continue
        earlier = sections[max(0, place - 4) : place][::-1]
        later = sections[place + 1 : place + 3]
        points = _points(lower, section.body)
        if section.role in ("context", "result"):
            near = later + earlier if section.role == "context" else earlier
            decisions = [each for each in near if _is_decision(lower, spans[each.place])]
            if not (subject := _outcome(lower, decisions)):
                continue
        else:
            subject = _outcome(lower, earlier) or _told_before(lower, spans, section.place)
            subject = subject or _outcome(lower, later) or _outcome(lower, earlier, "impact")
        if section.role == "result":
            found += [Cause("leads_to", subject, point) for point in points]
        elif subject or section.place == 0:
            kind = "resolved_by" if section.role == "fix" else "caused_by"
            if subject or kind == "caused_by":  # a lone "fix: ..." is a commit's subject
                found += [Cause(kind, point, subject) for point in points]
    return found


def _sections(lower: str, spans: Sequence[Range]) -> list[_Section]:
    sections: list[_Section] = []
    is_open = False
    for place, (start, end) in enumerate(spans):
        if label := pattern(_LABEL).match(lower, start, end):
            sections.append(_Section(str(label.lastgroup), place, []))
            is_open = label.end() == end  # a heading takes what is below it, a label its own line
            if not is_open:
                sections[-1].body.append((label.end(), end))
        elif lower[start] == "#":
            is_open = is_open and not sections[-1].body
        elif is_open:
            sections[-1].body.append((start, end))
    return sections


def _points(lower: str, body: list[Range]) -> list[Range]:
    """Each item of a list, or else the opening of each paragraph."""
    points: list[Range] = []
    for start, end in body[: 8 * _MOST_POINTS]:
        if points and not pattern(_BULLET).match(lower, start, end):
            first, last = points[-1]
            if lower.count("\n", last, start) < 2:
                points[-1] = (first, end if end - first <= LONGEST else last)
                continue
        points.append((start, end))
    stated = [point for point in points if not pattern(NO_ANSWER).match(lower, *point)]
    found = [trimmed(lower, start, end) for start, end in stated if lower[end - 1] != ":"]
    return [point for point in found if point][:_MOST_POINTS]


def _is_decision(lower: str, label: Range) -> bool:
    return pattern(_DECISION_LABEL).match(lower, label[0], label[0] + 30) is not None


def _outcome(lower: str, sections: list[_Section], role: str = "outcome") -> Range | None:
    for section in sections:
        if section.role == role and section.body:
            points = _points(lower, section.body)
            return points[0] if points else trimmed(lower, *section.body[0])
    return None


def _told_before(lower: str, spans: Sequence[Range], place: int) -> Range | None:
    """The nearest sentence that tells of trouble, or else the title, or the sentence before."""
    near = [span for span in spans[max(0, place - 6) : place] if not _is_labelled(lower, span)]
    for start, end in reversed(near):
        if pattern(TROUBLE).search(lower, start, min(end, start + LONGEST)):
            return trimmed(lower, start, end)
    if place and lower.startswith("#", spans[0][0]) and not _is_labelled(lower, spans[0]):
        return trimmed(lower, *spans[0])
    return trimmed(lower, *near[-1]) if near else None


def _is_labelled(lower: str, span: Range) -> bool:
    return bool(pattern(_LABEL).match(lower, *span))
