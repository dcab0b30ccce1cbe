"""How long does an agent wait for a hook, against `python -c pass`?

    python -m benchmarks.hooks DATA FOLDER [--memories N] [--rounds N]

Each hook is a new process, timed from start to exit: beside a running `ecphora mcp`, through the
installed script and through `python -m ecphora`, and then alone. The baseline runs just before each
hook, and each ratio is the median of those pairs. "CPU" counts the hook's time and what the server
spent meanwhile (on Linux), so other work on the machine changes it less.
"""

import argparse
import json
import os
import resource
import sqlite3
import subprocess
import sys
import sysconfig
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import filler
from ecphora import Brain
from ecphora.core.models.hub import hub_home
from ecphora.core.records.base import make_id
from ecphora.projects import project_brain

BASELINE = [sys.executable, "-c", "pass"]
MODULE = [sys.executable, "-m", "ecphora"]
SCRIPT = [str(Path(sysconfig.get_path("scripts"), "ecphora"))]
PAUSE_SECONDS = 0.3  # between events. An agent's are further apart, since each waits for its model.
PREFERENCES = ["I prefer short answers.", "Always write British English.", "I use Neovim."]
HANDSHAKE = [
    {
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "benchmark", "version": "1"},
        },
    },
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def events(cue: str) -> dict[str, dict]:
    """A short conversation, in which an error is met and fixed."""

    def tool(name: str, tool: str, given: dict, **fields: str) -> dict:
        return {"hook_event_name": name, "tool_name": tool, "tool_input": given, **fields}

    job = os.urandom(3).hex()
    make = {"command": "make export"}
    error = f"Exit code 1\nOSError: database is locked at /srv/{job}/db.py:41"
    decision = f"We decided to run the export {job} on Postgres, not on SQLite."
    edit = {"file_path": "db.py", "old_string": "wait = 0", "new_string": "wait = 30"}
    reply = f"The export {job} failed because db.py never waited for the lock. It now waits 30 s."
    return {
        "start": {"hook_event_name": "SessionStart", "source": "startup"},
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": cue},
        "prompt, a decision": {"hook_event_name": "UserPromptSubmit", "prompt": decision},
        "before a command": tool("PreToolUse", "Bash", make),
        "after a failure": tool("PostToolUseFailure", "Bash", make, error=error),
        "after a look": tool("PostToolUse", "Bash", {"command": "git diff | head"}),
        "after an edit": tool("PostToolUse", "Edit", edit),
        "after a pass": tool("PostToolUse", "Bash", make),
        "reply": {"hook_event_name": "Stop", "last_assistant_message": reply},
    }


class Timing(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def cpu_seconds(server: int | None) -> float:
    """The processor time of this process's finished children, and of the server so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    if server and sys.platform == "linux":
        seconds += time.clock_gettime(~server << 3 | 2)  # the id that clock_getcpuclockid gives
    return seconds


def time_process(command: list[str], stdin: str = "", server: int | None = None) -> Timing:
    started, cpu_before = time.perf_counter(), cpu_seconds(server)
    subprocess.run(command, input=stdin.encode(), stdout=subprocess.PIPE, check=True)
    return Timing(time.perf_counter() - started, cpu_seconds(server) - cpu_before)


def report(title: str, hook: list[str], cues: list[str], server: int | None = None) -> None:
    pairs = defaultdict(list)
    for cue in cues:
        conversation = {"session_id": os.urandom(8).hex(), "cwd": str(Path.cwd())}
        for name, event in events(cue).items():
            time.sleep(PAUSE_SECONDS if server else 0)
            baseline = time_process(BASELINE)
            pairs[name].append(
                (time_process(hook, json.dumps(conversation | event), server), baseline)
            )
    baselines = [baseline.wall_seconds for rounds in pairs.values() for _, baseline in rounds]
    print(f"\n{title} (python -c pass: {median(baselines) * 1000:.1f} ms)")
    print(f"{'':<20}{'ms':>8}{'ratio':>7}{'CPU ms':>8}{'ratio':>7}")
    for name, (_compiling, *rounds) in pairs.items():
        cells = ""
        for field in range(len(Timing._fields)):
            milliseconds = median(hook[field] for hook, _ in rounds) * 1000
            ratio = median(hook[field] / baseline[field] for hook, baseline in rounds)
            cells += f"{milliseconds:>8.0f}{ratio:>7.1f}"
        print(f"{name:<20}{cells}", flush=True)


@contextmanager
def running_server(options: list[str]):
    """The process id of a server that has loaded its models."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MODULE, "mcp", *options], **pipes) as server:
        for message in HANDSHAKE:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                server.stdout.readline()
        # A hook that works alone imports that module.
        probe = [sys.executable, "-X", "importtime", "-m", "ecphora", "hook", *options]
        look = json.dumps(events("")["after a look"]).encode()
        deadline = time.monotonic() + 120
        while b"hooks.process" in subprocess.run(probe, input=look, capture_output=True).stderr:
            if time.monotonic() > deadline:
                sys.exit("The server never answered a hook.")
            time.sleep(1)
        yield server.pid


def enter_project(store: Path) -> None:
    """Work in a scratch home, where a project has the filled brain and the user a small one."""
    home = store.parent
    (home / "shop" / ".git").mkdir(parents=True)
    os.chdir(home / "shop")
    os.environ["HF_HOME"] = str(hub_home())
    os.environ["HOME"] = str(home)
    for name in list(os.environ):
        if name.startswith(("XDG_", "ECPHORA_", "CLAUDE_")):
            del os.environ[name]
    # Every process gets compiled modules, as it would after an install.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    name = project_brain()
    with closing(sqlite3.connect(store)) as file, file:
        file.execute("UPDATE brains SET name = ? WHERE name = 'default'", [name])
    Path(f"{store}.index", make_id("default")).rename(Path(f"{store}.index", make_id(name)))
    with Brain(store) as personal, personal.sibling(name) as project:
        personal.remember_many(PREFERENCES)
        print(f"{project.health().memories:,} memories")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    given = parser.parse_args()
    count = given.rounds + 1
    cues = filler.cues(given.data, 3 * count)  # none is asked twice
    with filler.scratch_copy(given.folder, given.data, given.memories) as store:
        enter_project(store)
        options = ["--store", str(store)]
        with running_server(options) as server:
            report("Beside a server, `ecphora`", [*SCRIPT, "hook", *options], cues[0::3], server)
            report("Beside a server, `python -m`", [*MODULE, "hook", *options], cues[1::3], server)
        report("Alone, `python -m`", [*MODULE, "hook", *options], cues[2::3])
        for log in store.parent.rglob("hook-faults.jsonl"):
            sys.exit(f"A hook failed, so its time means nothing:\n{log.read_text()}")


if __name__ == "__main__":
    main()
