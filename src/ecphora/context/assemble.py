"""The verbs `context`, `profile` and `recap`: decide what a prompt needs, and lay it out."""

from dataclasses import replace

from ecphora import checks
from ecphora.context import unasked
from ecphora.context.bearing import rules_on
from ecphora.context.cues import Prompt, embed_query, name_asked_about, read_prompt, turns_under_way
from ecphora.context.evidence import evidence
from ecphora.context.hits import Findings, Request, find_hits, hits_to_fetch
from ecphora.context.last_conversation import TITLES, Recap
from ecphora.context.page import Page
from ecphora.context.results import Context, Unasked
from ecphora.context.strongest import strongest
from ecphora.core import Engine
from ecphora.language.intents import Intent
from ecphora.language.words import terms
from ecphora.memories.filters import NO_FILTERS, check_filters
from ecphora.memories.short_ids import full_id
from ecphora.memories.use import record_shown
from ecphora.recall.knowing import MIN_KNOWN, MIN_PARTIAL
from ecphora.working.fading import goals_and_hypotheses

_MAX_BUDGET_TOKENS = 10_000_000

# These are hand-set, on the tuning half of benchmarks/chats.py.
_MIN_CHANCE_OF_INTENT = 0.45
_MIN_CHANCE_OF_SILENCE = 0.6
_SHARE_BESIDE_HITS = 0.7  # of the budget, for a profile or a recap when the cue has hits too
_SHARE_FOR_GOALS = 0.4  # with no cue, for the memories that match the goals


def profile(engine: Engine, who: object, *, budget: object) -> Context:
    about, tokens = checks.optional_label(who, "who"), _check_budget(budget)
    with engine.view() as view:
        page = Page(view, tokens)
        page.add_profile(about)
        return page.layout.finish()


def recap(engine: Engine, *, budget: object, now: object) -> Context:
    tokens = _check_budget(budget)
    filters = check_filters(engine.zone, as_of=now) if now is not None else NO_FILTERS
    with engine.view() as view:
        page = Page(view, tokens, filters)
        page.add_recap(Recap(view, page.search.allowed_rows, filters.as_of or view.now))
        return page.layout.finish(TITLES)


def assemble(
    engine: Engine,
    cue: object,
    *,
    budget: object,
    context: object,
    exclude: object,
    preview: object,
    who: object,
    tags: object,
) -> Context:
    is_preview, goals = checks.flag(preview, "preview"), goals_and_hypotheses(engine)
    tokens = _check_budget(budget)
    known_ids = frozenset(full_id(engine, id) for id in checks.ids(exclude, "exclude"))
    with engine.view() as view:
        limit = hits_to_fetch(view, tokens, len(known_ids))
    request = Request(
        budget=tokens,
        limit=limit,
        filters=check_filters(engine.zone, who=who, tags=tags),
        context=checks.context(context),
        known_ids=known_ids,
        goals=" ".join(text for _, text in goals),
    )
    if isinstance(cue, Unasked):
        if not cue.prompt:
            return unasked.opening(engine, cue, request, goals)
        answer, ids_best_first = unasked.at_prompt(engine, cue, request)
    elif prompt := read_prompt(engine, cue):
        answer, ids_best_first = _for_prompt(engine, prompt, request, goals)
    else:
        return _without_cue(engine, request, goals)
    if ids_best_first and not is_preview:
        record_shown(engine, ids_best_first)
    return answer


def _without_cue(engine: Engine, request: Request, goals: list[tuple[str, str]]) -> Context:
    intent, findings = Intent(question=1.0), []
    if goals:
        findings = [
            find_hits(engine, embed_query(engine, request.goals), intent, request, rerank=False)
        ]
    with engine.view() as view:
        page = Page(view, request.budget, request.filters, request.known_ids)
        page.layout.add_lines(goals)
        page.add_profile(share=1 - _SHARE_FOR_GOALS * any(found.hits for found in findings))
        page.layout.offer(evidence(page.search, intent, findings, request.budget))
        # What lasts of a turn is in the profile, so turns come only if there is nothing else.
        is_turn = view.index.memories.rows.values["is_turn"]
        page.layout.offer(strongest(view, page.search.allowed_rows & ~is_turn, request.limit))
        if not page.layout.ids_best_first and not request.known_ids:
            page.layout.offer(strongest(view, page.search.allowed_rows, request.limit))
        return page.layout.finish()


def _for_prompt(
    engine: Engine, prompt: Prompt, request: Request, goals: list[tuple[str, str]]
) -> tuple[Context, list[str]]:
    """The context, and the ids of its memories with the best first."""
    intent = prompt.intent
    with engine.view() as view:
        under_way, episode = turns_under_way(view, prompt.messages)
    # They may still be what changes an older statement, so only the searches leave them out.
    searched = replace(request, filters=replace(request.filters, without_ids=tuple(under_way)))
    findings = _search(engine, prompt, searched)
    wants_profile = intent.me >= _MIN_CHANCE_OF_INTENT
    wants_recap = intent.recap >= _MIN_CHANCE_OF_INTENT
    if wants_profile or wants_recap:
        findings = [found for found in findings if found.knowing >= MIN_PARTIAL]
    share = _SHARE_BESIDE_HITS if any(found.hits for found in findings) else 1.0
    with engine.view() as view:
        known_ids = request.known_ids.union(under_way)
        page = Page(view, request.budget, request.filters, known_ids, prompt.own.bearing)
        page.layout.add_lines(goals)
        if wants_profile:
            page.add_profile(prompt.speaker, share)
        elif wants_recap:
            page.add_recap(Recap(view, page.search.allowed_rows, view.now, episode), share)
        elif intent.about >= _MIN_CHANCE_OF_INTENT and (name := name_asked_about(prompt.own.text)):
            page.add_profile(name, share)
        excerpts = evidence(page.search, intent, findings, request.budget)
        excerpts = excerpts or rules_on(page.search, prompt.own.text)
        page.layout.offer(excerpts, len(excerpts))
        if any(len(found.hits) == request.limit for found in findings):
            page.layout.note_that_there_is_more()
        return page.layout.finish(TITLES), page.layout.ids_best_first


def _search(engine: Engine, prompt: Prompt, request: Request) -> list[Findings]:
    """Search by the last message, by it with those before it, by both, or not at all."""
    intent = prompt.intent
    if intent.chatter >= _MIN_CHANCE_OF_SILENCE:
        return []
    queries = [prompt.with_background] if prompt.with_background else []
    if intent.chatter + intent.followup < _MIN_CHANCE_OF_SILENCE:
        queries.append(prompt.own)
    elif not queries and intent.followup > intent.chatter and terms(prompt.own.text):
        # "still no refund" follows up an earlier conversation, if one plainly had that matter.
        found = find_hits(engine, prompt.own, intent, request, rerank=False)
        turns = [hit for hit in found.hits if hit.memory.episode and hit.memory.voice != "document"]
        is_plain = turns and turns[0] is found.hits[0] and found.knowing >= MIN_KNOWN
        return [replace(found, hits=turns)] if is_plain else []
    return [
        find_hits(engine, query, intent, request, rerank=query is queries[-1]) for query in queries
    ]


def _check_budget(budget: object) -> int:
    return checks.count(budget, "budget", 0, _MAX_BUDGET_TOKENS)
