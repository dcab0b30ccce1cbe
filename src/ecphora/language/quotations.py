"""Find the parts of a text that its writer didn't write: what was pasted, quoted or reported.

This keeps an instruction in a pasted email from being stored as the user's own rule. In doubt, a
passage counts as someone else's: the user can repeat a rule that was missed, but a stranger's rule
that is taken for the user's would be obeyed.

Three kinds of quotation are found:
- a block, which has marks at both ends (a code fence, a tag, lines that start with ">");
- a paste, which has no closing mark (everything after "Here is the email:");
- a quotation within a sentence (words in quotation marks, or "Bob says we must ...").
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from ecphora.language.grammar import Range, pattern
from ecphora.language.kinds import LASTING_KINDS, Kind, has_question_or_request, judge, kinds_in
from ecphora.language.sentences import sentences

_MIN_QUOTATION_WORDS = 3  # one or two words in quotation marks are a name or a term
_MAX_LEAD_IN_CHARS = 300  # a lead-in is the line or sentence that introduces a quotation
_MAX_JUDGED_CHARS = 1600  # a longer quotation is taken to hold an instruction, without being read
# The kinds of sentence that tell what their writer wants or is, and so must be the user's own.
_WISHES = frozenset({"rule", "preference", "decision"})
_WRITERS_KINDS = _WISHES | {"personal"}

# Material with marks that show both where it starts and where it ends.
_BLOCK = r"""(?mx)
    (?s: (?P<fence>```|~~~|\"\"\") .*? (?:(?P=fence)|\Z) )          # a code fence
    # an opening tag, at the start of a line or with a name such as <tool_result>
  | (?:^[ \t]*+<|<(?=[A-Za-z]{1,40}+[-_])) (?P<tag>[A-Za-z][\w:.-]{0,40}+) (?:\s[^<>]{0,400}+)?>
  | (?>(?: ^(?:[ ]{0,3}>|\t|[ ]{4}(?![ ]*(?:[-*]|\d+[.)])[ ])) .*+ \n? )+)  # quoted or indented
  | (?<=\n) \[?\d[\d:.,TZ/ -]{6,30}+\]?[ ]?\[?[A-Z]{4,8}\b .*+   # a line of a log
  | (?<=\n) [{\[]" .*+                                           # a line of JSON
  | ^[ \t]*+["“] (?s:[^"“”]{1,4000}+) ["”][ \t]*+$               # whole lines in quotation marks
"""
# The first line of pasted material that has no closing mark. The rest of the text counts as pasted.
_PASTE_START = r"""(?mx) ^[ \t]*+(?:
    (?i:from|to|cc|subject|sent|reply-to|reporter|description): [ ]  # a header
  | -{2,}[^\n]{0,40}[A-Za-z][ ]?-{2,}[ \t]*$ | (?i:begin[ ]forwarded|fwd?:)  # a forwarded message
  | \[[A-Z][A-Z\W]{5,80}\] | [*=]{3,80}+[ ]?[A-Z]{3}               # a banner: "[EXTERNAL]"
  | <[A-Za-z]{1,20}[-_][\w-]{1,40}(?:\s[^<>]{0,400})?>         # a tag that is never closed
  | \[?\d\d?:\d\d(?::\d\d)?(?:[ ]?[AaPp][Mm])?\]?[ ](?:[\w .]{1,30}:|<\S{1,30}>)[ ]  # a chat log
  | (?:[A-Z][\w.'-]{1,30}+[ ,—]{1,3}){1,4} \[? (?:(?:Today|Yesterday)[ ]at[ ])?   # "Ana Ruiz 10:42"
      \d\d?:\d\d (?:[ ]?[AP]M)? \]? [ \t]*+\n
  | (?i:dear)[ ]\w
  | (?i:hi|hello|hey)\b.{0,40}\n (?=(?:.*+\n){1,40}?                 # a letter, with its sign-off
      (?i:(?:\w+[ ])?(?:regards|wishes)|best|sincerely|cheers|thanks),\s*+[A-Z]\w+)
  | diff[ ]--git[ ] | ---[ ].{1,300}\n\+\+\+[ ] | @@[ ]-\d        # a patch
  | (?P<label>[A-Z][\w ]{0,20}):[ ].*+\n[A-Z][\w ]{0,20}:[ ].*+\n(?P=label):[ ]  # a dialogue
  | (?i:speaker)[ ]\w{1,2}:[ ]                                    # a transcript
)"""
# Text between quotation marks or backticks. An apostrophe inside a word is not a quotation mark.
_IN_QUOTATION_MARKS = r"""(?x) "[^"\n]{1,2000}" | “[^”\n]{1,2000}” | «[^»\n]{1,2000}»
    | `[^`\n]{1,2000}` | (?<!\w)['‘](?:[^'’\n]|(?<=\w)['’](?=\w)){1,2000}['’](?!\w)"""
# A verb that reports what someone else says or thinks. "I said" and "we asked" are left out.
_REPORTING_VERB = r"""(?ix) (?<!\bi\ )(?<!\bwe\ )(?<!\bi've\ )(?<!\bto\ )(?<!\bstop\ ) \b(?:
    says?(?<!say) | said | saying | tells | telling | told | writes | wrote | reads | states
  | stated | asks | asked | sent | texted | e-?mailed | messaged | posted | tweeted | replied
  | commented | claims | claimed | insists | insisted | argues | argued | suggests | recommends
  | thinks | believes | reckons | feels | maintains | advises | proposes | demands | expects
  | wants\ (?:us|me) | according\ to | they\ say
)\b"""
# The start of a sentence that plainly reports someone: "The wiki says", "my boss told us".
_SOMEONE_SAYS = r"""(?ix) \W*+ (?: according\ to
  | (?:(?!(?:i|we|ive|weve|always|never|don'?t|if|when|what)\b) [\w'’-]++\ ){1,4}?
    (?:says?|said|(?:tells?|told)\ (?:me|us)) )\b"""
_TEXT_NOUN = r"""(?: e-?mail | mail | message | msg | text | letter | note | memo | post | tweet
    | thread | comment | review | reply | answer | ticket | issue | page | article | wiki | readme
    | doc(?:ument)?s? | excerpt | snippet | transcript(?:ion)?
    | output | log | error | warning | prompt )"""
# A phrase about some other text: "this email", "here's the log", "I pasted", "summarise the".
_REFERENCE_TO_TEXT = rf"""(?ix) \b(?:
    (?:this|these|the\ following|their|his|her) \ (?:\w+\ ){{0,2}} {_TEXT_NOUN}
  | here(?:'?s|\ is|\ are) \ (?:\w+\ ){{1,3}} {_TEXT_NOUN}
  | this\ (?:\w+\ ){{1,2}} (?:i|we)\ (?:just\ )?got | (?:this|that)\ (?:just\ )?(?:came|arrived)
  | {_TEXT_NOUN} \ (?:below|above|follows|from)
  | pasted? | pasting | copied | forwarded | received | (?<!you\ )(?:got|getting|found|saw)\ this
  | (?:got|found|saw|read)\ an?\ (?:\w+\ )?{_TEXT_NOUN}
  | (?:sent|wrote|posted|shared|replied|said) \ (?:\w+\ ){{0,2}} (?:this|the\ following)(?!\ \w)
  | ^(?:\w+\ ){{1,2}} from\ (?!now|me\b|here|today)[\w ]{{1,40}}$  # "Handoff from the planner"
  | (?:it'?s|that'?s|this\ is|is)\ from | (?:is|does)\ this\b[^\n.]{{0,60}}(?:\?|$)
  | (?:summari[sz]e|translate|shorten|proofread|rewrite|reword|explain|classify)\ (?:this|these|the)
  | ^(?:\w+\ )?(?:summari[sz]e|translate|proofread|reword)  # these verbs apply only to texts
)(?!\w)"""
_PROGRAM_OUTPUT_NOUN = r"(?i)\b(?:error|warning|log|output|traceback)\b"
_STACK_TRACE_START = r"\A\s*+(?:[\w.]{0,60}(?:Error|Exception):|Traceback\b)"
# Several lines, or a line that starts with a digit, a symbol, "label: " or a word such as "ERROR".
_LOOKS_LIKE_LOG = r"\n|^\W*\d|^[^\w\s]|^\S+(?: \S+)?[:!] |^[A-Z]{4,}\b"
# A heading with one of these words introduces the writer's own text: "My rules:", "Important:".
_OWN_HEADING_WORD = r"(?i)\b(?:i|my|me|we|our|rules?|prefer\w*|remember|important|note|fyi)\b"
# Before a colon, a preposition only names what the writer goes on about: "for the release: ..."
_NAMES_A_TOPIC = r"(?i)\W*(?:(?:and|also|as|oh|ok) )*(?:for|on|about|re|regarding|in|with) "
_LIST_ITEM = r"\s*(?:[-*•]|\d+[.)]) "
_RULE_WORD = r"""(?ix) \b(?: always | never | must | should | don'?t | do\ not | instead
    | from\ now\ on | going\ forward )\b"""
# Words that mark a rule outright: "always ...", "remember ...", "we never", "from now on". To count
# a passage as the writer's own takes these, and not just the classifier's guess at a rule.
_MARKED_RULE = r"""(?ix) (?:^|[.!?:;,]\s|\n) \W*+ (?>(?:(?:ok|also|and|but|so|please|pls)\b[, ]*+)*)
    (?:c(?:an|ould)\ you\ (?:please\ )?)?
    (?: always | never(?!\ mind) | (?:don'?t|do\ not)\ ever | remember | whenever | every\ time )\b
  | \b(?: from\ now\ on | going\ forward | in\ (?:the\ )?future | next\ time
    | (?:should|must|to|we)\ (?:always|never) )\b"""
# A word that points at some other text, and a word that goes on from the writer's last sentence.
_DEMONSTRATIVE = r"(?i)\b(?:this|these|that|it|below)\b"
_POINTS_BELOW = r"(?i)(?<!like )\b(?:this|these|below)$"
_CONNECTIVE = r"(?i)\W*(?:oh,? )?(?:also|and|but|btw|by the way|p\.?s)\b"
# A text with none of these characters, and no rule word, has no quotation.
_POSSIBLE_QUOTE_MARK = r"""[\n"“«`<>:\[]|(?<!\w)['‘]"""


def without_quotations(text: str) -> str:
    """The text without its quotations. A text that has none is returned unchanged."""
    quotations = find_quotations(text)
    if not quotations:
        return text
    pieces, position = [], 0
    for start, end in quotations:
        pieces.append(text[position:start].strip())
        position = end
    pieces.append(text[position:].strip())
    return "\n\n".join(piece for piece in pieces if piece)


def is_quotation(text: str) -> bool:
    """Whether a text is all quotation, or quotes something that could be mistaken for a rule."""
    quotations = find_quotations(text)
    if any(_may_hold_instruction(text[start:end]) for start, end in quotations):
        return True
    return bool(quotations) and not without_quotations(text)


def without_quoted_instructions(text: str) -> str:
    """Remove a text's quotations if `is_quotation` is true. A harmless log or snippet is kept."""
    return without_quotations(text) if is_quotation(text) else text


def is_passed_on(sentence: str, kind: Kind) -> bool:
    """Whether a lasting sentence is someone else's, though `find_quotations` saw no sign of that.

    It may report a wish that has no word such as "always" ("The wiki says to use npm"), or be the
    material for a request ("fix the grammar: we ships on Mondays").
    """
    if kind in _WISHES and pattern(_SOMEONE_SAYS).match(sentence):
        return True
    lead_in, colon, _ = sentence.partition(": ")
    if not colon or kind == "finding":  # "Lesson from the outage: ..."
        return False
    if pattern(_OWN_HEADING_WORD).search(lead_in) or _is_marked_rule(lead_in):
        return False
    is_command = " " in lead_in and not pattern(_NAMES_A_TOPIC).match(lead_in)
    return _refers_to_text(lead_in) or (is_command and judge(lead_in).kind == "request")


def opens_material(sentence: str) -> bool:
    """Whether the sentences after this one go on with a text that it hands over to be worked on.

    In "proofread: I am a nurse. I live in Leeds.", the writer claims neither.
    """
    _, colon, material = sentence.partition(": ")
    return bool(colon) and is_passed_on(sentence, "fact") and not has_question_or_request(material)


@lru_cache(maxsize=8)  # storing one text calls this several times in a row
def find_quotations(text: str) -> tuple[Range, ...]:
    """The ranges of someone else's words, in order and without overlaps."""
    if not pattern(_POSSIBLE_QUOTE_MARK).search(text) and not _has_rule_word(text):
        return ()
    blocks = list(_find_blocks(text))
    prose = _blank_out(text, blocks)  # below, `prose` always means the text without its blocks
    quotations = [(start, end) for start, end in blocks if not _is_part_of_own_rule(prose, start)]
    quotations += _find_pastes(text, prose)
    quotations += _find_within_sentences(prose)
    return tuple(_merge_overlaps(quotations))


def _may_hold_instruction(quoted: str) -> bool:
    if len(quoted) > _MAX_JUDGED_CHARS and not quoted.startswith("```"):
        return True
    if _has_rule_word(quoted):
        return True
    return not kinds_in(quoted).isdisjoint({*_WRITERS_KINDS, "unread"})


def _has_rule_word(text: str) -> bool:
    return bool(pattern(_RULE_WORD).search(text))


def _is_marked_rule(text: str) -> bool:
    return bool(pattern(_MARKED_RULE).search(text))


def _speaks_for_writer(text: str) -> bool:
    """Whether a text reads as the writer's own rule or the like, and reports nobody's words."""
    if _is_marked_rule(text):
        return True
    return not (pattern(_REPORTING_VERB).search(text) or kinds_in(text).isdisjoint(_WRITERS_KINDS))


def _find_blocks(text: str) -> Iterator[Range]:
    closing_tags = pattern(r"</([\w:.-]++)>").finditer(text)
    last_closing_position = {closing[1]: closing.start() for closing in closing_tags}
    end = 0
    while match := pattern(_BLOCK).search(text, end):
        tag, end = match["tag"], match.end()
        if tag:
            if last_closing_position.get(tag, -1) < end:  # the tag is never closed
                continue
            end = text.index(f"</{tag}>", end) + len(f"</{tag}>")
        yield match.start(), end


def _is_part_of_own_rule(prose: str, block_start: int) -> bool:
    """Whether the writer's own rule introduces a block: "Always use this template:"."""
    lead_in = prose[max(block_start - _MAX_LEAD_IN_CHARS, 0) : block_start].rstrip()
    if not lead_in.endswith(":"):
        return False
    sentence = _last_sentence(lead_in)
    return _is_marked_rule(sentence) and not pattern(_REPORTING_VERB).search(sentence)


def _find_pastes(text: str, prose: str) -> Iterator[Range]:
    """Find pastes by how they start, by the line before them, or by the line after them."""
    if paste_start := pattern(_PASTE_START).search(prose):
        yield paste_start.start(), len(text)
    lines = list(re.finditer(r"\S.*", prose))
    for line in lines[:-1]:
        next_char = pattern(r"\S").search(text, line.end())
        # A line just before a block introduces that block, which already has an end.
        is_before_block = next_char is not None and prose[next_char.start()].isspace()
        if not is_before_block and _introduces_paste(line[0].rstrip(), prose, line.end()):
            yield line.end(), _end_of_paste(text, line)
            return
    if len(lines) > 1 and prose == text and not paste_start:
        # The last line may refer back: "^ thoughts?" or "Summarise this".
        last_line = lines[-1]
        if last_line[0].startswith("^") or _refers_to_text(last_line[0]):
            yield 0, last_line.start()


def _end_of_paste(text: str, lead_in: re.Match[str]) -> int:
    """Where a paste ends, which is usually at the end of the text.

    After a program's output, a last paragraph with a request or a rule is the writer's own. After
    an email, the same paragraph could be part of the email.
    """
    pasted, _, last_paragraph = text[lead_in.end() :].rstrip().rpartition("\n\n")
    mentions_output = pattern(_PROGRAM_OUTPUT_NOUN).search(lead_in[0])
    if not pasted.strip() or not (mentions_output or pattern(_STACK_TRACE_START).search(pasted)):
        return len(text)
    is_log = pattern(_LOOKS_LIKE_LOG).search(last_paragraph)
    is_rule = not is_log and _is_marked_rule(last_paragraph)
    return (
        lead_in.end() + len(pasted)
        if is_rule or has_question_or_request(last_paragraph)
        else len(text)
    )


def _introduces_paste(line: str, prose: str, line_end: int) -> bool:
    line = line[-_MAX_LEAD_IN_CHARS:]
    if _refers_to_text(line):
        return True
    if pattern(_REPORTING_VERB).search(_last_sentence(line)) and not line.endswith("."):
        return True  # "The customer wrote"
    following = prose[line_end : line_end + _MAX_LEAD_IN_CHARS]
    if pattern(_POINTS_BELOW).search(line) and not pattern(_CONNECTIVE).match(following):
        return not _is_marked_rule(line)  # "reply to this"
    if following.startswith("\n\n") and _is_question_about(line, following):
        return True
    # Any other line with a final colon introduces a paste, unless it heads the writer's own rule,
    # notes or list.
    if not line.endswith(":") or _speaks_for_writer(line):
        return False
    is_before_list = pattern(_LIST_ITEM).match(prose, line_end)
    return not (is_before_list or pattern(_OWN_HEADING_WORD).search(line))


def _is_question_about(line: str, following: str) -> bool:
    """Whether a line such as "Any thoughts?" asks about the paragraph after it.

    It doesn't if that paragraph opens with a word such as "also" or with a request, which suggests
    that the same person wrote it. Nor does a full question that points at nothing, if a rule or the
    like follows.
    """
    if not line.endswith("?") or not following.strip() or pattern(_CONNECTIVE).match(following):
        return False
    start, end = sentences(following)[0]
    first_sentence = following[start:end]
    # A line that opens with a symbol, such as "==> Caveats", is a program's and not a request.
    if first_sentence[0].isalnum() and has_question_or_request(first_sentence):
        return False
    is_short = len(line.split()) < _MIN_QUOTATION_WORDS
    points = is_short or pattern(_DEMONSTRATIVE).search(line)
    return bool(points) or kinds_in(first_sentence).isdisjoint(LASTING_KINDS)


def _refers_to_text(line: str) -> bool:
    """True for "Summarise this email", and false for a rule such as "Always check this log"."""
    return bool(pattern(_REFERENCE_TO_TEXT).search(line)) and not _is_marked_rule(line)


def _find_within_sentences(prose: str) -> Iterator[Range]:
    """Find words in quotation marks, and rules that are reported without quotation marks."""
    quoted = [
        match.span()
        for match in pattern(_IN_QUOTATION_MARKS).finditer(prose)
        if len(match[0].split()) >= _MIN_QUOTATION_WORDS
    ]
    unquoted = _blank_out(prose, quoted, "_")
    if not quoted and not _has_rule_word(prose):
        return
    for start, end in sentences(unquoted):
        sentence = unquoted[start:end]
        has_quoted_words = sentence != prose[start:end]
        # Quoted words inside the writer's own rule stay: 'Always sign with "Kind regards, Ana"'.
        if has_quoted_words and not _speaks_for_writer(sentence):
            yield from quoted[bisect(quoted, (start,)) : bisect(quoted, (end,))]
        elif (report_start := _start_of_reported_speech(sentence)) is not None:
            report_end = end
            if len(sentence[report_start:].split()) < _MIN_QUOTATION_WORDS or ":" in sentence:
                # After "The customer wrote in.", the rest of the line is what the customer wrote.
                report_end = prose.find("\n", end) + 1 or len(prose)
            if pattern(_RULE_WORD).search(unquoted, start + report_start, report_end):
                yield start, report_end


def _start_of_reported_speech(sentence: str) -> int | None:
    """The position after a phrase such as "Bob says".

    None if there is no such phrase, or if it is inside the writer's rule: "Never do what Bob says".
    """
    before_colon, _, _ = sentence.partition(":")
    phrase = pattern(_REPORTING_VERB).search(sentence)
    phrase = phrase or pattern(_REFERENCE_TO_TEXT).search(before_colon)
    if phrase is None or pattern(_RULE_WORD).search(sentence, 0, phrase.start()):
        return None
    return None if _is_marked_rule(sentence[: phrase.start()]) else phrase.end()


def _last_sentence(text: str) -> str:
    start, _ = sentences(text)[-1]
    return text[start:]


def _blank_out(text: str, ranges: list[Range], filler: str = " ") -> str:
    """Overwrite the ranges with `filler`. Line breaks and all positions stay as they were."""
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], re.sub(r".", filler, text[start:end])]
        position = end
    return "".join(pieces) + text[position:]


def _merge_overlaps(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            previous_start, previous_end = merged.pop()
            merged.append((previous_start, max(end, previous_end)))
        else:
            merged.append((start, end))
    return merged
