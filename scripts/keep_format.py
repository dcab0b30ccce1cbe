"""Keep a small store in the current format, for later versions to open.

Run `python -m scripts.keep_format` once for each new format. It needs redis-server.
"""

import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ecphora import Brain
from ecphora.core.stores.base import FORMAT
from tests.servers import Server

FOLDER = Path(__file__).parent.parent / "tests" / "formats" / str(FORMAT)
NOW = datetime(2026, 3, 12, 12, tzinfo=UTC)


def remember(brain):
    brain.remember(
        "Yesterday the API outage was caused by a broken JWT config.",
        at=NOW - timedelta(days=2),
        who="Ines",
        episode="incident",
        source="pager",
        tags=["ops"],
        context={"project": "shop"},
        data={"minutes": 42},
        importance=0.9,
        valence=-0.7,
        pinned=True,
    )
    cause = brain.remember("The JWT config broke because Alice rotated the signing key.")
    brain.feedback(cause.id, "used")
    brain.feedback(cause.id, "confirmed", source="Bob")
    brain.remember("The office is in Porto", key="office", at=NOW - timedelta(days=30))
    brain.remember("The office is in Madrid", key="office")
    brain.remember("東京の倉庫は月曜日に閉まります")
    brain.forget(brain.remember("The kettle leaks").id)
    brain.erase(brain.remember("The safe's code is 7391").id)
    for turn in ("Is the shop open?", "no", "Is the depot opne?", "no"):
        said = brain.remember(turn, episode="call")
    brain.correct(list(brain.memories(episode=said.episode))[2].id, "Is the depot open?")
    brain.remember_many([{"text": "Always knock twice.", "source": "door.md", "voice": "document"}])
    brain.link("checkout", "Postgres", "requires")
    brain.alias("Postgres", "pg")


def learn(brain):
    for job in range(3):
        attempt = brain.attempt(f"database is locked in job {job}", "raise the busy timeout")
        brain.finish(attempt.id, 1.0, steps=["edit db.py", "run the tests"])
    brain.working.put("goal", "ship the export", kind="goal", pinned=True)
    brain.concepts.add("fern", parent="plant", attributes={"light": "shade"})
    brain.skills.add("deploying")
    brain.skills.practice("deploying")
    brain.sleep()


def share(brain):
    other = brain.sibling("support")
    brain.packs.create("team", invite=["support"], strategy="broadcast")
    other.packs.join("team")
    other.packs.trust("team", "shop", 0.8)
    brain.packs.share("team", brain.get(key="office").id)


def main():
    if FOLDER.exists():
        sys.exit(f"Format {FORMAT} is kept already, and what was released must not be rewritten.")
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Server("redis-server") as server:
        store = Path(scratch) / "brain.db"
        with Brain(store, "shop", clock=lambda: NOW, timezone="Europe/Lisbon") as brain:
            for fill in (remember, learn, share):
                fill(brain)
            (FOLDER / "export.jsonl").write_bytes("".join(brain.export()).encode())
            brain.copy(server.url)
        server.call("SAVE")
        shutil.copyfile(server.folder / "dump.rdb", FOLDER / "dump.rdb")
        shutil.copyfile(store, FOLDER / "brain.db")


if __name__ == "__main__":
    main()
