"""Set out the best memories for a prompt, within a budget of tokens."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ecphora import checks
from ecphora.context.excerpts import Excerpt, Exchange, exchanges, in_order_said, with_rivals
from ecphora.context.results import Context
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import best
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.strength import retention
from ecphora.core.view import DAY
from ecphora.language.budget import count_tokens, cut_to
from ecphora.language.prompts import CLOSING, OPENING, as_line, block
from ecphora.memories.use import delivered
from ecphora.recall.knowing import PARTIAL
from ecphora.recall.recall import weighed_recall
from ecphora.working.fading import leading

_CUT = "[cut to fit: raise the budget, or get a memory by its id]"
_SMALL_BUDGET = 80  # tokens; below it, the block's note would crowd out the one memory that fits
_LEAST_WORTH_SHOWING = 8  # tokens of a memory's text
_NEAR_THE_BEST = 1.5  # in score
_LONGEST_WHOLE = 1200  # characters; of a longer memory, the passage that matched is shown
_WORTH_OF_OTHERS = 0.5  # with no cue, what is not the user's own words has this much of its worth


class Assembled(NamedTuple):
    context: Context
    best_first: list[str]  # the ids of its memories


def assemble(
    engine: Engine, cue: str | None, *, budget: int, context: object, exclude: object, preview: bool
) -> Context:
    given, best_first = _choose(
        engine,
        None if cue is None else checks.cue(cue),
        budget=checks.count(budget, "budget", 0, 10_000_000),
        held=leading(engine),
        favour=checks.context(context),
        exclude=checks.ids(exclude, "exclude"),
    )
    if not checks.flag(preview, "preview") and cue is not None and given.memories:
        delivered(engine, best_first)
    return given


def _choose(
    engine: Engine,
    cue: str | None,
    *,
    budget: int,
    held: Sequence[tuple[str, str]] = (),
    favour: dict[str, str] | None = None,
    exclude: Collection[str] = (),
) -> Assembled:
    """`held` is what working memory holds, as kinds and texts. It leads, and primes the search."""
    limit = min(max(budget // 25, 10), 200) + min(len(exclude), 50)
    if cue is None:
        primed = (
            _relevant(engine, " ".join(text for _, text in held), limit, favour) if held else []
        )
        found = [*primed, *_strongest(engine, limit)]
        found.sort(key=lambda excerpt: not excerpt.memory.pinned)
    else:
        found = _relevant(engine, cue, limit, favour)
        if held and found:
            found = _primed(engine, found, cue, " ".join(text for _, text in held), favour)
    lead = [f"- {as_line(kind)}: {as_line(text)}" for kind, text in held]
    with engine.view() as view:
        return _set_out(view, lead, exchanges(view, with_rivals(view, found), exclude), budget)


def _relevant(engine: Engine, cue: str, limit: int, favour: dict[str, str] | None) -> list[Excerpt]:
    result, relevance = weighed_recall(engine, cue, limit=limit, context=favour)
    if result.verdict == "unknown":
        return []
    floor = result.hits[0].score - _NEAR_THE_BEST if result.hits else 0
    return [
        Excerpt(
            hit.memory, hit.passage if len(hit.memory.text) > _LONGEST_WHOLE else hit.memory.text
        )
        for hit in result.hits
        if relevance[hit.memory.id] >= PARTIAL or hit.score >= floor
    ]


def _primed(
    engine: Engine,
    found: list[Excerpt],
    cue: str,
    goals: str,
    favour: dict[str, str] | None,
) -> list[Excerpt]:
    """Reorder what is relevant by how well it fits the cue and the goals together."""
    result, _ = weighed_recall(engine, f"{cue} {goals}", limit=len(found) + 10, context=favour)
    place = {hit.memory.id: rank for rank, hit in enumerate(result.hits)}
    order = {
        excerpt.memory.id: rank + 1.1 * place.get(excerpt.memory.id, len(place))
        for rank, excerpt in enumerate(found)
    }
    return sorted(found, key=lambda excerpt: order[excerpt.memory.id])


def _strongest(engine: Engine, limit: int) -> list[Excerpt]:
    with engine.view() as view:
        memories = view.index.memories
        table = memories.rows.values
        left = retention(table["stability"], (view.now.timestamp() - table["used_at"]) / DAY)
        worth = left * (0.5 + table["salience"]) * table["confidence"] * table["trust"]
        worth *= np.where(table["is_users"], 1, _WORTH_OF_OTHERS)
        worth = np.where(memories.status.values == CURRENT, worth + 10 * table["pinned"], -1)
        rows = best(worth, limit)
        found = view.memories(memories.ids_of(rows[worth[rows] >= 0]))
    return [Excerpt(memory, cut_to(memory.text, _LONGEST_WHOLE // 4)) for memory in found]


def _set_out(view: View, lead: list[str], found: list[Exchange], budget: int) -> Assembled:
    wanted = {excerpt.memory.id: excerpt for exchange in found for excerpt in exchange}
    opening = OPENING if budget >= _SMALL_BUDGET else CLOSING.replace("/", "")
    room = budget - count_tokens(block([], opening))
    is_cut = sum(map(_cost, [*lead, *map(_line, wanted.values())])) > room
    is_cut |= any(len(excerpt.text) < len(excerpt.memory.text) for excerpt in wanted.values())
    note = [_CUT] if is_cut and room >= 4 * count_tokens(_CUT) else []
    room -= sum(map(_cost, note))
    lines = []
    for line in lead:
        if fitted := _fitted("", line, room):
            lines.append(fitted)
            room -= _cost(fitted)
    chosen: dict[str, str] = {}  # the line of each memory
    for exchange in found:
        new = _lines_within([each for each in exchange if each.memory.id not in chosen], room)
        chosen |= new
        room -= sum(map(_cost, new.values()))
    shown = [excerpt.memory for excerpt in in_order_said(view, [wanted[id] for id in chosen])]
    lines += [chosen[memory.id] for memory in shown]
    text = block([*lines, *note], opening) if lines else ""
    omitted = len(wanted) - len(shown)
    context = Context(text=text, tokens=count_tokens(text), memories=shown, omitted=omitted)
    return Assembled(context, list(chosen))


def _lines_within(exchange: Exchange, room: int) -> dict[str, str]:
    """By id, a line for each of the excerpts, or for none. Only one that stands alone is cut."""
    if len(exchange) == 1:
        [excerpt] = exchange
        line = _fitted(excerpt.heading, as_line(excerpt.text), room)
        return {excerpt.memory.id: line} if line else {}
    lines = {excerpt.memory.id: _line(excerpt) for excerpt in exchange}
    return lines if sum(map(_cost, lines.values())) <= room else {}


def _fitted(heading: str, text: str, room: int) -> str | None:
    if _cost(heading + text) <= room:
        return heading + text
    left = room - count_tokens(heading) - 1
    return heading + cut_to(text, left) if left >= _LEAST_WORTH_SHOWING else None


def _line(excerpt: Excerpt) -> str:
    return excerpt.heading + as_line(excerpt.text)


def _cost(line: str) -> int:
    return count_tokens(f"{line}\n")
