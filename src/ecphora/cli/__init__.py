"""The `ecphora` command.

Most commands are generated from the table in `ecphora.operations`. The rest are functions listed in
`catalog.py`. Their first parameter is a `Terminal`, and the others are typer arguments and options:

    def count(terminal: Terminal, tag: Annotated[str, typer.Option(help="...")] = "x") -> None:
        \"\"\"The first line is its summary.\"\"\"
        number = len(list(terminal.brain.memories(tags=tag)))
        terminal.report({"count": number}, f"There are {number}.")

Every command gets --json, --store, --brain, --embedder and --reader. If it raises an EcphoraError,
the message is printed without a traceback. `--help` imports every command's module, so a command
should do its slow imports inside its function.
"""

import sys

_OPTIONS_WITH_VALUE = ("--store", "--brain", "--embedder", "--reader")


def main() -> None:
    """Run the command that `sys.argv` names, and exit."""
    words = sys.argv[1:]
    index = _command_index(words)
    if words[index : index + 1] == ["hook"] and not {"--help", "-h"} & set(words):
        # Hooks bypass typer. They run on every prompt, and typer is slow to import. Typer also
        # exits with 2 for a usage error, which Claude Code takes as "block this prompt".
        sys.argv[1:] = ["hook", *words[:index], *words[index + 1 :]]
        from ecphora.hooks import main as hook

        hook()
        sys.exit(0)

    try:
        from ecphora.cli.app import run

        sys.exit(run(words))
    except KeyboardInterrupt:
        sys.exit(130)  # the shell's convention for Ctrl-C


def _command_index(words: list[str]) -> int:
    """The index of the command's name, after any options: 2 in `--brain shop recall`."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in _OPTIONS_WITH_VALUE else 1
    return index
