"""The entry for `ecphora hook` in `--help`. Real calls bypass typer: see `cli.main`."""

from ecphora.cli.terminal import Terminal


def hook(terminal: Terminal) -> None:
    """Answer one of Claude Code's events, read as JSON from standard input.

    `ecphora install claude-code` sets it up. It always exits with 0; `ecphora doctor` shows its
    faults.
    """
    from ecphora.hooks import main

    main()
