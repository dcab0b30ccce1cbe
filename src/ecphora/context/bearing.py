"""Find the statements that bear on a request, such as an allergy on a search for a bakery."""

import math

import numpy as np

from ecphora.context.excerpts import Excerpt
from ecphora.context.statements import StatementSearch
from ecphora.core.indexes.arrays import Array
from ecphora.language.intents import Intent
from ecphora.language.kinds import KINDS
from ecphora.language.words import terms

# These are hand-set, on benchmarks/context.py and the tuning half of benchmarks/chats.py. A
# question has one answer, which recall finds, while any of several facts may bear on a request.
_MIN_FOR_REQUEST, _MIN_FOR_QUESTION, _MIN_IF_WORLDLY = 0.07, 0.18, 0.5
_MAX_GAP_FOR_REQUEST, _MAX_GAP_FOR_QUESTION = 0.22, 0.1  # below the best statement
# Some statement is always a little close by chance. So nothing is given unless the best is well
# above the floor, or the few best are somewhat above it on average.
_MARGIN_OF_BEST, _MARGIN_OF_FEW = 0.16, 0.055
_MAX_FEW, _STATEMENTS_PER_ONE_OF_FEW = 5, 6
_MIN_PER_LOG_COUNT = 0.02  # among more statements, the closest is closer by chance
_USUAL_COUNT = 30
_DOUBT_PENALTY = 0.08  # for a statement that surely does not last
_HEALTH_BONUS, _WISH_BONUS = 0.04, 0.05  # these are what an answer could go against
_WISH_KINDS = (KINDS.index("preference"), KINDS.index("rule"))
_MAX_STATEMENTS = 12
_MIN_COMMAND_TERMS, _MAX_COMMAND_TERMS = 2, 4


def bearing_statements(
    search: StatementSearch, bearing: Array | None, intent: Intent, worldliness: float
) -> list[Excerpt]:
    """The best first. `bearing` is from `bearing_vector`."""
    if not search.can_compare(bearing):
        return []
    slots, similarities = search.closest(bearing, "", search.allowed, 2 * _MAX_STATEMENTS)
    lasts, health = (search.table[trait][slots] / 100 for trait in ("lasts", "health"))
    scores = similarities - _DOUBT_PENALTY * (1 - lasts) + _HEALTH_BONUS * health
    scores += _WISH_BONUS * np.isin(search.table["kind"][slots], _WISH_KINDS)
    openness = intent.request + intent.me + intent.about + intent.list
    floor = _between(_MIN_FOR_QUESTION, _MIN_FOR_REQUEST, openness)
    floor = _between(floor, _MIN_IF_WORLDLY, worldliness)
    count = int(np.count_nonzero(search.allowed))
    floor += _MIN_PER_LOG_COUNT * math.log(max(count / _USUAL_COUNT, 1))
    few = similarities[: min(math.ceil(count / _STATEMENTS_PER_ONE_OF_FEW), _MAX_FEW)]
    if not len(few) or max(few[0] - _MARGIN_OF_BEST, few.mean() - _MARGIN_OF_FEW) < floor:
        return []
    max_gap = _between(_MAX_GAP_FOR_QUESTION, _MAX_GAP_FOR_REQUEST, openness)
    best = np.argsort(-scores)[:_MAX_STATEMENTS]
    best = best[scores[best] >= max(floor, scores.max(initial=0) - max_gap)]
    return [excerpt for slot in slots[best].tolist() if (excerpt := search.excerpt(slot))]


def rules_on(search: StatementSearch, command: str) -> list[Excerpt]:
    """A routine command needs no memory, unless a rule names it: "push to main"."""
    wanted = set(terms(command))
    if not _MIN_COMMAND_TERMS <= len(wanted) <= _MAX_COMMAND_TERMS:
        return []
    is_rule = search.allowed & (search.table["kind"] == KINDS.index("rule"))
    slots, _ = search.closest(None, command, is_rule, _MAX_FEW)
    excerpts = filter(None, map(search.excerpt, slots.tolist()))
    return [excerpt for excerpt in excerpts if wanted <= set(terms(excerpt.text))]


def _between(start: float, end: float, share: float) -> float:
    return start + share * (end - start)
