"""The folder of text files that Anthropic's memory tool edits, with each file as a memory."""

from pathlib import PurePosixPath

from filelock import FileLock

from ecphora import Brain, InputError, Memory, NotFoundError
from ecphora.adapters.shelf import Shelf
from ecphora.settings import cache_folder, digest

_ROOT = PurePosixPath("/memories")
_LISTED_LEVELS = 2


class MemoryFiles:
    """The tool's commands. Each returns the reply for the model, or raises what to tell it."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._shelf = Shelf(brain, "anthropic")

    def editing(self) -> FileLock:
        """An edit reads a file and then writes it, so all the user's processes take turns."""
        return FileLock(cache_folder() / "locks" / digest(self._brain.store, self._brain.name))

    def view(self, path: str, view_range: list[int] | None = None) -> str:
        place = _checked(path)
        if memory := self._shelf.get(str(place)):
            first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
            return f"{place}, with line numbers:\n{_numbered(_content(memory), first, last)}"
        sizes = {f"{place}/": 0}
        for file, content in self._existing(place).items():
            parts = file.relative_to(place).parts
            for level in range(min(len(parts), _LISTED_LEVELS) + 1):
                name = str(place.joinpath(*parts[:level])) + ("/" if level < len(parts) else "")
                sizes[name] = sizes.get(name, 0) + len(content.encode())
        rows = [f"{size}B\t{name}" for name, size in sorted(sizes.items())]
        return "\n".join([f"{place}, {_LISTED_LEVELS} levels deep:", *rows])

    def create(self, path: str, file_text: str) -> str:
        place = self._vacant(path)
        self._write({place: file_text})
        return f"Created {place}."

    def str_replace(self, path: str, old_str: str, new_str: str) -> str:
        place = _checked(path)
        content = self._read(place)
        if (count := content.count(old_str)) != 1:
            raise InputError(
                f"Nothing was replaced: old_str must appear in {place} exactly once, "
                f"and it appears {count} times. View the file, and quote enough of it."
            )
        edited = content.replace(old_str, new_str)
        self._write({place: edited})
        line = content.count("\n", 0, content.index(old_str)) + 1
        return f"Edited {place}:\n{_numbered(edited, line - 2, line + 2)}"

    def insert(self, path: str, insert_line: int, insert_text: str) -> str:
        place = _checked(path)
        content = self._read(place)
        lines = content.removesuffix("\n").split("\n") if content else []
        if not 0 <= insert_line <= len(lines):
            raise InputError(f"insert_line is {insert_line}; it must be from 0 to {len(lines)}.")
        lines.insert(insert_line, insert_text.rstrip("\n"))
        self._write({place: "\n".join(lines).removesuffix("\n") + "\n"})
        return f"Edited {place}."

    def delete(self, path: str) -> str:
        place = _checked(path)
        if place == _ROOT:
            raise InputError(f"{_ROOT} itself can't be deleted: name a file or a folder in it.")
        self._remove(self._existing(place))
        return f"Deleted {place}."

    def rename(self, old_path: str, new_path: str) -> str:
        old = _checked(old_path)
        files, new = self._existing(old), self._vacant(new_path)
        if new.is_relative_to(old):
            raise InputError(f"{old} can't be moved into itself.")
        self._write({new / file.relative_to(old): content for file, content in files.items()})
        self._remove(files)
        return f"Renamed {old} to {new}."

    def clear(self) -> str:
        self._remove(self._under(_ROOT))
        return f"Cleared {_ROOT}."

    def _read(self, place: PurePosixPath) -> str:
        if memory := self._shelf.get(str(place)):
            return _content(memory)
        raise NotFoundError(f"There is no file {place}. View {_ROOT} to see what there is.")

    def _write(self, files: dict[PurePosixPath, str]) -> None:
        # The path is the first line: it helps recall, and an empty file still has some text.
        self._brain.remember_many(
            self._shelf.note(str(place), f"{place}\n{content}", {"path": str(place)})
            for place, content in files.items()
        )

    def _remove(self, files: dict[PurePosixPath, str]) -> None:
        for place in files:
            self._shelf.delete(str(place))

    def _under(self, place: PurePosixPath) -> dict[PurePosixPath, str]:
        """The file at a path, or all the files in the folder at it."""
        files = ((PurePosixPath(memory.data["path"]), memory) for memory in self._shelf.all())
        return {file: _content(memory) for file, memory in files if file.is_relative_to(place)}

    def _existing(self, place: PurePosixPath) -> dict[PurePosixPath, str]:
        files = self._under(place)
        if not files and place != _ROOT:
            raise NotFoundError(f"{place} does not exist. View {_ROOT} to see what there is.")
        return files

    def _vacant(self, path: str) -> PurePosixPath:
        place = _checked(path)
        if place == _ROOT or self._under(place):
            raise InputError(f"{place} already exists: edit it, delete it or choose another path.")
        for folder in place.parents:
            if self._shelf.get(str(folder)):
                raise InputError(f"{folder} is a file, so nothing can be put in it.")
        return place


def _checked(path: str) -> PurePosixPath:
    place = PurePosixPath(path)
    if not place.is_relative_to(_ROOT) or ".." in place.parts or not path.isprintable():
        raise InputError(f"A path must be printable and stay within {_ROOT}: {path!r:.80}.")
    return place


def _content(memory: Memory) -> str:
    return memory.text.partition("\n")[2]


def _numbered(content: str, first: int, last: int) -> str:
    first = max(first, 1)
    lines = content.split("\n")[first - 1 : None if last == -1 else last]
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, start=first))
