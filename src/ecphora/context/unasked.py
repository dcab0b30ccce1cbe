"""What an agent is given without having asked: at the start of a conversation, and at a prompt.

An agent that asks can ignore a poor answer. Here every line is paid for in each later request, so
only what is likely to help is given.
"""

from dataclasses import replace

import numpy as np

from ecphora.context.cues import Query, embed_query, votes_on
from ecphora.context.evidence import hit_excerpts
from ecphora.context.helpfulness import most_helpful, weigh_hits
from ecphora.context.hits import Findings, Request, term_shares
from ecphora.context.last_conversation import TITLES, Recap
from ecphora.context.page import Page
from ecphora.context.results import Context, Unasked
from ecphora.core import Engine, View
from ecphora.language.intents import Intent
from ecphora.language.needs import Need, read_need
from ecphora.language.shapes import excerpt

# These are hand-set, on the tuning sets of benchmarks/coding.py.
_SHARE_FOR_RECAP = 0.3
_MAX_CUE_CHARS = 1000
_MIN_CHANCE_OF_RESUME = 0.6
_MIN_CHANCE_OF_TOPIC = 0.15  # below this, nothing is searched for


def opening(
    engine: Engine, cue: Unasked, request: Request, goals: list[tuple[str, str]]
) -> Context:
    """The goals, the recap and the profile. A conversation that is under way needs no recap."""
    with engine.view() as view:
        own_ids = ids_from(view, cue.episode)
        if cue.is_resumed:
            request = replace(request, known_ids=request.known_ids.union(own_ids))
        page = Page(view, request.budget, request.filters, request.known_ids, is_sparing=True)
        if not cue.is_resumed:
            page.layout.add_lines(goals)
        recap = None
        if cue.has_recap and not own_ids:
            recap = _recap(view, page)
        page.add_profile(share=1 - _SHARE_FOR_RECAP if recap and recap.count else 1)
        if recap:
            page.add_recap(recap, min(_SHARE_FOR_RECAP * request.budget / page.layout.room, 1))
        return page.layout.finish(TITLES)


def at_prompt(engine: Engine, cue: Unasked, request: Request) -> tuple[Context, list[str]]:
    """The context, and the ids of its memories with the best first."""
    query, need = read_need_of(engine, cue)
    with engine.view() as view:
        known_ids = request.known_ids.union(ids_from(view, cue.episode))
    found = None
    if need.topical >= _MIN_CHANCE_OF_TOPIC:
        result, weighed = weigh_hits(engine, query, need, known_ids)
        hits = most_helpful(engine, result, weighed)
        found = Findings(query, hits, result.recall.knowing, term_shares(result.cue), False, 0.0)
    with engine.view() as view:
        page = Page(view, request.budget, request.filters, known_ids, is_sparing=True)
        if need.resume >= _MIN_CHANCE_OF_RESUME and cue.has_recap:
            recap = _recap(view, page, cue.episode)
            if known_ids.isdisjoint(recap.turn_ids):  # or else it was given at the start
                page.add_recap(recap)
        if found:
            page.layout.offer(hit_excerpts(page.search, found, Intent(), request.budget))
        return page.layout.finish(TITLES), page.layout.ids_best_first


def read_need_of(engine: Engine, cue: Unasked) -> tuple[Query, Need]:
    query = embed_query(engine, excerpt(cue.prompt, _MAX_CUE_CHARS))
    return query, read_need(query.text, votes_on(engine, query, "need"))


def _recap(view: View, page: Page, under_way: str | None = None) -> Recap:
    """A repository's latest commits are no recap of the work, and git has them anyway."""
    is_own_note = view.index.statements.by_row.values["is_kept"]
    is_spoken = is_own_note | view.index.memories.rows.values["in_episode"]
    return Recap(view, page.search.allowed_rows & is_spoken, view.now, under_way, is_brief=True)


def ids_from(view: View, episode: str) -> list[str]:
    """What came of a conversation: its turns, and the notes that were taken from them.

    The commits and agents' notes since it began count too, as most of them are its own.
    """
    memories = view.index.memories
    rows = np.union1d(*(memories.labelled(f"{name}:{episode}") for name in ("episode", "source")))
    if len(rows):
        fields, times = memories.rows.values[rows[0] :], memories.at.values[rows[0] :]
        is_new = (times >= int(times[0])) & ~fields["in_episode"] & ~fields["is_users"]
        rows = np.union1d(rows, rows[0] + np.flatnonzero(is_new))
    return memories.ids_of(rows)
