"""`ecphora worker`: sleep a store's brains as they become due, beside any other workers."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.errors import StoreError

_DAY = 86_400
_ONCE = typer.Option("--once", help="Make one round and stop, as from cron.")
_EVERY = typer.Option(min=0.1, max=_DAY, metavar="SECONDS", help="The rest between rounds.")
_LEASE = typer.Option(metavar="SECONDS", help="How soon a dead worker's brain is taken over.")


def worker(
    terminal: Terminal,
    once: Annotated[bool, _ONCE] = False,
    every: Annotated[float, _EVERY] = 60.0,
    lease: Annotated[float, _LEASE] = 60.0,
) -> None:
    """Sleep every brain of the store that is due.

    Run as many workers as you like.
    """
    if once:
        raise typer.Exit(0 if _round(terminal, lease) else 1)
    terminal.note(f"Tending the brains of {terminal.brain.store}. Press Ctrl-C to stop.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # give the lease up on the way out
    with suppress(KeyboardInterrupt):
        while True:
            try:
                _round(terminal, lease)
            except StoreError as error:  # a server that is down may be back by the next round
                terminal.warn(str(error))
            time.sleep(every)


def _round(terminal: Terminal, lease: float) -> bool:
    """Whether every brain that was due could be slept."""
    went_well = True
    for tended in terminal.brain.tend(lease=lease):
        terminal.report(tended, f"{tended.brain}: {tended.error or 'slept'}")
        went_well &= tended.error is None
    return went_well
