"""Make a command of an operation: its arguments as words, and its result as text or JSON."""

import inspect
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Annotated, Any, get_args, get_origin

import typer

from ecphora import settings
from ecphora.cli import streams
from ecphora.cli.terminal import Terminal
from ecphora.cli.views import VIEWS, draw
from ecphora.errors import InputError
from ecphora.operations import Operation, Parameter
from ecphora.operations.plain import flat
from ecphora.operations.table import parameters_of
from ecphora.projects import PERSONAL, project_brain

_FREE_TEXT = ("text", "cue", "situation", "period")
_LONG = ("erase", "drop", "sleep")  # they can take a while, but can't say how long
_MOST_BYTES_OF_TEXT = 4 * settings.LONGEST_TEXT + 4
_MOST_BYTES_OF_LINES = 200_000_000
_YES = Parameter(name="yes", type=bool, default=False, help="Don't ask first.", positional=False)


def command_for(operation: Operation) -> Callable[..., None]:
    """A function of a `Terminal`, with a signature that typer can read."""
    view = VIEWS.get(operation.name)
    view_options = parameters_of(view) if view else ()
    extra = (*view_options, _YES) if operation.effect == "destructive" else view_options

    def command(terminal: Terminal, **words: Any) -> None:
        arguments = {
            each.name: _read(operation, each, words[each.name]) for each in operation.parameters
        }
        if operation.effect == "destructive" and not words["yes"] and streams.is_interactive():
            _confirm(terminal, operation, arguments)
        result = _run(terminal, operation, arguments)
        if operation.name not in ("drop", "health"):  # these name it themselves
            terminal.name_brain()
        options = {each.name: words[each.name] for each in view_options}
        is_drawn = sys.stdout.isatty() or any(options.values())
        if view and is_drawn and not terminal.json:
            terminal.draw(draw(operation, result, **options))
        else:
            terminal.report(result, operation.text(result))
        if operation.name == "context" and not result.text and sys.stdout.isatty():
            terminal.note("Nothing fits the budget." if result.omitted else "Nothing is relevant.")
        if _found_nothing(operation, result):
            _point_to_personal(terminal)

    first = inspect.Parameter("terminal", inspect.Parameter.POSITIONAL_ONLY)
    declared = [_declare(operation, each) for each in (*operation.parameters, *extra)]
    command.__signature__ = inspect.Signature([first, *declared])  # type: ignore[attr-defined]
    command.__doc__ = operation.help
    return command


def _run(terminal: Terminal, operation: Operation, arguments: dict[str, Any]) -> Any:
    if operation.reports_progress:
        with terminal.progress(operation.command) as progress:
            return operation.run(terminal.brain, **arguments, progress=progress)
    with terminal.busy(operation.command) if operation.name in _LONG else nullcontext():
        return operation.run(terminal.brain, **arguments)


def _found_nothing(operation: Operation, result: Any) -> bool:
    if operation.name == "recall":
        return bool(result.verdict == "unknown")
    return operation.name == "context" and not result.memories


def _point_to_personal(terminal: Terminal) -> None:
    """The folder chose the brain, so its user may not know that there is another."""
    is_projects = terminal.named_brain is None and terminal.brain_name == project_brain()
    if is_projects and not terminal.json and PERSONAL in terminal.brain.brains():
        terminal.note(f"Notes from outside this repository are elsewhere: add --brain {PERSONAL}.")


def _confirm(terminal: Terminal, operation: Operation, arguments: dict[str, Any]) -> None:
    """Show what would be destroyed, and ask."""
    ids = arguments.get("ids") or []
    for memory in filter(None, map(terminal.brain.get, ids)):
        terminal.note(f"{memory.id}  {flat(memory.text, 60)}")
    named = [*ids, *(value for value in arguments.values() if isinstance(value, str))]
    place = "" if operation.whole_store else f" in the brain {terminal.brain_name}"
    action = f"{operation.command.capitalize()} {' '.join(named)}{place}"
    terminal.confirm(f"{action}? It can't be undone.")


def _is_free_text(operation: Operation, parameter: Parameter) -> bool:
    """A lone argument of text takes all the words of the line, so that it needs no quotes."""
    positional = [each for each in operation.parameters if each.positional]
    return positional == [parameter] and parameter.name in _FREE_TEXT


def _container(parameter: Parameter) -> type | None:
    origins = {get_origin(each) for each in (parameter.type, *get_args(parameter.type))}
    return list if origins & {list, Sequence} else dict if dict in origins else None


def _declare(operation: Operation, parameter: Parameter) -> inspect.Parameter:
    annotation, default, help = parameter.type, parameter.default, parameter.help
    container = _container(parameter)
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
        word = parameter.name.replace("_", "-")
        flags = [f"--{word}/--no-{word}" if default is True else f"--{word}"]
        flags += {"limit": ["-n"], "yes": ["-y"]}.get(parameter.name, [])
        shown = "NAME=VALUE" if container is dict else None
        usage = typer.Option(*flags, help=help, metavar=shown, show_default=bool(default))
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[annotation, usage],
    )


def _read(operation: Operation, parameter: Parameter, given: Any) -> Any:
    """An argument's value, from the words that the command line had for it."""
    container = _container(parameter)
    if _is_free_text(operation, parameter):
        return _piped_text() if _is_piped(parameter, given) else _joined(parameter, given or [])
    if container and parameter.positional:
        return _piped_lines() if _is_piped(parameter, given) else given
    if given is None:
        return None
    if container is dict:
        return dict(_pair(parameter, word) for word in given)
    if given == [""] and parameter.default is None:
        return []  # such as no steps so far, which is not the same as not asking for a step
    if parameter.type is Any:
        return _text_or_json(given) if parameter.positional else _json(given, parameter.name)
    return given


def _is_piped(parameter: Parameter, words: list[str] | None) -> bool:
    if words or not parameter.required:
        return words == ["-"]
    if streams.is_interactive():
        raise InputError(f"Give the {parameter.name} after the command, or on standard input.")
    return True


def _piped_text() -> str:
    return streams.read_input(_MOST_BYTES_OF_TEXT).rstrip("\r\n")


def _piped_lines() -> list[str]:
    text = streams.read_input(_MOST_BYTES_OF_LINES).replace("\r", "\n")
    return [line.strip() for line in text.split("\n") if line.strip()]


def _joined(parameter: Parameter, words: list[str]) -> str | None:
    """In `remember "Lunch is at one" --tags food team`, the last word is no part of the text."""
    if parameter.name == "text" and len(words) > 1 and any(" " in word for word in words):
        raise InputError(
            "Part of the text is in quotes and part is not: quote all of it, and repeat an "
            "option for each of its values."
        )
    return " ".join(words) if words else None


def _pair(parameter: Parameter, word: str) -> tuple[str, Any]:
    name, is_pair, value = word.partition("=")
    if not is_pair:
        raise InputError(f"Give --{parameter.name} as NAME=VALUE, not as {word!r:.60}.")
    return name, value if dict[str, str] in get_args(parameter.type) else _text_or_json(value)


def _text_or_json(word: str) -> Any:
    """A word is data only if writing it back gives the same, so that 3.10 stays a text."""
    try:
        value = json.loads(word)
        is_same = json.dumps(value, allow_nan=False) == word
    except (ValueError, RecursionError):
        return word
    return value if is_same or isinstance(value, list | dict) else word


def _json(word: str, name: str) -> Any:
    try:
        return json.loads(word)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {name} {word!r:.60} is not valid JSON: {error}.") from None
