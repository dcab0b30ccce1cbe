"""Precision and recall of cause extraction, and how its time grows with the length of a text.

    python -m benchmarks.causes DATA

DATA holds `causes/`, the Causal News Corpus (Tan et al.), whose makers marked causes and effects.
An extracted pair is right when its cause and its effect overlap those of one marked pair.
"""

import argparse
import ast
import csv
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecphora.language.causes import find_causes
from ecphora.language.relations import find_relations

Range = tuple[int, int]

# The corpus tags a cause as <ARG0>...</ARG0>, an effect as ARG1, and a signal word such as
# "because" as SIG0, SIG1 and so on.
TAG = re.compile(r"<(/?)(ARG0|ARG1|SIG\d)>")
# Each is repeated to make a long text. All but the first could make a careless pattern quadratic.
REPEATED_TEXTS = {
    "prose": "The job failed because the disk was full, so we added a volume to avoid a repeat. ",
    "signals only": "because so since to fix caused by ",
    "no stops": "the cache is a store that needs memory and ",
    "labels": "Cause: x\n## Context\n",
    "one word": "a",
    "spaces": "because" + " " * 999,
}


class Pair(NamedTuple):
    """The ranges of characters of a cause and its effect."""

    cause: Range
    effect: Range
    has_signal_word: bool = False  # known only for the corpus's pairs


class Sentence(NamedTuple):
    text: str
    marked_pairs: list[Pair]


def marked_pair(tagged: str) -> Pair:
    """The pair in a tagged sentence, as ranges of the sentence without its tags."""
    offsets, tag_chars = {}, 0
    for tag in TAG.finditer(tagged):
        offsets[tag.group(1) + tag.group(2)] = tag.start() - tag_chars
        tag_chars += len(tag.group())
    return Pair(
        cause=(offsets["ARG0"], offsets["/ARG0"]),
        effect=(offsets["ARG1"], offsets["/ARG1"]),
        has_signal_word="SIG0" in offsets,
    )


def read_corpus(folder: Path) -> Iterator[Sentence]:
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                # The column has one tagged copy of the sentence for each pair.
                tagged_copies = ast.literal_eval(row["causal_text_w_pairs"])
                yield Sentence(row["text"], [marked_pair(tagged) for tagged in tagged_copies])


def extract_pairs(text: str) -> list[Pair]:
    return [
        Pair(stated.cause, stated.effect)
        for stated in find_causes(text)
        if stated.cause and stated.effect and stated.kind not in ("ruled_out", "asked")
    ]


def overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def agree(extracted: Pair, marked: Pair) -> bool:
    return overlap(extracted.cause, marked.cause) and overlap(extracted.effect, marked.effect)


def report_accuracy(folder: Path) -> None:
    # Each measure is the share of True in its list.
    pair_precision, pair_recall, signalled_pair_recall = [], [], []
    sentence_precision, sentence_recall = [], []
    for text, marked_pairs in read_corpus(folder):
        extracted_pairs = extract_pairs(text)
        for extracted in extracted_pairs:
            pair_precision.append(any(agree(extracted, marked) for marked in marked_pairs))
        for marked in marked_pairs:
            is_recalled = any(agree(extracted, marked) for extracted in extracted_pairs)
            pair_recall.append(is_recalled)
            if marked.has_signal_word:
                signalled_pair_recall.append(is_recalled)
        if extracted_pairs:
            sentence_precision.append(bool(marked_pairs))
        if marked_pairs:
            sentence_recall.append(bool(extracted_pairs))
    for name, outcomes in [
        ("pair precision", pair_precision),
        ("pair recall", pair_recall),
        ("pair recall, where a signal word is marked", signalled_pair_recall),
        ("sentence precision", sentence_precision),
        ("sentence recall", sentence_recall),
    ]:
        print(f"{name:45} {sum(outcomes) / len(outcomes):.3f}  of {len(outcomes)}")


def seconds_to_read(text: str) -> float:
    start = time.process_time()
    find_causes(text)
    find_relations(text)
    return time.process_time() - start


def report_growth() -> None:
    print("\ntime for 1 MB over the time for 100 kB (10 is linear)")
    for name, piece in REPEATED_TEXTS.items():
        small = seconds_to_read(piece * (10**5 // len(piece)))
        large = seconds_to_read(piece * (10**6 // len(piece)))
        print(f"{name:15} {large / small:5.1f}  ({large:.2f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report_accuracy(parser.parse_args().data / "causes")
    report_growth()


if __name__ == "__main__":
    main()
