"""How long does a client wait for `ecphora mcp`, against an empty server on the same SDK?

    python -m benchmarks.handshake [--memories N] [--rounds N] [--tools all] [--store FILE]

The time runs from starting the process to having the answers to `initialize` and `tools/list`.
The two servers take turns, and the ratio shown is the median of each round's ratio.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from ecphora import Brain

EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"
INITIALIZE_PARAMS = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
MESSAGES: list[dict[str, object]] = [
    {"id": 1, "method": "initialize", "params": INITIALIZE_PARAMS},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def handshake(command: list[str]) -> tuple[float, int]:
    """The seconds taken, and the bytes of the tool list."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        for message in MESSAGES:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = server.stdout.readline()
                assert "result" in json.loads(reply), reply
        return time.perf_counter() - started, len(reply)


def fill(store: Path, memories: int) -> None:
    with Brain(store, embedder=None) as brain:
        for start in range(brain.health().memories, memories, 5000):
            numbers = range(start, min(start + 5000, memories))
            brain.remember_many(f"parcel {number} is on shelf {number % 97}" for number in numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--tools", default="core")
    parser.add_argument("--store", type=Path, help="a store to fill and keep for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = options.store or Path(folder) / "brain.db"
        fill(store, options.memories)
        # Both servers get compiled modules, as they would after an install.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder) / "compiled")
        empty_server = [sys.executable, "-c", EMPTY_SERVER]
        ecphora_server = [sys.executable, "-m", "ecphora", "mcp", "--store", str(store)]
        ecphora_server += ["--brain", "default", "--tools", options.tools]
        handshake(empty_server)  # the first start compiles the modules
        _, size = handshake(ecphora_server)
        rounds = [
            (handshake(empty_server)[0], handshake(ecphora_server)[0])
            for _ in range(options.rounds)
        ]
    ratios = [seconds / baseline for baseline, seconds in rounds]
    print(f"memories      {options.memories:,}")
    print(f"empty server  {median(baseline for baseline, _ in rounds) * 1000:.0f} ms")
    print(f"ecphora mcp   {median(seconds for _, seconds in rounds) * 1000:.0f} ms")
    print(f"ratio         {median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})")
    print(f"tool list     {size:,} bytes")


if __name__ == "__main__":
    main()
