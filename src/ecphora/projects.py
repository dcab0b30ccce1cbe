"""Which brain a folder belongs to: its git repository's, or else the personal one.

Hooks ask on every event, so this reads git's own files rather than start a process.
"""

import hashlib
import os
from pathlib import Path

PERSONAL = "default"

_LONGEST_TITLE = 40


def brain_for(folder: str | os.PathLike[str] | None = None) -> str:
    """The brain to use when none is named: $ECPHORA_BRAIN, the project's, or the personal one."""
    return os.environ.get("ECPHORA_BRAIN") or project_brain(folder) or PERSONAL


def project_brain(folder: str | os.PathLike[str] | None = None) -> str | None:
    """The brain of the repository around a folder, such as "api-3f9a1c"; None outside one.

    The digits come from the repository's place on disk, which its worktrees share.
    """
    try:
        repository = _repository_around(Path(folder or Path.cwd()).resolve())
    except (OSError, ValueError, RuntimeError):  # a deleted folder, a bad path, a loop of links
        return None
    if repository is None:
        return None
    digest = hashlib.sha256(os.fsencode(os.path.normcase(repository))).hexdigest()
    return f"{_title(repository)}-{digest[:6]}"


def _repository_around(folder: Path) -> Path | None:
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home can raise)
    for candidate in (folder, *folder.parents):
        # A repository of dotfiles at home would otherwise make a project of everything.
        if candidate == home:
            return None
        marker = candidate / ".git"
        if marker.is_dir():
            return marker.resolve()
        if marker.is_file() and (pointer := _first_line(marker)).startswith("gitdir:"):
            return _shared_folder(candidate / pointer.removeprefix("gitdir:").strip())
    return None


def _shared_folder(own: Path) -> Path:
    """A worktree names the folder that it shares; a submodule has its own."""
    pointer = own / "commondir"
    return (own / _first_line(pointer) if pointer.is_file() else own).resolve()


def _first_line(file: Path) -> str:
    with file.open("rb") as lines:
        return os.fsdecode(lines.readline(8192)).strip()


def _title(repository: Path) -> str:
    is_hidden = repository.name.startswith(".")
    name = repository.parent.name if is_hidden else repository.name.removesuffix(".git")
    plain = "".join(sign if sign.isalnum() or sign in "._" else "-" for sign in name)
    return plain.strip(".-")[:_LONGEST_TITLE] or "project"
