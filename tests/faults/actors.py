"""Processes that use one brain until they are stopped or killed, and keep a journal as they go."""

import hashlib
import itertools
import json
import os
import random
import signal
import threading
import time
from datetime import UTC, datetime

import numpy as np

from ecphora import Brain, EcphoraError
from ecphora.core.indexes.memories import ERASED
from ecphora.language.codes import pack_codes, unpack_codes
from ecphora.language.words import search_terms

TOPICS = ["harbour", "invoice", "glacier", "deploy", "violin", "orchard", "router", "passport"]
KEYS = ["owner", "region", "release"]
BATCH = 3
LONGEST_CHILD = 60  # seconds
FAR_FUTURE = datetime(2999, 1, 1, tzinfo=UTC).timestamp()


def hashed_vectors(texts):
    """An embedder that costs nothing, so that the time goes on the store."""
    digests = (hashlib.shake_128(text.encode()).digest(32) for text in texts)
    return [np.frombuffer(digest, np.int8) for digest in digests]


def open_brain(store):
    return Brain(store, embedder=hashed_vectors, timezone="UTC")


class Actor:
    """A note is one unbuffered append, so a kill neither loses nor tears one."""

    def __init__(self, store, folder, name):
        self.store, self.folder, self.name = store, folder, name
        self.chance = random.Random(name)
        self.busy = folder / f"{name}.busy"  # exists while it is inside a turn

    def note(self, what, **details):
        with (self.folder / "journal").open("ab", buffering=0) as journal:
            journal.write(json.dumps({"what": what, "at": time.time(), **details}).encode() + b"\n")

    def run(self, environment):
        os.environ.update(environment)
        try:
            with open_brain(self.store) as brain:
                for turn in itertools.count():
                    if (self.folder / f"stop-{type(self).__name__}").exists():
                        return self.finish(brain)
                    self._timed_turn(brain, f"{self.name}x{turn}")
                    time.sleep(self.chance.uniform(0, self.rest))
        except BaseException as error:
            self.note("crash", error=repr(error))
            raise

    def _timed_turn(self, brain, label):
        began = time.monotonic()
        self.busy.touch()
        try:
            self.turn(brain, label)
        except EcphoraError as error:
            self.note("error", error=str(error))
        self.busy.unlink()
        self.note("turn", name=self.name, seconds=time.monotonic() - began)

    def finish(self, brain):
        pass


class Writer(Actor):
    """Writes batches, and fights the other writers over a few keys."""

    rest = 0.3

    def turn(self, brain, label):
        words = " ".join(self.chance.sample(TOPICS, 3))
        items = [
            {"text": f"Note {label}p{part} on {words}", "source": label, "tags": "batch"}
            for part in range(BATCH)
        ]
        self.note("kept", ids=[memory.id for memory in brain.remember_many(items)])
        keyed = brain.remember(f"Value {label}", key=self.chance.choice(KEYS))
        self.note("kept", ids=[keyed.id])


class Forker(Writer):
    """Each turn forks a child that writes, while a thread recalls and other parents come and go."""

    def turn(self, brain, label):
        recalling = threading.Thread(target=self._recall, args=(brain,))
        recalling.start()
        time.sleep(self.chance.uniform(0, 0.005))
        with open_brain(self.store) as short_lived:
            short_lived.knows("harbour")
            given = self.chance.choice([brain, short_lived, None])
            if (child := os.fork()) == 0:
                self._write_and_exit(given, label)
        self.note("fork")
        recalling.join()
        if status := os.waitpid(child, 0)[1]:
            self.note("crash", error=f"a child ended with status {status}")

    def _recall(self, brain):
        for topic in TOPICS:
            brain.recall(topic)

    def _write_and_exit(self, inherited, label):
        signal.alarm(LONGEST_CHILD)
        try:
            brain = inherited or open_brain(self.store)
            for round in range(2):  # the parent closes meanwhile
                super().turn(brain, f"{label}r{round}")
            os._exit(0)
        finally:
            os._exit(1)


class Editor(Actor):
    """Forgets and erases memories of its own."""

    rest = 0.5

    def turn(self, brain, label):
        hidden, doomed = brain.remember_many([f"Hide {label} harbour", f"Erase {label} glacier"])
        brain.forget(hidden.id)
        self.note("forgotten", ids=[hidden.id])
        brain.erase(doomed.id)
        self.note("erased", ids=[doomed.id])


class Sleeper(Actor):
    rest = 0.5

    def turn(self, brain, label):
        brain.sleep()


class Reader(Actor):
    rest = 0.3

    def turn(self, brain, label):
        brain.recall(self.chance.choice(TOPICS))
        with brain._engine.view() as view:
            if len(view.index.memories.labelled("tag:batch")) % BATCH:
                self.note("half")

    def finish(self, brain):
        with brain._engine.view() as view:
            self.note("index", parts=fingerprint(view.index))


def fingerprint(index):
    """A digest of each part of an index, by id: row numbers differ between processes."""
    memories = index.memories
    rows = np.flatnonzero(memories.status.values != ERASED)
    ids = memories.ids_of(rows)
    state = memories.rows.values[["kind", "stability", "used_at", "salience", "confidence"]]
    terms = unpack_codes(pack_codes(search_terms(" ".join(TOPICS))))
    parts = {
        "memories": [ids, memories.status.values[rows].tolist(), state[rows].tolist()],
        "words": [
            memories.ids_of(memories.owner.values[memories.words.passages(term)]) for term in terms
        ],
        "totals": [memories.words.totals.values.tolist(), index.vectors.count],
        "vectors": index.vectors.values.values[memories.rows.values["first"][rows]].tolist(),
        "links": index.catalog.ids("link"),
        "holding": memories.ids_of(np.flatnonzero(index.current_at(FAR_FUTURE))),
    }
    return {name: hashlib.sha256(repr(part).encode()).hexdigest() for name, part in parts.items()}
