"""A server against SQLite, on the same brain in one run: python -m benchmarks.stores DATA

The brain holds every LoCoMo conversation in DATA. Calls to the two stores take turns, so that
whatever else the machine is doing weighs on both alike.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.corpora import locomo
from ecphora import Brain
from tests.servers import Server

QUESTIONS = 400
WRITES = 100


def milliseconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - began) * 1000


def compare(name, subjects, call, inputs):
    times = [[], []]
    for number, item in enumerate(inputs):
        for side in (0, 1) if number % 2 else (1, 0):
            times[side].append(milliseconds(call, subjects[side], item))
    local, remote = map(median, times)
    print(f"| {name} | {local:.2f} ms | {remote:.2f} ms | {remote / local:.2f} |", flush=True)


def reopen(store, question):
    with Brain(store) as brain:
        brain.knows(question)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpora = list(locomo(parser.parse_args().data))
    questions = [question.text for corpus in corpora for question in corpus.questions][:QUESTIONS]

    with tempfile.TemporaryDirectory() as folder, Server(appendfsync="always") as server:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        os.environ["XDG_CACHE_HOME"] = folder
        stores = [Path(folder) / "brain.db", server.url]
        with Brain(stores[0]) as local, Brain(stores[1]) as remote:
            local.remember_many(memory for corpus in corpora for memory in corpus.memories)
            before = server.client.info()["used_memory"]
            (copied,) = local.copy(server.url)
            size = (server.client.info()["used_memory"] - before) / copied.memories
            print(
                f"{Path(server.program).name}: {copied.memories:,} memories, {size:,.0f} B each\n"
            )

            print("| Median of | SQLite | Server | Ratio |\n|---|--:|--:|--:|")
            for brain in (local, remote):
                brain.recall(questions[0])
            compare("Warm `recall`", [local, remote], Brain.recall, questions)
            compare("`remember`", [local, remote], Brain.remember, questions[:WRITES])
        compare("Open from a snapshot, and `knows`", stores, reopen, questions[:20])


if __name__ == "__main__":
    main()
