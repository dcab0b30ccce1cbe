"""`ecphora hook`: answer one of Claude Code's events, read from standard input.

Claude Code ("the client") starts a new process for every event and waits for it. Most events, such
as an `ls` command, need no brain. So the modules here import anything slow (the engine, the
language rules, `logging`) inside the function that needs it.
"""

from ecphora.hooks.process import main

__all__ = ["main"]
