"""The list of commands: those made from operations, and those that are written by hand."""

import importlib
from collections.abc import Callable

from ecphora.cli.verbs import command_for
from ecphora.operations import OPERATIONS
from ecphora.operations.topics import AGENTS, CONNECTIONS, MOVING, STARTING, TOPICS, UPKEEP

ALIASES = {"train": "import"}

# A topic, and a module and function of this package.
_WRITTEN = {
    "demo": (STARTING, "demo:demo"),
    "ui": (STARTING, "ui:ui"),
    "import": (MOVING, "import_:import_"),
    "export": (MOVING, "export:export"),
    "copy": (MOVING, "copy:copy"),
    "backup": (MOVING, "copy:backup"),
    "install": (AGENTS, "install:install"),
    "uninstall": (AGENTS, "install:uninstall"),
    "doctor": (AGENTS, "doctor:doctor"),
    "hook": (AGENTS, "hook:hook"),
    "mcp": (AGENTS, "mcp:mcp"),
    "serve": (AGENTS, "serve:serve"),
    "token": (AGENTS, "serve:token"),
    "enrich": (CONNECTIONS, "enrich:enrich"),
    "watch": (UPKEEP, "watch:watch"),
    "worker": (UPKEEP, "worker:worker"),
}
_MADE = {each.command: each for each in OPERATIONS.values() if not each.route_only}


def topics() -> dict[str, str]:
    """The topic of every command, in the order of the help."""
    found = {name: operation.topic for name, operation in _MADE.items()}
    found |= {name: topic for name, (topic, _) in _WRITTEN.items()}
    return dict(sorted(found.items(), key=lambda pair: TOPICS.index(pair[1])))


def function_of(command: str) -> Callable[..., object]:
    """The function of a `Terminal` that does a command's work."""
    if command in _MADE:
        return command_for(_MADE[command])
    module_name, _, name = _WRITTEN[command][1].partition(":")
    module = importlib.import_module(f"ecphora.cli.{module_name}")
    function: Callable[..., object] = getattr(module, name)
    return function
