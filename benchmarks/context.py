"""Measure what `context` puts before an agent, on the public data sets.

    python -m benchmarks.context DATA [--store FILE] [--sets LoCoMo BEAM Preferences ...]
    python -m benchmarks.context DATA --speed FOLDER

"Evidence" is the share of a question's evidence that is among the context's memories. A long one is
shown in part, so "Answer" checks the text: of the LoCoMo questions whose answer stands verbatim
in their evidence, the share whose answer is in the context. "Silence" is the share of 2Wiki's
questions that get no text. docs/benchmarks.md has the protocols.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from statistics import fmean, median

from rich.console import Console
from rich.table import Table

from benchmarks import filler
from benchmarks.corpora import NOW, beam, locomo, read_all, two_wiki
from benchmarks.speed import seconds, time_searches
from ecphora import Brain

BUDGET, PREFERENCE_BUDGET = 1000, 300
OFF_TOPIC_CUES = 60  # for each brain
USERS, TURNS_AROUND_PREFERENCE = 20, 8
LARGE_BRAIN, TIMED_CUES = 100_000, 100
COLUMNS = ("Evidence", "Answer", "Empty", "Memories", "Tokens", "Silence")


def add_context(samples, context, share):
    samples["Evidence"].append(share)
    samples["Empty"].append(not context.text)
    samples["Memories"].append(len(context.memories))
    samples["Tokens"].append(context.tokens)


def measure_corpus(brain, corpus, answers, off_topic, samples):
    texts = {memory["source"]: memory["text"].lower() for memory in corpus.memories}
    for question in corpus.questions:
        context = brain.context(question.text, budget=BUDGET, preview=True)
        found = question.evidence.intersection(memory.source for memory in context.memories)
        add_context(samples, context, len(found) / len(question.evidence))
        answer = answers.get(question.text, "").lower()
        if answer and any(answer in texts.get(source, "") for source in question.evidence):
            samples["Answer"].append(answer in context.text.lower())
    samples["Silence"] += [not brain.context(cue, preview=True).text for cue in off_topic]


def read_locomo_answers(data):
    samples = json.loads(next((data / "locomo").glob("*.json")).read_text(encoding="utf-8"))
    return {
        one["question"]: str(one.get("answer", "")) for sample in samples for one in sample["qa"]
    }


def measure_preferences(data, store, off_topic, samples):
    """Each user states one preference of each topic, in its own episode among turns of BEAM."""
    files = sorted((data / "preferences").glob("*.json"))
    topics = [json.loads(file.read_text(encoding="utf-8")) for file in files]
    chats, generator = [corpus.memories for corpus in beam(data)], random.Random(0)
    for user in range(USERS):
        pairs = [generator.choice(topic) for topic in topics]
        chat = chats[user % len(chats)]
        starts = generator.sample(range(0, len(chat) - 8, TURNS_AROUND_PREFERENCE), len(pairs))
        with Brain(store, f"user {user}", clock=lambda: NOW) as brain:
            for episode, (pair, start) in enumerate(zip(pairs, starts, strict=True)):
                turns = [
                    (one["who"], one["text"]) for one in chat[start:][:TURNS_AROUND_PREFERENCE]
                ]
                turns.insert(TURNS_AROUND_PREFERENCE // 2, ("user", pair["preference"]))
                brain.observe(turns, episode=episode)
            for pair in pairs:
                context = brain.context(pair["question"], budget=PREFERENCE_BUDGET, preview=True)
                held = any(memory.text == pair["preference"] for memory in context.memories)
                add_context(samples, context, held)
            samples["Silence"] += [
                not brain.context(cue, budget=PREFERENCE_BUDGET, preview=True).text
                for cue in generator.sample(off_topic, len(pairs))
            ]


def measure_speed(data, folder):
    """Median times among 100,000 memories, in plain recalls. FOLDER keeps that brain."""
    with filler.scratch_copy(folder, data, LARGE_BRAIN) as store, filler.open_brain(store) as brain:
        calls = {
            "recall": brain.recall,
            "context": brain.context,
            "profile": lambda _: brain.profile(),
            "recap": lambda _: brain.recap(),
        }
        cues = filler.cues(data, TIMED_CUES)
        time_searches(calls, cues[:5])  # to load the models
        medians = {name: median(times) for name, times in time_searches(calls, cues).items()}
        for name, milliseconds in medians.items():
            print(f"{name}: {milliseconds:.1f} ms, {milliseconds / medians['recall']:.1f} recalls")
        texts = [memory["text"] for corpus in locomo(data) for memory in corpus.memories]
        history = list(zip(cycle(("user", "assistant")), texts))
        for length in (10, 1000):
            brain.observe(history[:length], episode=length)
            ends = range(length + 2, length + 42, 2)
            times = [seconds(brain.observe, history[:end], episode=length) for end in ends]
            print(f"observe, two turns after {length}: {median(times) * 1000:.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", help="a file that keeps the brains between runs")
    parser.add_argument("--sets", nargs="+", help="by default, all")
    parser.add_argument("--speed", type=Path, metavar="FOLDER", help="measure times instead")
    options = parser.parse_args()
    if options.speed:
        measure_speed(options.data, options.speed)
        return
    answers = read_locomo_answers(options.data)
    trivia = [question.text for question in next(two_wiki(options.data)).questions]
    samples, generator = defaultdict(lambda: defaultdict(list)), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        store = options.store or Path(folder) / "brains.db"
        for corpus in read_all(options.data):
            if corpus.family in (options.sets or [corpus.family]):
                is_encyclopedia = corpus.family in ("2Wiki", "MuSiQue")
                off_topic = [] if is_encyclopedia else generator.sample(trivia, OFF_TOPIC_CUES)
                with corpus.open(store) as brain:
                    measure_corpus(brain, corpus, answers, off_topic, samples[corpus.family])
        if "Preferences" in (options.sets or ["Preferences"]):
            measure_preferences(options.data, store, trivia, samples["Preferences"])
    table = Table("Set", *COLUMNS)
    for name, own in samples.items():
        table.add_row(
            name, *(f"{fmean(own[column]):.3f}" if own[column] else "" for column in COLUMNS)
        )
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
