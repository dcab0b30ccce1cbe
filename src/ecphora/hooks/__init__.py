"""`ecphora hook`: answer one of Claude Code's events, read from standard input.

A process starts for every event, so each module here imports the engine only once it is needed.
"""

from ecphora.hooks.process import main

__all__ = ["main"]
