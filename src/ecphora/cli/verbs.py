"""Turn an operation into a command.

The command parses its words into the operation's arguments, runs it, and prints the result.
"""

import inspect
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Annotated, Any, get_args, get_origin

import typer

from ecphora import Context, settings
from ecphora.cli import streams
from ecphora.cli.messages import messages_or_text, parse_messages
from ecphora.cli.terminal import Terminal
from ecphora.cli.views import VIEWS, draw
from ecphora.errors import InputError
from ecphora.operations import Operation, Parameter
from ecphora.operations.arguments import Messages
from ecphora.operations.plain_text import one_line
from ecphora.operations.table import parameters_of
from ecphora.projects import PERSONAL_BRAIN, project_brain

_FREE_TEXT_PARAMETERS = ("text", "cue", "situation", "period")
_SLOW_OPERATIONS = ("erase", "drop", "sleep")  # slow, but unable to report their progress
# Up to 4 bytes for each character, plus 4 for a byte-order mark.
_MAX_PIPED_TEXT_BYTES = 4 * settings.MAX_TEXT_CHARS + 4
_MAX_PIPED_LINES_BYTES = 200_000_000
_SHORT_FLAGS = {"limit": ["-n"], "yes": ["-y"]}
_YES_OPTION = Parameter(
    name="yes", type=bool, default=False, help="Don't ask first.", positional=False
)


def command_for(operation: Operation) -> Callable[..., None]:
    """A command's function: it takes a `Terminal`, and has a signature that typer can read."""
    view = VIEWS.get(operation.name)
    view_options = parameters_of(view) if view else ()
    extra_options = (
        (*view_options, _YES_OPTION) if operation.effect == "destructive" else view_options
    )

    def command(terminal: Terminal, **words: Any) -> None:
        arguments = {
            parameter.name: _parse_argument(operation, parameter, words[parameter.name])
            for parameter in operation.parameters
        }
        if operation.effect == "destructive" and not words["yes"] and streams.is_interactive():
            _confirm(terminal, operation, arguments)
        result = _run(terminal, operation, arguments)
        options = {option.name: words[option.name] for option in view_options}
        _print_result(terminal, operation, result, options)

    terminal_parameter = inspect.Parameter("terminal", inspect.Parameter.POSITIONAL_ONLY)
    declared = [
        _typer_parameter(operation, parameter)
        for parameter in (*operation.parameters, *extra_options)
    ]
    signature = inspect.Signature([terminal_parameter, *declared])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__doc__ = operation.help
    return command


def _run(terminal: Terminal, operation: Operation, arguments: dict[str, Any]) -> Any:
    if operation.reports_progress:
        with terminal.progress(operation.command) as progress:
            return operation.run(terminal.brain, **arguments, progress=progress)
    with terminal.busy(operation.command) if operation.name in _SLOW_OPERATIONS else nullcontext():
        return operation.run(terminal.brain, **arguments)


def _print_result(
    terminal: Terminal, operation: Operation, result: Any, view_options: dict[str, Any]
) -> None:
    if operation.name not in ("drop", "health"):  # their own output names the brain
        terminal.note_brain_name()
    # Piped output is plain text, unless an option such as --explain asks for the view.
    wants_view = sys.stdout.isatty() or any(view_options.values())
    if operation.name in VIEWS and wants_view and not terminal.json:
        terminal.draw(draw(operation, result, **view_options))
    else:
        terminal.report(result, operation.text(result))
    if isinstance(result, Context) and not result.text and sys.stdout.isatty():
        nothing = "Nothing is relevant." if operation.name == "context" else "Nothing is known."
        terminal.note("Nothing fits the budget." if result.omitted else nothing)
    if _found_nothing(operation, result):
        _suggest_personal_brain(terminal)


def _found_nothing(operation: Operation, result: Any) -> bool:
    if operation.name == "recall":
        return bool(result.verdict == "unknown")
    return isinstance(result, Context) and not result.memories


def _suggest_personal_brain(terminal: Terminal) -> None:
    """Mention the personal brain, if the project's was picked only because of the folder."""
    is_chosen_by_folder = terminal.named_brain is None and terminal.brain_name == project_brain(
        store=terminal.store
    )
    if is_chosen_by_folder and not terminal.json and PERSONAL_BRAIN in terminal.brain.brains():
        terminal.note(
            f"Notes from outside this repository are elsewhere: add --brain {PERSONAL_BRAIN}."
        )


def _confirm(terminal: Terminal, operation: Operation, arguments: dict[str, Any]) -> None:
    """Show what would be destroyed, and ask."""
    ids = arguments.get("ids") or []
    for memory in filter(None, map(terminal.brain.get, ids)):
        terminal.note(f"{memory.id}  {one_line(memory.text, 60)}")
    targets = [*ids, *(value for value in arguments.values() if isinstance(value, str))]
    location = "" if operation.whole_store else f" in the brain {terminal.brain_name}"
    action = f"{operation.command.capitalize()} {' '.join(targets)}{location}"
    terminal.confirm(f"{action}? It can't be undone.")


