"""Find which stored document a file is: by its path, its repository or its content."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from ecphora.brain import Brain
from ecphora.importers.notes.likeness import Likeness
from ecphora.importers.notes.places import Places, are_different_repositories
from ecphora.importers.notes.stored import (
    StoredDocument,
    body_of,
    data_field,
    is_section_of,
    load_document,
    memories_from,
)
from ecphora.language.codes import code
from ecphora.language.words import terms
from ecphora.settings import MAX_HITS

# The Jaccard similarity of words from which a file is an edit of one that is gone. Hand-set.
_MIN_SIMILARITY = 0.5
_MAX_COMPARED_WORDS = 500  # of a document, those with the lowest hashes: the same sample of each
# Two people's notes may both say "Allergic to nuts". Longer texts are not the same by chance.
_MIN_DISTINCTIVE_CHARS = 200


class _Listing(NamedTuple):
    """A stored document, as its latest memory describes it."""

    name: str
    source: str
    repository: str | None  # see `Places.in_repository`


class Catalog:
    """The brain's documents, for one import. They are listed once, when that is first needed."""

    def __init__(self, brain: Brain, places: Places) -> None:
        self._brain = brain
        self._places = places
        self._folders: list[str] = []  # those that are being imported, outermost first
        self._sources_read: dict[str, str] = {}  # by the document's name
        self._first_checkouts: dict[str, str] = {}  # the sources read, by `in_repository`
        self._moves: list[tuple[PurePath, PurePath]] = []  # each a file's old and new path
        self._by_identity: dict[str, dict[str | None, list[_Listing]]] = {}  # first by file name
        self._copies: dict[str, dict[int, _Listing]] = {}  # by file name, and then by content

    def enter_folder(self, folder: str) -> None:
        self._folders.append(folder)

    def identify(self, source: str, texts: list[str]) -> list[StoredDocument]:
        """The document that a file with these sections is, then any that format 1 doubled it as.

        There is none if the file is only a copy.
        """
        own = self._own(source)
        if self._is_second_checkout(source) or (not own and self._is_copy(source, texts)):
            return []
        found = {document.name: document for document in own if source in document.sources()}
        if not found or self._places.in_repository(source):
            for listing in self._with_identity_of(source):
                if listing.name not in found and listing.name not in self._sources_read:
                    found[listing.name] = load_document(self._brain, listing.name)
        documents = [document for document in found.values() if document.sources()]
        if not documents:
            abandoned = (document for document in own if self._is_abandoned(document))
            documents = [
                self._moved_to(source, texts)
                or next(itertools.chain(abandoned, found.values()), None)
                or self._unused(source)
            ]
        self._sources_read[documents[0].name] = source
        moved_from = filter(self._places.is_gone, documents[0].sources() - {source})
        self._moves += [(PurePath(old), PurePath(source)) for old in moved_from]
        return documents

    def deleted_from(self, folder: str) -> Iterator[StoredDocument]:
        """The documents that were in a folder, here or where it was before, and are now gone."""
        self._folders = self._folders[: self._folders.index(folder)]
        for place in (PurePath(folder), *self._former_places(PurePath(folder))):
            for listing in self._by_folder.get(place, ()):
                if listing.name not in self._sources_read and self._places.is_gone(listing.source):
                    document = load_document(self._brain, listing.name)
                    if self._is_abandoned(document):
                        yield document

    def _is_second_checkout(self, source: str) -> bool:
        name = self._places.in_repository(source)
        return name is not None and self._first_checkouts.setdefault(name, source) != source

    def _is_copy(self, source: str, texts: list[str]) -> bool:
        if not _is_distinctive(texts):
            return False
        original = self._originals_named(_file_name(source)).get(hash(frozenset(texts)))
        # Repositories say for themselves whether their files are the same.
        return bool(
            original and not all(map(self._places.in_repository, (source, original.source)))
        )

    def _own(self, source: str) -> list[StoredDocument]:
        """The documents that have ever been at a path, the latest first."""
        memories = memories_from(self._brain, source)
        names = [one.episode for one in memories if one.episode and is_section_of(one.episode, one)]
        return [load_document(self._brain, name) for name in dict.fromkeys(reversed(names))]

    def _is_abandoned(self, document: StoredDocument) -> bool:
        """Whether no file holds it any more."""
        is_read = document.name in self._sources_read
        return not is_read and all(map(self._places.is_gone, document.sources()))

    def _unused(self, source: str) -> StoredDocument:
        """A new document. One that has moved away from this path has kept the path as its name."""
        names = itertools.chain([source], (f"{source} ({number})" for number in itertools.count(2)))
        documents = (load_document(self._brain, name) for name in names)
        return next(document for document in documents if not document.versions)

    def _with_identity_of(self, source: str) -> list[_Listing]:
        file_name = _file_name(source)
        if file_name not in self._by_identity:
            by_identity = self._by_identity[file_name] = {}
            for listing in self._by_file_name.get(file_name, ()):
                is_gone = self._places.is_gone(listing.source)
                identity = listing.repository if is_gone else self._places.identity(listing.source)
                by_identity.setdefault(identity, []).append(listing)
            by_identity.pop(None, None)
        return self._by_identity[file_name].get(self._places.identity(source), [])

    def _originals_named(self, file_name: str) -> dict[int, _Listing]:
        if file_name not in self._copies:
            self._copies[file_name] = {
                hash(frozenset(load_document(self._brain, listing.name).texts())): listing
                for listing in self._by_file_name.get(file_name, ())
                if not (self._is_being_imported(listing) or self._places.is_gone(listing.source))
            }
        return self._copies[file_name]

    def _moved_to(self, source: str, texts: list[str]) -> StoredDocument | None:
        for listing, similarity in self._missing.closest(_words(texts), _name_clues(source)):
            old_name, new_name = _file_name(listing.source), _file_name(source)
            # If its folder is gone too, it may only be on a drive that is not mounted.
            old_folder = str(PurePath(listing.source).parent)
            has_left = self._is_being_imported(listing) or not self._places.is_gone(old_folder)
            if old_name == new_name:
                is_rival = are_different_repositories(
                    listing.repository, self._places.in_repository(source)
                )
                is_move = similarity >= _MIN_SIMILARITY and (has_left or not is_rival)
            elif similarity == 1:
                is_move = has_left or _is_distinctive(texts)
            else:  # "invoice-07" is like "invoice-06", and yet no edit of it
                is_series = re.sub(r"\d", "", old_name) == re.sub(r"\d", "", new_name)
                is_move = similarity >= _MIN_SIMILARITY and has_left and not is_series
            if is_move and listing.name not in self._sources_read:
                self._missing.discard(listing)
                return load_document(self._brain, listing.name)
        return None

    def _former_places(self, folder: PurePath) -> Iterator[PurePath]:
        """The folders that are gone, and most of whose documents have turned up in this one."""
        counts: Counter[PurePath] = Counter()
        for old, new in self._moves if not self._folders else ():
            inner = new.relative_to(folder).parts if new.is_relative_to(folder) else ()
            if inner and old.parts[-len(inner) :] == inner:
                counts[old.parents[len(inner) - 1]] += 1
        for place, count in counts.items():
            if 2 * count >= len(self._by_folder.get(place, ())) and self._places.is_gone(
                str(place)
            ):
                yield place

    def _is_being_imported(self, listing: _Listing) -> bool:
        return bool(self._folders) and PurePath(listing.source).is_relative_to(self._folders[0])

    @cached_property
    def _missing(self) -> Likeness[_Listing]:
        """The documents whose files are gone."""
        missing: Likeness[_Listing] = Likeness()
        for listing in self._listings:
            if self._places.is_gone(listing.source):
                document = load_document(self._brain, listing.name)
                if document.sources() and self._is_abandoned(document):
                    missing.add(listing, _words(document.texts()), _name_clues(listing.source))
        return missing

    @cached_property
    def _by_file_name(self) -> dict[str, list[_Listing]]:
        by_file_name = defaultdict(list)
        for listing in self._listings:
            by_file_name[_file_name(listing.source)].append(listing)
        return by_file_name

    @cached_property
    def _by_folder(self) -> dict[PurePath, list[_Listing]]:
        """Each document is listed under all the folders above it."""
        by_folder = defaultdict(list)
        for listing in self._listings:
            for folder in PurePath(listing.source).parents:
                by_folder[folder].append(listing)
        return by_folder

    @cached_property
    def _listings(self) -> list[_Listing]:
        listings: list[_Listing] = []
        for offset in itertools.count(0, MAX_HITS):
            episodes = self._brain.episodes(offset=offset, limit=MAX_HITS)
            for episode in episodes:
                name, latest = episode.name, episode.first
                if name and latest.voice == "document" and is_section_of(name, latest):
                    if episode.memories > 1:
                        versions = self._brain.memories(
                            episode=name, history=True, newest_first=True, limit=1
                        )
                        latest = next(versions, latest)
                    repository = data_field(latest.data, "repository")
                    repository = repository if isinstance(repository, str) else None
                    listings.append(_Listing(name, str(latest.source), repository))
            if len(episodes) < MAX_HITS:
                break
        return listings


def _is_distinctive(texts: list[str]) -> bool:
    return sum(len(body_of(text)) for text in texts) >= _MIN_DISTINCTIVE_CHARS


def _file_name(source: str) -> str:
    return PurePath(source).name.casefold()


def _name_clues(source: str) -> list[tuple[str, ...]]:
    parts = PurePath(source).parts
    return [parts[-1:], parts[-2:]]


def _words(texts: Iterable[str]) -> frozenset[str]:
    words = {word for text in texts for word in terms(body_of(text))}
    return frozenset(sorted(words, key=code)[:_MAX_COMPARED_WORDS])
