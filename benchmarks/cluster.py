"""Many brains on a cluster, behind two `ecphora serve`: python -m benchmarks.cluster DATA

Each brain starts as a copy of the same 200 LoCoMo turns, which spares embedding them a thousand
times. For each in turn, one server recalls, the other writes, and the first must recall that write
at once. Peak memory is read from /proc, so this runs on Linux.
"""

import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from benchmarks.corpora import locomo
from ecphora import Brain
from ecphora.core.stores import open_store
from ecphora.core.stores.base import START, Batch
from tests.servers import Cluster

MEMORIES = 200
CLIENTS = 4


class Door:
    """An `ecphora serve` process with a cache folder of its own, as if on another machine."""

    def __init__(self, stack, store, open_brains):
        cache = stack.enter_context(tempfile.TemporaryDirectory())
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        command = [sys.executable, "-c", "from ecphora.cli import main; main()", "serve", "--json"]
        command += ["--store", store, "--port", "0", "--max-brains", str(open_brains)]
        self.process = stack.enter_context(
            subprocess.Popen(
                [*command, "--sleep-after", "0"],
                stdout=subprocess.PIPE,
                env=os.environ | {"XDG_CACHE_HOME": cache, "HF_HOME": models},
            )
        )
        stack.callback(self.process.terminate)
        announced = json.loads(self.process.stdout.readline())
        self.address = urlsplit(announced["url"]).netloc
        self.token = Path(announced["token_file"]).read_text(encoding="utf-8").strip()

    def call(self, verb, brain, **arguments):
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
            connection.request("POST", f"/v1/{verb}?brain={brain}", json.dumps(arguments), headers)
            response = connection.getresponse()
            answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(answer)
        return answer

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024


def fill(url, memories, names):
    with Brain(":memory:") as template, closing(open_store(url)) as store:
        template.remember_many(memories)
        records = template._engine.store.changes(template.name, START, limit=10**6).records
        for name in names:
            store.write(name, Batch({key: body for key, _, body in records}))


def bytes_in_use(cluster):
    reports = [server.client.info() for server in cluster.primaries()]
    return sum(each["used_memory"] - each["mem_total_replication_buffers"] for each in reports)


def visit(doors, number, question, seconds):
    """Whether the write was read at once, and alone, through the other door."""
    reader, writer = doors if number % 2 else doors[::-1]
    brain, text = f"user-{number}", f"My locker code is {number:06}."

    def timed(name, door, verb, **arguments):
        began = time.perf_counter()
        answer = door.call(verb, brain, **arguments)
        seconds[name].append(time.perf_counter() - began)
        return answer

    timed("`recall`, opening the brain", reader, "recall", cue=question)
    timed("`remember`, opening the brain", writer, "remember", text=text)
    hits = timed("`recall` of that write", reader, "recall", cue="What is my locker code?")["hits"]
    return [hit["memory"]["text"] for hit in hits if "locker code" in hit["memory"]["text"]] == [
        text
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--brains", type=int, default=1000)
    parser.add_argument("--open-brains", type=int, default=100, help="each server's cap")
    arguments = parser.parse_args()
    corpus, count = next(locomo(arguments.data)), arguments.brains

    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(node_timeout=15))
        url = f"{cluster.url}&replicas=1"
        empty = bytes_in_use(cluster)
        fill(url, corpus.memories[:MEMORIES], [f"user-{number}" for number in range(count)])
        full = bytes_in_use(cluster)
        spread = [len(server.client.keys("*:head")) for server in cluster.primaries()]
        print(f"{count:,} brains of {MEMORIES} memories; by shard {spread}")
        print(f"{(full - empty) / count / 1000:,.0f} kB a brain on its primary")

        doors = [Door(stack, url, arguments.open_brains) for _ in range(2)]
        for door in doors:
            door.call("recall", "user-0", cue="load the model")
        seconds, seen, began = defaultdict(list), 0, time.perf_counter()

        def work(number):
            question = corpus.questions[number % len(corpus.questions)].text
            return visit(doors, number, question, seconds)

        with ThreadPoolExecutor(CLIENTS) as pool:
            for part in np.array_split(np.arange(count), 4):
                seen += sum(pool.map(work, part.tolist()))
                peaks = [door.peak_megabytes() for door in doors]
                print(f"After {part[-1] + 1:,} brains, the servers' peak memory is {peaks} MB")
        rate = 3 * count / (time.perf_counter() - began)

    print(f"{seen:,} of {count:,} writes read at once; {rate:.0f} requests/s, {CLIENTS} clients\n")
    print("| Request | p50 | p99 |\n|---|--:|--:|")
    for name, times in seconds.items():
        p50, p99 = np.percentile(times, [50, 99]) * 1000
        print(f"| {name} | {p50:.0f} ms | {p99:.0f} ms |")
    sys.exit(0 if seen == count else 1)


if __name__ == "__main__":
    main()
