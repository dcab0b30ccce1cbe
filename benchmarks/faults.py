"""The fault drills at length: python -m benchmarks.faults [--kills 200] [--rounds 10]

It needs valkey-server or redis-server on PATH, and exits with 1 if a promise is broken.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.faults import drills
from tests.servers import Cluster, Server

UNCONFIRMED = "Failover, replicas=0"


def audits(kills, rounds):
    with tempfile.TemporaryDirectory() as folder:
        yield "kill -9, SQLite", drills.kills(Path(folder) / "brain.db", kills)
    with Server() as server:
        yield "kill -9, server", drills.kills(server.url, kills)
    with tempfile.TemporaryDirectory() as folder:
        yield "fork, SQLite", drills.forks(Path(folder) / "brain.db", kills)
    with Server() as server:
        yield "fork, server", drills.forks(server.url, kills)
    with Server(appendfsync="always") as server:
        yield "Server restart", drills.restarts(server, rounds)
    with Cluster() as cluster:
        yield "Slot migration", drills.migrations(cluster, rounds)
    with Cluster() as cluster:
        yield "Stalled replica", drills.stalls(cluster, rounds)
    for name in ("Failover", UNCONFIRMED):
        with Cluster(node_timeout=1.0) as cluster:
            yield name, drills.failovers(cluster, rounds, waits=name != UNCONFIRMED)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="and as many forks")
    parser.add_argument("--rounds", type=int, default=10, help="of each fault of a server")
    arguments = parser.parse_args()

    print("| Drill | Faults | Memories acknowledged | Calls refused | Slowest turn | Broken |")
    print("|---|--:|--:|--:|--:|---|")
    refusals, held = Counter(), True
    for name, audit in audits(arguments.kills, arguments.rounds):
        broken = ", ".join(f"{promise}: {count}" for promise, count in audit.broken.items())
        counts = f"{audit.faults} | {audit.acknowledged:,} | {len(audit.failed_calls)}"
        print(
            f"| {name} | {counts} | {audit.slowest_turn:.1f} s | {broken or 'none'} |", flush=True
        )
        refusals.update(audit.failed_calls)
        # Without a replica's confirmation, a failover is expected to lose the last writes.
        excused = {"acknowledged write lost"} if name == UNCONFIRMED else set()
        held &= audit.broken.keys() <= excused
        held &= not (name.startswith(("kill", "fork")) and audit.failed_calls)
    for message, count in refusals.most_common():
        print(f"{count} × {message}", file=sys.stderr)
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
