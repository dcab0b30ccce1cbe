"""Work out the edits that connect a client to Ecphora, or disconnect it. Nothing is saved here."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecphora.clients import permissions
from ecphora.clients.commands import (
    arguments_after,
    command_of,
    ecphora_command,
    option_value,
    with_options,
)
from ecphora.clients.files import SettingsFile, TextFile
from ecphora.clients.hooks import add_hooks, find_hooks, remove_hooks
from ecphora.clients.known import SERVER_NAME, Client
from ecphora.clients.plugin import plugin_command, plugin_text

# Codex sends its first request without the tools of a server that takes over a second to start.
# `required = true` would make it wait too, but then a broken Ecphora would stop Codex.
_CODEX_WAIT = "mcp_optional_startup_grace_ms"
_CODEX_WAIT_LINE = f"{_CODEX_WAIT} = 5000  # added by `ecphora install`"


class _Files(dict[Path, SettingsFile]):
    """Each file is read once, since a client may keep its servers and its hooks in the same one."""

    def __missing__(self, path: Path) -> SettingsFile:
        return self.setdefault(path, SettingsFile(path))


def connect(
    client: Client,
    *,
    where: Mapping[str, str] | None = None,
    tools: str | None = None,
    reading_tools: Sequence[str] = (),
) -> list[TextFile]:
    """The client's files, edited to run Ecphora. Other options already there are kept.

    - `where`: options for both the server and the hooks, such as {"--store": "/data/brain.db"}.
    - `tools`: the value of the server's --tools option.
    - `reading_tools`: the tools to allow without a prompt.
    """
    options = dict(where or {})
    files, plugins = _Files(), []
    servers = files[client.servers_file]
    if client.name == "codex" and _CODEX_WAIT not in servers.table():
        servers.add_line(_CODEX_WAIT_LINE)
    server = _add_server(servers, client, options | ({"--tools": tools} if tools else {}))
    if client.hooks:
        settings = files[client.hooks.file]
        old_command = next((hook.command for hook in find_hooks(settings)), [])
        add_hooks(settings, client.hooks, _hook_command(client, old_command, server, options))
    if client.plugin_file:
        plugins.append(plugin := TextFile(client.plugin_file))
        old_command = plugin_command(plugin.text)
        plugin.text = plugin_text(_hook_command(client, old_command, server, options))
    if client.permissions_file:
        permissions.allow(files[client.permissions_file], client, reading_tools)
    return [*files.values(), *plugins]


def disconnect(client: Client) -> list[TextFile]:
    """The client's files, edited to remove all that `connect` adds."""
    files, plugins = _Files(), []
    servers = files[client.servers_file]
    if SERVER_NAME in servers.table(client.servers_key):
        servers.prune([client.servers_key, SERVER_NAME])
    if client.name == "codex":
        servers.remove_line(_CODEX_WAIT_LINE)
    if client.hooks:
        remove_hooks(files[client.hooks.file], client.hooks)
    if client.plugin_file and plugin_command((plugin := TextFile(client.plugin_file)).text):
        plugin.text = ""
        plugins.append(plugin)
    if client.permissions_file:
        permissions.disallow(files[client.permissions_file], client)
    return [*files.values(), *plugins]


def server_entry(client: Client) -> dict[str, Any]:
    """Ecphora's entry among the client's MCP servers; {} if it has none."""
    return SettingsFile(client.servers_file).table(client.servers_key, SERVER_NAME)


def installed_option(client: Client, flag: str) -> str | None:
    """The value that an earlier install gave to an option, such as "--store"."""
    return option_value(command_of(server_entry(client)), flag)


def lacking_fields(client: Client, entry: Mapping[str, Any]) -> dict[str, Any]:
    """The fields to set in a server's entry. The user's own values stay, and a list is added to."""
    fields = {}
    for name, wanted in client.server_fields.items():
        value = entry.get(name, wanted)
        if isinstance(value, list) and isinstance(wanted, list):
            value = value + [item for item in wanted if item not in value]
        if value != entry.get(name):
            fields[name] = value
    return fields


def _add_server(file: SettingsFile, client: Client, options: Mapping[str, str]) -> list[str]:
    """Returns the server's command."""
    path = [client.servers_key, SERVER_NAME]
    arguments = arguments_after("mcp", command_of(file.table(*path)))
    if arguments is None:
        arguments = list(client.mcp_arguments)
        # An entry that doesn't run `ecphora mcp` has fields, such as "url", that could clash.
        if file.table(*path):
            file.remove(path)
    command = [*ecphora_command(), "mcp", *with_options(arguments, options)]
    fields: dict[str, Any] = {"command": command}
    if client.has_args_field:
        fields = {"command": command[0], "args": command[1:]}
    # Each field is set separately, so that the user's own fields, such as "env", stay.
    for name, value in (fields | lacking_fields(client, file.table(*path))).items():
        file.put([*path, name], value)
    return command


def _hook_command(
    client: Client, old_command: list[str], server_command: list[str], given: Mapping[str, str]
) -> list[str]:
    """An option that is neither given nor set already is the server's, so that the two agree."""
    options = {} if client.name == "claude-code" else {"--client": client.name}
    for flag in ("--store", "--brain", "--embedder", "--reader"):
        if not option_value(old_command, flag) and (value := option_value(server_command, flag)):
            options[flag] = value
    old_arguments = arguments_after("hook", old_command) or []
    return [*ecphora_command(), "hook", *with_options(old_arguments, {**options, **given})]
