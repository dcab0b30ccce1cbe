"""The text of the HTML that a note holds, such as a README's centred logo or a <details> block.

What only looks like a tag stays as it is written: "List<String>", "<your name>". Whole pages are
read by `documents/`.
"""

import html
import re
from collections import Counter

from markdown_it.common.html_blocks import block_names

from ecphora.language.grammar import word_set

COMMENTS = "comments in notes"
COMMENT = r"<!--(?:(?!<!--).)*?-->"  # it stops at the next opening, so that time stays linear

_INLINE_TAGS = word_set(
    "a abbr audio b big cite code dfn em font i ins kbd label mark picture q samp small source "
    "span strong sub sup textarea time tt u var video wbr"
)
# What a tag becomes if it carries meaning. Any other tag of a block becomes a line break.
_TEXT_BY_TAG = {
    **dict.fromkeys(_INLINE_TAGS, ""),
    **dict.fromkeys(["br", "pre"], "\n"),
    **dict.fromkeys(["del", "s", "strike"], "~~"),
    **dict.fromkeys(["td", "th"], " "),
}
_MARKUP = re.compile(
    rf"(?P<comment>{COMMENT})"
    r"|(?P<script><(script|style)\b(?:(?!<s(?:cript|tyle)\b).)*?</\3\s*>)"
    r"|(?P<header_end></th>\s*+</tr>)"
    r"|<(?P<slash>/?)(?P<tag>[a-z][a-z0-9]*+)(?P<attributes>[\s/][^<>]*+)?>",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"']++))?""")
_CELL_BREAK = re.compile(r"(</t[dh]>|<tr\b[^<>]*+>)\s++(?=<t[dh]\b)", re.IGNORECASE)


def html_text(markup: str, left_out: Counter[str]) -> str:
    """For a block, whose indentation and blank lines mean nothing."""
    lines = without_tags(markup, left_out).split("\n")
    return "\n".join(filter(None, map(str.rstrip if "<pre" in markup else str.strip, lines)))


def without_tags(markup: str, left_out: Counter[str]) -> str:
    targets: list[str] = []  # of the links that are open

    def replace(match: re.Match[str]) -> str:
        if match["comment"] or match["script"]:
            left_out[COMMENTS if match["comment"] else "scripts and styles"] += 1
            return ""
        if match["header_end"]:
            return " |\n|---|\n"  # as in Markdown, so that a column of passwords is masked
        tag, is_closing = match["tag"].lower(), bool(match["slash"])
        attributes = {
            name.lower(): value.strip("\"'")
            for name, value in _ATTRIBUTE.findall(match["attributes"] or "")
        }
        if tag == "a" and not is_closing:
            targets.append(attributes.get("href", ""))
        elif tag == "a" and targets:
            return _in_brackets(targets.pop())
        elif tag in ("img", "video", "audio", "source", "iframe") and not is_closing:
            return f"{attributes.get('alt', '')}{_in_brackets(attributes.get('src', ''))} "
        elif tag == "sup" and not is_closing:
            return "^"  # or 10³ would become 103
        elif tag == "input" and attributes.get("type") == "checkbox":
            return "[x] " if "checked" in attributes else "[ ] "
        elif tag in ("td", "th", "tr") and is_closing == (tag == "tr"):
            return "|\n" if is_closing else "| "
        return _TEXT_BY_TAG.get(tag, "\n" if tag in block_names else match[0])

    return html.unescape(_MARKUP.sub(replace, _CELL_BREAK.sub(r"\1", markup)))


def _in_brackets(address: str) -> str:
    return f" ({address})" if address and not address.startswith("data:") else ""
