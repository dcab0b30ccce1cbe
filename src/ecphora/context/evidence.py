"""Cut hits to excerpts, and set among them the statements that bear on the cue."""

from collections.abc import Iterator, Sequence

import numpy as np

from ecphora.context.bearing import bearing_statements
from ecphora.context.cues import Query
from ecphora.context.excerpts import Excerpt, of_hit, of_reply, sentences_of
from ecphora.context.hits import Findings
from ecphora.context.statements import StatementSearch
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.models.base import unit
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code
from ecphora.language.intents import Intent
from ecphora.language.words import terms
from ecphora.memories.exchanges import YES_OR_NO
from ecphora.recall.knowing import MIN_KNOWN
from ecphora.recall.results import Hit

# These constants are hand-set, on benchmarks/context.py and the tuning half of benchmarks/chats.py.
# What a hit may take before the others have had their turn: this share of the budget over its rank.
_SHARE_OF_BEST_HIT = 0.25
_MIN_TOKENS_OF_HIT = 40
_FOREMOST_COUNT = 3
_MAX_FILLER_CHARS = 60
_MAX_REPLIES, _PLACES_PER_REPLY = 3, 6
_MIN_LIST_CHANCE = 0.4
_LIST_RANK_OFFSET = 3  # the answers to a list are many and short, so the best gets no more room
# Among the hits: the place of the first statement, and the places between one and the next. A
# request is mostly about something new, so there what lasts matters more than what matches.
_STATEMENT_PLACES_IN_REQUEST, _STATEMENT_PLACES = (-0.5, 0.4), (1.5, 2.0)
_MIN_SIMILARITY_OF_SAME_ANSWER = 0.75


def evidence(
    search: StatementSearch, intent: Intent, findings: Sequence[Findings], budget: int
) -> list[Excerpt]:
    """The excerpts of each query's hits and statements, taken in turns, the best first."""
    placed: list[tuple[float, Excerpt]] = []
    for order, found in enumerate(findings):
        hits = list(hit_excerpts(search, found, intent, budget))
        placed += [(place + order / 2, excerpt) for place, excerpt in enumerate(hits)]
        replies = [] if found.is_about_a_time else _replies(search, found)
        placed += [(_PLACES_PER_REPLY * (1 + place), one) for place, one in enumerate(replies)]
        first, step = _STATEMENT_PLACES_IN_REQUEST if intent.is_request else _STATEMENT_PLACES
        if found.knowing >= MIN_KNOWN:
            first += 1
        bearing = None if found.is_about_a_time else found.query.bearing
        statements = bearing_statements(search, bearing, intent, found.worldliness)
        placed += [(first + step * place + order / 2, one) for place, one in enumerate(statements)]
    placed.sort(key=lambda pair: pair[0])
    return [
        excerpt._replace(is_foremost=position < _FOREMOST_COUNT)
        for position, (_, excerpt) in enumerate(placed)
    ]


def hit_excerpts(
    search: StatementSearch, found: Findings, intent: Intent, budget: int
) -> Iterator[Excerpt]:
    # No view was held during the search, so a hit may have been erased or forgotten since.
    entries = search.view.get_many(Entry, (hit.memory.id for hit in found.hits))
    hits = [
        hit
        for hit in found.hits
        if hit.memory.id in entries and search.view.status(hit.memory.id) == hit.memory.status
        if not _is_filler(entries[hit.memory.id], found)
    ]
    is_list = intent.list >= _MIN_LIST_CHANCE
    for rank, hit in enumerate(_distinct_first(search, hits) if is_list else hits, start=1):
        share = _SHARE_OF_BEST_HIT / (rank + _LIST_RANK_OFFSET * is_list)
        max_tokens = max(int(share * budget), _MIN_TOKENS_OF_HIT)
        similarities = _similarities_by_start(search, hit, found.query)
        entry = entries[hit.memory.id]
        yield of_hit(hit.memory, entry, hit.passage, max_tokens, found.term_shares, similarities)


def _is_filler(entry: Entry, found: Findings) -> bool:
    """A turn such as "thanks" ranks well for being beside a good match, and adds nothing."""
    if not entry.is_turn or len(entry.text) > _MAX_FILLER_CHARS or YES_OR_NO.match(entry.text):
        return False
    own_terms = terms(entry.text)
    if any(code(term) in found.term_shares for term in own_terms):
        return False
    is_acknowledgement = entry.voice == "agent" and not own_terms
    return is_acknowledgement or all(sentence.kind == "filler" for sentence in sentences_of(entry))


def _replies(search: StatementSearch, found: Findings) -> Iterator[Excerpt]:
    """The turn after each of the best, which often has what was asked for and none of its words."""
    memories = search.memories
    for hit in found.hits[:_MAX_REPLIES]:
        row = memories.row(hit.memory.id)
        after = NO_ROW if row is None else memories.rows.values["after"][row]
        if after != NO_ROW and search.allowed_rows[after] and hit.memory.voice != "document":
            for entry in search.view.entries([after]):
                # A reply of one word comes with its question anyway, if it answers one.
                if len(terms(entry.text[:_MAX_FILLER_CHARS])) > 1 and not _is_filler(entry, found):
                    memory = search.view.memory(entry.id)
                    yield of_reply(memory, entry, _MIN_TOKENS_OF_HIT, found.term_shares)


def _similarities_by_start(search: StatementSearch, hit: Hit, query: Query) -> dict[int, float]:
    row = search.memories.row(hit.memory.id)
    if row is None or not search.can_compare(query.bearing):
        return {}
    slots = search.index.of(row)
    similarities = search.index.vectors.units(slots) @ query.bearing
    return dict(zip(search.table["start"][slots].tolist(), similarities.tolist(), strict=True))


def _distinct_first(search: StatementSearch, hits: list[Hit]) -> list[Hit]:
    """Put last each hit that gives the same answer as a better one."""
    vectors = search.view.index.vectors
    if not hits or not vectors.count:
        return hits
    rows = [search.memories.row(hit.memory.id) or 0 for hit in hits]
    units = unit(vectors.units(search.memories.rows.values["first"][rows]) - vectors.mean())
    is_repeat = (np.tril(units @ units.T, -1) >= _MIN_SIMILARITY_OF_SAME_ANSWER).any(axis=1)
    return [hits[position] for position in np.argsort(is_repeat, kind="stable")]
