"""How well `predict` and `suggest` foretell real agent runs from tau-bench.

    python -m benchmarks.actions FOLDER [--words-only]

FOLDER holds JSON files of runs, and each gets a brain of its own. The situation is the first user
message and the steps are the tool names. The brain learns from two trials of each task and is
tested on the other two.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from ecphora import Brain

_ACTION = "handle the request"


class Run(NamedTuple):
    trial: int
    situation: str
    steps: list[str]
    reward: float


def read_runs(path: Path) -> list[Run]:
    runs = []
    for run in json.loads(path.read_text(encoding="utf-8")):
        messages = run["traj"]
        situation = next(message["content"] for message in messages if message["role"] == "user")
        calls = [call for message in messages for call in message.get("tool_calls") or ()]
        steps = [call["function"]["name"] for call in calls]
        runs.append(Run(run["trial"], situation, steps, run["reward"]))
    return runs


def measure(runs: list[Run], trials: Sequence[int], embedder: str | None) -> dict[str, float]:
    learned = [run for run in runs if run.trial in trials]
    usual_reward = fmean(run.reward for run in learned)
    usual_length = median(len(run.steps) for run in learned)
    bigrams: dict[str, Counter[str]] = defaultdict(Counter)
    scores: dict[str, list[float]] = defaultdict(list)
    with Brain(":memory:", embedder=embedder) as brain:
        for run in learned:
            brain.finish(brain.attempt(run.situation, _ACTION).id, run.reward, steps=run.steps)
            for previous, step in pairwise(["", *run.steps]):
                bigrams[previous][step] += 1
        for run in runs:
            if run.trial in trials:
                continue
            for position, (previous, step) in enumerate(pairwise(["", *run.steps])):
                suggested = brain.suggest(run.situation, done=run.steps[:position])
                commonest = bigrams[previous].most_common(1)
                scores["next step"].append(bool(suggested) and suggested[0].action == step)
                scores["(bigram)"].append(bool(commonest) and commonest[0][0] == step)
            forecast = brain.predict(run.situation)
            scores["Brier"].append((forecast.success - run.reward) ** 2)
            scores["(base rate)"].append((usual_reward - run.reward) ** 2)
            scores["step error"].append(abs(forecast.steps - len(run.steps)))
            scores["(median)"].append(abs(usual_length - len(run.steps)))
    return {name: fmean(values) for name, values in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words-only", action="store_true")
    arguments = parser.parse_args()
    embedder = None if arguments.words_only else "default"
    for path in sorted(arguments.folder.glob("*.json")):
        runs = read_runs(path)
        splits = [measure(runs, trials, embedder) for trials in combinations(range(4), 2)]
        print(f"{path.name}\n{'':12}{'trials 0-1':>12}{'all 6 splits':>14}")
        for name, score in splits[0].items():
            print(f"{name:12}{score:12.3f}{fmean(split[name] for split in splits):14.3f}")


if __name__ == "__main__":
    main()
