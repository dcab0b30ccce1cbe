"""The `ecphora` command.

Most commands are made from the table in `ecphora.operations`. Any other is a function, listed in
`catalog`, whose first parameter is a `Terminal` and whose others are typer's:

    def count(terminal: Terminal, tag: Annotated[str, typer.Option(help="...")] = "x") -> None:
        \"\"\"The first line is its summary.\"\"\"
        number = len(list(terminal.brain.memories(tags=tag)))
        terminal.report({"count": number}, f"There are {number}.")

It gets --json, --store, --brain and --embedder with no more work, and an EcphoraError that it
raises is printed as one sentence. `--help` imports every command's module, so a command imports
what is slow inside its function.
"""

import sys

_WITH_A_VALUE = ("--store", "--brain", "--embedder")


def main() -> None:
    """Run the command that `sys.argv` names, and exit."""
    words = sys.argv[1:]
    place = _place_of_command(words)
    if words[place : place + 1] == ["hook"] and not {"--help", "-h"} & set(words):
        # A hook runs on every prompt, so it must not wait for typer, whose exit code for a
        # mistake in usage would also make the agent's client block that prompt.
        sys.argv[1:] = ["hook", *words[:place], *words[place + 1 :]]
        from ecphora.hooks import main as hook

        hook()
        sys.exit(0)

    try:
        from ecphora.cli.app import run

        sys.exit(run(words))
    except KeyboardInterrupt:
        sys.exit(130)


def _place_of_command(words: list[str]) -> int:
    place = 0
    while place < len(words) and words[place].startswith("-"):
        place += 2 if words[place] in _WITH_A_VALUE else 1
    return place
