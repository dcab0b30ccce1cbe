"""Import a repository's new commits, once the user has imported its history.

This file only decides whether there is anything to do, which must cost next to nothing.
"""

import json
from pathlib import Path

from ecphora.hooks.events import Event
from ecphora.hooks.faults import log_fault
from ecphora.private_files import private_file
from ecphora.projects import project_brain
from ecphora.projects.repository import Repository, repository_around
from ecphora.settings import NOT_IMPORTED_SUFFIX, commits_folder, default_store, digest

_FORMAT = 1
_MAX_SECONDS = 2.0  # with no server, the agent waits for this


def import_new_commits(event: Event) -> None:
    repository = _repository(event)
    if repository is None or not (head := repository.head_state):
        return
    # By project, so that what is known of it goes with a move, and reaches a fresh clone.
    project = project_brain(repository.root, event.brains.store) or ""
    name = digest(event.brains.store or default_store(), project)
    worktree = digest(str(repository.own_folder))
    heads_file = commits_folder(event.brain_name) / f"{name}.json"
    not_imported = heads_file.with_name(f"{name}-{worktree}{NOT_IMPORTED_SUFFIX}")
    heads = _read_heads(heads_file)
    if heads.get(worktree) == head or not_imported.exists() or repository.is_rebasing:
        return

    from ecphora.importers.history.commit_ledger import open_ledger
    from ecphora.importers.history.new_commits import NewCommits

    with event.open_brain(by_meaning=True) as brain, open_ledger(brain, wait=False) as ledger:
        if ledger is None:
            return  # another hook is at it
        commits = NewCommits(brain, repository.root, ledger)
        if not commits.is_history_imported(was_before=bool(heads)):
            not_imported.touch(mode=0o600)
            heads_file.unlink(missing_ok=True)
        elif commits.import_for(_MAX_SECONDS, lambda skip: log_fault("new commits", skip.reason)):
            with private_file(heads_file) as file:
                content = {"format": _FORMAT, "heads": heads | {worktree: head}}
                file.write(json.dumps(content).encode())


def _repository(event: Event) -> Repository | None:
    """The project's repository: the worktree that the agent is in, if it is in one."""
    project = repository_around(event.project or event.folder)
    current = repository_around(event.folder)
    return current if project and current and current.git_folder == project.git_folder else project


def _read_heads(path: Path) -> dict[str, str]:
    """By worktree, the state of HEAD when it was last imported in full."""
    try:
        content = json.loads(path.read_bytes())
        return dict(content["heads"]) if content["format"] == _FORMAT else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}
