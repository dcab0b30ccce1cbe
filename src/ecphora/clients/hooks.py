"""Add Ecphora's hooks to a client's settings, find them there, and take them out.

Most clients hold a list of groups for each event, and a list of handlers in each group:
{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HANDLER]}]}}
Cursor has no groups: {"version": 1, "hooks": {"postToolUse": [{"matcher": "Shell", **HANDLER}]}}
"""

import re
from typing import NamedTuple

from ecphora.clients.commands import arguments_after, command_of, shell_line
from ecphora.clients.files import SettingsFile
from ecphora.clients.known import Hooks


class Hook(NamedTuple):
    """A handler in a client's settings that runs `ecphora hook`."""

    event: str
    path: list[str | int]  # the keys and list positions that lead to it
    matcher: str
    command: list[str]  # the program and its arguments


def find_hooks(file: SettingsFile) -> list[Hook]:
    """Ecphora's hooks in a settings file, without the user's other hooks."""
    hooks = []
    for event, groups in file.table("hooks").items():
        # Gemini CLI once kept options here, such as "enabled": true and "disabled": [NAME].
        for index, group in enumerate(groups if isinstance(groups, list) else []):
            if not isinstance(group, dict):
                continue
            path: list[str | int] = ["hooks", event, index]
            handlers = [(path, group)]
            for position, handler in enumerate(file.items(*path, "hooks")):
                handlers.append(([*path, "hooks", position], handler))
            for place, handler in handlers:
                command = command_of(handler, shell=True)
                if arguments_after("hook", command) is not None:
                    hooks.append(Hook(event, place, str(group.get("matcher") or ""), command))
    return hooks


def unheard(wanted: Hooks, hooks: list[Hook]) -> dict[str, list[str]]:
    """The events that lack a hook, each with the tools that no matcher covers ("" for any)."""
    missing = {}
    for event, names in wanted.events.items():
        matchers = [hook.matcher for hook in hooks if hook.event == event]
        if uncovered := [name for name in names.split("|") if not _is_matched(name, matchers)]:
            missing[event] = uncovered
    return missing


def add_hooks(file: SettingsFile, wanted: Hooks, command: list[str]) -> None:
    """The hooks that are there already keep the fields that the user gave them."""
    line = shell_line(command, must_succeed=wanted.must_succeed)
    if not wanted.has_groups and "version" not in file.table():
        file.put(["version"], 1)
    for hook in find_hooks(file):
        if hook.command != command or wanted.must_succeed:
            file.put([*hook.path, "command"], line)
            if "args" in file.table(*hook.path):  # the new "command" includes its arguments
                file.remove([*hook.path, "args"])
    for event in unheard(wanted, find_hooks(file)):
        # A matcher is never widened where it stands, since the user's handlers may share it.
        handler = {"type": "command", "command": line, "timeout": wanted.timeout}
        for hook in reversed([hook for hook in find_hooks(file) if hook.event == event]):
            handler = file.table(*hook.path)
            _remove_hook(file, hook)
        matcher = {"matcher": wanted.events[event]} if wanted.events[event] else {}
        group = {**matcher, "hooks": [handler]} if wanted.has_groups else handler | matcher
        file.put(["hooks", event, len(file.items("hooks", event))], group)


def remove_hooks(file: SettingsFile, wanted: Hooks) -> None:
    hooks = find_hooks(file)
    for hook in reversed(hooks):  # removing a hook shifts the list positions of those after it
        _remove_hook(file, hook)
    if hooks and not wanted.has_groups and list(file.table()) == ["version"]:
        file.prune(["version"])


def _remove_hook(file: SettingsFile, hook: Hook) -> None:
    group = hook.path[:3]
    file.prune(hook.path if len(file.items(*group, "hooks")) > 1 else group)


def _is_matched(name: str, matchers: list[str]) -> bool:
    if not name:  # any hook will do: the user may have narrowed it, as to "startup|resume"
        return bool(matchers)
    try:
        return any(matcher in ("", "*") or re.fullmatch(matcher, name) for matcher in matchers)
    except re.error:
        return False
