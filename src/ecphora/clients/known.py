"""The clients that Ecphora can connect itself to, and where each keeps its user's settings."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecphora.errors import InputError

SERVER_NAME = "ecphora"  # the key of Ecphora's entry among a client's MCP servers

_STDIO = {"type": "stdio"}
# Codex gives a server only a few variables unless it is told of more. With any of these missing,
# the server and the hooks could open different stores, models or sockets.
_SERVER_VARIABLES = [
    *(f"XDG_{name}" for name in ("DATA_HOME", "CACHE_HOME", "CONFIG_HOME", "RUNTIME_DIR")),
    *(f"HF_{name}" for name in ("HOME", "ENDPOINT")),
    *(f"HF_HUB_{name}" for name in ("CACHE", "OFFLINE", "DISABLE_TELEMETRY")),
    *(f"ECPHORA_{name}" for name in ("STORE", "BRAIN", "EMBEDDER", "READER", "CAPTURE")),
    *(f"ECPHORA_ENRICH_{name}" for name in ("URL", "MODEL", "KEY")),
    "TMPDIR",
]


@dataclass(frozen=True)
class Hooks:
    """A client's settings for hooks."""

    file: Path
    # The events that get a hook, each with the names that trigger it, such as "Bash|PowerShell".
    # With "", it always runs. The edit tools are there since an edit may be what fixes an error.
    events: Mapping[str, str]
    timeout: int = 20  # in the client's unit, which is mostly seconds
    has_groups: bool = True  # a matcher is shared by a group of handlers, and not part of one
    must_succeed: bool = False  # a hook that fails, as when its program is gone, blocks the prompt


@dataclass(frozen=True)
class Client:
    name: str  # as given to `ecphora install`
    title: str  # as shown in messages
    servers_file: Path  # the settings file that lists the client's MCP servers
    servers_key: str = "mcpServers"  # the top-level key of that list
    server_fields: Mapping[str, Any] = field(default_factory=dict)  # besides its command
    has_args_field: bool = True  # or else "command" is a list of the program and its arguments
    mcp_arguments: tuple[str, ...] = ()  # extra arguments for `ecphora mcp`
    hooks: Hooks | None = None
    plugin_file: Path | None = None  # for a client that has plugins in place of hooks
    permissions_file: Path | None = None  # where tools are allowed to run without a prompt
    user_step: str = ""  # what only the user can do to finish the install


def known_clients() -> list[Client]:
    home = Path.home()
    app_settings = _app_settings_folder(home)
    vscode_file = app_settings / "Code" / "User" / "mcp.json"
    return [
        _claude_code(home),
        _claude_desktop(app_settings),
        _cursor(home / ".cursor"),
        Client("vscode", "VS Code", vscode_file, "servers", _STDIO),
        _codex(_folder_from_env("CODEX_HOME") or home / ".codex"),
        _gemini((_folder_from_env("GEMINI_CLI_HOME") or home) / ".gemini"),
        _opencode((_folder_from_env("XDG_CONFIG_HOME") or home / ".config") / "opencode"),
    ]


def find_client(name: str) -> Client:
    """The client with a name, however it is spaced or capitalised."""
    clients = known_clients()
    for client in clients:
        if _lowercase_letters(name) in map(_lowercase_letters, (client.name, client.title)):
            return client
    names = ", ".join(client.name for client in clients)
    raise InputError(f"There is no client {name!r:.60}: use one of {names}.")


def _claude_code(home: Path) -> Client:
    folder = _folder_from_env("CLAUDE_CONFIG_DIR")
    settings = (folder or home / ".claude") / "settings.json"
    events = {
        "SessionStart": "",
        "SubagentStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": "Bash|PowerShell",
        "PostToolUse": "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        "PostToolUseFailure": "Bash|PowerShell",
        "Stop": "",
    }
    return Client(
        "claude-code",
        "Claude Code",
        (folder or home) / ".claude.json",
        # With alwaysLoad the first request has the tools: it waits for them, for up to 5 seconds.
        server_fields={**_STDIO, "alwaysLoad": True},
        hooks=Hooks(settings, events),
        permissions_file=settings,
    )


def _claude_desktop(app_settings: Path) -> Client:
    folder = app_settings / "Claude"
    if sys.platform == "win32" and (local := _folder_from_env("LOCALAPPDATA")):
        # A packaged build reads its own copy of that folder (anthropics/claude-code#26073).
        folder = min(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"), default=folder)
    return Client("claude-desktop", "Claude Desktop", folder / "claude_desktop_config.json")


def _cursor(folder: Path) -> Client:
    events = {
        "sessionStart": "",
        "beforeSubmitPrompt": "",
        "postToolUse": "Shell",
        "postToolUseFailure": "Shell",
        "afterFileEdit": "",
        "afterAgentResponse": "",
        "preCompact": "",
    }
    return Client(
        "cursor",
        "Cursor",
        folder / "mcp.json",
        server_fields=_STDIO,
        # Cursor fills this in. The other clients start the server in the project's folder, set a
        # variable, or offer the folder as an MCP root.
        mcp_arguments=("--project", "${workspaceFolder}"),
        hooks=Hooks(folder / "hooks.json", events, has_groups=False),
        permissions_file=folder / "permissions.json",
    )


def _codex(folder: Path) -> Client:
    events = {
        "SessionStart": "",
        "SubagentStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": "Bash",  # its name for every shell
        "PostToolUse": "Bash|apply_patch",
        "Stop": "",
    }
    return Client(
        "codex",
        "Codex",
        folder / "config.toml",
        "mcp_servers",
        {"env_vars": _SERVER_VARIABLES},
        hooks=Hooks(folder / "hooks.json", events),
        user_step="Codex runs no hook until you trust it: start Codex, and review them in /hooks.",
    )


def _gemini(folder: Path) -> Client:
    settings = folder / "settings.json"
    events = {
        "SessionStart": "",
        "BeforeAgent": "",
        "AfterTool": "run_shell_command|write_file|replace",
        "AfterAgent": "",
        "PreCompress": "manual",
    }
    return Client(
        "gemini",
        "Gemini CLI",
        settings,
        hooks=Hooks(settings, events, timeout=20_000, must_succeed=True),
        permissions_file=folder / "policies" / "ecphora.toml",
        user_step="Gemini CLI starts the server only in a folder that you have told it to trust.",
    )


def _opencode(folder: Path) -> Client:
    commented = folder / "opencode.jsonc"
    settings = commented if commented.exists() else folder / "opencode.json"
    return Client(
        "opencode",
        "opencode",
        settings,
        "mcp",
        {"type": "local"},
        has_args_field=False,
        plugin_file=folder / "plugins" / "ecphora.js",
        permissions_file=settings,
        user_step="Be online at opencode's next start: it fetches a package for any plugin.",
    )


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
