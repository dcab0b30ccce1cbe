"""The tree of commands, the options that they share, and the way a run ends."""

import inspect
import logging
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ecphora.cli import streams
from ecphora.cli.catalog import ALIASES, function_of, topics
from ecphora.cli.help import SHARED, Command, Group
from ecphora.cli.terminal import Terminal
from ecphora.errors import EcphoraError
from ecphora.operations.topics import GROUPS


def _shared(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel=SHARED)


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


def _app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, **settings)


def _members(word: str) -> dict[str, str]:
    """The commands that start with a word, each with its topic."""
    return {name: topic for name, topic in topics().items() if name.split()[0] == word}


class _Commands(Group):
    """Builds a command only when it is asked for, which keeps the start quick."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys(command.split()[0] for command in topics()))

    def heading_of(self, name: str) -> str:
        return next(iter(_members(name).values()))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        members = _members(ALIASES.get(cmd_name, cmd_name))
        if not members:
            self.commands = dict.fromkeys(self.list_commands(ctx), self)  # for "Did you mean"
            return None
        app = _app(name=cmd_name, cls=Group)
        if cmd_name in GROUPS:
            app.callback(help=GROUPS[cmd_name])(share_options)
        for name in members:
            app.command(name.split()[-1], cls=Command)(_with_shared_options(function_of(name)))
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
    settings = {"help_option_names": ["--help", "-h"], "max_content_width": 100}
    app = _app(cls=_Commands, context_settings=settings)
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
                [*arguments, "--help"] if " ".join(arguments) in ("", *GROUPS) else arguments,
                "ecphora",
                standalone_mode=False,
                windows_expand_args=False,  # a cue may hold * or ?
                obj=terminal,
            )
        return code if isinstance(code, int) else 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "ecphora")
        message = error.format_message()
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
