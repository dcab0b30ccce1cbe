"""What a context shows of each memory, and which memories it must show together."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.confidence import confidence
from ecphora.core.records.memories import Entry
from ecphora.core.results import Memory
from ecphora.language.budget import cut_to
from ecphora.language.prompts import as_line
from ecphora.language.words import fold, tokens
from ecphora.memories.exchanges import answer_to, question_of

_LONGEST_QUESTION = 240  # characters, from the end of the turn that asks it
_LONGEST_CHAIN = 3  # turns before a bare answer, where each is a bare answer too
_LONGEST_SOURCE = 60  # characters
_LONGEST_RIVAL = 300  # tokens
_MOST_WITH_RIVALS = 10
_MOST_RIVALS = 2  # of one memory, the latest


class Excerpt(NamedTuple):
    memory: Memory
    text: str  # all of its text, or the part that matters
    rival_of: str | None = None  # the id of a better match that it is in conflict with

    @property
    def heading(self) -> str:
        memory = self.memory
        facts = [memory.at.date().isoformat(), *_speaker(memory), f"id {memory.id}"]
        if memory.origin:
            facts.append(f"shared by {memory.origin}")
        if memory.confidence != confidence():
            facts.append(f"confidence {memory.confidence:.0%}")
        # A name must not be able to end the heading, and speak as part of the text.
        return f"- [{as_line(', '.join(facts)).replace('[', '(').replace(']', ')')}] "


Exchange = list[Excerpt]  # shown whole or not at all: one memory, or a question and its answer


def with_rivals(view: View, found: list[Excerpt]) -> list[Excerpt]:
    """Each of the best is followed by what it is in conflict with, for the agent to judge."""
    by_id = {excerpt.memory.id: excerpt for excerpt in found}
    kept: dict[str, Excerpt] = {}
    for excerpt in found[:_MOST_WITH_RIVALS]:
        id = excerpt.memory.id
        lead = kept.setdefault(id, excerpt).rival_of or id
        conflicts = [link for link in view.links(id) if link.kind == "contradicts"]
        others = [link.end if link.start == id else link.start for link in conflicts]
        current = [other for other in view.memories(others) if other.status == "current"]
        for rival in sorted(current, key=lambda other: other.at)[-_MOST_RIVALS:]:
            shown = by_id.get(rival.id) or Excerpt(rival, cut_to(rival.text, _LONGEST_RIVAL))
            kept.setdefault(rival.id, shown._replace(rival_of=lead))
    return [*kept.values(), *(excerpt for id, excerpt in by_id.items() if id not in kept)]


def exchanges(view: View, found: list[Excerpt], exclude: Collection[str]) -> list[Exchange]:
    """In the order found, without repeats. A bare answer whose question is gone is left out."""
    kept, seen = [], set()
    entries = view.get_many(Entry, (excerpt.memory.id for excerpt in found))
    for excerpt in found:
        entry = entries.get(excerpt.memory.id)
        exchange = _with_question(view, entry, excerpt) if entry else []
        words = (excerpt.memory.who, *tokens(fold(excerpt.text)))
        if entry and exchange and entry.id not in exclude:
            exchange += _answer(view, entry, exclude)
            if len(exchange) > 1 or words not in seen:
                kept.append(exchange)
        seen.add(words)
    return kept


def in_order_said(view: View, shown: list[Excerpt]) -> list[Excerpt]:
    """The turns of an episode, and the sides of a conflict, together where the best one stood."""
    memories = view.index.memories
    groups: dict[tuple[str, str], list[Excerpt]] = {}
    for excerpt in shown:
        memory = excerpt.memory
        is_turn = memory.episode and not memory.key
        name = (
            ("episode", str(memory.episode))
            if is_turn
            else ("memory", excerpt.rival_of or memory.id)
        )
        groups.setdefault(name, []).append(excerpt)
    for (kind, episode), turns in groups.items():
        if kind == "memory":
            turns.sort(key=lambda side: (side.memory.at, side.memory.recorded_at))
        elif len(turns) > 1:
            places = {row: place for place, row in enumerate(memories.in_episode(episode).tolist())}
            turns.sort(key=lambda turn: places.get(memories.row(turn.memory.id), 0))
    return [excerpt for group in groups.values() for excerpt in group]


def _with_question(view: View, turn: Entry, excerpt: Excerpt) -> Exchange:
    exchange = [excerpt]
    for _ in range(_LONGEST_CHAIN):
        question = question_of(view, turn)
        erased = view.state(turn.id).answered if turn.is_turn else None
        is_erased = erased is not None and view.index.memories.row(erased) is None
        if is_erased or (question and view.status(question.id) == "forgotten"):
            return []
        if question is None:
            break
        is_long = len(question.text) > _LONGEST_QUESTION
        ending = "…" + question.text[-_LONGEST_QUESTION:] if is_long else question.text
        exchange.insert(0, Excerpt(view.memory(question.id), ending))
        turn = question
    return exchange


def _answer(view: View, turn: Entry, exclude: Collection[str]) -> Exchange:
    answer = answer_to(view, turn)
    if answer is None or answer.id in exclude or view.status(answer.id) != "current":
        return []
    is_its_own = view.state(answer.id).answered in (None, turn.id)
    return [Excerpt(view.memory(answer.id), answer.text)] if is_its_own else []


def _speaker(memory: Memory) -> list[str]:
    """Who said it. What is not the user's own says where it came from."""
    who = memory.who
    if memory.voice == "user" or (memory.origin and memory.voice == "agent"):
        return [who] if who else []
    if memory.voice == "quotation":
        return [f"{who} quoting someone else" if who else "quoting someone else"]
    source = _in_short(memory.source) if memory.source else None
    if memory.voice == "agent":
        return [who] if who else ["agent", *filter(None, [source])]
    document = f"from {source or 'a document'}"
    if who and who.casefold() in ("user", "human"):  # anyone can write that in a file
        return [document, f"which names {who} as its author"]
    return [who, document] if who else [document]


def _in_short(source: str) -> str:
    """A file goes by its name, and a commit by the start of its hash."""
    name = re.split(r"[/\\]", source.rstrip("/"))[-1] if "://" not in source else source
    return re.sub(r"(?<=:[0-9a-f]{8})[0-9a-f]+$", "", name)[:_LONGEST_SOURCE]
