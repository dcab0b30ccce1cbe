"""Whether ten times the input takes ten times as long to import, by words only.

    python -m benchmarks.import_scaling [ITEMS] [FORMAT...]

Each format is made up at two sizes and imported into a new SQLite store, then imported again, then
erased. A figure is the CPU time for the larger over that for the smaller.
"""

import itertools
import json
import random
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.importing import SYLLABLES
from ecphora import Brain
from ecphora.importers import import_into, undo_import


def made_up(count):
    """A number, a time and a sentence for each item."""
    chance, start = random.Random(0), datetime(2024, 1, 13, tzinfo=UTC)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(5000)]
    for number in range(count):
        sentence = " ".join(chance.choices(words, k=12)).capitalize() + "."
        yield number, start + timedelta(minutes=number), sentence


def transcript_line(number, at, text):
    role = "assistant" if number % 2 else "user"
    line = {"type": role, "sessionId": "s", "uuid": f"u{number}", "timestamp": at.isoformat()}
    line["parentUuid"] = f"u{number - 1}" if number else None
    return json.dumps(line | {"message": {"role": role, "content": text}}) + "\n"


def mail(number, at, text):
    return (
        f"From a@example.com {at:%c}\nFrom: a@example.com\nDate: {at:%a, %d %b %Y %T %z}\n"
        f"Message-ID: <{number}@example.com>\nSubject: Note {number}\n\n{text}\n\n"
    )


# For each format: a file's name, what it starts with, and the text of one item.
FILES = {
    "csv": ("a.csv", "Date,Item,Notes\n", lambda n, at, text: f"{at:%F},{n},{text}\n"),
    "json": ("a.jsonl", "", lambda n, at, text: json.dumps({"id": n, "notes": [text]}) + "\n"),
    "whatsapp": ("a.txt", "", lambda n, at, text: f"{at:%d/%m/%Y, %H:%M} - P{n % 3}: {text}\n"),
    "claude-code": ("s.jsonl", "", transcript_line),
    "markdown": ("a.md", "", lambda n, at, text: f"## Part {n}\n\n{text}\n\n"),
    "rst": ("a.rst", "", lambda n, at, text: f"Part {n}\n------------\n\n{text}\n\n"),
    "html": ("a.html", "<!doctype html>", lambda n, at, text: f"<h2>Part {n}</h2><p>{text}</p>"),
    "mbox": ("a.mbox", "", mail),
}


def write(format, folder, count):
    if format == "notes":
        for number, _, text in made_up(count):
            (folder / f"Note {number}.md").write_text(f"{text} See [[Note {number // 2}]].")
    else:
        name, opening, item = FILES[format]
        (folder / name).write_text(opening + "".join(item(*one) for one in made_up(count)))


def cpu_seconds(format, count):
    """Of the import, the second import and the erasure."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "files")
        folder.mkdir()
        write(format, folder, count)
        with Brain(Path(name, "brain.db"), embedder=None) as brain:
            times = [time.process_time()]
            assert import_into(brain, folder).added >= count
            times.append(time.process_time())
            assert import_into(brain, folder).added == 0
            times.append(time.process_time())
            undo_import(brain, folder, erase=True)
            times.append(time.process_time())
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def main(count=2000, *formats):
    print(f"{'':12}  import   again   erase   (seconds for {10 * int(count):,})")
    for format in formats or [*FILES, "notes"]:
        cpu_seconds(format, 20)  # loads the reader
        small, large = (cpu_seconds(format, int(count) * factor) for factor in (1, 10))
        ratios = "".join(f"{more / less:8.1f}" for less, more in zip(small, large, strict=True))
        print(f"{format:12}{ratios}   ({', '.join(f'{one:.1f}' for one in large)})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
