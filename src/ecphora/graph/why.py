"""`why`: trails of causes that run from one memory into the next."""

import re
from datetime import datetime
from functools import partial

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link
from ecphora.graph.matching import Matcher
from ecphora.graph.reasons import Reason, Reasons, is_same
from ecphora.graph.results import Chain, Step
from ecphora.language.dates import DateMention, find_dates

Trail = list[Reason]

_MOST_STEPS = 40  # causes that are followed up, for one question
_LONGEST_QUESTION = 600  # characters
_WHY = re.compile(
    r"\b(?:why|how come|for what reasons?"
    r"|(?:what|who)(?:'s| is| was| has)? (?:caus(?:ed|es|ing)|made|makes|making|led|leads"
    r"|triggered|triggers|prompted|motivated|inspired|drove|behind|explains|broke|went wrong)"
    r"(?: to| with)?"
    r"|(?:root |main )?(?:causes?|reasons?|rationale|explanation|motivation)"
    r" (?:of|for|behind|that))"
    r"\b(?: (?:did|does|do|is|are|was|were|has|have|had|would)\b(?!n?'))?",
    re.IGNORECASE,
)
# These give a question its tone, and say nothing of what it is about.
_ASIDES = re.compile(
    r"\b(?:in the (?:end|first place)|(?:after|at) all(?=\W*$)|on earth|the (?:hell|heck)"
    r"|(?:end|wind)(?:s|ed)? up|exactly|originally|initially|eventually|ultimately|anyway"
    r"|back then|at the time|(?:do|can) you (?:know|remember|recall)|please)\b",
    re.IGNORECASE,
)


def why(engine: Engine, cue: str, *, limit: int, now: object) -> list[Chain]:
    """The best trails, those that start from different causes before their side branches."""
    cue, limit = checks.cue(cue), checks.count(limit, "limit")
    zone = engine.zone
    moment = checks.optional_moment(now, "now", zone) or engine.now()
    subject, dates, dated = _subject(cue, moment.astimezone(zone))
    embedded = engine.embed([subject])  # this also loads the model, before the lock is taken
    with engine.view() as view:
        model = view.index.model
        is_ready = embedded is not None and model is not None and model.tag == embedded.model
        embed = partial(engine.embedder.embed, model=model) if is_ready else lambda _: None
        matcher = Matcher(view, embed)
        if embedded and is_ready:
            matcher.know(subject, embedded.embeddings[0])
        reasons = Reasons(matcher)
        if entry := (view.get(Entry, cue) if view.index.memories.row(cue) is not None else None):
            firsts = reasons.for_memory(entry) if view.status(cue) != "forgotten" else []
        else:
            firsts = reasons.for_question(subject, dates, dated)
        return [_chain(view, trail) for trail in _Walk(reasons).trails(firsts, limit)]


def asks_why(text: str) -> bool:
    """Whether a cue asks for a cause."""
    return _WHY.search(text[-_LONGEST_QUESTION:].replace("’", "'")) is not None


def trail_memories(
    engine: Engine, cue: str, now: datetime | None
) -> list[tuple[str, tuple[Link, ...]]]:
    """The ids of the memories on the best trail, in order, each with the way that led to it."""
    ways: dict[str, tuple[Link, ...]] = {}
    way: tuple[Link, ...] = ()
    for chain in why(engine, cue, limit=1, now=now):
        for before, step in zip([None, *chain.steps], chain.steps, strict=False):
            if before and step.link:
                start, end = (step, before) if step.reverse else (before, step)
                evidence = step.memory.id if step.memory else None
                link = Link(
                    start=start.text,
                    end=end.text,
                    kind=step.link,
                    origin=step.origin,
                    evidence=evidence,
                )
                way = (*way, link)
            if step.memory and not ways.get(step.memory.id):
                ways[step.memory.id] = way
    return list(ways.items())


def _subject(cue: str, now: datetime) -> tuple[str, list[DateMention], str]:
    """What a question wants the cause of, the dates that it gives, and their words."""
    text = cue[-_LONGEST_QUESTION:].replace("’", "'")
    if asking := _WHY.search(text):
        rest = re.split(r"[?!]|\.\s", _WHY.sub(" ", text[asking.start() :]), maxsplit=1)[0]
        # In "The build failed. Why?" and "Why is it slow?", the subject came first.
        is_bare = len(rest.split()) < 2 or rest.split()[0].lower() in ("it", "that", "this")
        is_apart = re.search(r"[.,;:!?-]\W*$", text[: asking.start()]) or not rest.strip()
        text = f"{text[: asking.start()]} {rest}" if is_bare and is_apart else rest
    text = _ASIDES.sub(" ", text)
    dates = find_dates(text, now, asking=True)
    dated = " ".join(text[date.first : date.last] for date in dates)
    for date in reversed(dates):
        text = re.sub(r"\b(?:in|on|at|since) $", "", text[: date.first]) + text[date.last :]
    return " ".join(text.split()).strip("?!., ") or cue[:_LONGEST_QUESTION], dates, dated


class _Walk:
    """Follows causes back, depth first, until none is known or the trail meets itself."""

    def __init__(self, reasons: Reasons) -> None:
        self._reasons = reasons
        self._behind: dict[tuple[str, str], list[Reason]] = {}

    def trails(self, firsts: list[Reason], limit: int) -> list[Trail]:
        found: list[Trail] = []
        waiting = [[reason] for reason in firsts]
        while waiting and len(found) < limit:
            trail = waiting.pop(0)
            is_covered = any(trail[0].key == each.key for known in found for each in known[1:])
            if is_covered and len(trail) == 1:
                continue
            while further := self._further(trail):
                waiting += [[*trail, reason] for reason in further[1:]]
                trail = [*trail, further[0]]
            found.append(trail + self._reasons.change_behind(trail[-1]))
        return found

    def _further(self, trail: Trail) -> list[Reason]:
        last = trail[-1]
        if last.key not in self._behind and len(self._behind) < _MOST_STEPS:
            self._behind[last.key] = self._reasons.for_cause(last)
        met = [side.text for reason in trail for side in (reason.effect, reason.cause)]
        return [
            reason
            for reason in self._behind.get(last.key, [])
            if not any(is_same(reason.cause.text, text) for text in met)
        ]


def _chain(view: View, trail: Trail) -> Chain:
    effect = trail[0].effect
    steps = [Step(text=effect.text, memory=view.memory(effect.entry.id) if effect.entry else None)]
    for reason in trail:
        cause = reason.cause
        is_reversed = reason.kind in ("enables", "prevents", "involves")
        steps.append(
            Step(
                text=cause.text,
                link=reason.kind if is_reversed or reason.kind == "resolved_by" else "caused_by",
                reverse=is_reversed,
                memory=view.memory(cause.entry.id) if cause.entry else None,
                origin=reason.origin,
            )
        )
    return Chain(steps=steps, score=round(min(trail[0].score, 1.0), 3))
