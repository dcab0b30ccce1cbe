"""The entry for `ecphora hook` in `--help`. Real calls bypass typer: see `cli.main`."""

from ecphora.cli.terminal import Terminal


def hook(terminal: Terminal) -> None:
    """Answer one event of a coding client, read from standard input.

    `ecphora install` sets it up, and names the client with --client. It always exits with 0;
    `ecphora doctor` shows its faults.
    """
    from ecphora.hooks import main

    main()
