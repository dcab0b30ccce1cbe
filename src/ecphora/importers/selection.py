"""Which files of a folder or an archive are read, by their paths alone."""

from pathlib import PurePath

from ecphora.importers.formats import FORMATS
from ecphora.importers.items import LeftOut
from ecphora.importers.transcripts.homes import ClientFiles
from ecphora.language.grammar import word_set

# In a folder or an archive, only files with these extensions are opened.
_IMPORTED_SUFFIXES = word_set(
    ".md .markdown .mdx .txt .text .rst .json .jsonl .ndjson .csv .tsv .sql .ddl .zip"
).union(*(one.suffixes for one in FORMATS))
# Folders that tools generate. They are skipped like hidden folders.
_GENERATED_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}

# From a repository that holds source code, only documentation is imported. Its JSON and CSV files
# are usually settings or test data, which would become false memories.
SOURCE_CODE_SUFFIXES = word_set(
    ".py .js .jsx .ts .tsx .go .rs .java .kt .rb .php .c .cc .cpp .cs .swift .ex .dart"
)
_DOCUMENTATION_SUFFIXES = word_set(".md .markdown .mdx .rst .sql .ddl")
# A ".txt" file counts as documentation if a folder in its path has one of these names, as in
# "docs/setup.txt". A top-level file counts if its own name is one of these: "README.txt" does, and
# "requirements.txt" doesn't.
_DOCUMENTATION_NAMES = word_set("doc docs notes readme")
_TEST_AND_VENDOR_FOLDERS = word_set(
    "test tests __tests__ testdata fixtures __fixtures__ samples vendor third_party"
)

HIDDEN = LeftOut("hidden files and folders, and generated ones such as node_modules")
UNREAD_KIND = "not a kind of file that is read unless it is named"
PROGRAM_DATA = "a program's data or samples are not read unless named"


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") or part in _GENERATED_FOLDERS for part in path.parts)


def is_documentation(path: PurePath) -> bool:
    """Whether a file is documentation, judging by its path inside a repository."""
    folders = {part.lower() for part in path.parent.parts}
    if folders & _TEST_AND_VENDOR_FOLDERS:
        return False
    if path.suffix.lower() == ".txt":
        return not _DOCUMENTATION_NAMES.isdisjoint(folders or [path.stem.lower()])
    return path.suffix.lower() in _DOCUMENTATION_SUFFIXES


def skip_reason_by_name(path: PurePath, clients: ClientFiles) -> str | None:
    if clients.is_wanted(path):
        return None
    if PurePath(path.name.removesuffix(".gz")).suffix.lower() not in _IMPORTED_SUFFIXES:
        return UNREAD_KIND
    return None
