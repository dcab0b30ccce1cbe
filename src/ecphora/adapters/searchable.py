"""The text by which an adapter's item is found. The item itself is kept unchanged, as data."""

from textwrap import indent

from ecphora.language.prompts import without_recalled_text
from ecphora.language.secrets import mask_secrets
from ecphora.settings import MAX_TEXT_CHARS


def searchable_text(text: str) -> str:
    """What may reach a prompt: no secret, and nothing that Ecphora itself had recalled."""
    return mask_secrets(without_recalled_text(text))


def as_quotation(text: str) -> str:
    """A quotation makes no claim, so it can't change or dispute a fact of the user's."""
    return indent(text, "> ")[:MAX_TEXT_CHARS]
