"""Build the typer application, add the options that all commands share, and report errors."""

import inspect
import logging
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ecphora.cli import streams
from ecphora.cli.catalog import ALIASES, function_of, topics
from ecphora.cli.help import SHARED_HEADING, Command, Group
from ecphora.cli.terminal import ReaderName, Terminal
from ecphora.errors import EcphoraError
from ecphora.operations.topics import GROUPS


def _shared_option(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel=SHARED_HEADING)


_STORE_HELP = "A file, or a redis:// URL. Default: $ECPHORA_STORE, or a file in your data folder."
_BRAIN_HELP = "Default: $ECPHORA_BRAIN, or this git repository's brain, or else `default`."
_EMBEDDER_HELP = "A model's name or folder, module:function, or none. Default: $ECPHORA_EMBEDDER."
_READER_HELP = "default, local (never download it) or none (rules alone). Default: $ECPHORA_READER."


def _apply_shared_options(
    typer_context: typer.Context,
    store: Annotated[str | None, _shared_option("--store", "STORE", _STORE_HELP)] = None,
    brain: Annotated[str | None, _shared_option("--brain", "NAME", _BRAIN_HELP)] = None,
    embedder: Annotated[str | None, _shared_option("--embedder", "MODEL", _EMBEDDER_HELP)] = None,
    reader: Annotated[ReaderName | None, _shared_option("--reader", "CHOICE", _READER_HELP)] = None,
    json: Annotated[bool, _shared_option("--json", None, "Print the result as JSON.")] = False,
) -> Terminal:
    """Copy the shared options to the `Terminal`. They can come before a command or after it."""
    terminal: Terminal = typer_context.obj
    terminal.store = terminal.store if store is None else store
    terminal.named_brain = terminal.named_brain if brain is None else brain
    terminal.embedder = terminal.embedder if embedder is None else embedder
    terminal.named_reader = reader or terminal.named_reader
    terminal.json |= json
    return terminal


SHARED_OPTIONS = inspect.signature(_apply_shared_options).parameters


def _with_shared_options(function: Callable[..., object]) -> Callable[..., None]:
    """Wrap a command's function for typer.

    Typer reads a command's options from its signature. In the wrapper's signature, the first
    parameter (the `Terminal`) is replaced by the shared options.
    """

    def command(**arguments: Any) -> None:
        terminal = _apply_shared_options(**{name: arguments.pop(name) for name in SHARED_OPTIONS})
        function(terminal, **arguments)

    _, *command_parameters = inspect.signature(function, eval_str=True).parameters.values()
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in (*command_parameters, *SHARED_OPTIONS.values())
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command


def _new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, **settings)


def _commands_under(word: str) -> dict[str, str]:
    """Map each command that starts with `word` ("packs join" for "packs") to its help topic."""
    return {name: topic for name, topic in topics().items() if name.split()[0] == word}


class _LazyCommands(Group):
    """The top-level group. It builds a command only when it is used, to keep start-up fast."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys(command.split()[0] for command in topics()))

    def heading_of(self, name: str) -> str:
        return next(iter(_commands_under(name).values()))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        commands = _commands_under(ALIASES.get(cmd_name, cmd_name))
        if not commands:
            # Typer takes its "Did you mean ...?" suggestions from the keys of `self.commands`, so
            # fill in the keys. The values are not used.
            self.commands = dict.fromkeys(self.list_commands(ctx), self)
            return None
        app = _new_app(name=cmd_name, cls=Group)
        if cmd_name in GROUPS:
            app.callback(help=GROUPS[cmd_name])(_apply_shared_options)
        for name in commands:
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


def build_cli() -> Any:
    """The whole command line, as typer's group of commands."""
    settings = {"help_option_names": ["--help", "-h"], "max_content_width": 100}
    app = _new_app(cls=_LazyCommands, context_settings=settings)
    app.callback()(_with_shared_options(_root))
    return typer.main.get_command(app)


class _PrintWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        Terminal().warn(record.getMessage())


def run(arguments: list[str]) -> int:
    """Run a command. The exit code is 1 for an error, and 2 for a mistake in usage."""
    streams.set_up_streams()
    terminal, handler = Terminal(), _PrintWarnings(logging.WARNING)
    logging.getLogger("ecphora").addHandler(handler)
    terminal.resources.callback(logging.getLogger("ecphora").removeHandler, handler)
    if " ".join(arguments) in ("", *GROUPS):  # `ecphora` alone, or a group such as `ecphora packs`
        arguments = [*arguments, "--help"]
    try:
        with terminal.resources:
            exit_code = build_cli().main(
                arguments,
                "ecphora",
                standalone_mode=False,
                windows_expand_args=False,  # a * or ? in a question is not a file pattern
                obj=terminal,
            )
        return exit_code if isinstance(exit_code, int) else 0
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
        filename = f": {error.filename}" if error.filename else ""
        terminal.note(f"Error: {error.strerror or error}{filename}.", "red")
    return 1
