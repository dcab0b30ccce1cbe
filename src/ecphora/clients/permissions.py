"""Let the tools that only read run without a prompt. A tool that writes is never granted.

Codex and VS Code need no setting: they go by each tool's `readOnlyHint`.
"""

from collections.abc import Sequence

from ecphora.clients.files import SettingsFile
from ecphora.clients.known import SERVER_NAME, Client

_GEMINI_POLICY = f"""\
# `ecphora install gemini` wrote this: Ecphora's tools that only read need no confirmation.
[[rule]]
mcpName = "{SERVER_NAME}"
toolName = "*"
toolAnnotations = {{ readOnlyHint = true }}
decision = "allow"
priority = 1  # so that any rule of your own wins
"""
# Where a client has its rules, and how it writes a tool's name in them.
_RULES = {
    "claude-code": (["permissions", "allow"], f"mcp__{SERVER_NAME}__{{}}"),
    "cursor": (["mcpAllowlist"], f"{SERVER_NAME}:{{}}"),
    "opencode": (["permission"], f"{SERVER_NAME}_{{}}"),
}


def allow(file: SettingsFile, client: Client, tools: Sequence[str]) -> None:
    if client.name == "gemini":
        file.text = file.text or _GEMINI_POLICY
        return
    path, pattern = _RULES[client.name]
    rules = [pattern.format(tool) for tool in tools]
    if client.name == "opencode":
        if _asks_for_every_tool(file):
            for rule in rules:
                file.put([*path, rule], file.table(*path).get(rule, "allow"))
    # A new list in Cursor's file would replace the one that the user keeps in the application.
    elif client.name != "cursor" or path[0] in file.table():
        for rule in rules:
            if rule not in (listed := file.items(*path)):
                file.put([*path, len(listed)], rule)


def disallow(file: SettingsFile, client: Client) -> None:
    """Take out the rules for reading tools. Any that the user made for other tools stay."""
    if client.name == "gemini":
        file.text = file.text.replace(_GEMINI_POLICY, "")
        return
    from ecphora.operations import OPERATIONS

    path, pattern = _RULES[client.name]
    rules = [pattern.format(name) for name, each in OPERATIONS.items() if each.effect == "read"]
    if client.name == "opencode":
        for rule in rules if _asks_for_every_tool(file) else []:
            if file.table(*path).get(rule) == "allow":
                file.remove([*path, rule])
        return
    remove = file.remove if client.name == "cursor" else file.prune
    for index, rule in reversed(list(enumerate(file.items(*path)))):
        if rule in rules:
            remove([*path, index])


def _asks_for_every_tool(file: SettingsFile) -> bool:
    """opencode allows a tool unless told otherwise. A rule for all of Ecphora's is left to hold."""
    rules = file.table().get("permission")
    if not isinstance(rules, dict) or rules.get("*") != "ask":
        return False
    return not any(rule.startswith(SERVER_NAME) and "*" in rule for rule in rules)
