"""The clients that Ecphora can connect itself to, and where each keeps its user's settings."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from ecphora.errors import InputError


@dataclass(frozen=True)
class Client:
    name: str  # as given to `ecphora install`
    title: str  # as shown in messages
    servers_file: Path  # the settings file that lists the client's MCP servers
    servers_key: str = "mcpServers"  # the top-level key of that list
    has_type_field: bool = True  # whether a server's entry has the field "type": "stdio"
    mcp_arguments: tuple[str, ...] = ()  # extra arguments for `ecphora mcp`
    hooks_file: Path | None = None  # None if Ecphora installs no hooks in this client


def known_clients() -> list[Client]:
    home = Path.home()
    app_settings = _app_settings_folder(home)
    claude_folder = _folder_from_env("CLAUDE_CONFIG_DIR")
    codex_folder = _folder_from_env("CODEX_HOME") or home / ".codex"
    return [
        Client(
            "claude-code",
            "Claude Code",
            (claude_folder or home) / ".claude.json",
            hooks_file=(claude_folder or home / ".claude") / "settings.json",
        ),
        Client(
            "claude-desktop",
            "Claude Desktop",
            app_settings / "Claude" / "claude_desktop_config.json",
            has_type_field=False,
        ),
        # Cursor needs `--project`, and fills in ${workspaceFolder} itself. The other clients that
        # have projects start the server in the project's folder, or set an environment variable.
        Client(
            "cursor",
            "Cursor",
            home / ".cursor" / "mcp.json",
            mcp_arguments=("--project", "${workspaceFolder}"),
        ),
        Client("vscode", "VS Code", app_settings / "Code" / "User" / "mcp.json", "servers"),
        Client("codex", "Codex", codex_folder / "config.toml", "mcp_servers", has_type_field=False),
    ]


def find_client(name: str) -> Client:
    """The client with a name, however it is spaced or capitalised."""
    clients = known_clients()
    for client in clients:
        if _lowercase_letters(name) == _lowercase_letters(client.name):
            return client
    names = ", ".join(client.name for client in clients)
    raise InputError(f"There is no client {name!r:.60}: use one of {names}.")


def _app_settings_folder(home: Path) -> Path:
    """The folder where desktop applications keep their settings.

    platformdirs is not used, since on macOS it obeys XDG_CONFIG_HOME and these applications don't.
    """
    if sys.platform == "darwin":
        return home / "Library" / "Application Support"
    if sys.platform == "win32":
        return _folder_from_env("APPDATA") or home / "AppData" / "Roaming"
    return _folder_from_env("XDG_CONFIG_HOME") or home / ".config"


def _lowercase_letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))


def _folder_from_env(variable: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(variable)) else None
