"""Record what this `READER_VERSION` reads from fixed samples: `python -m scripts.reader_samples`.

A test compares the record with what is read today, so a reader can't change unnoticed. To add a
sample, put it at the end of the file with `null` for its digest, and run this.
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from msgspec import to_builtins

from ecphora import Brain
from ecphora.core.records.base import make_id
from ecphora.core.records.header import READER_VERSION

RECORD = Path(__file__).parents[1] / "tests" / "memories" / "reader_samples.json"
_NOW = datetime(2026, 3, 12, 12, tzinfo=UTC)


def recorded() -> dict:
    return json.loads(RECORD.read_text(encoding="utf-8"))


def read_samples() -> dict[str, str]:
    """For each sample, a digest of its analysis, its estimated salience and its guesses.

    No model is used, because a model's numbers differ a little from one machine to another.
    """
    digests = {}
    with Brain(":memory:", clock=lambda: _NOW, timezone="Europe/Lisbon", embedder=None) as brain:
        for text in recorded()["digests"]:
            memory = brain.remember(text, who="Ana")
            with brain._engine.view() as view:
                analysis = to_builtins(view.entry(memory.id).analysis)
                guesses = sorted((link.kind, link.end) for link in view.links(memory.id))
            del analysis["version"]
            estimates = [memory.salience_parts[part] for part in ("consequence", "valence")]
            digests[text] = make_id(analysis, [round(part, 3) for part in estimates], guesses)
    return digests


def changed_samples(digests: dict[str, str]) -> list[str]:
    return [text for text, old in recorded()["digests"].items() if old not in (None, digests[text])]


def main() -> None:
    digests = read_samples()
    if changed_samples(digests) and recorded()["version"] >= READER_VERSION:
        sys.exit("The samples are read differently: raise READER_VERSION first.")
    record = {"version": READER_VERSION, "digests": digests}
    RECORD.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
