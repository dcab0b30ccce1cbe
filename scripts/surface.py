"""List what the user docs promise, a promise to a line: python -m scripts.surface

It adds new lines to tests/surface.txt and takes none away, since a release never breaks a program.
A name that no page shows is no promise, and can change freely.
"""

import dataclasses
import inspect
import re
from functools import cache
from importlib import import_module
from pathlib import Path

import typer

from ecphora import Brain
from ecphora.cli.app import SHARED_OPTIONS, build_cli, topics
from ecphora.server.brains import BrainPool
from ecphora.server.http import create_app
from ecphora.server.service import Service
from ecphora.server.tokens import FULL_ACCESS
from ecphora.server.tools import Tools
from scripts.api_page import PARTS

ROOT = Path(__file__).parent.parent
PINNED = ROOT / "tests" / "surface.txt"
# The pages that show each module, or each kind of line.
PAGES = {
    "ecphora": ["docs/api.md", "docs/python.md"],
    "ecphora.importers": ["docs/importing.md"],
    "ecphora.regions": ["docs/regions.md"],
    "ecphora.tiers": ["docs/tiers.md", "examples/*.py"],
    "ecphora.adapters.anthropic": ["docs/adapters.md"],
    "ecphora.adapters.langgraph": ["docs/adapters.md"],
    "ecphora.adapters.openai_agents": ["docs/adapters.md"],
    "ecphora.adapters.popoto": ["docs/storage.md"],
    "command": ["docs/commands.md"],
    "tool": ["docs/tools.md"],
    "route": ["docs/tools.md", "docs/http.md"],
}


def surface():
    return set(filter(is_shown, {*_python(), *_commands(), *_tools_and_routes()}))


def is_shown(line):
    """Whether the pages of its area have every name in a line."""
    area = max((area for area in PAGES if line.startswith(area)), key=len)
    names = re.findall(r"[A-Za-z]\w*", re.sub(r" at \d+$", "", line.removeprefix(area)))
    return _words_of(area).issuperset(names)


@cache
def _words_of(area):
    pages = [page for pattern in PAGES[area] for page in ROOT.glob(pattern)]
    return {word for page in pages for word in re.findall(r"\w+", page.read_text("utf-8"))}


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def _python():
    for name in (area for area in PAGES if area.startswith("ecphora")):
        module = import_module(name)
        for member in module.__all__:
            yield from _member(f"{name}.{member}", getattr(module, member))
    with Brain(":memory:") as brain:
        for part in PARTS:
            yield from _members(f"ecphora.Brain.{part}", type(getattr(brain, part)))
    tiers = import_module("ecphora.tiers").HierarchicalMemory()
    for name, tier in vars(tiers).items():
        if not name.startswith("_") and type(tier).__module__.startswith("ecphora.tiers"):
            yield from _members(f"ecphora.tiers.HierarchicalMemory.{name}", type(tier))


def _member(name, member):
    yield name
    if name.startswith("ecphora.AsyncBrain."):
        return  # its arguments are those of Brain
    if inspect.isfunction(member):
        yield from _arguments(name, member)
    elif inspect.isclass(member):
        if dataclasses.is_dataclass(member):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(member))
        elif getattr(member.__init__, "__module__", "").startswith("ecphora"):
            yield from _arguments(name, member.__init__)
        yield from _members(name, member)


def _members(name, kind):
    for base in kind.__mro__:
        for attribute, member in vars(base).items():
            if base.__module__.startswith("ecphora") and not attribute.startswith("_"):
                yield from _member(f"{name}.{attribute}", member)


def _arguments(name, function):
    """Each with its place, if it can be given by place, and whether it can be left out."""
    given = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(given, start=1):
        where = f" at {place}" if one.kind == one.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({one.name}{'' if one.default is one.empty else '='}){where}"


def _commands():
    root = build_cli()
    for name in topics():
        command = root
        for word in name.split():
            command = command.get_command(typer.Context(command), word)
        yield f"command {name}"
        for parameter in command.params:
            owner = "*" if parameter.name in SHARED_OPTIONS else name
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield f"command {owner} {flag}"


def _tools_and_routes():
    service = Service(BrainPool(Brain), allow_erase=True)
    for tool in Tools(service, "all").describe(FULL_ACCESS):
        yield f"tool {tool['name']}({', '.join(tool['inputSchema'].get('required', ()))})"
        yield from (f"tool {tool['name']} {name}" for name in tool["inputSchema"]["properties"])
    for path, methods in create_app(service).openapi()["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)


if __name__ == "__main__":
    lines = sorted(surface() | pinned())
    PINNED.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
