"""Find the git repository around a folder, and read its HEAD.

A hook needs this on every event, so it reads git's files instead of running git.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ecphora.projects.git_files import first_line, read_config, read_text

Folder = str | os.PathLike[str] | None  # None is the current folder


class Repository(NamedTuple):
    root: Path  # of the working tree
    own_folder: Path  # holds the HEAD of this worktree
    git_folder: Path  # usually `.git`; all worktrees share it
    refused_target: Path | None = None  # where `.git` points, if that is not believed

    @property
    def branch(self) -> str | None:
        head = first_line(self.own_folder / "HEAD")
        name = head.removeprefix("ref: refs/heads/")
        # With the reftable format, HEAD is a placeholder that names ".invalid".
        return None if name in (head, ".invalid") else name

    @property
    def head_state(self) -> str:
        """A text that changes when HEAD moves: usually its commit's hash. Empty if it has none."""
        head = first_line(self.own_folder / "HEAD")
        if not head.startswith("ref: "):
            return head
        if self.branch is None:
            folders = (self.own_folder, self.git_folder)
            return "".join(read_text(folder / "reftable" / "tables.list") for folder in folders)
        ref = head.removeprefix("ref: ")
        if commit := first_line(self.git_folder / ref):
            return commit
        packed, is_packed, _ = read_text(self.git_folder / "packed-refs").partition(f" {ref}\n")
        return packed.rpartition("\n")[2] if is_packed else ""

    @property
    def is_rebasing(self) -> bool:
        return any(map(os.path.isdir, self.own_folder.glob("rebase-*")))


def folders_around(folder: Folder) -> list[Path]:
    """A folder's real path, then its parents. Empty for a path that makes no sense."""
    try:
        path = Path(folder or Path.cwd()).resolve()
    except (OSError, ValueError, RuntimeError):  # a deleted folder, a bad path, a symlink loop
        return []
    return [path, *path.parents]


def repository_around(folder: Folder) -> Repository | None:
    return next(repositories_around(folder), None)


def repositories_around(folder: Folder) -> Iterator[Repository]:
    """The repositories that hold a folder, innermost first."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home can raise)
    for root in folders_around(folder):
        # Some people keep their home folder in git. That must not make all its folders one project.
        if root == home:
            return
        with suppress(OSError, ValueError, RuntimeError):
            if repository := _repository_at(root):
                yield repository


def _repository_at(root: Path) -> Repository | None:
    dot_git = root / ".git"
    if dot_git.is_dir():
        own_folder = dot_git.resolve()
    elif (pointer := first_line(dot_git)).startswith("gitdir:"):  # a worktree or a submodule
        own_folder = (root / pointer.removeprefix("gitdir:").strip()).resolve()
    else:
        return None
    git_folder = (own_folder / first_line(own_folder / "commondir")).resolve()
    if _is_believable(root, own_folder, git_folder):
        return Repository(root, own_folder, git_folder)
    # It is then a project of its own, under a path at which nothing is read or written.
    nowhere = root / ".git-refused"
    return Repository(root, nowhere, nowhere, refused_target=own_folder)


def _is_believable(root: Path, own_folder: Path, git_folder: Path) -> bool:
    """Whether the git folder is this working tree's.

    A downloaded archive can hold a `.git` that points at any of the user's repositories.
    """
    if own_folder.is_relative_to(root) and git_folder.is_relative_to(root):
        return own_folder.is_dir()
    if own_folder != git_folder:
        # Git notes where each worktree is. If nothing is there, it has been moved with `mv`.
        noted = (own_folder / first_line(own_folder / "gitdir")).resolve()
        is_listed = own_folder.parent == git_folder / "worktrees"
        return is_listed and (noted == root / ".git" or not noted.exists())
    config = read_config(git_folder)
    if working_tree := config.get("core.worktree"):  # as in a submodule
        return (git_folder / working_tree).resolve() == root
    # `git init --separate-git-dir` leaves no note of the working tree.
    return config.get("core.bare") == "false" and git_folder.name != ".git"
