"""Read Markdown and plain text.

markdown-it-py says which lines are headings, code and HTML. The text itself is kept as it is
written, so "~~struck out~~", "- [ ] to do" and a link's target keep their meaning. The parser holds
all that it is given, so a long file is given to it a window at a time.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ecphora.importers.files import File
from ecphora.importers.items import Item, LeftOut
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.html_text import COMMENT, html_text, without_tags
from ecphora.importers.notes.passages import table_header
from ecphora.importers.notes.reading import read_note
from ecphora.importers.notes.wikilinks import WIKILINK, read_wikilink

_WINDOW_CHARS = 32_000
# Definitions of links and footnotes stay paragraphs. Nesting beyond the limit stays text.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 10}).disable(["inline", "reference", "text_join"])
# What opens an HTML block that runs on until its closing, whatever lies between.
_CLOSINGS = {
    **{"<!--": "-->", "<?": "?>", "<![cdata[": "]]>"},
    **{f"<{tag}": f"</{tag}>" for tag in ("pre", "script", "style", "textarea")},
}
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`).*?(?<!`)(?P=ticks)(?!`)|\\[\[<`]"  # code, and an escape
    rf"|{WIKILINK}"
    r"|(?P<image>(?<=\()data:[\w/+.-]{1,50};base64,[\w+/=]++)"
    rf"|(?P<html>{COMMENT}|<img\s[^<>]*+>|<(?P<tag>[a-z]++)(?:\s[^<>]*+)?>[^<`\[]*+</(?P=tag)>)"
    r"|(?P<line_break><br\s?/?>)",
    re.DOTALL,
)


def read_markdown(file: File) -> Iterator[Item]:
    return read_note(file, _blocks)


def _blocks(all_lines: Iterable[str]) -> Iterator[Block]:
    left_out: Counter[str] = Counter()
    for lines, tokens in _windows(all_lines):
        yield from _blocks_in(lines, tokens, left_out)
    yield from (LeftOut(reason, count) for reason, count in left_out.items())


def _windows(all_lines: Iterable[str]) -> Iterator[tuple[list[str], list[Token]]]:
    """Runs of lines, each with its tokens. A run ends between two blocks, if it can."""
    lines: list[str] = []
    chars = 0
    for line in all_lines:
        if chars > _WINDOW_CHARS:
            tokens = _parse(lines)
            end, reopening = _cut(lines, tokens)
            yield lines[:end], [token for token in tokens if _span(token).start < end]
            lines = reopening + lines[end:]
            chars = sum(len(kept) + 1 for kept in lines[len(reopening) :])
        lines.append(line)
        chars += len(line) + 1
    yield lines, _parse(lines)


def _cut(lines: list[str], tokens: list[Token]) -> tuple[int, list[str]]:
    """Where to end a window, and the lines that reopen a block if that is cut in two.

    The last quarter is read again, since what follows may close a comment that opens there.
    """
    starts = [
        start
        for token in tokens
        if (token.level == 0 or (token.level == 1 and token.type == "list_item_open"))
        and (start := _span(token).start) > len(lines) // 4
    ]
    if starts:
        return max((start for start in starts if start <= len(lines) * 0.75), default=starts[0]), []
    last = tokens[-1] if tokens else None
    if last and last.type == "fence":
        first_line, *rest = lines[_span(last).start : _span(last).stop]
        is_closed = len(rest) > last.content.count("\n")
        return len(lines), [] if is_closed else [
            first_line[: first_line.index(last.markup)] + last.markup
        ]
    return len(lines), table_header(lines) if "|" in lines[-1] else []


def _parse(lines: list[str]) -> list[Token]:
    """The tokens that have lines. The parser sees a copy that is nearer to what people mean."""
    source = "\n".join(lines).replace("#\xa0", "# ") + "\n"
    if "<" in source:
        for opening, closing in _CLOSINGS.items():  # one that is never closed is ordinary text
            ends = [match.end() for match in re.finditer(f"(?i){re.escape(closing)}", source)]
            end = ends[-1] if ends else 0
            unclosed = re.compile(rf"(?im)^[ ]{{0,3}}(?={re.escape(opening)})")
            source = source[:end] + unclosed.sub("\\\\", source[end:])
    return [token for token in _PARSER.parse(source) if token.map]


def _span(token: Token) -> range:
    return range(*token.map or (0,))


def _blocks_in(lines: list[str], tokens: list[Token], left_out: Counter[str]) -> Iterator[Block]:
    """Lines make one text up to the next blank line, heading or rule that is outside code."""
    parts: list[str] = []
    links: list[str] = []
    for piece in _pieces(lines, tokens, left_out):
        if isinstance(piece, Text) and piece.text:
            parts.append(piece.text)
            links += piece.links
            continue
        yield Text("\n".join(parts), tuple(links))
        parts, links = [], []
        if isinstance(piece, Heading):
            yield piece
    yield Text("\n".join(parts), tuple(links))


def _pieces(
    lines: list[str], tokens: list[Token], left_out: Counter[str]
) -> Iterator[Heading | Text]:
    """Every line is in one piece. An empty text stands for a blank line or a rule."""
    position = 0
    for index, token in enumerate(tokens):
        span = _span(token)
        is_outermost = token.level == 0 and token.type in ("heading_open", "hr")
        is_leaf = token.type in ("inline", "fence", "html_block")
        if span.start < position or not (is_leaf or is_outermost):
            continue
        yield from map(Text, lines[position : span.start])  # such as indented code
        position = span.stop
        source = "\n".join(lines[span.start : span.stop])
        if token.type == "fence":
            yield Text(source)
        elif token.type == "html_block":
            if text := html_text(source, left_out):
                yield _with_inline_read(text, left_out) if "[[" in text else Text(text)
        elif token.type == "inline":
            yield _with_inline_read(source, left_out)
        elif token.type == "hr":
            yield Text("")
        elif len(span) > 2:  # a rule below a paragraph or a table, which is no heading
            yield _with_inline_read(source.rpartition("\n")[0], left_out)
            yield Text("")
        else:
            title = source.partition("\n")[0] if len(span) == 2 else tokens[index + 1].content
            yield Heading(int(token.tag[1]), *_with_inline_read(title, left_out))
    yield from map(Text, lines[position:])


def _with_inline_read(source: str, left_out: Counter[str]) -> Text:
    links: list[str] = []

    def replace(match: re.Match[str]) -> str:
        if match["wikilink"]:
            return read_wikilink(match["wikilink"], links)
        if match["image"]:
            left_out["images embedded in notes"] += 1
            return "image"
        if match["html"]:
            return without_tags(match[0], left_out)
        return " " if match["line_break"] else match[0]

    text = _INLINE.sub(replace, source).rstrip()
    return Text(text, tuple(dict.fromkeys(links)))
