"""Decide which part of each memory `Brain.context` shows, and which memories it shows together.

A memory is shown with the memories that contradict it, so that the agent can judge between them.
A bare answer, which is a turn such as "no" or "since May", is shown with its question.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.core.results import Memory
from ecphora.language.token_counts import truncate_to_tokens
from ecphora.language.words import fold, tokens
from ecphora.memories.exchanges import answer_to, question_of

_MAX_QUESTION_CHARS = 240  # taken from the end of the turn that asks the question
_MAX_EARLIER_TURNS = 3  # the most turns shown before a bare answer, if they are bare answers too
_MAX_CHECKED_FOR_CONFLICTS = 10  # only this many of the best excerpts are checked
_MAX_CONFLICTS_PER_MEMORY = 2  # the latest are kept
_MAX_CONFLICTING_TEXT_TOKENS = 300


class Excerpt(NamedTuple):
    memory: Memory
    text: str  # the memory's whole text, or the part to show
    conflicts_with: str | None = None  # the id of a better match that this memory contradicts

    @property
    def is_partial(self) -> bool:
        return len(self.text) < len(self.memory.text)


Exchange = list[Excerpt]  # to be shown together: one memory, or a question and its answer


class _Group(NamedTuple):
    """Identifies excerpts that are shown next to each other."""

    kind: Literal["episode", "conflict"]  # a lone memory is a "conflict" group with one member
    name: str  # the episode's name, or the id of the best match in the conflict


def with_conflicting_memories(view: View, excerpts: list[Excerpt]) -> list[Excerpt]:
    """After each of the best excerpts, insert the memories that contradict it."""
    by_id = {excerpt.memory.id: excerpt for excerpt in excerpts}
    ordered: dict[str, Excerpt] = {}
    for excerpt in excerpts[:_MAX_CHECKED_FOR_CONFLICTS]:
        id = excerpt.memory.id
        # This memory may already be in `ordered`, because it contradicts a better match.
        best_match_id = ordered.setdefault(id, excerpt).conflicts_with or id
        for memory in _latest_contradicting(view, id):
            conflicting = by_id.get(memory.id)
            if conflicting is None:
                conflicting = Excerpt(
                    memory, truncate_to_tokens(memory.text, _MAX_CONFLICTING_TEXT_TOKENS)
                )
            ordered.setdefault(memory.id, conflicting._replace(conflicts_with=best_match_id))
    remaining = [excerpt for id, excerpt in by_id.items() if id not in ordered]
    return [*ordered.values(), *remaining]


def as_exchanges(
    view: View, excerpts: list[Excerpt], excluded_ids: Collection[str]
) -> list[Exchange]:
    """Join each excerpt to its question or its bare answer, keeping the order of the excerpts.

    An excerpt is dropped if it is in `excluded_ids`, or is a bare answer whose question was erased
    or forgotten, or has no question or answer and repeats an earlier excerpt's speaker and words.
    """
    exchanges = []
    seen_wordings = set()
    entries = view.get_many(Entry, (excerpt.memory.id for excerpt in excerpts))
    for excerpt in excerpts:
        entry = entries.get(excerpt.memory.id)
        exchange = _with_question(view, entry, excerpt) if entry else []
        wording = (excerpt.memory.who, *tokens(fold(excerpt.text)))
        if entry and exchange and entry.id not in excluded_ids:
            if answer := _bare_answer(view, entry, excluded_ids):
                exchange.append(answer)
            if len(exchange) > 1 or wording not in seen_wordings:
                exchanges.append(exchange)
        seen_wordings.add(wording)
    return exchanges


def in_reading_order(view: View, excerpts: list[Excerpt]) -> list[Excerpt]:
    """Group excerpts by episode or conflict.

    Within a group the oldest comes first. Groups are ordered by their best-ranked member.
    """
    groups: dict[_Group, list[Excerpt]] = {}
    for excerpt in excerpts:
        groups.setdefault(_group_of(excerpt), []).append(excerpt)
    for group, members in groups.items():
        if group.kind == "conflict":
            members.sort(key=lambda side: (side.memory.at, side.memory.recorded_at))
        elif len(members) > 1:
            _sort_turns(view, group.name, members)
    return [excerpt for members in groups.values() for excerpt in members]


def _group_of(excerpt: Excerpt) -> _Group:
    memory = excerpt.memory
    if memory.episode and not memory.key:  # a memory with a key is a fact, and not a turn
        return _Group("episode", memory.episode)
    return _Group("conflict", excerpt.conflicts_with or memory.id)


def _sort_turns(view: View, episode: str, turns: list[Excerpt]) -> None:
    memories = view.index.memories
    rows = memories.in_episode(episode).tolist()
    positions = {row: position for position, row in enumerate(rows)}
    turns.sort(key=lambda turn: positions.get(memories.row(turn.memory.id), 0))


def _latest_contradicting(view: View, id: str) -> list[Memory]:
    conflicts = [link for link in view.links(id) if link.kind == "contradicts"]
    other_ids = [link.end if link.start == id else link.start for link in conflicts]
    current = [memory for memory in view.memories(other_ids) if memory.status == "current"]
    return sorted(current, key=lambda memory: memory.at)[-_MAX_CONFLICTS_PER_MEMORY:]


def _with_question(view: View, turn: Entry, excerpt: Excerpt) -> Exchange:
    """The excerpt, preceded by its question if it is a bare answer; [] if the question is gone."""
    exchange = [excerpt]
    for _ in range(_MAX_EARLIER_TURNS):
        question = question_of(view, turn)
        is_forgotten = question is not None and view.status(question.id) == "forgotten"
        if is_forgotten or _question_was_erased(view, turn):
            return []
        if question is None:
            break
        text = question.text
        if len(text) > _MAX_QUESTION_CHARS:
            text = "…" + text[-_MAX_QUESTION_CHARS:]
        exchange.insert(0, Excerpt(view.memory(question.id), text))
        turn = question
    return exchange


def _question_was_erased(view: View, turn: Entry) -> bool:
    # Erasing a question records its id in the `answered` field of its answer.
    question_id = view.state(turn.id).answered if turn.is_turn else None
    return question_id is not None and view.index.memories.row(question_id) is None


def _bare_answer(view: View, turn: Entry, excluded_ids: Collection[str]) -> Excerpt | None:
    """The bare answer that follows a turn, if there is one that may be shown."""
    answer = answer_to(view, turn)
    if answer is None or answer.id in excluded_ids or view.status(answer.id) != "current":
        return None
    # If a question was erased, its answer now follows an earlier turn that it does not answer.
    answers_another_turn = view.state(answer.id).answered not in (None, turn.id)
    return None if answers_another_turn else Excerpt(view.memory(answer.id), answer.text)
