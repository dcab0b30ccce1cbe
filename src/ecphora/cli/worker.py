"""`ecphora worker`: run sleep (consolidation) on each brain of a store when it is due."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.errors import StoreError

_DAY_SECONDS = 86_400
_ONCE_OPTION = typer.Option("--once", help="Make one round and stop, as from cron.")
_EVERY_OPTION = typer.Option(
    min=0.1, max=_DAY_SECONDS, metavar="SECONDS", help="The rest between rounds."
)
_LEASE_OPTION = typer.Option(
    metavar="SECONDS", help="How soon a dead worker's brain is taken over."
)


def worker(
    terminal: Terminal,
    once: Annotated[bool, _ONCE_OPTION] = False,
    every: Annotated[float, _EVERY_OPTION] = 60.0,
    lease: Annotated[float, _LEASE_OPTION] = 60.0,
) -> None:
    """Sleep every brain of the store that is due.

    Run as many workers as you like.
    """
    if once:
        raise typer.Exit(0 if _sleep_due_brains(terminal, lease) else 1)
    terminal.note(f"Tending the brains of {terminal.brain.store}. Press Ctrl-C to stop.")
    # Treat SIGTERM as Ctrl-C, so that the worker releases its lease on a brain before it exits.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            try:
                _sleep_due_brains(terminal, lease)
            except StoreError as error:  # a server that is down may be back by the next round
                terminal.warn(str(error))
            time.sleep(every)


def _sleep_due_brains(terminal: Terminal, lease: float) -> bool:
    """Sleep each brain that is due, and return whether all of them succeeded."""
    all_succeeded = True
    for tended in terminal.brain.tend(lease=lease):
        terminal.report(tended, f"{tended.brain}: {tended.error or 'slept'}")
        all_succeeded &= tended.error is None
    return all_succeeded
