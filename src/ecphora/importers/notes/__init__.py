"""Read notes, section by section, and keep their memories in step with the files.

`markdown.py` and `rst.py` find a file's blocks, `document.py` makes memories of any reader's
blocks, and `reimport.py` writes only what has changed.
"""

import re
from collections.abc import Iterator

from ecphora.importers.files import File, Format
from ecphora.importers.items import Item

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
# A directive, a label, or a line underlined with tildes, which Markdown takes for a code fence.
_RST_SIGN = re.compile(
    r"^\.\. (?:[a-z][\w:-]{0,40}::(?: |$)|_[^:\n]{1,99}:$)|^\w.{0,99}\n~{4,}\n\n", re.MULTILINE
)


def _is_rst(file: File) -> bool:
    if file.suffix in (".rst", *_MARKDOWN_SUFFIXES):
        return file.suffix == ".rst"
    return "```" not in file.head and bool(_RST_SIGN.search(file.head))


def _read_markdown(file: File) -> Iterator[Item]:
    from ecphora.importers.notes.markdown import read_markdown

    return read_markdown(file)


def _read_rst(file: File) -> Iterator[Item]:
    from ecphora.importers.notes.rst import read_rst

    return read_rst(file)


FORMATS = [
    Format("rst", "text", _is_rst, _read_rst),
    Format("markdown", "text", lambda file: file.suffix in _MARKDOWN_SUFFIXES, _read_markdown),
    Format("text", "text", lambda file: True, _read_markdown),
]
