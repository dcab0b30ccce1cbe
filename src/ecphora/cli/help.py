"""The layout of `--help`. It shows `--limit LIMIT` where typer would show the Python type."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

SHARED_HEADING = "For every command"
_NAME_WIDTH = 9  # so that the summaries line up across sections


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(self, ctx, formatter)


class Group(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name in self.list_commands(ctx):
            command: Any = self.get_command(ctx, name)
            summary = command.help.partition("\n")[0]
            sections.setdefault(self.heading_of(name), []).append(
                (name.ljust(_NAME_WIDTH), summary)
            )
        _write_sections(sections, formatter)
        _write_parameters(self, ctx, formatter)

    def heading_of(self, name: str) -> str:
        return "Commands"


def parameter_label(parameter: Any) -> str:
    """A parameter as the help shows it: "CUE", "--explain" or "-n, --limit LIMIT"."""
    if parameter.param_type_name == "argument":
        return str(parameter.metavar or parameter.name.upper())
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or parameter.name.upper()}"


def _write_parameters(command: Any, ctx: Any, formatter: Any) -> None:
    sections: dict[str, list[tuple[str, str]]] = {
        "Arguments": [],
        "Options": [],
        SHARED_HEADING: [],
    }
    for parameter in command.get_params(ctx):
        heading = "Arguments" if parameter.param_type_name == "argument" else "Options"
        if parameter.rich_help_panel == SHARED_HEADING or parameter.name == "help":
            heading = SHARED_HEADING
        _, meaning = parameter.get_help_record(ctx)
        sections[heading].append((parameter_label(parameter), meaning))
    _write_sections(sections, formatter)


def _write_sections(sections: dict[str, list[tuple[str, str]]], formatter: Any) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)
