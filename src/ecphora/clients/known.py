"""The clients that Ecphora can connect itself to, and where each keeps its user's settings."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from ecphora.errors import InputError


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    servers_file: Path
    servers_key: str = "mcpServers"
    states_type: bool = True  # whether an entry says "type": "stdio"
    arguments: tuple[str, ...] = ()  # for `ecphora mcp`
    hooks_file: Path | None = None


def clients() -> list[Client]:
    home = Path.home()
    applications = _applications_folder(home)
    claude = _folder_in("CLAUDE_CONFIG_DIR")
    codex = _folder_in("CODEX_HOME") or home / ".codex"
    return [
        Client(
            "claude-code",
            "Claude Code",
            (claude or home) / ".claude.json",
            hooks_file=(claude or home / ".claude") / "settings.json",
        ),
        Client(
            "claude-desktop",
            "Claude Desktop",
            applications / "Claude" / "claude_desktop_config.json",
            states_type=False,
        ),
        # The others start a server in the project's folder, or name it in the environment.
        Client(
            "cursor",
            "Cursor",
            home / ".cursor" / "mcp.json",
            arguments=("--project", "${workspaceFolder}"),
        ),
        Client("vscode", "VS Code", applications / "Code" / "User" / "mcp.json", "servers"),
        Client("codex", "Codex", codex / "config.toml", "mcp_servers", states_type=False),
    ]


def find_client(name: str) -> Client:
    """The client with a name, however it is spaced or capitalised."""
    known = clients()
    for client in known:
        if _letters(name) == _letters(client.name):
            return client
    names = ", ".join(client.name for client in known)
    raise InputError(f"There is no client {name!r:.60}: use one of {names}.")


def _applications_folder(home: Path) -> Path:
    """Where desktop applications keep settings. Unlike platformdirs, they heed no XDG on macOS."""
    if sys.platform == "darwin":
        return home / "Library" / "Application Support"
    if sys.platform == "win32":
        return _folder_in("APPDATA") or home / "AppData" / "Roaming"
    return _folder_in("XDG_CONFIG_HOME") or home / ".config"


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))


def _folder_in(variable: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(variable)) else None
