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

SERVER = "ecphora"
HOOK_EVENTS = {  # each with the tools that it is limited to
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": "Bash",
    "PostToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit",  # an edit may be what fixes an error
    "PostToolUseFailure": "Bash",
}
_HOOK_TIMEOUT = 20  # seconds; the client's own limit is ten minutes


class Hook(NamedTuple):
    """One of our handlers in a client's settings."""

    event: str
    group: int
    position: int
    words: list[str]

    @property
    def path(self) -> list[str | int]:
        return ["hooks", self.event, self.group, "hooks", self.position]


def connect(
    client: Client, *, where: Mapping[str, str] | None = None, tools: str | None = None
) -> list[SettingsFile]:
    """The client's files, edited. `where` holds options, such as --store, for server and hooks.

    The other options of an earlier install are kept.
    """
    files = [SettingsFile(client.servers_file)]
    _add_server(files[0], client, {**(where or {}), **({"--tools": tools} if tools else {})})
    if client.hooks_file:
        files.append(SettingsFile(client.hooks_file))
        _add_hooks(files[1], where or {})
    return files


def disconnect(client: Client) -> list[SettingsFile]:
    """The client's files, without our server and hooks."""
    files = [SettingsFile(client.servers_file)]
    if SERVER in files[0].table(client.servers_key):
        files[0].remove([client.servers_key, SERVER])
    if client.hooks_file:
        files.append(SettingsFile(client.hooks_file))
        for hook in reversed(find_hooks(files[1])):
            _remove_hook(files[1], hook)
    return files


def installed_store(client: Client) -> str | None:
    """The store that an earlier install named."""
    entry = SettingsFile(client.servers_file).table(client.servers_key, SERVER)
    return store_in(command_of(entry))


def store_in(words: Sequence[str]) -> str | None:
    """The value of --store in a command."""
    for word, following in pairwise([*words, ""]):
        flag, _, value = word.partition("=")
        if flag == "--store":
            return value or following
    return None


def find_hooks(file: SettingsFile) -> list[Hook]:
    found = []
    for event in file.table("hooks"):
        for group in range(len(file.items("hooks", event))):
            for position, handler in enumerate(file.items("hooks", event, group, "hooks")):
                if _options_after("hook", words := command_of(handler, shell=True)) is not None:
                    found.append(Hook(event, group, position, words))
    return found


def command_of(entry: Any, *, shell: bool = False) -> list[str]:
    """The words of the command in a server's entry or a hook's handler."""
    match entry:
        case {"command": str(command), "args": list(arguments)}:
            return [command, *map(str, arguments)]
        case {"command": str(command)}:
            try:
                return shlex.split(command) if shell else [command]
            except ValueError:
                return []
    return []


def _program() -> list[str]:
    """This installation, by its full path: a desktop client doesn't have the shell's PATH."""
    # Not `shutil.which`, which on Windows looks in the current folder first.
    name = "ecphora.exe" if sys.platform == "win32" else "ecphora"
    if (script := Path(sysconfig.get_path("scripts"), name)).is_file():
        return [script.as_posix()]
    # -P keeps a project's own files from standing in for the modules that we import.
    return [Path(sys.executable).as_posix(), "-P", "-m", "ecphora"]


def _options_after(command: str, words: list[str]) -> list[str] | None:
    """What follows `ecphora COMMAND`, or None if the words run something else."""
    for place, word in enumerate(words):
        if PureWindowsPath(word).stem == "ecphora" and words[place + 1 : place + 2] == [command]:
            return words[place + 2 :]
    return None


def _with_options(earlier: Sequence[str], options: Mapping[str, str]) -> list[str]:
    words = list(earlier)
    for flag, value in options.items():
        words = [word for word in words if not word.startswith(f"{flag}=")]
        place = words.index(flag) if flag in words else len(words)
        words[place : place + 2] = [flag, value]
    return words


def _add_server(file: SettingsFile, client: Client, options: Mapping[str, str]) -> None:
    path = [client.servers_key, SERVER]
    entry = file.table(*path)
    earlier = _options_after("mcp", command_of(entry))
    if entry and earlier is None:
        file.remove(path)  # such as a server at a URL, whose fields would clash with ours
    tail = _with_options(client.arguments if earlier is None else earlier, options)
    program, *leading = _program()
    arguments = [*leading, "mcp", *tail]
    fields = {"type": "stdio"} if client.states_type else {}
    for name, value in {**fields, "command": program, "args": arguments}.items():
        file.put([*path, name], value)


def _add_hooks(file: SettingsFile, options: Mapping[str, str]) -> None:
    hooks = {hook.event: hook for hook in find_hooks(file)}
    earlier = next((_options_after("hook", hook.words) for hook in hooks.values()), None)
    words = [*_program(), "hook", *_with_options(earlier or (), options)]
    handler = {"type": "command", "command": shlex.join(words), "timeout": _HOOK_TIMEOUT}
    for event, tool in HOOK_EVENTS.items():
        if event not in hooks:
            group = {**({"matcher": tool} if tool else {}), "hooks": [handler]}
            file.put(["hooks", event, len(file.items("hooks", event))], group)
        elif hooks[event].words != words:
            fields = file.table(*hooks[event].path)
            fields.pop("args", None)
            file.put(hooks[event].path, {**fields, "command": handler["command"]})


def _remove_hook(file: SettingsFile, hook: Hook) -> None:
    """Remove the handler, and the group, event and section that held nothing else."""
    path = hook.path
    if len(file.items(*path[:4])) == 1:
        path = path[:3]
        if len(file.items(*path[:2])) == 1:
            path = path[:2] if len(file.table("hooks")) > 1 else path[:1]
    file.remove(path)
