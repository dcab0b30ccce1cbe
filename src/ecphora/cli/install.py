"""`ecphora install` and `ecphora uninstall`: edit the settings of a client such as Cursor."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from ecphora import checks
from ecphora.cli.terminal import ReaderName, Terminal
from ecphora.errors import InputError

if TYPE_CHECKING:
    from ecphora.clients.files import SettingsFile
    from ecphora.clients.known import Client

ClientName = Annotated[
    str, typer.Argument(help="claude-code, claude-desktop, cursor, vscode or codex.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]


def install(
    terminal: Terminal,
    client: ClientName,
    tools: Annotated[str | None, typer.Option(help="The tools, as for `ecphora mcp`.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Connect an agent's client to Ecphora, keeping the rest of its settings.

    The store, brain and models that are named now, by option or variable, are written into them.
    A password in the store's URL goes into a file that only you can read. The models that are
    missing are downloaded.
    """
    from ecphora.cli.serving import service_for
    from ecphora.clients.install import connect, installed_option
    from ecphora.clients.known import find_client
    from ecphora.clients.passwords import without_password
    from ecphora.server.tools import Tools

    known_client = find_client(client)
    if tools is not None:
        Tools(service_for(terminal), tools)  # raises for a wrong tool name, before it is saved
    options = _brain_options(terminal)
    store = options.get("--store") or installed_option(known_client, "--store")
    password = None
    if store and "://" in store:
        options["--store"], password = without_password(store)
    files = connect(known_client, where=options, tools=tools)
    if password and not dry_run:
        password.save()
    done_message = f"Connected {known_client.title}. Restart it, and check with `ecphora doctor`."
    _save_and_report(
        terminal, files, dry_run, done_message, f"{known_client.title} is already connected."
    )
    if not dry_run:
        _prepare_models(known_client)


def uninstall(terminal: Terminal, client: ClientName, dry_run: DryRun = False) -> None:
    """Disconnect a client. Its other settings and your memories stay."""
    from ecphora.clients.install import disconnect
    from ecphora.clients.known import find_client

    known_client = find_client(client)
    done_message = f"Disconnected {known_client.title}. Your memories are still in their store."
    _save_and_report(
        terminal,
        disconnect(known_client),
        dry_run,
        done_message,
        f"{known_client.title} is not connected.",
    )


def _brain_options(terminal: Terminal) -> dict[str, str]:
    """The --store, --brain, --embedder and --reader options to write into the client's settings.

    The client starts Ecphora in another folder, and often without this shell's environment
    variables. So those variables are turned into options, and paths are made absolute.
    """
    options = {}
    if store := terminal.store or os.environ.get("ECPHORA_STORE"):
        if store == ":memory:":
            raise InputError("A store in memory would be lost at every restart: name a file.")
        options["--store"] = store if "://" in store else _absolute(store)
    if brain := terminal.named_brain or os.environ.get("ECPHORA_BRAIN"):
        options["--brain"] = checks.brain_name(brain)
    named_embedder = terminal.embedder if terminal.embedder != "default" else None
    if embedder := named_embedder or os.environ.get("ECPHORA_EMBEDDER"):
        options["--embedder"] = _absolute(embedder) if Path(embedder).is_dir() else embedder
    if reader := terminal.named_reader or os.environ.get("ECPHORA_READER"):
        if reader not in get_args(ReaderName):
            raise InputError(f"ECPHORA_READER must be default, local or none, not {reader!r:.60}.")
        options["--reader"] = reader
    return options


def _prepare_models(client: "Client") -> None:
    """Get the models that the client will use. One that can't be had is only warned about."""
    from ecphora.clients.doctor import check_models
    from ecphora.clients.install import installed_option

    embedder = installed_option(client, "--embedder") or "default"
    check_models(embedder, installed_option(client, "--reader") or "default")


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _save_and_report(
    terminal: Terminal,
    files: list["SettingsFile"],
    dry_run: bool,
    done_message: str,
    unchanged_message: str,
) -> None:
    """Save the changed settings files and report them. In a dry run, only show their diffs."""
    changed = [file for file in files if file.is_changed]
    for file in changed:
        file.check_writable()
    changes, lines = [], []
    for file in changed:
        backup = None if dry_run else file.save()
        changes.append({"file": str(file.path), "backup": backup and str(backup)})
        note = f" (backup: {backup.name})" if backup else ""
        lines.append(file.diff() if dry_run else f"Wrote {file.path}{note}")
    ending = "This was a dry run: nothing was changed." if dry_run else done_message
    text = "\n".join([*lines, ending]) if changed else unchanged_message
    terminal.report({"dry_run": dry_run, "changes": changes}, text)
