"""Write goals and memories as the lines of a prompt, fitting as many as a budget of tokens allows.

A memory's line looks like this:

    - [2026-03-10, Ana, id 0123456789abcdef] Deploys are frozen on Fridays
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ecphora.context.excerpts import Excerpt, Exchange, in_reading_order
from ecphora.context.results import Context
from ecphora.core import View
from ecphora.core.confidence import confidence
from ecphora.core.results import Memory
from ecphora.language.prompts import CLOSING_TAG, OPENING_TAG, data_block, escape_as_line
from ecphora.language.token_counts import count_tokens, truncate_to_tokens

# The usual opening tag has a note that says that the block is data. In a very small budget that
# note would leave no room for a memory, so a bare tag is used.
_BARE_OPENING = CLOSING_TAG.replace("/", "")
_MIN_TOKENS_FOR_FULL_OPENING = 80
_CUT_NOTICE = "[cut to fit: raise the budget, or get a memory by its id]"
_MAX_CUT_NOTICE_SHARE = 0.25  # the notice is left out if it needs more of the free tokens than this
_MIN_CUT_TEXT_TOKENS = 8  # a text that would have to be cut shorter than this is left out
_MAX_SOURCE_CHARS = 60


class Layout(NamedTuple):
    context: Context
    ids_best_first: list[str]  # the ids of the memories shown; `context` has them in reading order


class _Line(NamedTuple):
    heading: str  # never cut
    body: str
    tokens: int  # of the heading, the body and the line break

    @property
    def text(self) -> str:
        return self.heading + self.body


def lay_out(view: View, goal_lines: list[str], exchanges: list[Exchange], budget: int) -> Layout:
    """Spend the budget on the goals first, and then on the exchanges, which come best first."""
    excerpts = {excerpt.memory.id: excerpt for exchange in exchanges for excerpt in exchange}
    goals = [_make_line("", text) for text in goal_lines]
    lines_by_exchange = [_lines_by_id(exchange) for exchange in exchanges]
    all_lines = {id: line for lines in lines_by_exchange for id, line in lines.items()}

    opening = OPENING_TAG if budget >= _MIN_TOKENS_FOR_FULL_OPENING else _BARE_OPENING
    room = budget - count_tokens(data_block([], opening))
    is_over_budget = _total_tokens([*goals, *all_lines.values()]) > room
    is_cut = is_over_budget or any(excerpt.is_partial for excerpt in excerpts.values())
    has_room_for_notice = count_tokens(_CUT_NOTICE) <= _MAX_CUT_NOTICE_SHARE * room
    notice = [_make_line("", _CUT_NOTICE)] if is_cut and has_room_for_notice else []
    room -= _total_tokens(notice)

    shown_goals = _fit_goals(goals, room)
    shown_by_id = _fit_exchanges(lines_by_exchange, room - _total_tokens(shown_goals))
    shown_excerpts = in_reading_order(view, [excerpts[id] for id in shown_by_id])
    memories = [excerpt.memory for excerpt in shown_excerpts]
    lines = shown_goals + [shown_by_id[memory.id] for memory in memories]
    text = data_block([line.text for line in lines + notice], opening) if lines else ""
    omitted = len(excerpts) - len(memories)
    context = Context(text=text, tokens=count_tokens(text), memories=memories, omitted=omitted)
    return Layout(context, ids_best_first=list(shown_by_id))


def _fit_goals(goals: list[_Line], room: int) -> list[_Line]:
    """The lines that fit in `room` tokens, cut if need be."""
    shown = []
    for goal in goals:
        if line := _cut_to_fit(goal, room):
            shown.append(line)
            room -= line.tokens
    return shown


def _fit_exchanges(lines_by_exchange: list[dict[str, _Line]], room: int) -> dict[str, _Line]:
    """By memory id, the lines that fit in `room` tokens.

    A single line is cut to fit. Several lines of one exchange are shown whole, or not at all.
    """
    shown: dict[str, _Line] = {}
    for lines in lines_by_exchange:
        new_lines = {id: line for id, line in lines.items() if id not in shown}
        if len(new_lines) == 1:
            [(id, line)] = new_lines.items()
            fitted = _cut_to_fit(line, room)
            new_lines = {id: fitted} if fitted else {}
        elif _total_tokens(new_lines.values()) > room:
            continue
        shown |= new_lines
        room -= _total_tokens(new_lines.values())
    return shown


def _cut_to_fit(line: _Line, room: int) -> _Line | None:
    """The line, cut if it is over `room` tokens. None if too little of it would be left."""
    if line.tokens <= room:
        return line
    room_for_body = room - count_tokens(line.heading) - 1  # the line break is one token
    if room_for_body < _MIN_CUT_TEXT_TOKENS:
        return None
    return _make_line(line.heading, truncate_to_tokens(line.body, room_for_body))


def _make_line(heading: str, body: str) -> _Line:
    return _Line(heading, body, count_tokens(f"{heading}{body}\n"))


def _total_tokens(lines: Iterable[_Line]) -> int:
    return sum(line.tokens for line in lines)


def _lines_by_id(excerpts: list[Excerpt]) -> dict[str, _Line]:
    return {
        excerpt.memory.id: _make_line(_heading(excerpt.memory), escape_as_line(excerpt.text))
        for excerpt in excerpts
    }


def _heading(memory: Memory) -> str:
    details = [memory.at.date().isoformat(), *_attribution(memory), f"id {memory.id}"]
    if memory.origin:
        details.append(f"shared by {memory.origin}")
    if memory.confidence != confidence():  # it has been confirmed or doubted
        details.append(f"confidence {memory.confidence:.0%}")
    # A "]" in a speaker's name would end the heading early, and the rest would look like the text.
    safe_details = escape_as_line(", ".join(details)).replace("[", "(").replace("]", ")")
    return f"- [{safe_details}] "


def _attribution(memory: Memory) -> list[str]:
    """The parts of a heading that give the speaker and, for an agent or a document, the source."""
    who = memory.who
    # For an agent's memory that another brain shared, the heading already says "shared by".
    if memory.voice == "user" or (memory.origin and memory.voice == "agent"):
        return [who] if who else []
    if memory.voice == "quotation":
        return [f"{who} quoting someone else" if who else "quoting someone else"]
    source = _short_source(memory.source) if memory.source else None
    if memory.voice == "agent":
        if who:
            return [who]
        return ["agent", source] if source else ["agent"]
    document = f"from {source or 'a document'}"
    if who and who.casefold() in ("user", "human"):
        # Any file can claim to be by the user, so the heading reports this only as a claim.
        return [document, f"which names {who} as its author"]
    return [who, document] if who else [document]


def _short_source(source: str) -> str:
    """A path is shortened to its file name, and a commit's hash to 8 digits: "git:1a2b3c4d"."""
    is_url = "://" in source
    name = source if is_url else re.split(r"[/\\]", source.rstrip("/"))[-1]
    return re.sub(r"(?<=:[0-9a-f]{8})[0-9a-f]+$", "", name)[:_MAX_SOURCE_CHARS]
