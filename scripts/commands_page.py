"""Write the reference in docs/commands.md from the commands themselves.

Run `python -m scripts.commands_page` after changing a command. What stands above the marker is
written by hand, and is kept.
"""

from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from ecphora.cli.app import SHARED_OPTIONS, build_cli
from ecphora.cli.catalog import topics
from ecphora.cli.help import parameter_label

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
MARKER = "<!-- What follows is written by `python -m scripts.commands_page`. -->"


def page() -> str:
    """The text that docs/commands.md should have."""
    introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    blocks = [introduction + MARKER]
    for topic, commands in groupby(topics().items(), key=lambda pair: pair[1]):
        blocks.append(f"## {topic}")
        for name, _ in commands:
            blocks += _section(name)
    return "\n\n".join(blocks) + "\n"


def _section(name: str) -> list[str]:
    command = build_cli()
    for word in name.split():
        command = command.get_command(typer.Context(command), word)
    parameters = [parameter for parameter in command.params if parameter.name not in SHARED_OPTIONS]
    usage = [
        _usage(parameter) for parameter in parameters if parameter.param_type_name == "argument"
    ]
    blocks = [f"### `{' '.join([name, *usage])}`", " ".join(command.help.split())]
    if parameters:
        blocks.append("\n".join(["| Argument | Meaning |", "|---|---|", *map(_row, parameters)]))
    return blocks


def _usage(argument: Any) -> str:
    return parameter_label(argument) if argument.required else f"[{parameter_label(argument)}]"


def _row(parameter: Any) -> str:
    meaning = parameter.help or ""
    if parameter.default and not isinstance(parameter.default, bool):
        meaning += f" Default: `{parameter.default}`."
    if parameter.envvar:
        meaning += f" Or set `{parameter.envvar}`."
    cells = [f"`{parameter_label(parameter)}`", meaning]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
