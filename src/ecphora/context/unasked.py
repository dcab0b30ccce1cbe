"""What an agent is given without having asked: at the start of a conversation, and at a prompt.

An agent that asks can ignore a poor answer. Here every line is paid for in each later request, so
only what is likely to help is given.
"""

from dataclasses import replace

from ecphora.context.hits import Request
from ecphora.context.last_conversation import TITLES, Recap
from ecphora.context.page import Page
from ecphora.context.results import Context, Unasked
from ecphora.core import Engine, View

_SHARE_FOR_RECAP = 0.3  # hand-set


def opening(
    engine: Engine, cue: Unasked, request: Request, goals: list[tuple[str, str]]
) -> Context:
    """The goals, the recap and the profile. A conversation that is under way needs no recap."""
    with engine.view() as view:
        own_ids = ids_from(view, cue.episode)
        if cue.is_resumed:
            request = replace(request, known_ids=request.known_ids.union(own_ids))
        page = Page(view, request.budget, request.filters, request.known_ids)
        if not cue.is_resumed:
            page.layout.add_lines(goals)
        recap = None
        if cue.has_recap and not own_ids:
            # A repository's latest commits are no recap of the work, and git has them anyway.
            is_own_note = view.index.statements.by_row.values["is_kept"]
            is_spoken = is_own_note | view.index.memories.rows.values["in_episode"]
            recap = Recap(view, page.search.allowed_rows & is_spoken, view.now)
        page.add_profile(share=1 - _SHARE_FOR_RECAP if recap and recap.count else 1)
        if recap:
            page.add_recap(recap, min(_SHARE_FOR_RECAP * request.budget / page.layout.room, 1))
        return page.layout.finish(TITLES)


def ids_from(view: View, episode: str) -> list[str]:
    """The turns of an episode, and the notes that were taken from them."""
    memories = view.index.memories
    labels = (f"episode:{episode}", f"source:{episode}")
    return [id for label in labels for id in memories.ids_of(memories.labelled(label))]
