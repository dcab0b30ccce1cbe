"""Reduce an error message to its shape: the text without paths, numbers, ids and stack frames.

"Cannot open /srv/a.db" and "Cannot open /tmp/b.db" both have the shape "Cannot open #", so they
are recognised as the same error. Log parsers find a message's template by masking its variable
parts in the same way (He et al., 2017).
"""

import re

from ecphora.language.words import terms

# A long output is cut in the middle: its start says what ran, and its end says how it went.
_INPUT_CHARS_PER_END = 8000
_SHAPE_CHARS_PER_END = 1000
_TERMS_PER_END = 32

ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")  # colour codes and the like
_STACK_FRAME = re.compile(
    r"""
      Traceback\ \(most\ recent\ call\ last\):
    | ^[ \t]*File\ "[^"\n]*",\ line\ \d+(?:,\ in\ \S+)?[ \t]*$(?:\n[ ]{4,}.*)*  # Python
    | ^[ \t]+at\ \S.*(?::\d+|\))[ \t]*$                                         # JVM, .NET, Node
    """,
    re.MULTILINE | re.VERBOSE,
)
# An error code says which error this is, so it is kept: ValueError, E0308, ORA-00942, HTTP 404.
_ERROR_CODE_SOURCE = r"""
      \b[A-Z][A-Za-z]{1,60}(?:Error|Exception)\b
    | \b(?:E|TS|CS|ORA-)\d{3,5}\b
    | \b(?i:http|status|errno|signal)(?i:[ _]code|[ ]error)?[ :=]{1,2}\d{1,3}\b(?![.,]\d)
"""
_FILE_EXTENSIONS = (
    "c|cfg|conf|cpp|cs|csv|db|go|gz|h|html|ini|java|jpg|jsx?|jsonl?|kt|lock|log|md|pdf|php|pid|png"
    "|py|rb|rs|sh|sql|tmp|toml|tsx?|txt|xml|ya?ml|zip"
)
# What varies between occurrences of one error. Error codes are matched first, so that their digits
# aren't masked. An "id" is like "9f8c2x1b", and a "serial" is the digits of "worker123".
_VARIABLE_PART = re.compile(
    rf"""
      (?P<code>{_ERROR_CODE_SOURCE})
    | (?P<url>\b[a-z][a-z0-9+]{{1,15}}://[^\s'"<>)]+)
    | (?<![\w.~@+/\\-])(?:
          (?P<path>
              (?:[A-Za-z]:|~|\.{{1,2}})?(?:[/\\]+[\w.@+-]+)+[/\\]?    # from a root
            | [\w.@+-]+(?:[/\\]+[\w.@+-]+){{2,}}[/\\]?                # three parts or more
            | (?:[\w.@+-]+[/\\])?[\w-]{{2,}}(?:\.[\w-]+)*\.[a-z]{{1,4}}(?=:\d|\(\d)  # "main.go:12"
            | [\w.@+-]+[/\\][\w.-]+\.[A-Za-z]\w{{0,7}}\b              # a folder and a file
            | [\w.-]+\.(?:{_FILE_EXTENSIONS})\b(?!\.\w|\()                 # a file alone
          )
        | (?P<email>[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)+)
        | (?P<uuid>(?i:[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}))
      )
    | (?<![A-Za-z0-9])(?:
          (?P<id>(?=[A-Za-z]*\d)(?=\d*[A-Za-z])(?![A-Za-z]+\d+\b)[A-Za-z0-9]{{5,}})
        | (?P<hash>(?=[a-f]*\d)[0-9a-f]{{6,}}\b)
        | (?P<number>v?\d+(?:[.,:T-]\d+)*[A-Za-z]{{0,3}}(?![A-Za-z0-9]))
      )
    | (?P<serial>(?<=[A-Za-z])\d{{3,}})
    """,
    re.VERBOSE,
)
_ERROR_CODE = re.compile(_ERROR_CODE_SOURCE, re.VERBOSE)
_MASK = "#"
# Neighbouring masks, such as "#:#:#" from "main.go:12:3", are merged into one.
_RUN_OF_MASKS = re.compile(r"#(?:[\s:,.#-]*#)?")
_MASK_OR_FAILURE_WORD = re.compile(
    r"#|\b(?:errors?|err|fail(?:s|ed|ure|ing)?|fatal|warning|exit (?:code|status))\b[:!]?", re.I
)


def shape(situation: str) -> str:
    """An error message or other situation on one line, with `#` for each variable part."""
    text = _cut_middle(situation, _INPUT_CHARS_PER_END).replace("\r\n", "\n")
    text = ANSI_ESCAPE.sub("", text)
    text = _STACK_FRAME.sub("", text).strip() or text
    masked = _VARIABLE_PART.sub(lambda part: part["code"] or _MASK, text)
    masked = _RUN_OF_MASKS.sub(_MASK, masked)
    # A situation that is only a path or an id stays unmasked, or all of them would become "#".
    kept = masked if any(char.isalpha() for char in masked) else text
    return " ".join(_cut_middle(kept, _SHAPE_CHARS_PER_END).split())


def shape_terms(shaped: str) -> list[str]:
    """The distinct search terms of a result of `shape`. A long list keeps only its two ends."""
    distinct = list(dict.fromkeys(terms(distinctive_words(shaped))))
    return list(dict.fromkeys(distinct[:_TERMS_PER_END] + distinct[-_TERMS_PER_END:]))


def distinctive_words(shaped: str) -> str:
    """A result of `shape` without masks and words such as "failed", which most errors share."""
    return " ".join(_MASK_OR_FAILURE_WORD.sub(" ", shaped).split()) or shaped


def error_codes(shaped: str) -> frozenset[str]:
    """The error names and numbers in a result of `shape`: "ValueError", or "404" for "HTTP 404"."""
    return frozenset(re.split("[ :=]", code)[-1] for code in _ERROR_CODE.findall(shaped))


def excerpt(text: str, length: int = 240) -> str:
    """The text on one line. Beyond `length` characters, its middle is replaced by an ellipsis."""
    line = " ".join(ANSI_ESCAPE.sub("", text).split())
    return _cut_middle(line, length // 2).replace("\n", " … ")


def _cut_middle(text: str, chars_per_end: int) -> str:
    """The start and the end of a long text, with a line break in place of the middle."""
    if len(text) <= 2 * chars_per_end:
        return text
    return f"{text[:chars_per_end]}\n{text[-chars_per_end:]}"
