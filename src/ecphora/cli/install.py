"""`ecphora install` and `ecphora uninstall`: edit the settings of a client such as Cursor."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from ecphora import checks
from ecphora.cli.terminal import ReaderName, Terminal
from ecphora.errors import InputError
from ecphora.settings import default_store

if TYPE_CHECKING:
    from ecphora.clients.files import TextFile
    from ecphora.clients.known import Client

ClientName = Annotated[
    str,
    typer.Argument(help="claude-code, codex, gemini, opencode, cursor, vscode or claude-desktop."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]

_KEPT_BY_HOOKS = """\
Ecphora will keep, with secrets masked:
  - your prompts and the agent's final replies
  - the branch and the names of changed files
  - the agent's commands, their errors, and the edits that fixed them
  - what the agent saves with its tools
All of it is stored in {store}
What you say about yourself, such as how you like to be answered, reaches your other projects.
Text that you put inside <private>...</private> is never stored. Its words are also masked where
the agent repeats them, but not where it rewords them.
`ecphora project --capture off`, run in a project, stops the hooks from keeping anything there."""
_KEPT_BY_TOOLS = """\
Ecphora will keep only what the agent saves with its tools, with secrets masked.
It is stored in {store}"""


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
    from ecphora.clients.install import connect, installed_option
    from ecphora.clients.known import find_client
    from ecphora.clients.passwords import without_password

    known_client = find_client(client)
    reading_tools = _reading_tools(terminal, tools or installed_option(known_client, "--tools"))
    options = _brain_options(terminal)
    store = options.get("--store") or installed_option(known_client, "--store")
    password = None
    if store and "://" in store:
        options["--store"], password = without_password(store)
    files = connect(known_client, where=options, tools=tools, reading_tools=reading_tools)
    if password and not dry_run:
        password.save()
    done_message = f"Connected {known_client.title}. Restart it, and check with `ecphora doctor`."
    _save_and_report(
        terminal,
        files,
        dry_run,
        done_message,
        f"{known_client.title} is already connected.",
        _notice(known_client, options.get("--store") or store or default_store()),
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


def _reading_tools(terminal: Terminal, choice: str | None) -> list[str]:
    """The tools on offer that only read. A wrong tool name raises here, before it is saved."""
    from ecphora.cli.serving import service_for
    from ecphora.server.tokens import FULL_ACCESS
    from ecphora.server.tools import Tools

    offered = Tools(service_for(terminal), choice or "core").describe(FULL_ACCESS)
    return [tool["name"] for tool in offered if tool["annotations"]["readOnlyHint"]]


def _notice(client: "Client", store: str) -> str:
    """What will be kept and where, and what is left for the user to do."""
    kept = _KEPT_BY_HOOKS if client.hooks or client.plugin_file else _KEPT_BY_TOOLS
    return "\n\n".join(filter(None, [kept.format(store=store), client.user_step]))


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
    """With forward slashes, which mean the same in every shell of Windows."""
    return Path(path).expanduser().resolve().as_posix()


def _save_and_report(
    terminal: Terminal,
    files: list["TextFile"],
    dry_run: bool,
    done_message: str,
    unchanged_message: str,
    notice: str = "",
) -> None:
    """Save the changed settings files and report them. In a dry run, only show their diffs."""
    changed = [file for file in files if file.is_changed]
    for file in changed:
        file.check_writable()
    changes, lines = [], []
    for file in changed:
        backup = None if dry_run else file.save()
        changes.append({"file": str(file.path), "backup": backup and str(backup)})
        verb = "Wrote" if file.text else "Removed"
        note = f" (backup: {backup.name})" if backup else ""
        lines.append(file.diff() if dry_run else f"{verb} {file.path}{note}")
    ending = "This was a dry run: nothing was changed." if dry_run else done_message
    text = "\n".join([*lines, ending]) if changed else unchanged_message
    report = {"dry_run": dry_run, "changes": changes, "notice": notice}
    terminal.report(report, f"{text}\n\n{notice}".strip())
