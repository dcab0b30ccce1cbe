"""Pair a question with its "bare answer": a reply that means nothing alone, such as "no"."""

import re
from typing import Literal

from ecphora.core import Draft, View
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import Entry
from ecphora.language.kinds import has_question_or_request
from ecphora.language.words import terms

_MAX_ANSWER_CHARS = 200
_MAX_ANSWER_TERMS = 4  # a longer reply names its own topic, and can stand alone
_MAX_YES_OR_NO_TERMS = 8  # the limit for a reply that starts with a word such as "yes" or "nope"
YES_OR_NO = re.compile(r"\W*(?:y(?:es|eah|ep|up)|n(?:o|ope|ah|ever|ot)|sure)\b", re.IGNORECASE)
# Matches the start of a reply that refers to an earlier turn: "The port ...", "Well, it ...".
_REFERS_BACK = re.compile(
    r"\W*(?:\w+, )?(?:the|it|its|that|he|his|she|her|they|their)\b", re.IGNORECASE
)
_QUESTION_WITHOUT_MARK = re.compile(  # "do you smoke", typed without its "?"
    r"(?:^|[.!,] )\W*(?:wh(?:at|y|o|en|ere|ich)|how|is|are|am|was|were|do|does|did|ha(?:ve|s)|any"
    r"|can|could|will|would|should)\b[^.!]*$",
    re.IGNORECASE,
)


def question_of(view: View, turn: Entry) -> Entry | None:
    """If `turn` is a bare answer, the turn that it answers, even if superseded or forgotten."""
    if not turn.is_turn or len(turn.text) > _MAX_ANSWER_CHARS:
        return None
    previous = _adjacent_turn(view, turn, "before")
    return previous if previous and _is_bare_answer_to(turn, previous) else None


def answer_to(view: View, turn: Entry) -> Entry | None:
    """The bare answer that follows `turn`, if any, even if superseded or forgotten."""
    if not turn.is_turn or _was_corrected(view, turn):
        return None
    following = _adjacent_turn(view, turn, "after")
    return following if following and _is_bare_answer_to(following, turn) else None


def topic_from_question(draft: Draft, turn: Entry) -> frozenset[str]:
    """The terms of the question before `turn` that `turn` itself lacks. Empty if it is no reply.

    After "Where does Ana live?", the reply "The address is 4 Elm Road" is about Ana.
    """
    if not turn.is_turn or not _REFERS_BACK.match(turn.text):
        return frozenset()
    is_new = draft.index.memories.row(turn.id) is None
    previous = draft.written_before(turn) if is_new else _adjacent_turn(draft, turn, "before")
    if previous is None or not _ends_in_a_question(previous):
        return frozenset()
    return frozenset(terms(previous.text[-_MAX_ANSWER_CHARS:])).difference(terms(turn.text))


def _is_bare_answer_to(turn: Entry, previous: Entry) -> bool:
    if len(turn.text) > _MAX_ANSWER_CHARS or turn.analysis.asks:
        return False
    term_count = len(terms(turn.text))
    is_yes_or_no = YES_OR_NO.match(turn.text) is not None
    if term_count <= int(is_yes_or_no):  # the reply has no terms, apart from its "yes" or "no"
        return True
    max_terms = _MAX_YES_OR_NO_TERMS if is_yes_or_no else _MAX_ANSWER_TERMS
    return term_count <= max_terms and _ends_in_a_question(previous)


def _ends_in_a_question(turn: Entry) -> bool:
    ending = turn.text[-_MAX_ANSWER_CHARS:]
    return bool(
        "?" in ending
        or "？" in ending
        or _QUESTION_WITHOUT_MARK.search(ending)
        or has_question_or_request(ending)
    )


def _adjacent_turn(view: View, turn: Entry, side: Literal["before", "after"]) -> Entry | None:
    """The nearest turn before or after `turn`, skipping any that `correct` replaced."""
    memories = view.index.memories
    row = memories.row(turn.id)
    while row is not None and (row := int(memories.rows.values[side][row])) != NO_ROW:
        for entry in view.entries([row]):
            if entry.is_turn and not _was_corrected(view, entry):
                return entry
    return None


def _was_corrected(view: View, entry: Entry) -> bool:
    row = view.index.memories.row(entry.id)
    if row is None or view.index.memories.status.values[row] == CURRENT:
        return False
    links = view.links(entry.id)
    return any(link.origin == CORRECTION and link.end == entry.id for link in links)
