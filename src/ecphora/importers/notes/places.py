"""Where a document's file is: whether it is still there, and which repository holds it."""

import os
from contextlib import suppress
from pathlib import Path, PurePath

from ecphora.projects.git_files import read_config
from ecphora.projects.remotes import is_unpacked, remote_of
from ecphora.projects.repository import Repository, repository_around
from ecphora.settings import digest

_REMOTE_PREFIX = "remote:"
_MAX_LOCAL_CLONES = 5  # how far a clone of a clone is followed


class Places:
    """Answers for the sources of one import. A source may lie in an archive: "/a.zip/b.md"."""

    def __init__(self) -> None:
        self._members_by_archive: dict[str, frozenset[str]] = {}
        self._repositories: dict[PurePath, tuple[Path, str] | None] = {}  # by folder

    def add_archive(self, source: str, members: frozenset[str]) -> None:
        self._members_by_archive[source] = members

    def is_gone(self, source: str) -> bool:
        """Whether a file is surely not there. False if that can't be found out."""
        path = Path(source)
        if not path.is_absolute():
            return False  # it was read from a stream
        if _exists(path):
            return False
        for parent in path.parents:
            if (members := self._members_by_archive.get(str(parent))) is not None:
                member = path.relative_to(parent)
                return members.isdisjoint(part.as_posix() for part in (member, *member.parents))
            if _exists(parent):
                return os.path.isdir(parent)  # noqa: PTH112 (or else an archive that is not open)
        return True

    def in_repository(self, source: str) -> str | None:
        """A name that the file has in every clone and worktree: "remote:3f9a1c/docs/a.md"."""
        path = Path(source)
        if not path.is_absolute():
            return None
        if path.parent not in self._repositories:
            repository = repository_around(path.parent)
            self._repositories[path.parent] = repository and (repository.root, _name(repository))
        match self._repositories[path.parent]:
            case (root, name) if path.is_relative_to(root):
                return f"{name}/{path.relative_to(root).as_posix()}"
        return None

    def identity(self, source: str) -> str | None:
        """What two paths share if they are one document. A file can have two spellings too."""
        with suppress(OSError, ValueError):
            if name := self.in_repository(source):
                return name
            status = Path(source).stat()
            return f"file:{status.st_dev}:{status.st_ino}" if status.st_ino else None
        return None


def are_different_repositories(first: str | None, second: str | None) -> bool:
    """For two results of `in_repository`. One with no remote gets a new name when it moves."""
    if not (first and second):
        return False
    names = {first.partition("/")[0], second.partition("/")[0]}
    return len(names) == 2 and any(name.startswith(_REMOTE_PREFIX) for name in names)


def _exists(path: Path) -> bool:
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    except (OSError, ValueError):  # such as a folder that may not be read
        return True
    return True


def _name(repository: Repository) -> str:
    """By its remote, or else by its git folder. A clone of a folder is named for that folder."""
    for _ in range(_MAX_LOCAL_CLONES):
        # A downloaded archive could name any remote, and so supersede that repository's documents.
        if is_unpacked(repository.git_folder):
            break
        url = read_config(repository.git_folder).get("remote.origin.url", "")
        folder = url.removeprefix("file://").removesuffix("/.git")
        is_local = PurePath(folder).is_absolute() and not folder.startswith(("//", "\\\\"))
        origin = repository_around(folder) if is_local else None
        if origin and origin.root == Path(folder).resolve():
            repository = origin
        elif not is_local and (remote := remote_of(repository.git_folder)):
            return _REMOTE_PREFIX + remote
        elif is_local:  # a bare repository, or one that has moved
            return f"folder:{digest(str(Path(folder, '.git')))}"
        else:
            break
    return f"folder:{digest(str(repository.git_folder))}"
