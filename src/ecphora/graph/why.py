"""`why`: follow causes back from one memory into the next.

A trail is a list of reasons, in which each reason explains the cause that the one before it gave.
A user receives each trail as a `Chain`.
"""

from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link, Memory
from ecphora.graph.candidates import Reason
from ecphora.graph.questions import parse_question
from ecphora.graph.reader import CauseReader, Search
from ecphora.graph.reasons import ReasonFinder
from ecphora.graph.recent_changes import recent_change
from ecphora.graph.results import Chain, Step
from ecphora.graph.statements import Clause
from ecphora.language.gists import are_same_clause

Trail = list[Reason]

_MAX_CAUSES_FOLLOWED = 40  # in one call of `why`
# A trail runs from effect to cause, but these kinds of link read from cause to effect.
_CAUSE_FIRST_KINDS = ("enables", "prevents", "involves")


class TrailMemory(NamedTuple):
    id: str
    via: tuple[Link, ...]  # the links that lead from the start of the trail to this memory
    credence: float  # the trail's score, which `knowing` is raised to; 0 for a plain recall


def why(engine: Engine, cue: str, *, limit: int, now: object, search: Search | None) -> list[Chain]:
    """The best trails. The reader finds its evidence with `search`; with None, rules answer."""
    cue, limit = checks.cue(cue), checks.count(limit, "limit")
    zone = engine.zone
    moment = checks.optional_moment(now, "now", zone) or engine.now()
    with engine.view() as view:
        is_memory_id = view.index.memories.row(cue) is not None
        if not len(view.index.memories) and not len(view.index.links.table):
            return []
        if is_memory_id and view.status(cue) == "forgotten":
            return []
        entry = view.get(Entry, cue) if is_memory_id else None
    finder = ReasonFinder(engine, _load_reader(engine, search))
    if entry:
        first_steps = finder.for_memory(entry)
    else:
        first_steps = finder.for_question(parse_question(cue, moment.astimezone(zone)))
    trails = _TrailBuilder(finder).trails(first_steps, limit)
    with engine.view() as view:
        return [_as_chain(view, trail) for trail in trails if _is_still_known(view, trail)]


def _load_reader(engine: Engine, search: Search | None) -> CauseReader | None:
    if search and (cross_encoder := engine.reader.cross_encoder()):
        extractor = engine.reader.extractor()
        return CauseReader(engine, search, cross_encoder, extractor) if extractor else None
    return None


def trail_memories(
    engine: Engine, cue: str, now: datetime | None, search: Search | None
) -> list[TrailMemory]:
    """The memories on the best trail for a why-question, in the trail's order."""
    chains = why(engine, cue, limit=1, now=now, search=search)
    if not chains:
        return []
    steps = chains[0].steps
    via_by_id: dict[str, tuple[Link, ...]] = {steps[0].memory.id: ()} if steps[0].memory else {}
    via: tuple[Link, ...] = ()
    for previous, step in pairwise(steps):
        if link := _link_between(previous, step):
            via = (*via, link)
        # A memory keeps the first links that reach it. The first step has none, so its memory
        # takes them from a later step, if it is the evidence for that step too.
        if step.memory and not via_by_id.get(step.memory.id):
            via_by_id[step.memory.id] = via
    credence = chains[0].score if search else 0.0
    return [TrailMemory(id, links, credence) for id, links in via_by_id.items()]


def _link_between(previous: Step, step: Step) -> Link | None:
    if not step.link:
        return None
    start, end = (step, previous) if step.reverse else (previous, step)
    evidence = step.memory.id if step.memory else None
    return Link(
        start=start.text, end=end.text, kind=step.link, origin=step.origin, evidence=evidence
    )


class _TrailBuilder:
    """Follows causes back, depth first, until none is known or the trail would repeat itself."""

    def __init__(self, finder: ReasonFinder) -> None:
        self._finder = finder
        self._next_steps_by_key: dict[tuple[str, str], list[Reason]] = {}  # by `Reason.key`

    def trails(self, first_steps: list[Reason], limit: int) -> list[Trail]:
        """A trail from each first step, then a trail for each branch passed on the way."""
        finished: list[Trail] = []
        unfinished = [[step] for step in first_steps]
        while unfinished and len(finished) < limit:
            trail = unfinished.pop(0)
            if len(trail) == 1 and _is_later_step_of_any(trail[0], finished):
                continue
            while next_steps := self._next_steps(trail):
                best_step, *other_steps = next_steps
                unfinished += [[*trail, step] for step in other_steps]
                trail = [*trail, best_step]
            finished.append(trail)
        return finished

    def _next_steps(self, trail: Trail) -> list[Reason]:
        """The reasons for a trail's last cause, best first, except those that lead in a circle."""
        last_step, cache = trail[-1], self._next_steps_by_key
        if last_step.key not in cache and len(cache) < _MAX_CAUSES_FOLLOWED:
            cache[last_step.key] = self._finder.for_cause(trail)
        visited = [clause.text for step in trail for clause in (step.effect, step.cause)]
        return [
            step
            for step in cache.get(last_step.key, [])
            if not any(are_same_clause(step.cause.text, text) for text in visited)
        ]


def _is_later_step_of_any(reason: Reason, trails: list[Trail]) -> bool:
    return any(reason.key == step.key for trail in trails for step in trail[1:])


def _is_still_known(view: View, trail: Trail) -> bool:
    """Whether no memory of a trail was erased or forgotten while the trail was being read."""
    entries = [clause.entry for step in trail for clause in (step.cause, step.effect)]
    return all(
        view.index.memories.row(entry.id) is not None and view.status(entry.id) != "forgotten"
        for entry in entries
        if entry
    )


def _as_chain(view: View, trail: Trail) -> Chain:
    if change := recent_change(view, trail[-1]):
        trail = [*trail, change]
    first_effect = trail[0].effect
    steps = [Step(text=first_effect.text, memory=_memory_of(view, first_effect))]
    for reason in trail:
        is_reversed = reason.kind in _CAUSE_FIRST_KINDS
        keeps_its_kind = is_reversed or reason.kind == "resolved_by"
        step = Step(
            text=reason.cause.text,
            link=reason.kind if keeps_its_kind else "caused_by",
            reverse=is_reversed,
            memory=_memory_of(view, reason.cause),
            origin=reason.origin,
        )
        steps.append(step)
    return Chain(steps=steps, score=round(min(trail[0].score, 1.0), 3))


def _memory_of(view: View, clause: Clause) -> Memory | None:
    return view.memory(clause.entry.id) if clause.entry else None
