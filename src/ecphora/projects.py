"""Choose the brain for a folder: the brain of its git repository, or else the personal brain.

A hook needs the answer on every event, so this reads the files in `.git` instead of running git.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

PERSONAL_BRAIN = "default"  # the name of the brain that is used outside any repository

_MAX_PROJECT_NAME_CHARS = 40


def brain_for(
    folder: str | os.PathLike[str] | None = None, environment: Mapping[str, str] = os.environ
) -> str:
    """The brain to use when none is named: $ECPHORA_BRAIN, the project's, or the personal one."""
    return environment.get("ECPHORA_BRAIN") or project_brain(folder) or PERSONAL_BRAIN


def is_capture_on(
    folder: str | os.PathLike[str] | None = None, environment: Mapping[str, str] = os.environ
) -> bool:
    """Whether hooks may store anything from a folder."""
    return environment.get("ECPHORA_CAPTURE", "").strip().lower() in ("", "on", "1", "true", "yes")


def branch_of(folder: str | os.PathLike[str] | None = None) -> str | None:
    """The branch that is checked out. None outside a repository, or if HEAD is detached."""
    try:
        git_folder = _find_git_folder(Path(folder or Path.cwd()).resolve())
        head = _first_line(git_folder / "HEAD") if git_folder else ""
    except (OSError, ValueError, RuntimeError):
        return None
    prefix = "ref: refs/heads/"
    return head.removeprefix(prefix) if head.startswith(prefix) else None


def project_brain(folder: str | os.PathLike[str] | None = None) -> str | None:
    """The brain's name for the repository that contains a folder: "api-3f9a1c". None if none does.

    The hex digits are a hash of the path of the `.git` folder. So two repositories with the same
    name get different brains, while all worktrees of one repository share a brain.
    """
    try:
        git_folder = _find_git_folder(Path(folder or Path.cwd()).resolve())
        git_folder = git_folder and _main_git_folder(git_folder)
    except (OSError, ValueError, RuntimeError):  # a deleted folder, a bad path, a symlink loop
        return None
    if git_folder is None:
        return None
    digest = hashlib.sha256(os.fsencode(os.path.normcase(git_folder))).hexdigest()
    return f"{_project_name(git_folder)}-{digest[:6]}"


def _find_git_folder(folder: Path) -> Path | None:
    """The git folder (usually `.git`) of the repository that holds `folder`, if one does."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home can raise)
    for candidate in (folder, *folder.parents):
        # Some people keep their home folder in git. That must not make all its folders one project.
        if candidate == home:
            return None
        dot_git = candidate / ".git"
        if dot_git.is_dir():
            return dot_git.resolve()
        # In a worktree or a submodule, `.git` is a file that says "gitdir: PATH".
        if dot_git.is_file() and (pointer := _first_line(dot_git)).startswith("gitdir:"):
            return candidate / pointer.removeprefix("gitdir:").strip()
    return None


def _main_git_folder(git_folder: Path) -> Path:
    """For a worktree's git folder, return the main repository's. Return any other unchanged."""
    pointer = git_folder / "commondir"  # only a worktree has this file
    return (git_folder / _first_line(pointer) if pointer.is_file() else git_folder).resolve()


def _first_line(file: Path) -> str:
    with file.open("rb") as lines:
        return os.fsdecode(lines.readline(8192)).strip()


def _project_name(git_folder: Path) -> str:
    """A name that is valid for a brain: "my-api" for "my api/.git" and for a bare "my-api.git"."""
    is_hidden = git_folder.name.startswith(".")
    name = git_folder.parent.name if is_hidden else git_folder.name.removesuffix(".git")
    safe_name = "".join(char if char.isalnum() or char in "._" else "-" for char in name)
    return safe_name.strip(".-")[:_MAX_PROJECT_NAME_CHARS] or "project"
