"""Write docs/tools.md from the tools that the MCP server lists.

Run `python -m scripts.tools_page` after changing an operation.
"""

import json
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from ecphora import Brain
from ecphora.operations.topics import TOPICS
from ecphora.server.arguments import schema_of
from ecphora.server.brains import BrainPool
from ecphora.server.service import Service
from ecphora.server.tokens import FULL_ACCESS
from ecphora.server.tools import CORE_TOOLS, Tools

PAGE = Path(__file__).parent.parent / "docs" / "tools.md"

INTRODUCTION = """\
<!-- This page is written by `python -m scripts.tools_page`. -->

# Tools and routes

Each operation below is an [HTTP route](http.md), `POST /v1/NAME`. Unless it is marked "HTTP only",
it is also an [MCP tool](agents.md): `ecphora mcp` offers the core tools, and `--tools all` the
rest. Arguments in bold are required.

The core tools are {core}.

Over MCP, every tool takes three more arguments:

| Argument | Type | Meaning |
|---|---|---|
| `personal` | boolean | Use the user's personal brain, not the project's. |
| `budget` | integer | The most tokens in the reply, from 50 to 20,000. Default: `2000`. |
| `start` | integer | Where to go on with a reply that was cut. The cut reply gives the number. |"""

EFFECTS = {
    "read": "Reads.",
    "write": "Writes.",
    "destructive": "Destroys, and needs `--allow-erase`.",
}


def page() -> str:
    """The text that docs/tools.md should have."""
    service = Service(BrainPool(Brain), allow_erase=True)
    tools = {tool["name"] for tool in Tools(service, "all").describe(FULL_ACCESS)}
    ordered = sorted(service.operations.values(), key=lambda entry: TOPICS.index(entry.topic))
    blocks = [INTRODUCTION.format(core=", ".join(f"[`{name}`](#{name})" for name in CORE_TOOLS))]
    for topic, operations in groupby(ordered, key=attrgetter("topic")):
        blocks.append(f"## {topic}")
        for operation in operations:
            marks = EFFECTS[operation.effect] + ("" if operation.name in tools else " HTTP only.")
            blocks.append(f"### `{operation.name}`")
            blocks.append(f"{' '.join(operation.help.split())} *{marks}*")
            schemas = schema_of(operation.parameters)["properties"]
            rows = [
                _row(parameter.name, parameter.required, schemas[parameter.name])
                for parameter in operation.parameters
            ]
            if rows:
                blocks.append("\n".join(["| Argument | Type | Meaning |", "|---|---|---|", *rows]))
            for name, default in operation.route_defaults.items():
                blocks.append(f"Over HTTP, the default of `{name}` is `{json.dumps(default)}`.")
    return "\n\n".join(blocks) + "\n"


def _row(name: str, is_required: bool, schema: dict[str, Any]) -> str:
    meaning = schema["description"].replace("|", "\\|")
    if "default" in schema and name != "budget":  # whose default differs between MCP and HTTP
        meaning += f" Default: `{json.dumps(schema['default'])}`."
    label = f"**`{name}`**" if is_required else f"`{name}`"
    return f"| {label} | {_type(schema)} | {meaning} |"


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    return str(schema.get("type", "any"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
