"""What a reader finds in a document, in reading order. `document.py` makes memories of it."""

from typing import NamedTuple

from ecphora.importers.items import LeftOut, Skipped


class Heading(NamedTuple):
    level: int  # 1 for the outermost
    text: str
    links: tuple[str, ...] = ()  # the names of the notes that it links to, each of which it holds


class Text(NamedTuple):
    """A paragraph, a list, a table or code, of any length. A long one is cut between its lines.

    Write a table as in Markdown, with "|---|---|" below its column names. Each part then repeats
    those names, and a column of passwords is masked.
    """

    text: str
    links: tuple[str, ...] = ()


Block = Heading | Text | LeftOut | Skipped
