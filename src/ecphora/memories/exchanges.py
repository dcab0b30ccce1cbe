"""Pair a question with a bare answer that means nothing without it, such as "no"."""

import re
from typing import Literal

from ecphora.core import Draft, View
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import CORRECTION
from ecphora.core.records.memories import Entry
from ecphora.language.consequence import has_question_or_request
from ecphora.language.words import terms

_MAX_ANSWER_CHARS = 200
_MAX_ANSWER_TERMS = 4  # a longer reply names its own topic, and can stand alone
_MAX_TERMS_AFTER_YES = 8
_YES_OR_NO = re.compile(r"\W*(?:y(?:es|eah|ep|up)|n(?:o|ope|ah|ever|ot)|sure)\b", re.IGNORECASE)
# An opening that refers to something named in an earlier turn: "the port", "it", "her number".
_REFERS_BACK = re.compile(
    r"\W*(?:\w+, )?(?:the|it|its|that|he|his|she|her|they|their)\b", re.IGNORECASE
)
_UNMARKED_QUESTION = re.compile(  # "do you smoke", typed without its "?"
    r"(?:^|[.!,] )\W*(?:wh(?:at|y|o|en|ere|ich)|how|is|are|am|was|were|do|does|did|ha(?:ve|s)|any"
    r"|can|could|will|would|should)\b[^.!]*$",
    re.IGNORECASE,
)


def question_of(view: View, turn: Entry) -> Entry | None:
    """The turn that a bare answer replies to, whatever its status."""
    if not turn.is_turn or len(turn.text) > _MAX_ANSWER_CHARS:
        return None
    before = _neighbour(view, turn, "before")
    return before if before and _is_bare_answer_to(turn, before) else None


def answer_to(view: View, turn: Entry) -> Entry | None:
    """The bare answer that follows a turn, whatever its status."""
    if not turn.is_turn or _is_old_wording(view, turn):
        return None
    after = _neighbour(view, turn, "after")
    return after if after and _is_bare_answer_to(after, turn) else None


def topic_from_question(draft: Draft, turn: Entry) -> frozenset[str]:
    """The terms that a reply leaves out and its question supplies.

    After "Where does Ana live?", the reply "The address is 4 Elm Road" is about Ana.
    """
    if not turn.is_turn or not _REFERS_BACK.match(turn.text):
        return frozenset()
    is_new = draft.index.memories.row(turn.id) is None
    before = draft.written_before(turn) if is_new else _neighbour(draft, turn, "before")
    if before is None or not _ends_in_a_question(before):
        return frozenset()
    return frozenset(terms(before.text[-_MAX_ANSWER_CHARS:])).difference(terms(turn.text))


def _is_bare_answer_to(turn: Entry, before: Entry) -> bool:
    if len(turn.text) > _MAX_ANSWER_CHARS or turn.analysis.asks:
        return False
    length = len(terms(turn.text))
    is_yes_or_no = _YES_OR_NO.match(turn.text) is not None
    if length <= int(is_yes_or_no):  # it has no terms, or only its yes or no
        return True
    max_terms = _MAX_TERMS_AFTER_YES if is_yes_or_no else _MAX_ANSWER_TERMS
    return length <= max_terms and _ends_in_a_question(before)


def _ends_in_a_question(turn: Entry) -> bool:
    ending = turn.text[-_MAX_ANSWER_CHARS:]
    return bool(
        "?" in ending
        or "？" in ending
        or _UNMARKED_QUESTION.search(ending)
        or has_question_or_request(ending)
    )


def _neighbour(view: View, turn: Entry, side: Literal["before", "after"]) -> Entry | None:
    """The nearest turn on one side, in its latest wording."""
    memories = view.index.memories
    row = memories.row(turn.id)
    while row is not None and (row := int(memories.rows.values[side][row])) != NO_ROW:
        for entry in view.entries([row]):
            if entry.is_turn and not _is_old_wording(view, entry):
                return entry
    return None


def _is_old_wording(view: View, entry: Entry) -> bool:
    row = view.index.memories.row(entry.id)
    if row is None or view.index.memories.status.values[row] == CURRENT:
        return False
    links = view.links(entry.id)
    return any(link.origin == CORRECTION and link.end == entry.id for link in links)