def _is_free_text(operation: Operation, parameter: Parameter) -> bool:
    """Whether this is the operation's only positional argument, and is text.

    Such an argument is made of all the remaining words on the command line, so that the question in
    `ecphora recall staging port` needs no quotes.
    """
    positional = [other for other in operation.parameters if other.positional]
    return positional == [parameter] and parameter.name in _FREE_TEXT_PARAMETERS


def _container_type(parameter: Parameter) -> type | None:
    """`list` or `dict` if the parameter has that type, as `list[str] | None` does; else None."""
    origins = {get_origin(member) for member in (parameter.type, *get_args(parameter.type))}
    if origins & {list, Sequence}:
        return list
    return dict if dict in origins else None


def _typer_parameter(operation: Operation, parameter: Parameter) -> inspect.Parameter:
    """Declare a parameter for typer, which collects a list, dict or free text as a list of str."""
    annotation, default, help = parameter.type, parameter.default, parameter.help
    container = _container_type(parameter)
    if container or _is_free_text(operation, parameter):
        annotation, default = list[str] | None, None
        if not parameter.positional:
            help += " Repeat it for more."
        elif parameter.required:
            help += " Read from standard input if left out."
    elif annotation is Any:
        annotation = str | None
    if parameter.positional:
        usage = typer.Argument(help=help, metavar=parameter.name.upper(), show_default=False)
    else:
        flag_name = parameter.name.replace("_", "-")
        flags = [f"--{flag_name}/--no-{flag_name}" if default is True else f"--{flag_name}"]
        flags += _SHORT_FLAGS.get(parameter.name, [])
        metavar = "NAME=VALUE" if container is dict else None
        usage = typer.Option(*flags, help=help, metavar=metavar, show_default=bool(default))
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[annotation, usage],
    )


def _parse_argument(operation: Operation, parameter: Parameter, raw: Any) -> Any:
    """Convert what typer collected for a parameter to the value that the operation takes."""
    container = _container_type(parameter)
    if _is_free_text(operation, parameter):
        text = _piped_text() if _is_piped(parameter, raw) else _join_free_text(parameter, raw or [])
        return messages_or_text(text) if text and Messages in get_args(parameter.type) else text
    if parameter.type == Messages:
        is_piped = _is_piped(parameter, raw)
        return parse_messages(
            streams.read_input(_MAX_PIPED_LINES_BYTES) if is_piped else " ".join(raw)
        )
    if container and parameter.positional:
        return _piped_lines() if _is_piped(parameter, raw) else raw
    if raw is None:
        return None
    if container is dict:
        return dict(_parse_pair(parameter, word) for word in raw)
    if raw == [""] and parameter.default is None:
        return []  # `suggest --done ""` means no steps so far, unlike leaving --done out
    if parameter.type is Any:
        if parameter.positional:
            return _parse_json_or_text(raw)
        return _parse_json(raw, parameter.name)
    return raw


def _is_piped(parameter: Parameter, words: list[str] | None) -> bool:
    """Whether to read standard input: the argument is "-", or is required and missing."""
    if words or not parameter.required:
        return words == ["-"]
    if streams.is_interactive():
        raise InputError(f"Give the {parameter.name} after the command, or on standard input.")
    return True


def _piped_text() -> str:
    return streams.read_input(_MAX_PIPED_TEXT_BYTES).rstrip("\r\n")


def _piped_lines() -> list[str]:
    text = streams.read_input(_MAX_PIPED_LINES_BYTES).replace("\r", "\n")
    return [line.strip() for line in text.split("\n") if line.strip()]


def _join_free_text(parameter: Parameter, words: list[str]) -> str | None:
    """Join the words of a free text, but refuse a text that is only partly quoted.

    In `remember "Lunch is at one" --tags food team`, "team" was meant as a tag. Joining would
    silently add it to the text.
    """
    if parameter.name == "text" and len(words) > 1 and any(" " in word for word in words):
        raise InputError(
            "Part of the text is in quotes and part is not: quote all of it, and repeat an "
            "option for each of its values."
        )
    return " ".join(words) if words else None


def _parse_pair(parameter: Parameter, word: str) -> tuple[str, Any]:
    name, equals, value = word.partition("=")
    if not equals:
        raise InputError(f"Give --{parameter.name} as NAME=VALUE, not as {word!r:.60}.")
    takes_only_strings = dict[str, str] in get_args(parameter.type)
    return name, value if takes_only_strings else _parse_json_or_text(value)


def _parse_json_or_text(word: str) -> Any:
    """Parse a word as JSON if nothing is lost, and otherwise keep it as a string.

    `4` becomes a number. `3.10` stays a string, since as a number it would be written `3.1`.
    """
    try:
        value = json.loads(word)
        round_trips = json.dumps(value, allow_nan=False) == word
    except (ValueError, RecursionError):
        return word
    return value if round_trips or isinstance(value, list | dict) else word


def _parse_json(word: str, name: str) -> Any:
    try:
        return json.loads(word)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {name} {word!r:.60} is not valid JSON: {error}.") from None
