"""`ecphora hook`: answer one event of a coding agent's client, read from standard input.

The client starts a new process for every event and waits for it. Most events, such
as an `ls` command, need no brain. So the modules here import anything slow (the engine, the
language rules, `logging`) inside the function that needs it.
"""

from ecphora.hooks.process import main

__all__ = ["main"]
