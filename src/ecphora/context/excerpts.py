"""An excerpt is the part of a memory that a prompt shows. This module cuts one from a hit."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ecphora.core.records.memories import Entry
from ecphora.core.results import RECORD_KIND, Memory
from ecphora.language.codes import code
from ecphora.language.grammar import Range, pattern
from ecphora.language.kinds import LASTING_KINDS
from ecphora.language.sentences import sentences
from ecphora.language.token_counts import count_tokens
from ecphora.language.words import terms
from ecphora.memories.sentence_kinds import Sentence, read_sentences, unpack_sentences

_MAX_WHOLE_TEXT_CHARS = 1200  # of a longer memory, at most the passage that matched is shown
_MAX_ANTECEDENT_CHARS = 200
# A sentence that opens so needs the one before it: "My father is coming. He can't climb stairs."
_REFERS_BACK = r"(?i)\W*(?:\w+, )?(?:he|she|it|they|his|her|their|its|that|those)(?:'?s|'re)?\b"
# A last word or two may take the sentence back: "I'm allergic to cats. Just kidding."
_AFTERTHOUGHT = r" +[^\s?]+(?: [^\s?]+)?\Z"
# The requests after such a rule are part of it: "Always release like this. Build. Tag."
_INTRODUCES_STEPS = r"(?i):\s*\n|\b(?:steps|as follows|like (?:this|so))\b|[.\n]\s*then\b"
_MAX_TITLE_CHARS = 120
# A question seldom names the field that it wants, so a record is shown whole unless it is long.
_MIN_TOKENS_OF_RECORD = 150
_FIELD = r"(?s)\S.*?(?:;(?= )|\Z)"
# In choosing a hit's sentences, where having all of the cue's terms counts 1. They are hand-set.
_WORTH_BY_KIND = {"filler": -0.3, "request": -0.05} | dict.fromkeys(LASTING_KINDS, 0.1)
_WORTH_AFTER_MATCH = 0.4  # this share of a sentence's match passes to the next, which often answers


class Excerpt(NamedTuple):
    memory: Memory
    parts: tuple[Range, ...]  # of the memory's text: the least that is worth showing
    fuller: tuple[Range, ...] = ()  # shown too, if there is room at the end
    section: str = ""  # the title that it goes under
    is_foremost: bool = False  # it is among the best, so the agent is likely to act on it

    @property
    def text(self) -> str:
        return " ".join(self.memory.text[start:end] for start, end in sorted(self.parts))


def whole(memory: Memory, section: str = "") -> Excerpt:
    """All of a short memory, or the start of a long one."""
    return Excerpt(memory, ((0, min(len(memory.text), _MAX_WHOLE_TEXT_CHARS)),), section=section)


def sentences_of(entry: Entry) -> list[Sentence]:
    """A memory from before sentences had kinds is read now."""
    return unpack_sentences(entry.analysis.sentences) or read_sentences(entry.text)


def of_sentence(memory: Memory, start: int, end: int, section: str = "") -> Excerpt:
    """One sentence, with what it needs to make sense: the one before, or what follows it."""
    text = memory.text
    if start and pattern(_REFERS_BACK).match(text, start):
        window = max(start - _MAX_ANTECEDENT_CHARS, 0)
        before = sentences(text[window:start])
        if len(before) > 1 or (before and not window):
            start = window + before[-1][0]
    has_steps = pattern(_INTRODUCES_STEPS).search(text, start, end + len("\n\nThen "))
    if has_steps or text.endswith(":", 0, end):
        end = max(min(len(text), start + _MAX_WHOLE_TEXT_CHARS), end)
    elif afterthought := pattern(_AFTERTHOUGHT).match(text, end):
        end = afterthought.end()
    return Excerpt(memory, ((start, end),), section=section)


def of_hit(
    memory: Memory,
    entry: Entry,
    passage: str,
    max_tokens: int,
    term_shares: Mapping[int, float],
    similarities: Mapping[int, float],
) -> Excerpt:
    """The sentences that best match the cue, within `max_tokens` unless the best alone is longer.

    `term_shares` has each cue term's share of the cue, by its code. `similarities` has the cue's
    similarity to each statement, by where that starts.
    """
    text = memory.text
    first = 0 if len(text) <= _MAX_WHOLE_TEXT_CHARS else max(text.find(passage), 0)
    last = len(text) if len(text) <= _MAX_WHOLE_TEXT_CHARS else first + len(passage)
    is_record = memory.kind == RECORD_KIND
    max_tokens = max(max_tokens, _MIN_TOKENS_OF_RECORD * is_record)
    title_end = text.find("\n", 0, _MAX_TITLE_CHARS)
    # Such as the subject of a commit, or the name in a row.
    title = [(0, title_end)] if memory.voice == "document" and title_end > 0 else []
    if count_tokens(text[first:last]) <= max_tokens:
        return Excerpt(memory, (*(title if first else []), (first, last)))
    kinds = {
        sentence.start: sentence.kind for sentence in unpack_sentences(entry.analysis.sentences)
    }
    worths, previous_match = {}, 0.0
    for start, end in (_fields_and_sentences if is_record else sentences)(text[first:last]):
        start, end = first + start, first + end
        match = sum(term_shares.get(code(term), 0.0) for term in {*terms(text[start:end])})
        worth = match + _WORTH_AFTER_MATCH * previous_match + similarities.get(start, 0.0)
        worths[start, end] = worth + _WORTH_BY_KIND.get(kinds.get(start, "remark"), 0.0)
        previous_match = match
    parts: list[Range] = []
    for start, end in sorted(worths, key=lambda part: -worths[part]):
        max_tokens -= count_tokens(text[start:end])
        if parts and max_tokens < 0:
            break
        parts.append((start, end))
    return Excerpt(memory, (*parts, *title), fuller=((first, last),))


def _fields_and_sentences(text: str) -> Iterator[Range]:
    for start, end in sentences(text):
        yield from (field.span() for field in pattern(_FIELD).finditer(text, start, end))


def of_reply(
    memory: Memory, entry: Entry, max_tokens: int, term_shares: Mapping[int, float]
) -> Excerpt:
    """A reply was not itself matched, so it is cut from its opening passage."""
    opening = entry.analysis.passages[0]
    passage = entry.text[opening.first : opening.last]
    return of_hit(memory, entry, passage, max_tokens, term_shares, {})


def joined(text: str, parts: Iterable[Range]) -> tuple[Range, ...]:
    """The parts in order, as one wherever they overlap or only white space is between them."""
    result: list[Range] = []
    for start, end in sorted(parts):
        if result and (start <= result[-1][1] or text[result[-1][1] : start].isspace()):
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def covers(parts: Iterable[Range], start: int, end: int) -> bool:
    return any(first <= start and end <= last for first, last in parts)
