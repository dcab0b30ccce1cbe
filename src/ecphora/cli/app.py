"""The list of commands, the options that they share, and the way a run ends."""

import importlib
import inspect
import logging
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ecphora.cli import streams
from ecphora.cli.terminal import Terminal
from ecphora.cli.verbs import command_for
from ecphora.errors import EcphoraError
from ecphora.operations import OPERATIONS
from ecphora.operations.connecting import CONNECTIONS
from ecphora.operations.learning import LEARNING
from ecphora.operations.packs import SHARING
from ecphora.operations.recalling import RECALLING
from ecphora.operations.remembering import REMEMBERING
from ecphora.operations.table import GROUPS
from ecphora.operations.upkeep import UPKEEP

STARTING = "Start here"
MOVING = "Bring in and take out"
CONNECTING = "Connect agents"
TOPICS = [
    STARTING,
    REMEMBERING,
    RECALLING,
    CONNECTIONS,
    LEARNING,
    SHARING,
    MOVING,
    CONNECTING,
    UPKEEP,
]

# The commands that are written by hand: a topic, and a module and function of this package.
WRITTEN = {
    "demo": (STARTING, "demo:demo"),
    "ui": (STARTING, "ui:ui"),
    "import": (MOVING, "import_:import_"),
    "train": (MOVING, "import_:train"),
    "export": (MOVING, "export:export"),
    "copy": (MOVING, "copy:copy"),
    "backup": (MOVING, "copy:backup"),
    "install": (CONNECTING, "install:install"),
    "uninstall": (CONNECTING, "install:uninstall"),
    "doctor": (CONNECTING, "doctor:doctor"),
    "hook": (CONNECTING, "hook:hook"),
    "mcp": (CONNECTING, "mcp:mcp"),
    "serve": (CONNECTING, "serve:serve"),
    "token": (CONNECTING, "serve:token"),
    "enrich": (CONNECTIONS, "enrich:enrich"),
    "watch": (UPKEEP, "watch:watch"),
    "worker": (UPKEEP, "worker:worker"),
}


def _shared(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="For every command")


_STORE = "A file, or a redis:// URL. Default: $ECPHORA_STORE, or a file in your data folder."
_BRAIN = "Default: $ECPHORA_BRAIN, or this git repository's brain, or else `default`."
_EMBEDDER = "An ONNX model's name or folder, module:function, or none. Default: $ECPHORA_EMBEDDER."


def share_options(
    typer_context: typer.Context,
    store: Annotated[str | None, _shared("--store", "STORE", _STORE)] = None,
    brain: Annotated[str | None, _shared("--brain", "NAME", _BRAIN)] = None,
    embedder: Annotated[str | None, _shared("--embedder", "MODEL", _EMBEDDER)] = None,
    json: Annotated[bool, _shared("--json", None, "Print the result as JSON.")] = False,
) -> Terminal:
    """Take the shared options, which can stand before a command or after it."""
    terminal: Terminal = typer_context.obj
    terminal.store = terminal.store if store is None else store
    terminal.named_brain = terminal.named_brain if brain is None else brain
    terminal.embedder = terminal.embedder if embedder is None else embedder
    terminal.json |= json
    return terminal


SHARED_OPTIONS = inspect.signature(share_options).parameters


def _with_shared_options(function: Callable[..., object]) -> Callable[..., None]:
    """A function of a `Terminal`, as one that typer can call."""

    def command(**arguments: Any) -> None:
        terminal = share_options(**{name: arguments.pop(name) for name in SHARED_OPTIONS})
        function(terminal, **arguments)

    _, *own = inspect.signature(function, eval_str=True).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *SHARED_OPTIONS.values())]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = function.__doc__
    return command


def topics() -> dict[str, str]:
    """The topic of every command, in the order of the help."""
    found = {operation.command: operation.topic for operation in OPERATIONS.values()}
    found |= {name: topic for name, (topic, _) in WRITTEN.items()}
    order = [*TOPICS, *found.values()]
    return dict(sorted(found.items(), key=lambda pair: order.index(pair[1])))


def _function(command: str) -> Callable[..., object]:
    if command not in WRITTEN:
        return command_for(next(each for each in OPERATIONS.values() if each.command == command))
    module, _, name = WRITTEN[command][1].partition(":")
    function: Callable[..., object] = getattr(
        importlib.import_module(f"ecphora.cli.{module}"), name
    )
    return function


def _app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode="markdown", **settings)


class _Commands(TyperGroup):
    """Builds a command only when it is asked for, which keeps the start quick."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys(command.split()[0] for command in topics()))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        members = {name: topic for name, topic in topics().items() if name.split()[0] == cmd_name}
        if not members:
            self.commands = dict.fromkeys(self.list_commands(ctx), self)  # for "Did you mean"
            return None
        topic = next(iter(members.values()))
        app = _app(name=cmd_name, rich_help_panel=topic, no_args_is_help=True)
        if cmd_name in GROUPS:
            app.callback(help=GROUPS[cmd_name])(share_options)
        for name in members:
            panel = None if cmd_name in GROUPS else topic
            add = app.command(name.split()[-1], rich_help_panel=panel)
            add(_with_shared_options(_function(name)))
        return typer.main.get_command(app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"ecphora {version('ecphora')}")
        raise typer.Exit


def _root(
    terminal: Terminal,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Long-term memory for AI agents. To see what it does, run `ecphora demo`."""


def build() -> Any:
    """The whole command line, as typer's group of commands."""
    app = _app(cls=_Commands, context_settings={"help_option_names": ["--help", "-h"]})
    app.callback()(_with_shared_options(_root))
    return typer.main.get_command(app)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        Terminal().warn(record.getMessage())


def run(arguments: list[str]) -> int:
    """Run a command. The exit code is 1 for an error, and 2 for a mistake in usage."""
    streams.tolerate_any_text()
    terminal, warnings = Terminal(), _Warnings(logging.WARNING)
    logging.getLogger("ecphora").addHandler(warnings)
    terminal.resources.callback(logging.getLogger("ecphora").removeHandler, warnings)
    try:
        with terminal.resources:
            code = build().main(
                arguments or ["--help"],
                "ecphora",
                standalone_mode=False,
                windows_expand_args=False,  # a cue may hold * or ?
                obj=terminal,
            )
        return code if isinstance(code, int) else 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "ecphora")
        if message := error.format_message():
            message += "" if message.endswith((".", "?")) else "."
            terminal.note(f"Error: {message} See `{command} --help`.", "red")
        return error.exit_code
    except typer.Abort:
        terminal.note("Stopped.")
    except EcphoraError as error:
        terminal.note(f"Error: {error}", "red")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        terminal.note(f"Error: {error.strerror or error}{place}.", "red")
    return 1
