"""Does the agent get what it needs, in a personal assistant's chats and at a support desk?

    python -m benchmarks.chats [--tuning] [--budget 1000] [--among DATA] [--misses]

chats/ has sixteen people, by writers who saw none of the code. Those with odd numbers are for
tuning, and the others are reported. A probe is met if the words that it needs are in the text of
`context`. With `--among`, each person's chats lie among 200 turns of BEAM's, on other matters.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import beam
from ecphora import Brain

FOLDER = Path(__file__).with_name("chats")
OTHER_TURNS, TURNS_PER_OTHER_EPISODE = 200, 20
MARKED_LINE = re.compile(r"may have changed: see (#\w+)\] (.*)")
CODING_REQUESTS = 8
STALE = "stale without its change"


def read_people(*, is_tuning):
    files = sorted(FOLDER.glob("*.json"))
    chosen = [file for file in files if int(file.stem[-2:]) % 2 == is_tuning]
    return [json.loads(file.read_text(encoding="utf-8")) for file in chosen]


def open_brain(person, other_turns=(), store=":memory:"):
    """A brain that has observed a person's conversations, one day after the last."""
    times = [
        datetime.fromisoformat(one["at"]).replace(tzinfo=UTC) for one in person["conversations"]
    ]
    brain = Brain(store, person["id"], clock=lambda: times[-1] + timedelta(days=1), timezone="UTC")
    for start in range(0, len(other_turns), TURNS_PER_OTHER_EPISODE):
        at = times[0] + (times[-1] - times[0]) * start / len(other_turns)
        brain.observe(
            other_turns[start:][:TURNS_PER_OTHER_EPISODE], episode=f"other {start}", at=at
        )
    for number, (conversation, at) in enumerate(zip(person["conversations"], times, strict=True)):
        brain.observe(conversation["messages"], episode=number, at=at)
    return brain


def score(probe, text):
    """By measure, from 0 to 1."""

    def holds(words):
        return " ".join(words.split()) in text

    if probe["kind"] == "silent":
        return {"silent": not text}
    if probe["kind"] == "change":
        is_misleading = holds(probe["stale"]) and not holds(probe["change"])
        return {"change": holds(probe["change"]), STALE: is_misleading}
    return {probe["kind"]: fmean(map(holds, probe["needs"]))}


def measure(brain, person, budget, shares, misses):
    for cue in random.Random(person["id"]).sample(coding_requests(), CODING_REQUESTS):
        shares["silent on a coding request"].append(not brain.context(cue, preview=True).text)
    changes = [probe for probe in person["probes"] if probe["kind"] == "change"]
    for probe in person["probes"]:
        context = brain.context(probe["cue"], budget=budget, preview=True)
        scores = score(probe, context.text)
        for name, share in scores.items():
            shares[name].append(share)
        if scores[probe["kind"]] < 1:
            misses.append(probe)
        if probe["kind"] != "silent":
            shares["share of the budget used"].append(context.tokens / budget)
        for later_id, line in MARKED_LINE.findall(context.text):
            later = brain.get(later_id).text
            is_listed = any(one["stale"] in line and one["change"] in later for one in changes)
            shares["marks that are of a listed change"].append(is_listed)
        # A stale fact also misleads where the cue was about something else.
        shares[f"{STALE}, of all that any cue brought"] += [
            score(change, context.text)[STALE]
            for change in changes
            if change["stale"] in context.text
        ]


def coding_requests():
    """Requests on which nothing in these people's lives bears."""
    lines = (FOLDER.with_name("sentences") / "coding.tsv").read_text(encoding="utf-8").splitlines()
    return [line.partition("\t")[2] for line in lines if line.startswith("request\t")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="measure on the tuning half")
    parser.add_argument("--budget", type=int, default=1000)
    parser.add_argument("--among", type=Path, metavar="DATA")
    parser.add_argument("--misses", action="store_true", help="list those of the tuning half")
    options = parser.parse_args()
    others = next(beam(options.among)).memories[:OTHER_TURNS] if options.among else []
    other_turns = [(memory["who"], memory["text"]) for memory in others]
    shares, misses = defaultdict(list), []
    for person in read_people(is_tuning=options.tuning):
        with open_brain(person, other_turns) as brain:
            measure(brain, person, options.budget, shares, misses)
    for name, values in shares.items():
        print(f"{name}: {fmean(values):.3f} of {len(values)}")
    if options.misses and options.tuning:
        print(*misses, sep="\n")


if __name__ == "__main__":
    main()
