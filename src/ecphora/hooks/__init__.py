"""`ecphora hook`: answer one event of a coding agent's client, read from standard input.

The client starts a new process for every event and waits for it. That process first offers the
event to the running MCP servers (`relay.py`, and `listener.py` in the server), which have their
models loaded. If none answers, it works alone (`process.py`). Either way, `exchange.py` does the
work.

Most events, such as an `ls` command, need no brain. So the modules here import anything slow (the
engine, the language rules, `logging`) inside the function that needs it.
"""

import sys


def main() -> None:
    """Answer the event on standard input, and end the process."""
    from ecphora.hooks.relay import Relay

    relay = Relay(sys.argv[2:])
    relay.exit_if_answered()

    from ecphora.hooks.process import work_alone

    work_alone(relay)
