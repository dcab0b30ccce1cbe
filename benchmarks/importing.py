"""Peak memory while a large ChatGPT export is imported, by words only.

    python -m benchmarks.importing [MEGABYTES]

The export is made up: words drawn by Zipf's law, short questions and longer answers, and the
bookkeeping that each real message carries. The indexes' size is that of their snapshot on disk.
The baseline is a process that reads the same file with `json.load`.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import numpy as np

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
VOCABULARY = 50_000
TURNS = 20


def write_export(path, megabytes):
    random = np.random.default_rng(0)
    words = np.array(
        ["".join(random.choice(SYLLABLES, 2 + rank % 2)) for rank in range(VOCABULARY)]
    )

    def speech(sentences):
        rows = words[random.zipf(1.2, (sentences, 12)) % VOCABULARY]
        return " ".join(" ".join(row).capitalize() + "." for row in rows)

    with path.open("w") as file:
        number = 0
        while file.tell() < megabytes * 1e6:
            file.write(",\n" if number else "[")
            file.write(json.dumps(conversation(number, speech)))
            number += 1
        file.write("]")


def conversation(number, speech):
    ids = [str(uuid.UUID(int=number * TURNS + turn)) for turn in range(TURNS)]
    mapping = {}
    for turn, id in enumerate(ids):
        message = {
            "id": id,
            "author": {"role": "assistant" if turn % 2 else "user", "name": None, "metadata": {}},
            "create_time": 1.7e9 + number * 1000 + turn,
            "content": {"content_type": "text", "parts": [speech(20 if turn % 2 else 2)]},
            "status": "finished_successfully",
            "metadata": {"request_id": id, "finish_details": {"type": "stop"}, "citations": []},
            "recipient": "all",
        }
        parent, children = ids[turn - 1] if turn else None, ids[turn + 1 : turn + 2]
        mapping[id] = {"id": id, "message": message, "parent": parent, "children": children}
    return {"id": ids[0], "title": speech(1), "mapping": mapping, "current_node": ids[-1]}


def peak_megabytes(arguments, environment=None):
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), usage.ru_utime


def main(megabytes=1000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export = folder / "conversations.json"
        write_export(export, int(megabytes))
        whole, _ = peak_megabytes(["-c", "import json, sys; json.load(open(sys.argv[1]))", export])
        command = ["-m", "ecphora", "import", export, "--store", folder / "brain.db"]
        environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        peak, seconds = peak_megabytes([*command, "--embedder", "none"], environment)
        stored = {export, *folder.glob("brain.db"), *folder.glob("brain.db-wal")}
        files = [path for path in folder.rglob("*") if path.is_file() and path not in stored]
        indexes = sum(path.stat().st_size for path in files) / 1e6
    print(f"export {megabytes} MB, {seconds:.0f} s of CPU")
    print(f"peak {peak:.0f} MB, indexes {indexes:.0f} MB on disk")
    print(f"json.load alone {whole:.0f} MB; the import's peak is {peak / whole:.2f} of that")


if __name__ == "__main__":
    main(*sys.argv[1:])
