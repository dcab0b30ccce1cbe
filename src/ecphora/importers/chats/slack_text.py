"""The words of a Slack message, as they were shown: with names for ids, and without markup."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ecphora.importers.chats.turns import link_text

NameOf = Callable[[str], str | None]  # gives the name of the person or channel with an id

# <@U01>, <#C01|general>, <!here>, <!date^…|1 May> or <https://example.com|label>
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))  # Slack escapes no others
# The fields of a block that hold words, or further blocks.
_BLOCK_PARTS = ("title", "label", "text", "fields", "elements", "accessory", "alt_text", "rows")


def message_lines(message: dict[str, Any], name_of: NameOf) -> Iterator[str]:
    """`text` is the whole of a person's message. For a bot's, it may only stand in for blocks."""
    text = _readable(str(message.get("text") or ""), name_of)
    blocks = message.get("blocks") or []
    if text:
        yield text
        blocks = [block for block in blocks if block.get("type") != "rich_text"]
    for line in _block_lines(blocks):
        if (line := _readable(line, name_of)) not in text:
            yield line
    for attachment in message.get("attachments") or ():
        # A link's preview or a shared message is someone else's words.
        if shown := _readable("\n".join(_attachment_lines(attachment)), name_of):
            yield "> " + shown.replace("\n", "\n> ")
    for file in message.get("files") or ():
        if names := dict.fromkeys(filter(None, (file.get("title"), file.get("name")))):
            yield f"File: {', '.join(names)}"


def _readable(marked_up: str, name_of: NameOf) -> str:
    def replace(markup: re.Match[str]) -> str:
        sign, target, label = markup.groups("")
        if sign == "!":
            return label or f"@{target.removeprefix('subteam^')}"
        if sign:
            return sign + (name_of(target) or label or target)
        return link_text(label, target) if ":" in target else markup[0]

    text = _MARKUP.sub(replace, marked_up)
    for entity, char in _ENTITIES:
        text = text.replace(entity, char)
    return text.strip()


def _attachment_lines(attachment: dict[str, Any]) -> Iterator[str]:
    title = link_text(attachment.get("title") or "", attachment.get("title_link") or "")
    lines = [
        *(attachment.get("pretext"), title, attachment.get("text")),
        *(f"{one.get('title')}: {one.get('value')}" for one in attachment.get("fields") or ()),
        *_block_lines(attachment.get("blocks")),
    ]
    if not any(lines):
        lines = [attachment.get("fallback")]
    yield from filter(None, [attachment.get("author_name"), *lines, attachment.get("footer")])


def _block_lines(block: Any) -> Iterator[str]:
    if isinstance(block, str):
        yield block
    elif isinstance(block, list):
        yield from (line for part in block for line in _block_lines(part))
    elif isinstance(block, dict):
        if block.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield "".join(map(_as_markup, block.get("elements") or ()))
        else:
            yield from _block_lines([block.get(part) for part in _BLOCK_PARTS])


def _as_markup(span: dict[str, Any]) -> str:
    """A span of rich text, as the `text` of a message would have it."""
    match span.get("type"):
        case "user":
            return f"<@{span['user_id']}>"
        case "channel":
            return f"<#{span['channel_id']}>"
        case "link":
            return f"<{span['url']}|{span.get('text') or ''}>"
        case "emoji":
            return f":{span['name']}:"
        case "broadcast":
            return f"<!{span['range']}>"
    return str(span.get("text") or span.get("fallback") or "")
