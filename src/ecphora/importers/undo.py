"""`undo_import`: forget or erase all that came from one source."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ecphora import checks
from ecphora.brain import Brain, remove_imported
from ecphora.errors import InputError
from ecphora.importers import transcripts
from ecphora.importers.schemas.databases import is_database_url, source_of_url
from ecphora.importers.transcripts.claude_notes import project_of_note
from ecphora.projects import PERSONAL_BRAIN

_CLIENTS = [format.name for format in transcripts.FORMATS]  # the sources of their turns
_MAY_HOLD_NOTES = ("", ".zip", ".md")  # of an agent's: a folder, an archive or a note


def undo_import(
    brain: Brain,
    source: str | os.PathLike[str],
    *,
    erase: bool = False,
    by_project: bool = False,
    dry_run: bool = False,
) -> int:
    """Forget all that came from one source, and return how many memories that was.

    Importing the source again brings them back.

    - `brain`: the brain to take them out of.
    - `source`: a file, an archive or a folder, which need not exist any more; a database URL; or a
      memory's source or episode, such as "chatgpt:6f1c". "chatgpt:" takes all that start so.
    - `erase`: destroy them for good.
    - `by_project`: also take them out of the store's other brains, where an import with
      `by_project` put coding agents' conversations and notes.
    - `dry_run`: only count them.
    """
    is_wanted = _matcher(source)
    remove = partial(remove_imported, erase=erase, dry_run=dry_run)

    def was_routed(file: str, source: str, episode: str) -> bool:
        if project_of_note(source):
            return is_wanted(source)
        is_a_clients = source.partition(":")[0] in _CLIENTS
        return is_a_clients and any(map(is_wanted, (file, source, episode)))

    count = remove(brain, lambda *names: any(map(is_wanted, names)))
    for name in set(brain.brains()) - {brain.name} if by_project else ():
        with brain.sibling(name) as other:
            holds_turns = any(
                any(other.memories(source=client, history=True, forgotten=True, limit=1))
                for client in _CLIENTS
            )
            if holds_turns or name == PERSONAL_BRAIN or Path(source).suffix in _MAY_HOLD_NOTES:
                count += remove(other, was_routed)
    return count


def _matcher(source: str | os.PathLike[str]) -> Callable[[str], bool]:
    name = checks.label(os.fspath(source) if isinstance(source, os.PathLike) else source, "source")
    names = {name}
    if is_database_url(name):
        with suppress(InputError):  # it may be a web address that a row gave as its source
            names.add(source_of_url(name))
    prefixes = [name] if re.fullmatch(r"[\w-]{2,}:", name) else []
    if "://" not in name:
        path = Path(name).expanduser().resolve()
        names.add(str(path))
        # An archive's members are joined by "/" on any system.
        prefixes += [f"{str(path).rstrip(os.sep)}{separator}" for separator in {os.sep, "/"}]

    return lambda other: other in names or other.startswith(tuple(prefixes))
