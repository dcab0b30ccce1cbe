"""A note's file name is its title: "Allergic to shellfish" means little without "Tobias Wren"."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from ecphora.projects.repository import repository_around

# These files are about their folder.
_FOLDER_NOTES = ("readme", "index", "_index")
_STREAM = re.compile(r"stream:[0-9a-f]+")
# The id that Notion adds to a page's name, or a name that is only a hash or a UUID.
_ID = re.compile(r"(?:^|[ _-])(?:[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
_EXTENSION = re.compile(r"(?:\.(?:rst|md))?\.[A-Za-z][A-Za-z0-9]{0,7}(?:\.gz)?$")
_WORD_SEPARATOR = re.compile(r"_+|(?<!\d)-+|-+(?!\d)")  # not the hyphens of a date


def name_of(source: str) -> str:
    """The name by which other notes link to a file. "" for standard input."""
    path = PurePath(source)
    name = _EXTENSION.sub("", path.name)
    if name.lower() in _FOLDER_NOTES:
        return folder_name_of(source)
    return "" if _STREAM.fullmatch(name) else _ID.sub("", name).strip()


def folder_name_of(source: str) -> str:
    """Empty for a repository's own folder, which has another name in each clone and worktree."""
    folder = PurePath(source).parent
    repository = repository_around(folder) if folder.is_absolute() else None
    is_root = repository and repository.root == folder
    return "" if is_root else _ID.sub("", folder.name.removesuffix(".zip")).strip()


def namesakes(sources: Iterable[str], content_of: Callable[[str], object]) -> Iterator[str]:
    """The files whose name is not enough, because a file with other content has it too."""
    by_name = defaultdict(list)
    for source in sources:
        by_name[PurePath(source).name].append(source)
    for group in by_name.values():
        if len(group) > 1 and len(set(map(content_of, group))) > 1:
            yield from group


def heading_line(name: str, headings: list[str]) -> str:
    """A passage's first line: "Tobias Wren › Health". The name is not said twice."""
    name = name if " " in name else _WORD_SEPARATOR.sub(" ", name).strip()
    words = _words(name)
    # "0007-use-rds" adds only its number to "Use RDS", and the file's name is cited anyway.
    words = words[1:] if len(words) > 1 and words[0].isdigit() and not words[1].isdigit() else words
    is_said = any(set(words) <= set(_words(heading)) for heading in headings[:2])
    return " › ".join(dict.fromkeys(filter(None, headings if is_said else [name, *headings])))


def _words(text: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", text.casefold())]
