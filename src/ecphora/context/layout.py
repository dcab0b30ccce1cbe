"""Fit goals and excerpts into a budget of tokens, and write them as the lines of a prompt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ecphora.context.companions import Bundle, Companions, Pair
from ecphora.context.excerpts import Excerpt, covers, joined
from ecphora.context.headings import heading
from ecphora.context.reading_order import Key, in_reading_order
from ecphora.context.results import Context
from ecphora.core import View
from ecphora.core.results import RECORD_KIND, Memory
from ecphora.language.grammar import Range
from ecphora.language.prompts import CLOSING_TAG, OPENING_TAG, data_block, escape_as_line
from ecphora.language.token_counts import count_tokens, truncate_to_tokens
from ecphora.language.words import fold, tokens
from ecphora.memories.short_ids import short_id

# The usual opening tag has a note that says that the block is data. In a very small budget that
# note would leave no room for a memory, so a bare tag is used.
_BARE_OPENING = CLOSING_TAG.replace("/", "")
_MIN_TOKENS_FOR_FULL_OPENING = 80
_CUT_NOTICE = "[cut to fit: raise the budget]"
_MAX_CUT_NOTICE_SHARE = 0.25  # the notice is left out if it needs more of the free tokens than this
_MIN_CUT_TEXT_TOKENS = 8  # a text that would have to be cut shorter than this is left out
_MIN_CUT_SHARE = 0.5  # a text is cut in mid-sentence only if it needs this share of the budget
_MAX_MISFITS = 3  # after this many excerpts did not fit, no more are tried
_MAX_QUOTED_TOKENS = 10
# On one line, a title or a field with no punctuation after it would run into the words that follow.
_LINE_END = re.compile(r"(?<=[^\s.,:;!?])\n\s*+")
_DATE_TOKENS = count_tokens("2026-03-10")


@dataclass(frozen=True)
class _Line:
    memory: Memory
    parts: tuple[Range, ...]
    changed_by: str | None = None  # the id of a later memory, if the line is marked
    changed: Range | None = None  # the sentence that the mark is about
    max_tokens: int | None = None  # for its text, if that had to be cut

    @property
    def text(self) -> str:
        text = self.memory.text
        body = " … ".join(text[start:end] for start, end in self.parts)
        if self.memory.kind == RECORD_KIND:
            body = _LINE_END.sub(" | ", body)
        elif self.memory.voice == "document" and not self.parts[0][0]:
            title_end = text.find("\n", 0, self.parts[0][1])
            if title_end > 0 and _LINE_END.match(body, title_end):
                body = _LINE_END.sub(" | ", body, count=1)
        body = escape_as_line(body)
        (start, _), (_, end) = self.parts[0], self.parts[-1]
        if start and text[start - 1].isalnum():
            body = f"…{body}"
        if text[end : end + 1].isalnum():
            body = f"{body}…"
        return body if self.max_tokens is None else truncate_to_tokens(body, self.max_tokens)


class Layout:
    """Offer it excerpts, the best first, and then `finish` it."""

    def __init__(self, view: View, companions: Companions, budget: int) -> None:
        self._view, self._companions, self._budget = view, companions, budget
        self._opening = OPENING_TAG if budget >= _MIN_TOKENS_FOR_FULL_OPENING else _BARE_OPENING
        self._room = budget - count_tokens(data_block([], self._opening))
        self._has_notice = count_tokens(f"{_CUT_NOTICE}\n") <= _MAX_CUT_NOTICE_SHARE * self._room
        self._room -= self._has_notice * count_tokens(f"{_CUT_NOTICE}\n")
        self._top_lines: list[str] = []
        self._lines: dict[Key, _Line] = {}  # the best first
        self._pairs: list[tuple[Key, Key]] = []
        self._paid_for: set[object] = set()  # the titles and dates that lines share
        self._wordings: dict[tuple[str | None, ...], str] = {}  # the id of the first with each
        self._accepted: list[Excerpt] = []
        self._left_out: set[str] = set()
        self._unseen_count = 0
        self._is_cut = False

    @property
    def room(self) -> int:
        """The tokens that are left, and at least 1."""
        return max(self._room, 1)

    @property
    def ids_best_first(self) -> list[str]:
        return list(dict.fromkeys(id for _, id in self._lines))

    def add_lines(self, lines: Iterable[tuple[str, str]], share: float = 1.0) -> None:
        """Start with lines that are no memories, such as goals. Each is a label and a text."""
        for label, text in lines:
            line = f"- {escape_as_line(label)}: {escape_as_line(text)}"
            room = int(self._room * share)
            fitted = truncate_to_tokens(line, max(room - 1, 0))
            self._is_cut |= fitted != line
            if fitted == line or room > _MIN_CUT_TEXT_TOKENS:
                self._top_lines.append(fitted)
                self._room -= count_tokens(f"{fitted}\n")

    def offer(self, excerpts: Iterable[Excerpt], count: int = 0, share: float = 1.0) -> None:
        """Take what fits in a `share` of the room that is left. It may stop before the last.

        `count` says how many there are, so that those which were not reached count as omitted.
        """
        reserved = int(self._room * (1 - share))
        self._room -= reserved
        misfit_count = 0
        for excerpt in excerpts:
            count -= 1
            misfit_count += not self._add(excerpt)
            if misfit_count == _MAX_MISFITS:
                self._unseen_count += max(count, 0)
                break
        self._room += reserved

    def note_that_there_is_more(self) -> None:
        self._is_cut = True

    def finish(self, titles: Sequence[str] = ()) -> Context:
        """`titles` gives the order of some sections. Others follow, the best first."""
        for excerpt in self._accepted:
            if excerpt.fuller:
                fuller = excerpt._replace(parts=excerpt.parts + excerpt.fuller, is_foremost=False)
                may_fit = self._growth(fuller) <= self._room
                bundle = self._companions.bundle(fuller) if may_fit else None
                self._is_cut |= not (bundle and self._add_if_it_fits(bundle))
        text, memories = self._write(titles)
        # Lines that were expected to share a date may have ended up apart.
        while count_tokens(text) > self._budget:
            self._drop_last()
            text, memories = self._write(titles)
        omitted = len(self._left_out.difference(self.ids_best_first)) + self._unseen_count
        changes = {id: line.changed_by for (_, id), line in self._lines.items() if line.changed_by}
        return Context(
            text=text,
            tokens=count_tokens(text),
            memories=memories,
            omitted=omitted,
            changes=changes,
        )

    def _add(self, excerpt: Excerpt) -> bool:
        """False if it should have been shown, and there was no room."""
        memory = excerpt.memory
        wording = (memory.who, *tokens(fold(_Line(memory, excerpt.parts).text)))
        is_repeat = self._wordings.setdefault(wording, memory.id) != memory.id
        bundle = self._companions.bundle(excerpt)
        # The same bare answer means something else after another question.
        if bundle is None or (is_repeat and len(bundle.excerpts) == 1):
            return True
        if self._add_if_it_fits(bundle) or self._add_cut(bundle):
            self._accepted.append(excerpt)
            return True
        self._left_out.add(memory.id)
        self._is_cut = True
        # Better the later statement alone than the earlier one alone, or neither.
        later = [pair.later for pair in bundle.pairs if pair.is_marked and pair.earlier == excerpt]
        return bool(later) and self._add(later[0])

    def _growth(self, excerpt: Excerpt) -> int:
        """About how many tokens of its text are not shown yet."""
        line, text = self._lines.get(self._key_of(excerpt)), excerpt.memory.text
        shown = line.parts if line else ()
        sizes = [
            sum(count_tokens(text[start:end]) for start, end in parts)
            for parts in (joined(text, shown + excerpt.parts), shown)
        ]
        return sizes[0] - sizes[1]

    def _add_if_it_fits(self, bundle: Bundle) -> bool:
        changed: dict[Key, _Line] = {}
        for excerpt in bundle.excerpts:
            key = self._key_of(excerpt)
            line = changed.get(key) or self._lines.get(key) or _Line(excerpt.memory, ())
            changed[key] = replace(line, parts=joined(line.memory.text, line.parts + excerpt.parts))
        pairs = [self._mark(pair, changed) for pair in bundle.pairs]
        # Only a marked pair is worth moving a line out of its section for.
        pairs = [
            (earlier, later)
            for (earlier, later), pair in zip(pairs, bundle.pairs, strict=True)
            if earlier[0] == later[0] or (pair.is_marked and earlier[0] and later[0])
        ]
        shared = {item for key, line in changed.items() for item in _shared_items(key, line)}
        cost = sum(map(self._tokens, changed.values()))
        cost -= sum(self._tokens(self._lines[key]) for key in changed if key in self._lines)
        cost += sum(map(_tokens_of_shared, shared - self._paid_for))
        if cost > self._room:
            return False
        self._room -= cost
        self._lines |= changed
        self._pairs += pairs
        self._paid_for |= shared
        return True

    def _add_cut(self, bundle: Bundle) -> bool:
        """Show the start of a text that could hardly ever fit whole."""
        excerpt = bundle.excerpts[0]
        key = self._key_of(excerpt)
        line = _Line(excerpt.memory, joined(excerpt.memory.text, excerpt.parts))
        is_long = not self._lines or self._tokens(line) > _MIN_CUT_SHARE * self._budget
        if len(bundle.excerpts) > 1 or key in self._lines or not is_long:
            return False
        shared = set(_shared_items(key, line)) - self._paid_for
        room = self._room - sum(map(_tokens_of_shared, shared))
        room -= self._tokens(replace(line, max_tokens=0))
        if room < _MIN_CUT_TEXT_TOKENS:
            return False
        self._lines[key] = replace(line, max_tokens=room)
        self._room, self._is_cut = 0, True
        return True

    def _key_of(self, excerpt: Excerpt) -> Key:
        """Words that one section shows already are not shown again in another."""
        id = excerpt.memory.id
        for key, line in self._lines.items():
            if key[1] == id and any(
                covers(line.parts, *part) or covers([part], *line.parts[0])
                for part in excerpt.parts
            ):
                return key
        return excerpt.section, id

    def _mark(self, pair: Pair, changed: dict[Key, _Line]) -> tuple[Key, Key]:
        earlier, later = self._key_of(pair.earlier), self._key_of(pair.later)
        line = changed.get(earlier) or self._lines.get(earlier)
        if pair.is_marked and line and not line.changed_by:
            changed[earlier] = replace(line, changed_by=later[1], changed=pair.changed)
        return earlier, later

    def _tokens(self, line: _Line) -> int:
        return count_tokens(f"{self._written(line, is_dated=False)}\n")

    def _written(self, line: _Line, *, is_dated: bool) -> str:
        mark = ""
        if line.changed_by:
            mark = f"may have changed: see #{short_id(self._view, line.changed_by)}"
            if line.changed and line.parts != (line.changed,):  # the rest of the line still holds
                words = line.memory.text[slice(*line.changed)]
                mark = f'"{truncate_to_tokens(words, _MAX_QUOTED_TOKENS)}" {mark}'
        return heading(self._view, line.memory, is_dated=is_dated, mark=mark) + line.text

    def _drop_last(self) -> None:
        """Drop the worst line, and the earlier statements that must not be shown without it."""
        dropped = [next(reversed(self._lines))]
        for key in dropped:  # the list grows during the loop
            if self._lines.pop(key, None):
                self._left_out.add(key[1])
                dropped += [earlier for earlier, later in self._pairs if later == key]
        self._is_cut = True

    def _write(self, titles: Sequence[str]) -> tuple[str, list[Memory]]:
        memories = {key: line.memory for key, line in self._lines.items()}
        ordered = in_reading_order(self._view, memories, self._pairs, titles)
        written = list(self._top_lines)
        for section, placed in groupby(ordered, key=lambda one: one[0]):
            if section or len(written) > len(self._top_lines):
                written.append(f"{section or 'Other memories'}:")
            date = None
            for _, key in placed:
                line = self._lines[key]
                is_dated, date = line.memory.at.date() != date, line.memory.at.date()
                written.append(self._written(line, is_dated=is_dated))
        notice = [_CUT_NOTICE] if self._is_cut and self._has_notice else []
        text = data_block(written + notice, self._opening) if written else ""
        return text, list({key[1]: memories[key] for _, key in ordered}.values())


def _shared_items(key: Key, line: _Line) -> tuple[object, ...]:
    """What a line needs and others may have paid for: its section's title, and its date."""
    section, _ = key
    return section, (section, line.memory.episode, line.memory.at.date())


def _tokens_of_shared(item: object) -> int:
    if isinstance(item, str):
        return count_tokens(f"{item}:\n") if item else 0
    return _DATE_TOKENS
