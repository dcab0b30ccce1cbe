"""Work out the edits that connect a client to Ecphora, or disconnect it. Nothing is saved here."""

import shlex
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ecphora.clients.files import SettingsFile
from ecphora.clients.known import Client

SERVER_NAME = "ecphora"  # the key of Ecphora's entry among a client's MCP servers
# The events to install a hook for. Each maps to a pattern for the tool names that trigger the hook,
# or to None if the event is not about a tool.
HOOK_EVENTS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": "Bash",
    "PostToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit",  # an edit may be what fixes an error
    "PostToolUseFailure": "Bash",
}
_HOOK_TIMEOUT_SECONDS = 20  # the client's default is ten minutes


class Hook(NamedTuple):
    """A handler in a client's settings that runs `ecphora hook`.

    The settings hold a list of groups for each event, and a list of handlers in each group:
    {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HANDLER]}]}}
    """

    event: str
    group_index: int
    handler_index: int
    command: list[str]  # the program and its arguments

    @property
    def path(self) -> list[str | int]:
        """The keys and list positions that lead to the handler."""
        return ["hooks", self.event, self.group_index, "hooks", self.handler_index]


def connect(
    client: Client, *, where: Mapping[str, str] | None = None, tools: str | None = None
) -> list[SettingsFile]:
    """The client's settings files, edited to run Ecphora. Other options already there are kept.

    - `where`: options for both the server and the hooks, such as {"--store": "/data/brain.db"}.
    - `tools`: the value of the server's --tools option.
    """
    shared_options = where or {}
    server_options = {**shared_options, "--tools": tools} if tools else shared_options
    files = [SettingsFile(client.servers_file)]
    _add_server(files[0], client, server_options)
    if client.hooks_file:
        files.append(SettingsFile(client.hooks_file))
        _add_hooks(files[1], shared_options)
    return files


def disconnect(client: Client) -> list[SettingsFile]:
    """The client's settings files, edited to remove Ecphora's server and hooks."""
    files = [SettingsFile(client.servers_file)]
    if SERVER_NAME in files[0].table(client.servers_key):
        files[0].remove([client.servers_key, SERVER_NAME])
    if client.hooks_file:
        files.append(SettingsFile(client.hooks_file))
        # Last first, because removing a hook shifts the list positions of those after it.
        for hook in reversed(find_hooks(files[1])):
            _remove_hook(files[1], hook)
    return files


def installed_option(client: Client, flag: str) -> str | None:
    """The value that an earlier install gave to an option, such as "--store"."""
    entry = SettingsFile(client.servers_file).table(client.servers_key, SERVER_NAME)
    return option_value(command_of(entry), flag)


def option_value(command: Sequence[str], flag: str) -> str | None:
    """The value in a command of `FLAG VALUE` or `FLAG=VALUE`."""
    for word, next_word in pairwise([*command, ""]):
        name, _, value = word.partition("=")
        if name == flag:
            return value or next_word
    return None


def find_hooks(file: SettingsFile) -> list[Hook]:
    """Ecphora's hooks in a settings file, without the user's other hooks."""
    hooks = []
    for event in file.table("hooks"):
        for group_index in range(len(file.items("hooks", event))):
            handlers = file.items("hooks", event, group_index, "hooks")
            for handler_index, handler in enumerate(handlers):
                command = command_of(handler, shell=True)
                if _arguments_after("hook", command) is not None:
                    hooks.append(Hook(event, group_index, handler_index, command))
    return hooks


def command_of(entry: Any, *, shell: bool = False) -> list[str]:
    """The program and arguments in a server's entry or a hook's handler; [] if it has none.

    With `shell`, a "command" that has no separate "args" is split as a shell would split it.
    """
    match entry:
        case {"command": str(command), "args": list(arguments)}:
            return [command, *map(str, arguments)]
        case {"command": str(command)}:
            try:
                return shlex.split(command) if shell else [command]
            except ValueError:
                return []
    return []


