"""How long does an agent wait for a hook, against a process that only embeds one line?

    python -m benchmarks.hooks DATA FOLDER [--memories N] [--rounds N]

Each hook is a new process, timed from start to exit. The bare process takes its turn in every
round, and a ratio is the median of the rounds' own ratios.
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

from benchmarks import filler
from ecphora import Brain
from ecphora.core.models import DEFAULT_MODEL
from ecphora.core.models.files import find_model

BARE = """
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


def timed(command: list[str], given: str = "") -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def measure(store: Path, cues: list[str]) -> dict[str, list[tuple[float, float]]]:
    bare = [sys.executable, "-c", BARE, *map(str, find_model(DEFAULT_MODEL))]
    hook = [sys.executable, "-m", "ecphora", "hook", "--store", str(store), "--brain", "default"]
    times = defaultdict(list)
    for number, cue in enumerate(cues):
        times["bare process"].append(timed(bare))
        for name, event in events(number, cue).items():
            times[name].append(timed(hook, json.dumps({"session_id": str(number), **event})))
    return {name: rounds[1:] for name, rounds in times.items()}  # the first compiles the modules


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
        for clock, width in enumerate((6, 8)):
            pairs = zip(rounds, times["bare process"], strict=True)
            ratio = median(own[clock] / bare[clock] for own, bare in pairs)
            cells += f"{median(own[clock] for own in rounds) * 1000:>{width}.0f}{ratio:>7.2f}"
        print(f"{name:<18}{cells}")


if __name__ == "__main__":
    main()
