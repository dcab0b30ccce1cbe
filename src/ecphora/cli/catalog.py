"""The list of commands: those generated from operations, and those with a module in `cli`."""

import importlib
from collections.abc import Callable

from ecphora.cli.verbs import command_for
from ecphora.operations import OPERATIONS
from ecphora.operations.topics import AGENTS, CONNECTIONS, MOVING, STARTING, TOPICS, UPKEEP

ALIASES = {"train": "import"}

# Each command's topic, and its function as "module:function", imported only when it is needed.
_CUSTOM_COMMANDS = {
    "demo": (STARTING, "demo:demo"),
    "ui": (STARTING, "ui:ui"),
    "import": (MOVING, "import_:import_"),
    "export": (MOVING, "export:export"),
    "copy": (MOVING, "copy:copy"),
    "backup": (MOVING, "copy:backup"),
    "install": (AGENTS, "install:install"),
    "uninstall": (AGENTS, "install:uninstall"),
    "doctor": (AGENTS, "doctor:doctor"),
    "project": (AGENTS, "project:project"),
    "hook": (AGENTS, "hook:hook"),
    "mcp": (AGENTS, "mcp:mcp"),
    "serve": (AGENTS, "serve:serve"),
    "token": (AGENTS, "serve:token"),
    "enrich": (CONNECTIONS, "enrich:enrich"),
    "watch": (UPKEEP, "watch:watch"),
    "worker": (UPKEEP, "worker:worker"),
}
_OPERATION_COMMANDS = {
    operation.command: operation for operation in OPERATIONS.values() if not operation.route_only
}


def topics() -> dict[str, str]:
    """The topic of every command, in the order of the help."""
    topic_by_command = {name: operation.topic for name, operation in _OPERATION_COMMANDS.items()}
    topic_by_command |= {name: topic for name, (topic, _) in _CUSTOM_COMMANDS.items()}
    names = sorted(topic_by_command, key=lambda name: TOPICS.index(topic_by_command[name]))
    return {name: topic_by_command[name] for name in names}


def function_of(command: str) -> Callable[..., object]:
    """The function that does a command's work. Its first parameter is a `Terminal`."""
    if command in _OPERATION_COMMANDS:
        return command_for(_OPERATION_COMMANDS[command])
    _, location = _CUSTOM_COMMANDS[command]
    module_name, _, name = location.partition(":")
    module = importlib.import_module(f"ecphora.cli.{module_name}")
    function: Callable[..., object] = getattr(module, name)
    return function
