"""opencode's plugin: a copy of opencode_plugin.js, with the command that it runs filled in."""

import json
import re
from importlib.resources import files

from ecphora.clients.commands import arguments_after, command_of

_COMMAND_LINE = re.compile(r"^const COMMAND = (\[.*\]);", re.MULTILINE)


def plugin_text(command: list[str]) -> str:
    source = files("ecphora.clients").joinpath("opencode_plugin.js").read_text("utf-8")
    return _COMMAND_LINE.sub(lambda _: f"const COMMAND = {json.dumps(command)};", source)


def plugin_command(text: str) -> list[str]:
    """The command in an installed plugin; [] if the text is not Ecphora's plugin."""
    line = _COMMAND_LINE.search(text)
    try:
        command = command_of({"command": json.loads(line[1])}) if line else []
    except ValueError:
        return []
    return [] if arguments_after("hook", command) is None else command