def _ecphora_command() -> list[str]:
    """The command that runs this installation, by full path: a desktop client has no shell PATH."""
    # `shutil.which` is avoided because on Windows it looks in the current folder first.
    name = "ecphora.exe" if sys.platform == "win32" else "ecphora"
    if (script := Path(sysconfig.get_path("scripts"), name)).is_file():
        return [script.as_posix()]
    # -P keeps the working folder off sys.path, where a project's json.py would shadow the real one.
    return [Path(sys.executable).as_posix(), "-P", "-m", "ecphora"]


def _arguments_after(subcommand: str, command: list[str]) -> list[str] | None:
    """What follows `ecphora SUBCOMMAND` in a command; None if the command runs something else."""
    for index, (word, next_word) in enumerate(pairwise(command)):
        # PureWindowsPath splits at both kinds of slash, and `stem` drops ".exe".
        if PureWindowsPath(word).stem == "ecphora" and next_word == subcommand:
            return command[index + 2 :]
    return None


def _with_options(old_arguments: Sequence[str], options: Mapping[str, str]) -> list[str]:
    """The arguments with each option set: replaced if it is there already, or else appended."""
    arguments = list(old_arguments)
    for flag, value in options.items():
        arguments = [word for word in arguments if not word.startswith(f"{flag}=")]
        index = arguments.index(flag) if flag in arguments else len(arguments)
        arguments[index : index + 2] = [flag, value]
    return arguments


def _add_server(file: SettingsFile, client: Client, options: Mapping[str, str]) -> None:
    path = [client.servers_key, SERVER_NAME]
    old_entry = file.table(*path)
    old_arguments = _arguments_after("mcp", command_of(old_entry))
    if old_entry and old_arguments is None:
        # The old entry doesn't run `ecphora mcp`, and its fields, such as "url", could clash with
        # the new ones.
        file.remove(path)
    starting_arguments = client.mcp_arguments if old_arguments is None else old_arguments
    program, *python_arguments = _ecphora_command()
    arguments = [*python_arguments, "mcp", *_with_options(starting_arguments, options)]
    # Each field is set separately, so that the user's own fields, such as "env", stay.
    if client.has_type_field:
        file.put([*path, "type"], "stdio")
    file.put([*path, "command"], program)
    file.put([*path, "args"], arguments)


def _add_hooks(file: SettingsFile, options: Mapping[str, str]) -> None:
    old_hooks = {hook.event: hook for hook in find_hooks(file)}
    first_old_hook = next(iter(old_hooks.values()), None)
    old_arguments = _arguments_after("hook", first_old_hook.command) if first_old_hook else None
    command = [*_ecphora_command(), "hook", *_with_options(old_arguments or (), options)]
    handler = {"type": "command", "command": shlex.join(command), "timeout": _HOOK_TIMEOUT_SECONDS}
    for event, tool_pattern in HOOK_EVENTS.items():
        if event not in old_hooks:
            matcher = {"matcher": tool_pattern} if tool_pattern else {}
            group_count = len(file.items("hooks", event))
            file.put(["hooks", event, group_count], {**matcher, "hooks": [handler]})
        elif old_hooks[event].command != command:
            fields = file.table(*old_hooks[event].path)
            fields.pop("args", None)  # the new "command" includes its arguments
            file.put(old_hooks[event].path, {**fields, "command": handler["command"]})


def _remove_hook(file: SettingsFile, hook: Hook) -> None:
    """Remove the handler, and any enclosing list or object that would be left empty."""
    if len(file.items("hooks", hook.event, hook.group_index, "hooks")) > 1:
        file.remove(hook.path)
    elif len(file.items("hooks", hook.event)) > 1:
        file.remove(["hooks", hook.event, hook.group_index])
    elif len(file.table("hooks")) > 1:
        file.remove(["hooks", hook.event])
    else:
        file.remove(["hooks"])
