"""The shape of a situation: what is left without its paths, numbers, ids and stack frames.

Two sightings of one error have the same shape. Masking the parts that vary is how log parsers
find a message's template (He et al., 2017).
"""

import re

from ecphora.language.words import terms

# The start of a long output says what ran, and its end says how it went.
_KEPT_AT_EACH_END = 1000
_READ_AT_EACH_END = 8000
_TERMS_AT_EACH_END = 32

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_STACK_FRAME = re.compile(
    r"""
      Traceback\ \(most\ recent\ call\ last\):
    | ^[ \t]*File\ "[^"\n]*",\ line\ \d+(?:,\ in\ \S+)?[ \t]*$(?:\n[ ]{4,}.*)*  # Python
    | ^[ \t]+at\ \S.*(?::\d+|\))[ \t]*$                                         # JVM, .NET, Node
    """,
    re.MULTILINE | re.VERBOSE,
)
# A code says which error this is, so it stays: ValueError, E0308, ORA-00942, HTTP 404.
_CODE = r"""
      \b[A-Z][A-Za-z]{1,60}(?:Error|Exception)\b
    | \b(?:E|TS|CS|ORA-)\d{3,5}\b
    | \b(?i:http|status|errno|signal)(?i:[ _]code|[ ]error)?[ :=]{1,2}\d{1,3}\b(?![.,]\d)
"""
_EXTENSIONS = (
    "c|cfg|conf|cpp|cs|csv|db|go|gz|h|html|ini|java|jpg|jsx?|jsonl?|kt|lock|log|md|pdf|php|pid|png"
    "|py|rb|rs|sh|sql|tmp|toml|tsx?|txt|xml|ya?ml|zip"
)
_PARTS = re.compile(
    rf"""
      (?P<code>{_CODE})
    | (?P<url>\b[a-z][a-z0-9+]{{1,15}}://[^\s'"<>)]+)
    | (?<![\w.~@+/\\-])(?:
          (?P<path>
              (?:[A-Za-z]:|~|\.{{1,2}})?(?:[/\\]+[\w.@+-]+)+[/\\]?    # from a root
            | [\w.@+-]+(?:[/\\]+[\w.@+-]+){{2,}}[/\\]?                # three parts or more
            | (?:[\w.@+-]+[/\\])?[\w-]{{2,}}(?:\.[\w-]+)*\.[a-z]{{1,4}}(?=:\d|\(\d)  # at a line
            | [\w.@+-]+[/\\][\w.-]+\.[A-Za-z]\w{{0,7}}\b              # a folder and a file
            | [\w.-]+\.(?:{_EXTENSIONS})\b(?!\.\w|\()                 # a file alone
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
_CODES = re.compile(_CODE, re.VERBOSE)
_MASK = "#"
_MASKS = re.compile(r"#(?:[\s:,.#-]*#)?")
_SAYS_NOTHING = re.compile(
    r"#|\b(?:errors?|err|fail(?:s|ed|ure|ing)?|fatal|warning|exit (?:code|status))\b[:!]?", re.I
)


def shape(situation: str) -> str:
    """The situation on one line, with `#` for each part that varies between sightings."""
    text = _ends(situation, _READ_AT_EACH_END).replace("\r\n", "\n")
    text = _COLOUR.sub("", text)
    text = _STACK_FRAME.sub("", text).strip() or text
    masked = _MASKS.sub(_MASK, _PARTS.sub(lambda part: part["code"] or _MASK, text))
    # A situation that is nothing but a path or an id has no other shape.
    kept = masked if any(letter.isalpha() for letter in masked) else text
    return " ".join(_ends(kept, _KEPT_AT_EACH_END).split())


def shape_terms(shaped: str) -> list[str]:
    """The distinct terms of a shape; of a long one, the first and the last few."""
    found = list(dict.fromkeys(terms(shape_words(shaped))))
    return list(dict.fromkeys(found[:_TERMS_AT_EACH_END] + found[-_TERMS_AT_EACH_END:]))


def shape_words(shaped: str) -> str:
    """A shape without its masks and bare words of failure, which make all errors look alike."""
    return " ".join(_SAYS_NOTHING.sub(" ", shaped).split()) or shaped


def error_codes(shaped: str) -> frozenset[str]:
    """The names and numbers by which a shape says which error it is."""
    return frozenset(re.split("[ :=]", code)[-1] for code in _CODES.findall(shaped))


def excerpt(text: str, length: int = 240) -> str:
    """A text on one line; of a long one, its start and its end."""
    line = " ".join(_COLOUR.sub("", text).split())
    return _ends(line, length // 2).replace("\n", " … ")


def _ends(text: str, length: int) -> str:
    if len(text) <= 2 * length:
        return text
    return f"{text[:length]}\n{text[-length:]}"
