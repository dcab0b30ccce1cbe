"""Find the answers that last though they are no statement: "yes", after "Are you pregnant?"."""

from collections.abc import Iterator

import numpy as np

from ecphora.context.excerpts import Excerpt, whole
from ecphora.context.groups import HEALTH, MIN_HEALTH_CHANCE, PERSONAL
from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.language.grammar import pattern
from ecphora.language.kinds import judge
from ecphora.memories.exchanges import YES_OR_NO, question_of

_MAX_ROWS_SEARCHED = 20_000  # the newest
_MAX_ANSWERS_READ = 30
_MAX_ANSWER_TERMS = 2
_ASKS_ABOUT_USER = r"(?i)\b(are|do|have) you ([^.?!]{1,120})\?\s*\Z"
_AS_FIRST_PERSON = {"are": "I'm", "do": "I", "have": "I've"}  # as people type them


def lasting_answers(view: View, allowed_rows: Array) -> Iterator[Excerpt]:
    """The latest first. Each is judged as the statement that its question would make."""
    table = view.index.memories.rows.values
    rows, fields = np.arange(len(table))[-_MAX_ROWS_SEARCHED:], table[-_MAX_ROWS_SEARCHED:]
    rows = rows[fields["terms"] <= _MAX_ANSWER_TERMS]
    rows = rows[allowed_rows[rows] & table["is_users"][rows] & (table["before"][rows] != NO_ROW)]
    rows = rows[table["asks"][table["before"][rows]]]
    for answer in view.entries(rows[::-1][:_MAX_ANSWERS_READ]):
        question = question_of(view, answer) if YES_OR_NO.match(answer.text) else None
        if question and (asked := pattern(_ASKS_ABOUT_USER).search(question.text)):
            judgement = judge(f"{_AS_FIRST_PERSON[asked[1].lower()]} {asked[2]}")
            if judgement.kind == "personal":
                section = HEALTH if judgement.health >= MIN_HEALTH_CHANCE else PERSONAL
                yield whole(view.memory(answer.id), section)
