"""Measure cues for the latest, the first, a period and what is coming up.

python -m benchmarks.time_order [--tuning]

time_order.jsonl has twelve short histories, model-written and model-labelled without sight of the
code. The constants were set on its even lines, and the odd lines are held out. A probe passes if
its first hit is a right memory and all the right ones are hits, ahead of any wrong one. One with no
right memory passes if the verdict is "unknown".
"""

import argparse
import json
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from ecphora import Brain


def read_histories(tuning):
    lines = Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines[1 if tuning else 0 :: 2]]


def open_history(history, store=":memory:"):
    now = datetime.fromisoformat(history["now"]).replace(tzinfo=UTC)
    brain = Brain(store, history["id"], clock=lambda: now, timezone="UTC")
    if not brain.health().memories:
        numbered = enumerate(history["memories"])
        brain.remember_many([memory | {"source": str(number)} for number, memory in numbered])
    return brain


def judge(brain, probe):
    """Whether the probe passes, and whether its context holds all of the right memories."""
    result = brain.recall(probe["cue"])
    right = set(probe["right"])
    context = brain.context(probe["cue"], preview=True)
    shown = {int(memory.source) for memory in context.memories}
    if not right:
        return result.verdict == "unknown", not shown
    hits = [int(hit.memory.source) for hit in result.hits]
    judged = [hit for hit in hits if hit in right or hit in probe["wrong"]]
    passes = bool(hits) and hits[0] in right and set(judged[: len(right)]) == right
    return passes, right <= shown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="ask the even lines")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for history in read_histories(arguments.tuning):
        with open_history(history) as brain:
            for probe in history["probes"]:
                results[probe["kind"]].append(judge(brain, probe))
    results["all"] = [result for of_kind in results.values() for result in of_kind]
    table = Table("Kind", "Probes", "Pass", "In context")
    for kind, of_kind in results.items():
        table.add_row(kind, str(len(of_kind)), *map(str, np.sum(of_kind, axis=0)))
    Console().print(table)


if __name__ == "__main__":
    main()
