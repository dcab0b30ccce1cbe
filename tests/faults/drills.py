"""Faults under load, with real processes. Each drill ends in an audit of what was promised.

The tests run them briefly; benchmarks/faults.py runs them at length.
"""

import itertools
import json
import multiprocessing
import random
import signal
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ecphora.core.indexes.index import Index
from ecphora.core.stores.base import START
from tests.faults.actors import (
    BATCH,
    KEYS,
    Editor,
    Forker,
    Reader,
    Sleeper,
    Writer,
    fingerprint,
    open_brain,
)
from tests.servers import until

TIMEOUT = 2.0  # of the store, in the drills that stop a server
PRELOADED = [
    "tests.faults.actors",
    "ecphora.memories.remember",
    "ecphora.memories.erase",
    "ecphora.recall.recall",
    "ecphora.sleep.cycle",
    "ecphora.core.stores.redis",
    "ecphora.core.stores.sqlite",
    "tests.faults.drills",
]


@dataclass
class Audit:
    faults: int
    acknowledged: int
    failed_calls: list[str]  # each raised an EcphoraError
    slowest_turn: float  # seconds, for up to two calls
    broken: dict[str, int]  # promises, each with how often it was broken


class Load:
    """A crowd of actors on one brain."""

    def __init__(self, store, roles):
        self.store, self.roles = store, roles
        self.processes = {}  # each with its actor
        self._notes, self._unfinished = defaultdict(list), b""
        self._numbers = itertools.count()
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(PRELOADED)

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._journal = stack.enter_context((self.folder / "journal").open("a+b", buffering=0))
            stack.callback(self._kill_all)
            for role in self.roles:
                self._start(role)
            until(self._all_have_begun, "every actor's first turn", 120)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def kill_one(self, chance):
        """SIGKILL a process in the middle of a turn, and replace it. The first reader is spared."""
        _, *mortal = self.processes

        def busy():
            return [process for process in mortal if self.processes[process].busy.exists()]

        victim = chance.choice(until(busy, "an actor to be busy", 120))
        victim.kill()
        victim.join()
        self._start(type(self.processes.pop(victim)))

    def progress(self, writes=10):
        """Wait for more writes to be acknowledged."""
        goal = len(self._noted("kept")) + writes
        until(lambda: len(self._noted("kept")) >= goal, "writes to go on", 120)

    def await_forks(self, count):
        until(lambda: len(self._noted("fork")) >= count, "the forks", 60 + count)

    def audit(self, faults):
        self.progress()
        self._stop(Writer, Forker, Editor, Sleeper)
        self._stop(Reader)
        with open_brain(self.store) as brain:
            brain._engine._follower.snapshots = None  # leave none in the user's own cache
            everything = brain.memories(history=True, forgotten=True)
            memories = {memory.id: memory for memory in everything}
            rebuilt, restated = _rebuild(brain._engine.store, brain.name)
        batches = Counter(memory.source for memory in memories.values() if "batch" in memory.tags)
        holders = Counter(memory.key for memory in memories.values() if memory.status == "current")
        hidden = {id for id, memory in memories.items() if memory.status == "forgotten"}
        indexes = [note["parts"] for note in self._noted("index")]
        kept = self._ids("kept")
        broken = {
            "acknowledged write lost": len(kept - memories.keys()),
            "forgotten memory back": len(self._ids("forgotten") - hidden),
            "erased memory back": len(self._ids("erased") & memories.keys()),
            "half a batch stored": sum(size != BATCH for size in batches.values()),
            "half a batch seen": len(self._noted("half")),
            "key without one holder": sum(holders[key] > 1 for key in KEYS),
            "index unlike a rebuild": self.roles.count(Reader) - indexes.count(rebuilt),
            # A write that came twice would count as a rehearsal. Sleep rehearses by right.
            "write applied twice": 0 if Sleeper in self.roles else len(kept & restated),
        }
        broken |= Counter(f"crash: {note['error']}" for note in self._noted("crash"))
        return Audit(
            faults=faults,
            acknowledged=len(kept),
            failed_calls=[note["error"] for note in self._noted("error")],
            slowest_turn=max(note["seconds"] for note in self._noted("turn")),
            broken={promise: count for promise, count in broken.items() if count},
        )

    def _start(self, role):
        actor = role(self.store, self.folder, f"{role.__name__.lower()}{next(self._numbers)}")
        names = ("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
        home = dict.fromkeys(names, str(self.folder))
        process = self._context.Process(target=actor.run, args=(home,))
        process.start()
        self.processes[process] = actor

    def _stop(self, *roles):
        for role in roles:
            (self.folder / f"stop-{role.__name__}").touch()
        for process, actor in self.processes.items():
            if isinstance(actor, roles):
                process.join(120)
                if process.is_alive():
                    raise TimeoutError(f"{actor.name} hangs")

    def _kill_all(self):
        for process in self.processes:
            process.kill()
            process.join()

    def _noted(self, what):
        fresh = self._journal.read()
        *lines, self._unfinished = (self._unfinished + fresh).split(b"\n")
        for note in map(json.loads, lines):
            self._notes[note["what"]].append(note)
        return self._notes[what]

    def _all_have_begun(self):
        return len({note["name"] for note in self._noted("turn")}) == len(self.roles)

    def _ids(self, what):
        return {id for note in self._noted(what) for id in note["ids"]}


def _rebuild(store, brain):
    """The fingerprint of an index made from nothing, and the ids whose state has changed."""
    index, cursor, more, restated = Index(), START, True, set()
    while more:
        records, cursor, more, _ = store.changes(brain, cursor, skip="tokens/")
        index.apply(records)
        restated |= {key.removeprefix("state/") for key, _, _ in records}
    return fingerprint(index), restated


def kills(store, count, seed=0):
    """Eight writers, two readers, an editor and a sleeper, killed at random."""
    chance = random.Random(seed)
    with Load(store, [Reader] * 2 + [Writer] * 8 + [Editor, Sleeper]) as load:
        for _ in range(count):
            load.progress(writes=2)
            time.sleep(chance.uniform(0, 0.1))
            load.kill_one(chance)
        return load.audit(count)


def forks(store, count):
    """Three processes fork again and again, beside a reader and an editor."""
    with Load(store, [Reader] + [Forker] * 3 + [Editor]) as load:
        load.await_forks(count)
        return load.audit(count)


def _under_load(url, count, fault):
    url += f"{'&' if '?' in url else '?'}timeout={TIMEOUT}"
    with Load(url, [Reader] * 2 + [Writer] * 3) as load:
        for _ in range(count):
            load.progress()
            fault(load)
        return load.audit(count)


def restarts(server, count):
    """The server is killed, and comes back from its append-only file."""

    def restart(load):
        server.call("CLIENT", "PAUSE", 150, "WRITE")  # the kill then meets calls in flight
        time.sleep(0.15)
        server.kill()
        server.start()

    return _under_load(server.url, count, restart)


def failovers(cluster, count, *, waits=True):
    """The brain's primary is cut off from its replica while it takes writes, and then killed."""

    def fail_over(load):
        (slot,) = cluster.slots_in_use()
        primary = cluster.owner(slot)
        primary.call("ACL", "SETUSER", "default", "-psync", "-sync")
        primary.call("CLIENT", "KILL", "TYPE", "replica")
        time.sleep(0.5) if waits else load.progress()
        primary.kill()
        until(lambda: cluster.owner(slot), "a replica to take over", 60)
        primary.start()
        cluster.settle()

    return _under_load(cluster.url if waits else f"{cluster.url}&replicas=0", count, fail_over)


def stalls(cluster, count):
    """The brain's replica stops confirming for a while, so writes that were made are sent again."""

    def stall(load):
        replicas = [server for server in cluster.servers if server not in cluster.primaries()]
        for replica in replicas:
            replica.process.send_signal(signal.SIGSTOP)
        time.sleep(TIMEOUT / 2)
        for replica in replicas:
            replica.process.send_signal(signal.SIGCONT)
        cluster.settle()

    return _under_load(cluster.url, count, stall)


def migrations(cluster, count):
    """The brain's slot moves to another primary, a key at a time."""

    def migrate(load):
        (slot,) = cluster.slots_in_use()
        cluster.migrate(slot, between_keys=lambda: time.sleep(0.003))

    return _under_load(cluster.url, count, migrate)
