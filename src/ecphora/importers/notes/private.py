"""Mask a `<private>` part that spans several blocks, and would so be cut into several memories."""

from collections.abc import Iterable, Iterator

from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.language.secrets.private import mask_private, private_parts

# A tag that is still open after this much is masked as far as that, so that memory stays bounded.
_MAX_HELD_CHARS = 5_000_000


def without_private(blocks: Iterable[Block]) -> Iterator[Block]:
    """A tag that is never closed is ordinary text."""
    held: list[Heading | Text] = []
    held_chars = 0
    for block in blocks:
        if not isinstance(block, Heading | Text) or not (held or _is_open(block.text)):
            yield block
            continue
        held.append(block)
        held_chars += len(block.text)
        is_closed = "</private" in block.text.lower() and not _is_open(_joined(held))
        if is_closed or held_chars > _MAX_HELD_CHARS:
            yield Text(mask_private(_joined(held), unclosed=True))
            held, held_chars = [], 0
    if private_parts(_joined(held)):  # a closed part within one that is not
        yield Text(mask_private(_joined(held)))
    else:
        yield from held


def _is_open(text: str) -> bool:
    return "<" in text and private_parts(text, unclosed=True) != private_parts(text)


def _joined(blocks: list[Heading | Text]) -> str:
    return "\n\n".join(block.text for block in blocks)
