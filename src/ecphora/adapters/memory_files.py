"""The folder of text files that Anthropic's memory tool edits, with each file as a memory."""

from pathlib import PurePosixPath
from typing import Any

from filelock import FileLock

from ecphora import Brain, InputError, Memory, NotFoundError
from ecphora.adapters.keyed_memories import KeyedMemories
from ecphora.adapters.searchable import searchable_text
from ecphora.settings import cache_folder, digest

_ROOT = PurePosixPath("/memories")
_LISTED_LEVELS = 2  # how deep the listing of a folder goes
_CONTEXT_LINES = 2  # shown before and after a replacement

Files = dict[PurePosixPath, str]  # their contents, by path


class MemoryFiles:
    """The tool's commands. Each returns a reply for Claude, or raises an error for Claude to see.

    A folder is not stored: it exists while some file's path starts with it.
    """

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._memories = KeyedMemories(brain, "anthropic")

    def edit_lock(self) -> FileLock:
        """A lock between processes, so that two edits of one file can't overwrite each other."""
        return FileLock(cache_folder() / "locks" / digest(self._brain.store, self._brain.name))

    def view(self, path: str, view_range: list[int] | None = None) -> str:
        """A folder's listing or a file's lines. `view_range` is [first, last]; -1 is the end."""
        target = _check_path(path)
        if memory := self._memories.get(str(target)):
            first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
            lines = _with_line_numbers(_content_of(memory), first, last)
            return f"{target}, with line numbers:\n{lines}"
        return self._list_folder(target)

    def create(self, path: str, file_text: str) -> str:
        file = self._check_unused(path)
        self._write({file: file_text})
        return f"Created {file}."

    def str_replace(self, path: str, old_str: str, new_str: str) -> str:
        file = _check_path(path)
        content = self._read(file)
        if (count := content.count(old_str)) != 1:
            raise InputError(
                f"Nothing was replaced: old_str must appear in {file} exactly once, "
                f"and it appears {count} times. View the file, and quote enough of it."
            )
        edited = content.replace(old_str, new_str)
        self._write({file: edited})
        line = content.count("\n", 0, content.index(old_str)) + 1
        excerpt = _with_line_numbers(edited, line - _CONTEXT_LINES, line + _CONTEXT_LINES)
        return f"Edited {file}:\n{excerpt}"

    def insert(self, path: str, insert_line: int, insert_text: str) -> str:
        file = _check_path(path)
        content = self._read(file)
        lines = content.removesuffix("\n").split("\n") if content else []
        if not 0 <= insert_line <= len(lines):
            raise InputError(f"insert_line is {insert_line}; it must be from 0 to {len(lines)}.")
        lines.insert(insert_line, insert_text.rstrip("\n"))
        self._write({file: "\n".join(lines).removesuffix("\n") + "\n"})
        return f"Edited {file}."

    def delete(self, path: str) -> str:
        target = _check_path(path)
        if target == _ROOT:
            raise InputError(f"{_ROOT} itself can't be deleted: name a file or a folder in it.")
        self._remove(self._require_files_at(target))
        return f"Deleted {target}."

    def rename(self, old_path: str, new_path: str) -> str:
        old = _check_path(old_path)
        files, new = self._require_files_at(old), self._check_unused(new_path)
        if new.is_relative_to(old):
            raise InputError(f"{old} can't be moved into itself.")
        self._write({new / file.relative_to(old): content for file, content in files.items()})
        self._remove(files)
        return f"Renamed {old} to {new}."

    def clear(self) -> str:
        self._remove(self._files_at(_ROOT))
        return f"Cleared {_ROOT}."

    def _list_folder(self, folder: PurePosixPath) -> str:
        """A line for each file and subfolder, with its size. A folder's size is its files' sum."""
        sizes = {f"{folder}/": 0}
        for file, content in self._require_files_at(folder).items():
            parts = file.relative_to(folder).parts
            for level in range(min(len(parts), _LISTED_LEVELS) + 1):
                is_folder = level < len(parts)
                name = str(folder.joinpath(*parts[:level])) + ("/" if is_folder else "")
                sizes[name] = sizes.get(name, 0) + len(content.encode())
        rows = [f"{size}B\t{name}" for name, size in sorted(sizes.items())]
        return "\n".join([f"{folder}, {_LISTED_LEVELS} levels deep:", *rows])

    def _read(self, file: PurePosixPath) -> str:
        if memory := self._memories.get(str(file)):
            return _content_of(memory)
        raise NotFoundError(f"There is no file {file}. View {_ROOT} to see what there is.")

    def _write(self, files: Files) -> None:
        self._brain.remember_many(map(self._remember_arguments, files, files.values()))

    def _remember_arguments(self, file: PurePosixPath, content: str) -> dict[str, Any]:
        # The memory's text starts with the file's path. That makes the path searchable, and allows
        # an empty file, although a memory's text can't be empty.
        searchable = searchable_text(content)
        data = {"path": str(file)} | ({} if searchable == content else {"content": content})
        arguments = self._memories.remember_arguments(str(file), f"{file}\n{searchable}", data)
        return arguments | {"voice": "agent"}  # Claude wrote it

    def _remove(self, files: Files) -> None:
        for file in files:
            self._memories.delete(str(file))

    def _files_at(self, path: PurePosixPath) -> Files:
        """The one file with this path, or all the files in the folder with this path."""
        files = {}
        for memory in self._memories.all():
            file = PurePosixPath(memory.data["path"])
            if file.is_relative_to(path):
                files[file] = _content_of(memory)
        return files

    def _require_files_at(self, path: PurePosixPath) -> Files:
        files = self._files_at(path)
        if not files and path != _ROOT:
            raise NotFoundError(f"{path} does not exist. View {_ROOT} to see what there is.")
        return files

    def _check_unused(self, path: str) -> PurePosixPath:
        """Parse a path, and raise unless a new file or folder can be created there."""
        target = _check_path(path)
        if target == _ROOT or self._files_at(target):
            raise InputError(f"{target} already exists: edit it, delete it or choose another path.")
        for folder in target.parents:
            if self._memories.get(str(folder)):
                raise InputError(f"{folder} is a file, so nothing can be put in it.")
        return target


def _check_path(path: str) -> PurePosixPath:
    parsed = PurePosixPath(path)
    if not parsed.is_relative_to(_ROOT) or ".." in parsed.parts or not path.isprintable():
        raise InputError(f"A path must be printable and stay within {_ROOT}: {path!r:.80}.")
    return parsed


def _content_of(memory: Memory) -> str:
    """Its memory's text, less the line with the path. If that had to differ, it is in the data."""
    return str(memory.data.get("content", memory.text.partition("\n")[2]))


def _with_line_numbers(content: str, first: int, last: int) -> str:
    """The lines from `first` to `last`, counted from 1. A `last` of -1 means to the end."""
    first = max(first, 1)
    lines = content.split("\n")[first - 1 : None if last == -1 else last]
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, start=first))
