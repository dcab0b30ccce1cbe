"""`ecphora import --undo`: forget or erase all that came from one source."""

from functools import partial

from ecphora.cli import streams
from ecphora.cli.terminal import Terminal
from ecphora.errors import NotFoundError
from ecphora.operations.plain_text import count_text


def undo_source(
    terminal: Terminal, source: str, *, erase: bool, dry_run: bool, yes: bool, by_project: bool
) -> None:
    from ecphora.importers import undo_import
    from ecphora.language.secrets import mask_secrets

    undo = partial(undo_import, terminal.brain, source, erase=erase, by_project=by_project)
    name = mask_secrets(source)
    asks_first = erase and not (dry_run or yes) and streams.is_interactive()
    if asks_first and (count := undo(dry_run=True)):
        terminal.confirm(f"Erase {_memories(count)} from {name}? It can't be undone.")
    with terminal.busy(name):
        count = undo(dry_run=dry_run)
    if not count:
        hint = "" if erase else ", or it is forgotten already"
        raise NotFoundError(f"Nothing in the brain {terminal.brain_name!r} came from {name}{hint}.")
    if dry_run:
        text = f"Would {'erase' if erase else 'forget'} {_memories(count)}."
    elif erase:
        text = f"Erased {_memories(count)}."
    else:
        text = f"Forgot {_memories(count)}. To bring them back, import it again."
    terminal.report({"source": name, "count": count}, f"{name}: {text}")


def _memories(count: int) -> str:
    return count_text(count, "memory", "memories")
