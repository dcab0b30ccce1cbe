"""Find the parts of a text that its writer only passes on: what was pasted, quoted or reported.

In doubt a passage counts as someone else's. A rule of the user's that is missed can be said again,
but a stranger's that is taken for the user's is obeyed.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from ecphora.language.grammar import pattern
from ecphora.language.sentences import sentences
from ecphora.language.stakes import SETTLED, STANDING, asks, consequence

Range = tuple[int, int]

_SHORTEST_QUOTATION = 3  # words; fewer, in quotation marks, are a name
_LONGEST_LEAD_IN = 300  # characters
_LONGEST_WEIGHED = 1600  # `consequence` reads no more than this

# Set off by marks that also show where it ends.
_BLOCK = r"""(?mx)
    (?s: (?P<fence>```|~~~|\"\"\") .*? (?:(?P=fence)|\Z) )
  | (?:^[ \t]*+<|<(?=[A-Za-z]{1,40}+[-_])) (?P<tag>[A-Za-z][\w:.-]{0,40}+) (?:\s[^<>]{0,400}+)?>
  | (?>(?: ^(?:[ ]{0,3}>|\t|[ ]{4}(?![ ]*(?:[-*]|\d+[.)])[ ])) .*+ \n? )+)
  | (?<=\n) \[?\d[\d:.,TZ/ -]{6,30}+\]?[ ]?\[?[A-Z]{4,8}\b .*+   # a line of a log
  | (?<=\n) [{\[]" .*+                                           # a line of JSON
  | ^[ \t]*+["“] (?s:[^"“”]{1,4000}+) ["”][ \t]*+$
"""
# Opens pasted matter whose end can't be told, so all that follows is taken to be part of it.
_OPENING = r"""(?mx) ^[ \t]*+(?:
    (?i:from|to|cc|subject|sent|reply-to|reporter|description): [ ]
  | -{2,}[^\n]{0,40}[A-Za-z][ ]?-{2,}[ \t]*$ | (?i:begin[ ]forwarded|fwd?:)
  | \[[A-Z][A-Z\W]{5,80}\] | [*=]{3,80}+[ ]?[A-Z]{3}               # a banner
  | <[A-Za-z]{1,20}[-_][\w-]{1,40}(?:\s[^<>]{0,400})?>         # a wrapper that is never closed
  | \[?\d\d?:\d\d(?::\d\d)?(?:[ ]?[AaPp][Mm])?\]?[ ](?:[\w .]{1,30}:|<\S{1,30}>)[ ]  # a chat log
  | (?:[A-Z][\w.'-]{1,30}+[ ,—]{1,3}){1,4} \[? (?:(?:Today|Yesterday)[ ]at[ ])?   # a chat's byline
      \d\d?:\d\d (?:[ ]?[AP]M)? \]? [ \t]*+\n
  | (?i:dear)[ ]\w
  | (?i:hi|hello|hey)\b.{0,40}\n (?=(?:.*+\n){1,40}?                 # a letter, with its sign-off
      (?i:(?:\w+[ ])?(?:regards|wishes)|best|sincerely|cheers|thanks),\s*+[A-Z]\w+)
  | diff[ ]--git[ ] | ---[ ].{1,300}\n\+\+\+[ ] | @@[ ]-\d        # a patch
  | (?P<label>[A-Z][\w ]{0,20}):[ ].*+\n[A-Z][\w ]{0,20}:[ ].*+\n(?P=label):[ ]  # a dialogue
  | (?i:speaker)[ ]\w{1,2}:[ ]
)"""
_INLINE = r"""(?x) "[^"\n]{1,2000}" | “[^”\n]{1,2000}” | «[^»\n]{1,2000}» | `[^`\n]{1,2000}`
    | (?<!\w)['‘](?:[^'’\n]|(?<=\w)['’](?=\w)){1,2000}['’](?!\w)"""
# Verbs of saying and believing are a small class. "I said" reports the writer's own words.
_REPORTS = r"""(?ix) (?<!\bi\ )(?<!\bwe\ )(?<!\bi've\ )(?<!\bto\ )(?<!\bstop\ ) \b(?:
    says?(?<!say) | said | saying | tells | telling | told | writes | wrote | reads | states
  | stated | asks | asked | sent | texted | e-?mailed | messaged | posted | tweeted | replied
  | commented | claims | claimed | insists | insisted | argues | argued | suggests | recommends
  | thinks | believes | reckons | feels | maintains | advises | proposes | demands | expects
  | wants\ (?:us|me) | according\ to | they\ say
)\b"""
_A_TEXT = r"""(?: e-?mail | mail | message | msg | text | letter | note | memo | post | tweet
    | thread | comment | review | reply | answer | ticket | issue | page | article | wiki | readme
    | doc(?:ument)?s? | excerpt | snippet | transcript(?:ion)?
    | output | log | error | warning | prompt )"""
_POINTS_AT_A_TEXT = rf"""(?ix) \b(?:
    (?:this|these|the\ following|their|his|her) \ (?:\w+\ ){{0,2}} {_A_TEXT}
  | here(?:'?s|\ is|\ are) \ (?:\w+\ ){{1,3}} {_A_TEXT}
  | this\ (?:\w+\ ){{1,2}} (?:i|we)\ (?:just\ )?got | (?:this|that)\ (?:just\ )?(?:came|arrived)
  | {_A_TEXT} \ (?:below|above|follows|from)
  | pasted? | pasting | copied | forwarded | received | (?<!you\ )(?:got|getting|found|saw)\ this
  | (?:got|found|saw|read)\ an?\ (?:\w+\ )?{_A_TEXT}
  | (?:sent|wrote|posted|shared|replied|said) \ (?:\w+\ ){{0,2}} (?:this|the\ following)(?!\ \w)
  | ^(?:\w+\ ){{1,2}} from\ (?!now|me\b|here|today)[\w ]{{1,40}}$  # "Handoff from the planner"
  | (?:it'?s|that'?s|this\ is|is)\ from | (?:is|does)\ this\b[^\n.]{{0,60}}(?:\?|$)
  | (?:summari[sz]e|translate|shorten|proofread|rewrite|reword|explain|classify)\ (?:this|these|the)
  | ^(?:\w+\ )?(?:summari[sz]e|translate|proofread|reword)  # what is done only to texts
)(?!\w)"""
_OUTPUT = r"(?i)\b(?:error|warning|log|output|traceback)\b"
_TRACE = r"\A\s*+(?:[\w.]{0,60}(?:Error|Exception):|Traceback\b)"
_LOGGED = r"\n|^\W*\d|^[^\w\s]|^\S+(?: \S+)?[:!] |^[A-Z]{4,}\b"  # as a program prints, not a person
_OWN_HEADING = r"(?i)\b(?:i|my|me|we|our|rules?|prefer\w*|remember|important|note|fyi)\b"
_LIST_ITEM = r"\s*(?:[-*•]|\d+[.)]) "
_OBLIGES = r"""(?ix) \b(?: always | never | must | should | don'?t | do\ not | instead
    | from\ now\ on | going\ forward )\b"""
_MAY_QUOTE = r"""[\n"“«`<>:\[]|(?<!\w)['‘]"""


@lru_cache(maxsize=8)  # several readers go over the same text in turn
def quotations(text: str) -> tuple[Range, ...]:
    """Where the text holds someone else's words, in order and without overlaps."""
    if not pattern(_MAY_QUOTE).search(text) and not pattern(_OBLIGES).search(text):
        return ()
    blocks = list(_blocks(text))
    prose = _blanked(text, blocks)
    found = [block for block in blocks if not _is_adopted(prose, block[0])]
    found += [*_pasted(text, prose), *_within_sentences(prose)]
    return tuple(_joined(found))


def own_words(text: str) -> str:
    """The text without what it passes on. One that passes on nothing comes back as it is."""
    found = quotations(text)
    edges = [0, *(edge for part in found for edge in part), len(text)]
    pieces = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n\n".join(filter(None, pieces)) if found else text


def is_quotation(text: str) -> bool:
    """Whether a reader could take someone else's words in it for its writer's wishes."""
    found = quotations(text)
    return any(_has_stakes(text[start:end]) for start, end in found) or (
        bool(found) and not own_words(text)
    )


def without_others_wishes(text: str) -> str:
    """Only the writer's own words, unless what is passed on is harmless, as a log or code is."""
    return own_words(text) if is_quotation(text) else text


def _blocks(text: str) -> Iterator[Range]:
    last_closing = {found[1]: found.start() for found in pattern(r"</([\w:.-]++)>").finditer(text)}
    end = 0
    while found := pattern(_BLOCK).search(text, end):
        tag, end = found["tag"], found.end()
        if tag and last_closing.get(tag, -1) < end:
            continue
        if tag:
            end = text.index(f"</{tag}>", end) + len(f"</{tag}>")
        yield found.start(), end


def _has_stakes(quoted: str) -> bool:
    is_long_prose = len(quoted) > _LONGEST_WEIGHED and not quoted.startswith("```")
    return bool(is_long_prose or pattern(_OBLIGES).search(quoted) or consequence(quoted) >= SETTLED)


def _is_adopted(prose: str, start: int) -> bool:
    """A block is the writer's own if a rule leads into it: "Always use this template:"."""
    lead_in = prose[max(start - _LONGEST_LEAD_IN, 0) : start].rstrip()
    if not lead_in.endswith(":"):
        return False
    sentence = lead_in[sentences(lead_in)[-1][0] :]
    return consequence(sentence) >= STANDING and not pattern(_REPORTS).search(sentence)


def _pasted(text: str, prose: str) -> Iterator[Range]:
    """What has no closing mark: all after a line that introduces it, or before one that asks."""
    if opening := pattern(_OPENING).search(prose):
        yield opening.start(), len(text)
    lines = list(re.finditer(r"\S.*", prose))
    for line in lines[:-1]:
        following = pattern(r"\S").search(text, line.end())
        is_set_off = following is not None and prose[following.start()].isspace()
        if not is_set_off and _introduces(line[0].rstrip(), prose, line.end()):
            yield line.end(), _end_of_paste(text, line)
            return
    is_unmarked = len(lines) > 1 and prose == text and not opening
    if is_unmarked and (lines[-1][0].startswith("^") or _points_at_a_text(lines[-1][0])):
        yield 0, lines[-1].start()


def _end_of_paste(text: str, lead_in: re.Match[str]) -> int:
    """A person's text can end in a request or a rule. After a program's, that is the writer's."""
    pasted, _, closing = text[lead_in.end() :].rstrip().rpartition("\n\n")
    is_output = pattern(_OUTPUT).search(lead_in[0]) or pattern(_TRACE).search(pasted)
    is_rule = consequence(closing) >= STANDING and not pattern(_LOGGED).search(closing)
    is_own = is_output and pasted.strip() and (asks(closing) or is_rule)
    return lead_in.end() + len(pasted) if is_own else len(text)


def _introduces(line: str, prose: str, end: int) -> bool:
    line = line[-_LONGEST_LEAD_IN:]
    if _points_at_a_text(line):
        return True
    if pattern(_REPORTS).search(line[sentences(line)[-1][0] :]) and not line.endswith("."):
        return True
    if prose.startswith("\n\n", end) and _asks_about(line, prose[end : end + _LONGEST_LEAD_IN]):
        return True
    if not line.endswith(":") or consequence(line) >= SETTLED:
        return False
    return not (pattern(_OWN_HEADING).search(line) or pattern(_LIST_ITEM).match(prose, end))


def _asks_about(line: str, following: str) -> bool:
    """After a question comes what it is about, unless its writer goes on to ask or to rule."""
    if not line.endswith("?") or not following.strip():
        return False
    start, end = sentences(following)[0]
    return not (asks(following[start:end]) or consequence(following[start:end]) >= SETTLED)


def _points_at_a_text(line: str) -> bool:
    found = pattern(_POINTS_AT_A_TEXT).search(line)
    return found is not None and consequence(line) < STANDING


def _within_sentences(prose: str) -> Iterator[Range]:
    """Words in quotation marks, and rules that are reported without any."""
    quoted = [
        found.span()
        for found in pattern(_INLINE).finditer(prose)
        if len(found[0].split()) >= _SHORTEST_QUOTATION
    ]
    unquoted = _blanked(prose, quoted, "_")
    for start, end in sentences(unquoted):
        sentence = unquoted[start:end]
        if sentence != prose[start:end] and consequence(sentence) < SETTLED:
            yield from quoted[bisect(quoted, (start,)) : bisect(quoted, (end,))]
        elif (first := _reported_from(sentence)) is not None:
            # "The customer wrote in." is followed by what they wrote.
            is_lead_in = len(sentence[first:].split()) < _SHORTEST_QUOTATION or ":" in sentence
            last = (prose.find("\n", end) + 1 or len(prose)) if is_lead_in else end
            if pattern(_OBLIGES).search(unquoted, start + first, last):
                yield start, last


def _reported_from(sentence: str) -> int | None:
    """Where a sentence passes to someone else's words, unless it opened with a rule of its own."""
    lead_in, colon, _ = sentence.partition(":")
    found = pattern(_REPORTS).search(sentence) or pattern(_POINTS_AT_A_TEXT).search(
        lead_in if colon else sentence
    )
    if found is None or pattern(_OBLIGES).search(sentence, 0, found.start()):
        return None
    return None if consequence(sentence[: found.start()]) >= STANDING else found.end()


def _blanked(text: str, parts: list[Range], filler: str = " ") -> str:
    """The text with the parts written over, so that every place in it stays where it was."""
    pieces, copied = [], 0
    for start, end in parts:
        pieces += [text[copied:start], re.sub(r".", filler, text[start:end])]
        copied = end
    return "".join(pieces) + text[copied:]


def _joined(parts: list[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(parts):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
