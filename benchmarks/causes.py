"""Precision and recall of cause extraction, and what reading costs.

    python -m benchmarks.causes DATA

DATA holds `causes/`, the Causal News Corpus (Tan et al.), whose makers marked causes and effects.
A pair that we find is right when both of its sides overlap the same sides of one marked pair.
"""

import argparse
import ast
import csv
import re
import time
from collections.abc import Iterator
from pathlib import Path

from ecphora.language.causes import find_causes
from ecphora.language.relations import find_relations

Range = tuple[int, int]
Pair = tuple[Range, Range]  # cause, effect

TAG = re.compile(r"<(/?)(ARG0|ARG1|SIG\d)>")
SHAPES = {
    "prose": "The job failed because the disk was full, so we added a volume to avoid a repeat. ",
    "signals only": "because so since to fix caused by ",
    "no stops": "the cache is a store that needs memory and ",
    "labels": "Cause: x\n## Context\n",
    "one word": "a",
    "spaces": "because" + " " * 999,
}


def marked_pair(tagged: str) -> tuple[Pair, bool]:
    """The cause and effect of a tagged sentence, and whether a signal word is marked."""
    places, removed = {}, 0
    for tag in TAG.finditer(tagged):
        places[tag.group(1) + tag.group(2)] = tag.start() - removed
        removed += len(tag.group())
    pair = (places["ARG0"], places["/ARG0"]), (places["ARG1"], places["/ARG1"])
    return pair, "SIG0" in places


def rows(folder: Path) -> Iterator[tuple[str, list[tuple[Pair, bool]]]]:
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                tagged = ast.literal_eval(row["causal_text_w_pairs"])
                yield row["text"], [marked_pair(sentence) for sentence in tagged]


def found_pairs(text: str) -> list[Pair]:
    return [
        (found.cause, found.effect)
        for found in find_causes(text)
        if found.cause and found.effect and found.kind not in ("ruled_out", "asked")
    ]


def agree(found: Pair, marked: Pair) -> bool:
    sides = zip(found, marked, strict=True)
    return all(ours[0] < theirs[1] and theirs[0] < ours[1] for ours, theirs in sides)


def report_accuracy(folder: Path) -> None:
    right, recalled, recalled_signalled, flagged, causal = [], [], [], [], []
    for text, marked in rows(folder):
        found = found_pairs(text)
        right += [any(agree(pair, truth) for truth, _ in marked) for pair in found]
        for truth, is_signalled in marked:
            recalled.append(any(agree(pair, truth) for pair in found))
            if is_signalled:
                recalled_signalled.append(recalled[-1])
        if found:
            flagged.append(bool(marked))
        if marked:
            causal.append(bool(found))
    for name, outcomes in [
        ("pair precision", right),
        ("pair recall", recalled),
        ("pair recall, where a signal word is marked", recalled_signalled),
        ("sentence precision", flagged),
        ("sentence recall", causal),
    ]:
        print(f"{name:45} {sum(outcomes) / len(outcomes):.3f}  of {len(outcomes)}")


def seconds_to_read(text: str) -> float:
    start = time.process_time()
    find_causes(text)
    find_relations(text)
    return time.process_time() - start


def report_growth() -> None:
    print("\ntime for 1 MB over the time for 100 kB (10 is linear)")
    for name, piece in SHAPES.items():
        small, large = (seconds_to_read(piece * (size // len(piece))) for size in (10**5, 10**6))
        print(f"{name:15} {large / small:5.1f}  ({large:.2f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report_accuracy(parser.parse_args().data / "causes")
    report_growth()


if __name__ == "__main__":
    main()
