"""How often `why` is right, wrong or invents a cause, and what it costs in plain recalls.

    python -m benchmarks.why DATA FOLDER [--half tuning] [--rules]

All the memories are in one brain, kept in FOLDER: those of the model-written sets in why_sets/,
the commits in DATA/history, the records in DATA/decisions, and one conversation of DATA/locomo.
Each set's lines are split in two at random: one half was used to tune, and the other is reported.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import NOW, locomo
from ecphora import Brain
from ecphora.importers import import_into

SETS = Path(__file__).with_name("why_sets")
SCENARIO_SETS = ("incidents", "chat", "notes")
HALVES = ("tuning", "reported")


class Case(NamedTuple):
    family: str
    ask: str
    causes: list[str]  # any of them is a right answer; a look-alike has none
    is_trail: bool = False  # the causes must all be given, in order


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def scenario_memories(scenario, name):
    """A scenario's memories as arguments of `remember`. Those with a speaker are a conversation."""
    return [
        memory | {"source": name, "episode": name if memory.get("who") else None}
        for memory in scenario["memories"]
    ]


def open_brain(data, folder, **options):
    brain = Brain(folder / "why.db", clock=lambda: NOW, timezone="UTC", **options)
    if not brain.health().memories:
        brain.remember_many(next(locomo(data)).memories)
        commits = read_lines(data / "history" / "commits.jsonl")
        brain.remember_many(commit | {"voice": "document"} for commit in commits)
        import_into(brain, data / "decisions")
        for family in SCENARIO_SETS:
            for number, scenario in enumerate(read_lines(SETS / f"{family}.jsonl")):
                brain.remember_many(scenario_memories(scenario, f"{family}-{number}"))
    return brain


def read_half(family, half):
    lines = read_lines(SETS / f"{family}.jsonl")
    random.Random(0).shuffle(lines)
    return lines[HALVES.index(half) :: 2]


def scenario_cases(family, scenario):
    yield from (Case(family, one["ask"], one["causes"]) for one in scenario["questions"])
    yield from (Case(family, one["ask"], one["steps"], True) for one in scenario["trails"])
    yield from (Case(family, ask, []) for ask in scenario["no_cause"])


def read_cases(data, half):
    for family in SCENARIO_SETS:
        for scenario in read_half(family, half):
            yield from scenario_cases(family, scenario)
    # The answers in public texts are kept as a source and a range of its characters.
    texts = {one["source"]: one["text"] for one in read_lines(data / "history" / "commits.jsonl")}
    texts |= {path.name: path.read_text("utf-8") for path in (data / "decisions").glob("*.md")}
    for family in ("commits", "decisions"):
        for one in read_half(family, half):
            causes = [texts[source][start:end] for source, start, end in one["causes"]]
            yield Case(family, one["ask"], causes)


def gives(step, cause):
    return step.memory is not None and is_cause(step.text, step.memory.text, cause)


def is_cause(answer, evidence, cause):
    """Whether an answer cites the cause's memory, and the two share half of the shorter's words."""
    given, wanted = words(answer), words(cause)
    if " ".join(wanted) not in " ".join(words(evidence)):
        return False
    shared = SequenceMatcher(None, given, wanted, autojunk=False).find_longest_match().size
    return 2 * shared >= min(len(given), len(wanted)) > 0


def words(text):
    return re.findall(r"\w+", text.lower())


def judge(case, chains):
    """Only the first chain counts. A trail may have other steps between those that are wanted."""
    steps = chains[0].steps[1:] if chains else []
    if case.is_trail:
        rest = iter(steps)
        is_whole = all(any(gives(step, cause) for step in rest) for cause in case.causes)
        kind = "trail" if len(case.causes) > 1 else "one step"
        if not is_whole:
            return kind, "broken"
        return kind, "runs on" if next(rest, None) else "right"
    if not case.causes:
        return "look-alike", "invented" if steps else "right"
    if not steps:
        return "question", "empty"
    return "question", "right" if any(gives(steps[0], one) for one in case.causes) else "wrong"


def cpu_seconds(call, *arguments):
    start = time.process_time()
    result = call(*arguments)
    return result, time.process_time() - start


def report(tallies):
    columns = [("question", "right"), ("question", "wrong"), ("look-alike", "invented")]
    columns += [("trail", "right"), ("trail", "runs on"), ("one step", "runs on")]
    print(f"{'':10}" + "".join(f"{kind + ' ' + verdict:>20}" for kind, verdict in columns))
    for family, tally in tallies.items():
        cells = []
        for kind, verdict in columns:
            total = sum(count for (other, _), count in tally.items() if other == kind)
            count = tally[kind, verdict]
            cells.append(f"{count} of {total} ({count / total:.0%})" if total else "")
        print(f"{family:10}" + "".join(f"{cell:>20}" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="reported")
    parser.add_argument("--rules", action="store_true", help="with reader=None")
    arguments = parser.parse_args()
    tallies, why_seconds, recall_seconds = defaultdict(Counter), [], []
    reader = None if arguments.rules else "default"
    with open_brain(arguments.data, arguments.folder, reader=reader) as brain:
        brain.why("why did the build fail?")  # loads the models
        for case in read_cases(arguments.data, arguments.half):
            chains, seconds = cpu_seconds(brain.why, case.ask)
            why_seconds.append(seconds)
            # Without its first word, a question is recalled with no search for a trail.
            recall_seconds.append(cpu_seconds(brain.recall, case.ask.split(" ", 1)[1])[1])
            for family in (case.family, "all"):
                tallies[family][judge(case, chains)] += 1
    report({**{name: tally for name, tally in tallies.items() if name != "all"}, **tallies})
    for average in (statistics.median, statistics.mean):
        ratio = average(why_seconds) / average(recall_seconds)
        print(f"{average.__name__} CPU time: {ratio:.1f} plain recalls")


if __name__ == "__main__":
    main()
