"""What an agent is given without having asked: at the start of a conversation, and at a prompt.

An agent that asks can ignore a poor answer. Here every line is paid for in each later request, so
only what is likely to help is given.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ecphora.context.cues import Query, embed_query, votes_on
from ecphora.context.evidence import hit_excerpts
from ecphora.context.excerpts import Excerpt, of_reply
from ecphora.context.helpfulness import most_helpful, reply_to, weigh_hits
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
_MAX_CHANCE_OF_ROUTINE = 0.85  # above this, nothing is searched for
_MAX_RECAPS = 4
_MAX_REPLY_TOKENS = 100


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
        recaps = _recaps(view, page) if cue.has_recap and not own_ids else []
        page.add_profile(share=1 - _SHARE_FOR_RECAP * any(recap.count for recap in recaps))
        _add_recaps(page, recaps, int(_SHARE_FOR_RECAP * request.budget))
        return page.layout.finish(TITLES)


def at_prompt(engine: Engine, cue: Unasked, request: Request) -> tuple[Context, list[str]]:
    """The context, and the ids of its memories with the best first."""
    query, need = read_need_of(engine, cue)
    with engine.view() as view:
        known_ids = request.known_ids.union(ids_from(view, cue.episode))
    found = None
    if need.routine <= _MAX_CHANCE_OF_ROUTINE:
        result, weighed = weigh_hits(engine, query, need, known_ids)
        hits = most_helpful(engine, result, weighed)
        found = Findings(query, hits, result.recall.knowing, term_shares(result.cue), False, 0.0)
    with engine.view() as view:
        page = Page(view, request.budget, request.filters, known_ids, is_sparing=True)
        if need.resume >= _MIN_CHANCE_OF_RESUME and cue.has_recap:
            recaps = _recaps(view, page, cue.episode)
            if all(known_ids.isdisjoint(recap.turn_ids) for recap in recaps):  # not at the start
                _add_recaps(page, recaps, request.budget)
        if found:
            excerpts = hit_excerpts(page.search, found, Intent(), request.budget)
            page.layout.offer(_with_replies(view, excerpts, found))
        return page.layout.finish(TITLES), page.layout.ids_best_first


def read_need_of(engine: Engine, cue: Unasked) -> tuple[Query, Need]:
    query = embed_query(engine, excerpt(cue.prompt, _MAX_CUE_CHARS))
    return query, read_need(query.text, votes_on(engine, query, "need"))


def _with_replies(view: View, hits: Iterable[Excerpt], found: Findings) -> Iterator[Excerpt]:
    """An earlier report of the same bug comes with what the agent found."""
    for hit in hits:
        if reply := reply_to(view, view.entry(hit.memory.id)):
            yield of_reply(view.memory(reply.id), reply, _MAX_REPLY_TOKENS, found.term_shares)
        yield hit


def _recaps(view: View, page: Page, under_way: str | None = None) -> list[Recap]:
    """Of the last conversation, and of those before it until one was more than a side question.

    A repository's latest commits are no recap of the work, and git has them anyway.
    """
    memories = view.index.memories
    is_turn = memories.rows.values["in_episode"]
    allowed = page.search.allowed_rows & (is_turn | view.index.statements.by_row.values["is_kept"])
    recaps = [Recap(view, allowed, view.now, under_way, is_brief=True)]
    while recaps[-1].is_slight and len(recaps) < _MAX_RECAPS:
        allowed = allowed & is_turn
        allowed[[memories.row(id) for id in recaps[-1].turn_ids]] = False
        recaps.append(Recap(view, allowed, view.now, under_way, is_brief=True))
    return recaps


def _add_recaps(page: Page, recaps: list[Recap], tokens: int) -> None:
    """Only the one with the work gives its branch and files."""
    recaps = [recap for recap in recaps if recap.turn_ids] or recaps[:1]
    floor = page.layout.room - tokens
    for recap in recaps:
        share = min(max(1 - floor / page.layout.room, 0), 1)
        page.add_recap(recap, share, has_setting=recap is recaps[-1])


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
