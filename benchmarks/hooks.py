"""How long does an agent wait for a hook, against a process that only embeds one line?

    python -m benchmarks.hooks DATA FOLDER [--memories N] [--rounds N]

Each hook is a new process, timed from start to exit. The baseline ("bare process") loads the
embedding model and embeds one line. It runs in every round, and each ratio shown is the median of
that round-by-round comparison.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import filler
from ecphora import Brain
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.models.files import find_model

BARE_PROCESS = """
import sys, numpy, onnxruntime, tokenizers
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
tokenizer.padding = None
ids = numpy.array([tokenizer.compile().encode("Which port does staging use?").ids])
session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
"""


def events(number: int, cue: str) -> dict[str, dict]:
    """A short conversation, in which an error is met and fixed."""

    def bash(name: str, command: str, **fields: str) -> dict:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return {"hook_event_name": name, **call, **fields}

    error = f"Exit code 1\nOSError: database is locked at /srv/job{number}/db.py:{number}"
    decision = f"We decided to run the export {os.urandom(3).hex()} on Postgres, not on SQLite."
    edit = {"file_path": "db.py", "old_string": "wait = 0", "new_string": "wait = 30"}
    return {
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": cue},
        "prompt, captured": {"hook_event_name": "UserPromptSubmit", "prompt": decision},
        "start": {"hook_event_name": "SessionStart", "source": "compact"},
        "before a command": bash("PreToolUse", "make export"),
        "after a failure": bash("PostToolUseFailure", "make export", error=error),
        "after a look": bash("PostToolUse", "git diff | head"),
        "after an edit": {
            "hook_event_name": "PostToolUse",
            "tool_name": "Edit",
            "tool_input": edit,
        },
        "after a pass": bash("PostToolUse", "make export"),
    }


class Timing(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_process(command: list[str], stdin: str = "") -> Timing:
    started, cpu_before = time.perf_counter(), children_cpu_seconds()
    subprocess.run(command, input=stdin.encode(), stdout=subprocess.PIPE, check=True)
    return Timing(time.perf_counter() - started, children_cpu_seconds() - cpu_before)


def measure(store: Path, cues: list[str]) -> dict[str, list[Timing]]:
    bare = [sys.executable, "-c", BARE_PROCESS, *map(str, find_model(DEFAULT_MODEL))]
    hook = [sys.executable, "-m", "ecphora", "hook", "--store", str(store), "--brain", "default"]
    times = defaultdict(list)
    for number, cue in enumerate(cues):
        times["bare process"].append(time_process(bare))
        for name, event in events(number, cue).items():
            times[name].append(time_process(hook, json.dumps({"session_id": str(number), **event})))
    return {name: rounds[1:] for name, rounds in times.items()}  # round 1 compiles the modules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the filled brains are kept")
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with filler.scratch_copy(options.folder, options.data, options.memories) as store:
        folder = str(store.parent)
        with Brain(store) as brain:
            print(f"{brain.health().memories:,} memories")
        # Every process gets compiled modules, as it would after an install.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(Path(folder) / "compiled"))
        os.environ["XDG_DATA_HOME"] = folder
        times = measure(store, filler.cues(options.data, options.rounds + 1))
        for log in Path(folder).rglob("hook-faults.jsonl"):
            sys.exit(f"A hook failed, so its time means nothing:\n{log.read_text()}")
    print(f"{'':<18}{'ms':>6}{'ratio':>7}{'CPU ms':>8}{'ratio':>7}")
    for name, rounds in times.items():
        cells = ""
        for field, width in (("wall_seconds", 6), ("cpu_seconds", 8)):
            seconds = [getattr(timing, field) for timing in rounds]
            baselines = [getattr(timing, field) for timing in times["bare process"]]
            ratio = median(hook / bare for hook, bare in zip(seconds, baselines, strict=True))
            cells += f"{median(seconds) * 1000:>{width}.0f}{ratio:>7.2f}"
        print(f"{name:<18}{cells}")


if __name__ == "__main__":
    main()
